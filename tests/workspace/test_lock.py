import re
import shutil

import pytest

from tensorrail.errors import UserError
from tensorrail.workspace import installed
from tensorrail.workspace.lock import (
    STAGES,
    is_checkout,
    outdated_stages,
    require_locked,
    stage_reach,
    write_lock,
)
from tensorrail.workspace.reach import find_reach
from tensorrail.workspace.syntax import summarize
from tensorrail.workspace.template import write_files

SOURCE = '''\
"""A module."""
import numpy as np
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import pandas

class Box(Base, frozen=True):
    size: int = Field(0, description="How big.")

def scale(x, /, *, by=None, name="é"):
    """Doubles."""
    with open(f"{name!r:>{by}}.txt" "s") as file:  # Why.
        return {**x, "a": [*file][1:], "b": lambda: -2.0 * by}
'''


def digest(source):
    return summarize(source.encode(), "").digest


@pytest.fixture
def checkout(next_release):
    write_lock(next_release)
    return next_release


def test_a_digest_is_the_same_on_every_python():
    assert digest(SOURCE)[:16] == "2f60c8a94a5a32ca"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("A module.", "Another.", False),
        ('"""Doubles."""', "", False),
        ("How big.", "The size.", False),
        ("# Why.", "\n", False),
        ("import pandas", "import scipy", False),
        ("Field(0,", "Field(\n0,", False),
        ("Field(0,", "Field(False,", True),
        ("Field(0,", "Field(None,", True),
        ("-2.0", "-2", True),
        ("[1:]", "[:1]", True),
        (".txt", ".csv", True),
        ('"How big."', "describe()", True),
    ],
)
def test_a_digest_follows_what_the_code_does(old, new, counts):
    assert old in SOURCE
    assert (digest(SOURCE.replace(old, new)) != digest(SOURCE)) == counts


def test_reach_follows_imports_registers_and_each_tasks_step(tmp_path):
    reached = {
        "__init__.py": "def load():\n    import tensorrail.lazy",
        "first.py": "def work():\n    from .tasks import step\nKINDS = ['tensorrail.named']",
        "named.py": "import tensorrail.production.loading, tensorrail.tasks.prediction, scipy.stats",
        "tasks/__init__.py": "if TYPE_CHECKING:\n    import tensorrail.typed",
        "tasks/step.py": "",
        "tasks/tables/__init__.py": "",
        "tasks/tables/step.py": "",
    }
    others = ["lazy.py", "typed.py", "production/loading.py", "tasks/prediction.py", "tasks/tables/other.py"]
    files = reached | dict.fromkeys(others, "import pandas")
    write_files(tmp_path / "tensorrail", {name: text.encode() for name, text in files.items()})
    (tmp_path / "stage.py").write_text("from tensorrail.first import work")
    reach = find_reach(tmp_path / "stage.py", tmp_path / "tensorrail", tmp_path / "cache")
    names = {f"tensorrail.{name[:-3].replace('/', '.')}".removesuffix(".__init__") for name in reached}
    assert reach.modules.keys() == names
    assert reach.packages == {"tensorrail", "scipy"}


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("evaluation/style.py", {"evaluate"}),
        ("models/training/fit.py", {"train"}),
        ("data/sources/mnist.py", {"ingest"}),
        ("errors.py", set(STAGES)),
        *((f"workspace/{name}.py", set()) for name in ("lock", "reach", "upgrade", "creation", "template")),
        *((name, set()) for name in ("cli/main.py", "production/export.py", "orchestration/server.py")),
    ],
)
def test_an_edit_outdates_the_stages_that_can_run_it(checkout, file, stages):
    path = checkout / "tensorrail" / file
    path.write_text(f"{path.read_text()}EDITED = True\n")
    assert outdated_stages(checkout) == stages


def test_a_description_outdates_nothing(checkout):
    path = checkout / "tensorrail/settings/train.py"
    text, count = re.subn('description="', 'description="In other words: ', path.read_text())
    path.write_text(f"# A comment.\n{text}")
    assert count and outdated_stages(checkout) == set()


def test_another_tensorflow_outdates_train_which_names_both_ways_out(monkeypatch, workspace):
    real = installed.version_of
    monkeypatch.setattr(installed, "version_of", lambda name: "3.0.0" if name == "tensorflow" else real(name))
    assert outdated_stages(workspace.root) == {"train", "evaluate"}
    require_locked(workspace.root, "ingest")
    with pytest.raises(UserError) as refusal:
        require_locked(workspace.root, "train")
    assert str(refusal.value) == (
        "tensorrail.lock does not match the installed tensorflow 3.0.0; run `tensorrail init --upgrade` "
        f"to rebuild with what is installed, or install tensorflow=={real('tensorflow')}"
    )


def test_a_stage_refuses_another_release_before_it_writes(run, workspace, next_release):
    assert is_checkout(next_release) and not is_checkout(workspace.root)
    with (next_release / "tensorrail/errors.py").open("a") as code:
        code.write("NEWER = 1\n")
    done = run(workspace.root, "dvc", "repro", "ingest@line", library=next_release, check=False)
    assert "error: ingest@line: tensorrail.lock does not match the installed tensorrail 9.0.0;" in done.stderr
    assert f"install tensorrail=={installed.release()}\n" in done.stderr
    assert not (workspace.root / "data/ingested").exists()


def test_the_cache_changes_no_fingerprint(checkout):
    (checkout / ".tensorrail/reach/train").write_text('{"cut')
    assert outdated_stages(checkout) == set()
    shutil.rmtree(checkout / ".tensorrail")
    (checkout / ".tensorrail").write_text("Nothing can be written under a file.")
    assert outdated_stages(checkout) == set()


def test_the_modules_that_real_stages_load_are_within_their_reach(workspace):
    """A series and a table, so that each task's own modules load."""
    workspace.set("datasets.sine", {"source": {}, "split": {}, "normalize": {}})
    sine = {"kind": "generator", "path": "stages/generators/sine.py", "rows": 200, "task": "forecasting"}
    workspace.set("datasets.sine.source", sine)
    workspace.set("experiments.second.dataset", "sine")
    workspace.run("python", "-m", "tensorrail.custom.stamps")
    checking = {f"tensorrail.workspace.{name}" for name in ("lock", "reach", "syntax")}
    for stage in STAGES:
        for name in ("line", "sine") if stage in ("ingest", "normalize") else ("first", "second"):
            log = workspace.run("python", "-v", "-m", f"stages.{stage}", name).stderr
            loaded = set(re.findall(r"^import '(tensorrail[\w.]*)'", log, re.MULTILINE))
            assert loaded - stage_reach(workspace.root, stage).modules.keys() == checking
