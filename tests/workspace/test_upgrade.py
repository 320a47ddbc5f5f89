"""From one thin workspace to the next. test_first_release.py has the way from 0.1.0."""

import itertools
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.errors import UserError
from tensorrail.workspace.creation import create
from tensorrail.workspace.installed import release
from tensorrail.workspace.lock import read_lock, write_lock
from tensorrail.workspace.template import file_hash, write_files
from tensorrail.workspace.upgrade import Upgrade, upgrade

ASIDE = f"edited-in-{release()}"
OWN_STAGE = """
  # Ours, for the board.
  slides:
    cmd: echo slides   # Slow.
    deps: [reports]

plots: []
"""


@pytest.fixture
def root(template, tmp_path):
    create(tmp_path / "work", template, recipes=True)
    return tmp_path / "work"


def append(path, text):
    path.write_text(path.read_text() + text)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def contents(root):
    files = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    return {
        file: (root / file).read_bytes() for file in files if file.parts[0] not in (".git", ".tensorrail")
    }


def ship_once(root, name, content=b"OLD = True\n"):
    """As if the workspace's release had had this file."""
    write_files(root, {name: content})
    write_lock(root, read_lock(root).shipped | {name: file_hash(content)})


def stopping_after(count, rename=Path.replace):
    """A stand-in for the rename that ends every write."""
    calls = itertools.count()

    def replace(*paths):
        if next(calls) == count:
            raise KeyboardInterrupt
        return rename(*paths)

    return replace


def test_upgrading_to_the_same_release_changes_nothing(run, root, template):
    assert upgrade(root, template) == Upgrade([], [], {}, [])
    assert run(root, "git", "status", "--porcelain").stdout == ""


def test_an_upgrade_changes_the_code_and_keeps_what_is_the_users(run, commit, root, template):
    ship_once(root, "stages/old/dropped.py")
    write_files(root, {"stages/generators/mine.py": b"from stages.old.dropped import OLD\n"})
    for name in ("params.yaml", "README.md", "data/raw/digits.csv", ".dvc/config", "stages/window.py"):
        append(root / name, "# mine\n")
    append(root / "stages/train.py", "# mine\n")
    append(root / ".gitignore", "/notes/\n")
    shutil.rmtree(root / ".tensorrail")
    commit(root)
    write_files(root, {"stages/old/__pycache__/dropped.pyc": b""})
    for name in ("stages/train.py", "stages/ingest.py", "params.yaml", "data/raw/sp500.csv"):
        append(template / name, "# newer\n")
    append(template / ".gitignore", "/newer/\n")

    assert upgrade(root, template) == Upgrade(
        [f"{ASIDE}/stages/train.py"],
        ["stages/window.py"],
        {"stages/generators/mine.py": "stages.old.dropped"},
        [],
    )
    assert run(root, "git", "status", "--porcelain").stdout.splitlines() == [
        " M .gitignore",
        " M stages/ingest.py",
        " D stages/old/dropped.py",
        " M stages/train.py",
        " M tensorrail.lock",
        f"?? {ASIDE}/",
    ]
    assert not (root / "stages/old").exists()
    assert (root / "stages/train.py").read_text().endswith("# newer\n")
    assert (root / ASIDE / "stages/train.py").read_text().endswith("# mine\n")
    rules = (root / ".gitignore").read_text()
    assert rules.startswith("/newer/\n") and rules.endswith("/notes/\n")


def test_a_second_edit_does_not_replace_the_copy_of_the_first(root, template):
    for number in (1, 2):
        append(root / "prefect.toml", f"# mine {number}\n")
        append(template / "prefect.toml", f"# newer {number}\n")
        copies = upgrade(root, template).set_aside
    assert [(root / copy).read_text().splitlines()[-1] for copy in copies] == ["# mine 1", "# mine 2"]


def test_dvc_yaml_keeps_the_users_stages_keys_and_comments(root, template):
    append(root / "dvc.yaml", OWN_STAGE)
    replace(root / "dvc.yaml", "- stages/window.py\n", "- stages/window.py\n        - notes.txt\n")
    replace(root / "dvc.yaml", "- stages/evaluate.py\n", "- stages/evaluate.py  # Ask Ada.\n")
    expected = (root / "dvc.yaml").read_text().replace("  # Ask Ada.", "")
    replace(template / "dvc.yaml", "stages.evaluate '", "stages.evaluate --newer '")

    assert upgrade(root, template) == Upgrade([], ["dvc.yaml:window"], {}, [])
    expected = expected.replace("stages.evaluate '", "stages.evaluate --newer '")
    assert (root / "dvc.yaml").read_text() == expected.replace("  evaluate:\n", "  # Ask Ada.\n  evaluate:\n")


def test_an_edited_stage_that_the_release_changes_is_kept_aside_in_any_layout(run, root, template):
    pipeline = YAML(typ="safe").load(root / "dvc.yaml")
    pipeline["stages"]["train"]["do"]["deps"].append("notes.txt")
    (yaml := YAML()).indent(mapping=4)
    yaml.dump(pipeline, root / "dvc.yaml")
    before = (root / "dvc.yaml").read_text()
    replace(template / "dvc.yaml", "stages.train '", "stages.train --newer '")
    replace(template / "dvc.yaml", "  stamps:", "  renamed:")

    assert upgrade(root, template).set_aside == [f"{ASIDE}/dvc.yaml"]
    assert (root / ASIDE / "dvc.yaml").read_text() == before
    assert YAML(typ="safe").load(root / "dvc.yaml") == YAML(typ="safe").load(template / "dvc.yaml")
    assert (
        run(root, "dvc", "stage", "list", "--all", "--fail", "--name-only").stdout.count("train@linear") == 1
    )


def test_a_stage_that_the_users_own_borrows_from_stops_the_upgrade_before_any_change(root, template):
    replace(root / "dvc.yaml", "  train:\n", "  train: &train\n")
    append(root / "dvc.yaml", "  again: *train\n")
    replace(template / "dvc.yaml", "stages.train '", "stages.train --newer '")
    append(template / "stages/train.py", "# newer\n")
    before = contents(root)
    with pytest.raises(UserError, match="with no anchor"):
        upgrade(root, template)
    assert contents(root) == before


def test_an_upgrade_refuses_to_replace_a_file_that_the_user_added(root, template):
    write_lock(root, {name: md5 for name, md5 in read_lock(root).shipped.items() if "sine" not in name})
    (root / "stages/generators/sine.py").write_text("MINE = 1\n")
    with pytest.raises(UserError, match=r"its own stages/generators/sine\.py"):
        upgrade(root, template)
    assert (root / "stages/generators/sine.py").read_text() == "MINE = 1\n"


@pytest.mark.parametrize(("text", "message"), [(None, "has no"), ("<<<<<<< ours\n", "is damaged")])
def test_an_upgrade_needs_the_lock(root, template, text, message):
    (root / "tensorrail.lock").unlink() if text is None else (root / "tensorrail.lock").write_text(text)
    with pytest.raises(UserError, match=message):
        upgrade(root, template)


def test_an_upgrade_that_is_stopped_at_any_write_ends_the_same_when_run_again(monkeypatch, root, template):
    ship_once(root, "stages/dropped.py")
    append(root / "dvc.yaml", OWN_STAGE)
    for name in ("stages/train.py", "stages/dropped.py"):
        append(root / name, "# mine\n")
    append(template / "stages/train.py", "# newer\n")
    replace(template / "dvc.yaml", "stages.train '", "stages.train --newer '")
    whole = shutil.copytree(root, root.with_name("whole"))
    done = upgrade(whole, template)

    for allowed in itertools.count():
        stopped = shutil.copytree(root, root.with_name(f"stopped{allowed}"))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping_after(allowed))
            try:
                upgrade(stopped, template)
                break
            except KeyboardInterrupt:
                pass
        assert upgrade(stopped, template) == done
        assert contents(stopped) == contents(whole)
    assert allowed >= 5


def test_a_release_that_changes_a_plot_retrains_nothing_and_one_that_changes_training_does(
    run, built, next_release
):
    def rebuilds():
        return run(built.root, "tensorrail", "init", "--upgrade", library=next_release).stdout.splitlines()[
            1:-1
        ]

    assert rebuilds() == ["Nothing will rebuild."]
    assert read_lock(built.root).release == "9.0.0"
    append(next_release / "tensorrail/evaluation/style.py", "NEWER = 'red'\n")
    assert rebuilds() == ["Will rebuild:", "  evaluate@first evaluate@second"]
    append(next_release / "tensorrail/models/training/fit.py", "NEWER = 1\n")
    assert rebuilds() == ["Will rebuild:", "  train@first train@second", "  evaluate@first evaluate@second"]
