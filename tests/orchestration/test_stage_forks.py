"""Stages that are forked behave as those that the shell starts."""

import json

import pytest

from tensorrail.orchestration.stage_forks import STAGE_COMMAND

# A generator that says how it was started, then does what its number of rows selects.
PROBE = """
import os, sys

def generate(rows, noise, random):
    print("forked" if "tensorflow" in sys.modules else "shell", os.environ["DVC_STAGE"], file=sys.stderr)
    if rows == 101:
        os.kill(os.getpid(), 9)
    if rows == 102:
        open("stages/ingest.py", "a").write("#")
    if rows == 104:
        os.utime("stages/__init__.py")
    return {"x": random.normal(size=rows), "y": random.normal(size=rows)}
"""


@pytest.mark.parametrize(
    ("ending", "forked"),
    [
        ("'it' --units 1 2 --rate 1e-3 --name 'a; $b'", True),
        ("""'it' --name 'Tom'"'"'s'""", True),
        ("'it' && echo done", False),
        ("'it' > log", False),
        ("$NAME", False),
        ('"$(cat name)"', False),
        ("i*", False),
    ],
)
def test_a_command_that_needs_a_shell_is_left_to_one(ending, forked):
    assert bool(STAGE_COMMAND.fullmatch(f"python -m stages.train {ending}")) == forked


def test_a_kill_or_an_edit_costs_only_the_stage_that_it_hit(new_workspace):
    names = {101: "killed", 102: "edits_its_script", 103: "after", 104: "edits_a_loaded_file", 105: "last"}
    blocks = {
        name: {
            "source": {"kind": "generator", "path": "probe.py", "rows": rows},
            "split": {},
            "normalize": {},
        }
        for rows, name in names.items()
    }
    workspace = new_workspace(json.dumps({"datasets": blocks, "experiments": {}}))
    (workspace.root / "probe.py").write_text(PROBE)
    stages = [f"ingest@{name}" for name in names.values()]
    built = workspace.run(
        "python", "-m", "tensorrail.orchestration", json.dumps({"targets": stages, "jobs": 1})
    )
    found = [json.loads(line)[:3] for line in built.stdout.splitlines()]
    ways = ["forked"] * 4 + ["shell"]
    assert [text for kind, _, text in found if kind == "line" and text.startswith(tuple(ways))] == [
        f"{way} {stage}" for way, stage in zip(ways, stages, strict=True)
    ]
    failures = {stage: text for kind, stage, text in found if kind == "failed"}
    assert list(failures) == stages[:2]
    assert failures["ingest@killed"].startswith("exited with -9")
    assert "stages/ingest.py changed while this stage ran" in failures["ingest@edits_its_script"]
