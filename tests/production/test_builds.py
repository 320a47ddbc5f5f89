"""What a build reads from dvc.lock."""

from ruamel.yaml import YAML

from tensorrail.production.builds import Build


def test_settings_are_found_among_commands_that_the_user_added(built, monkeypatch):
    monkeypatch.chdir(built.root)
    lock = YAML().load(file := built.root / "dvc.lock")
    for name, added in [("ingest@line", "upload --path other"), ("evaluate@first", "notify --metric r2")]:
        lock["stages"][name]["cmd"] = [lock["stages"][name]["cmd"], added]
    YAML().dump(lock, file)
    build = Build("first")
    assert (build.source, build.metric) == (built.root / "stages/generators/line.py", None)


def test_settings_are_those_of_the_build_though_a_later_one_began_with_others(built, monkeypatch):
    monkeypatch.chdir(built.root)
    built.set("datasets.line.source.path", "stages/generators/quadratic.py")
    built.set("experiments.first.evaluate", {"metric": "mae"})
    built.run("dvc", "repro", "stamps")
    build = Build("first")
    assert (build.source, build.metric) == (built.root / "stages/generators/line.py", None)
