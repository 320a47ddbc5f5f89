import pytest

from tensorrail.workspace.release import create, upgrade
from tensorrail.workspace.template import read_files, write_files


@pytest.fixture
def root(template, tmp_path):
    (template / "stages/dropped.py").write_text("OLD = True\n")
    create(tmp_path / "work", template, recipes=True)
    return tmp_path / "work"


def append(path, text):
    path.write_text(path.read_text() + text)


def test_a_folder_that_holds_files_is_left_as_it_is(template, tmp_path):
    write_files(tmp_path / "work", {"params.yaml": b"mine"})
    with pytest.raises(SystemExit, match=r"already holds params\.yaml"):
        create(tmp_path / "work", template, recipes=True)
    assert read_files(tmp_path / "work", ["*"]) == {"params.yaml": b"mine"}


def test_a_virtual_environment_may_be_there_first(run, template, tmp_path):
    write_files(tmp_path / "work", {".venv/pyvenv.cfg": b"mine"})
    create(tmp_path / "work", template, recipes=False)
    assert run(tmp_path / "work", "git", "status", "--porcelain", "--ignored").stdout == "!! .venv/\n"


def test_the_commit_is_the_users_when_git_knows_them(run, template, tmp_path):
    run(tmp_path, "git", "config", "--global", "user.name", "Ada")
    run(tmp_path, "git", "config", "--global", "user.email", "ada@example.com")
    create(tmp_path / "work", template, recipes=False)
    assert run(tmp_path / "work", "git", "log", "--format=%an").stdout == "Ada\n"


def test_upgrading_to_the_same_release_changes_nothing(run, root, template):
    assert upgrade(root, template) == []
    assert run(root, "git", "status", "--porcelain").stdout == ""


def test_an_upgrade_changes_the_code_and_keeps_what_is_the_users(run, commit, root, template):
    write_files(root, {"stages/generators/mine.py": b"MINE = 1\n", "models/a/card.json": b"{}"})
    for name in ("params.yaml", "README.md", "data/raw/digits.csv", ".dvc/config", "stages/window.py"):
        append(root / name, "# mine\n")
    append(root / ".gitignore", "/notes/\n")
    commit(root)
    (template / "stages/dropped.py").rename(template / "stages/added.py")
    for name in ("stages/train.py", "params.yaml", "data/raw/sp500.csv", ".gitignore"):
        append(template / name, "# newer\n")

    assert upgrade(root, template) == ["stages/window.py"]
    assert run(root, "git", "status", "--porcelain").stdout.splitlines() == [
        " M .gitignore",
        " M .tensorrail-release.json",
        " D stages/dropped.py",
        " M stages/train.py",
        " M stages/window.py",
        "?? stages/added.py",
    ]
    assert (root / "stages/train.py").read_text().endswith("# newer\n")
    assert (root / ".gitignore").read_text().endswith("# newer\n/notes/\n")


@pytest.mark.parametrize("staged", [False, True])
def test_an_upgrade_refuses_uncommitted_edits(run, root, template, staged):
    append(root / "stages/train.py", "# mine\n")
    if staged:
        run(root, "git", "add", "--all")
    with pytest.raises(SystemExit, match=r"stages/train\.py has uncommitted edits"):
        upgrade(root, template)
    assert (root / "stages/train.py").read_text().endswith("# mine\n")


def test_an_upgrade_refuses_to_replace_a_file_that_the_user_added(root, template):
    (root / "stages/generators/wave.py").write_text("MINE = 1\n")
    (template / "stages/generators/wave.py").write_text("OURS = 1\n")
    with pytest.raises(SystemExit, match=r"its own stages/generators/wave\.py"):
        upgrade(root, template)
    assert (root / "stages/generators/wave.py").read_text() == "MINE = 1\n"


def test_an_upgrade_refuses_a_folder_that_init_did_not_make(template, tmp_path):
    with pytest.raises(SystemExit, match="did not make"):
        upgrade(tmp_path, template)
