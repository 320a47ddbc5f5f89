import shutil

RECORD = "from tensorrail.orchestration.record import record_experiment; print(record_experiment())"


def git_state(toy):
    return [
        toy.run("git", *words.split()) for words in ("status --porcelain", "diff", "diff --cached", "log")
    ]


def test_an_experiment_holds_the_build_and_leaves_the_user_alone(toy):
    toy.edit("params.yaml", "steps: 2", "steps: 3")
    (toy / "staged.txt").write_text("staged")
    toy.run("git", "add", "params.yaml", "staged.txt")
    toy.edit("params.yaml", "steps: 3", "steps: 4")
    (toy / "secret.env").write_text("private")
    toy.run("dvc", "repro")
    before = git_state(toy)

    name = toy.python(RECORD)

    assert git_state(toy) == before
    assert toy.python(RECORD) == "None"
    files = toy.run(
        "git", "ls-tree", "-r", "--name-only", toy.run("dvc", "exp", "list", "--sha-only").strip()
    )
    assert {"dvc.lock", "reports/large/metrics.json"} <= set(files.split())
    assert "secret.env" not in files

    toy.run("git", "reset", "--hard")
    for folder in ("models", "reports"):
        shutil.rmtree(toy / folder)
    (toy / "dvc.lock").unlink()
    toy.run("dvc", "exp", "apply", name)
    assert (toy / "models/large").read_text() == "200\n"
    assert "up to date" in toy.run("dvc", "status")


def test_a_committed_build_is_not_recorded_again(toy):
    toy.run("dvc", "repro")
    toy.commit()
    (toy / "plot.png").write_text("an edit that no stage depends on")
    assert toy.python(RECORD) == "None"


def test_without_a_commit_it_says_what_to_do(toy):
    toy.run("git", "checkout", "--orphan", "unborn")
    assert "run `git commit`" in toy.run("python", "-c", RECORD, code=1)


def test_a_workspace_in_a_larger_repository_records_itself_alone(toy):
    top = toy.root.parent
    shutil.rmtree(toy / ".git")
    (top / "notes.txt").write_text("committed")
    (toy / "gone.txt").write_text("committed")
    for command in ("init", "add --all", "commit --message=Start"):
        toy.run("git", "-C", top, *command.split())
    (top / "notes.txt").write_text("under way")
    toy.run("git", "add", "../notes.txt")
    toy.run("git", "rm", "--cached", "gone.txt")
    toy.edit("params.yaml", "steps: 2", "steps: 3")
    toy.run("python", "-m", "tensorrail.orchestration", '{"targets": [], "jobs": 2}')
    before = git_state(toy)

    name = toy.python(RECORD)

    assert (git_state(toy), toy.python(RECORD)) == (before, "None")
    assert toy.run("dvc", "exp", "list", "--name-only").split() == [name]
    commit = toy.run("dvc", "exp", "list", "--sha-only").strip()
    changed = toy.run("git", "diff", "--name-only", "HEAD", commit).splitlines()
    scores = [f"reports/{name}/metrics.json" for name in ("large", "small")]
    assert changed == [f"my work/{path}" for path in ("dvc.lock", "gone.txt", "params.yaml", *scores)]
