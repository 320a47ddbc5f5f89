import pytest
from ruamel.yaml import YAML

from tensorrail.orchestration import lock_file

HEAD = "schema: '2.0'\nstages:\n"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "  a@x:\n    cmd: one \n      two\n  b:\n    cmd: three\n",
        HEAD + "  a@x:\n    cmd: one two\n  # A remark.\n  b:\n    cmd: three",
        HEAD + "    a@x:\n        cmd: one two\n    b:\n        cmd: three\n",
        HEAD + "  a@x: {cmd: one two}\n  b: {cmd: three}\n",
        "stages: {a@x: {cmd: one two}, b: {cmd: three}}\nschema: '2.0'\n",
    ],
)
def test_other_entries_survive_however_the_file_is_laid_out(tmp_path, monkeypatch, text):
    monkeypatch.setattr(lock_file, "root", lambda: tmp_path)
    (tmp_path / "dvc.lock").write_text(text)
    lock_file.LockFile().update("c", {"cmd": "four"})
    lock_file.LockFile().remove(["b"])
    stages = {"a@x": {"cmd": "one two"}, "c": {"cmd": "four"}}
    assert YAML(typ="safe").load(tmp_path / "dvc.lock") == {"schema": "2.0", "stages": stages}
