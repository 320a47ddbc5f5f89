"""The parallel build itself, without Prefect."""

import json

import pytest


def command(experiments=(), **options):
    request = json.dumps({"targets": [f"evaluate@{name}" for name in experiments], "jobs": 2} | options)
    return "python", "-m", "tensorrail.orchestration", request


def build(toy, **request):
    """Each stage's last event, as (kind, text)."""
    events = map(json.loads, toy.run(*command(**request)).splitlines())
    return {stage: (kind, text) for kind, stage, text, _ in events}


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_lock_file_has_the_bytes_that_dvc_repro_writes(make_toy, jobs):
    ours, theirs = make_toy(), make_toy()
    for name in ("second", "third"):
        build(ours, jobs=jobs)
        theirs.run("dvc", "repro")
        assert (ours / "dvc.lock").read_text() == (theirs / "dvc.lock").read_text()
        for toy in (ours, theirs):
            toy.edit(
                "params.yaml",
                "experiments:",
                f"experiments:\n  {name}: {{dataset: sales, train: {{steps: 5}}}}",
            )
            toy.edit("data/raw/sales.csv", "x,y\n", "x,y\n9,9\n")
    assert (ours / "data/raw/sales.csv.dvc").read_text() == (theirs / "data/raw/sales.csv.dvc").read_text()


def test_only_stale_stages_of_the_named_experiments_run(toy):
    build(toy, experiments=["small"])
    assert toy.started() == ["ingest@sales", "train@small", "evaluate@small"]
    assert build(toy)["train@small"][0] == "cached"
    assert toy.started()[3:] == ["train@large", "evaluate@large"]


def test_an_earlier_setting_comes_back_from_the_run_cache(toy):
    for old, new in (("steps: 1", "steps: 1"), ("steps: 1", "steps: 7"), ("steps: 7", "steps: 1")):
        toy.edit("params.yaml", old, new)
        endings = build(toy, experiments=["small"])
    assert endings["train@small"][0] == "cached"
    assert toy.started().count("train@small") == 2
    assert "up to date" in toy.run("dvc", "status", "evaluate@small", "train@small")


def test_the_stage_that_took_longest_starts_first(toy):
    (toy / ".tensorrail").mkdir(exist_ok=True)
    (toy / ".tensorrail/durations.json").write_text('{"train@large": 60, "train@small": 5}')
    build(toy, jobs=1)
    assert toy.started()[1] == "train@large"
    assert json.loads((toy / ".tensorrail/durations.json").read_text()).keys() >= set(toy.started())


def test_a_failed_download_is_tried_again_and_other_failures_are_not(toy):
    (toy / "control/ingest@sales.once").write_text("75")
    (toy / "control/train@small.once").write_text("1")
    endings = build(toy)
    assert toy.started().count("ingest@sales") == 2
    assert endings["train@small"] == ("failed", "exited with 1 after: download of the data failed")
    assert (endings["evaluate@small"][0], endings["evaluate@large"][0]) == ("skipped", "done")


def test_it_waits_for_a_dvc_repro_that_began_first(toy):
    (toy / "control/train@small.hold").touch()
    with toy.background("dvc", "repro") as dvc:
        toy.wait_until(lambda: "train@small" in toy.started())
        with toy.background(*command()) as builder:
            toy.wait_until(lambda: "Waiting" in builder.output())
            (toy / "control/train@small.hold").unlink()
            assert (dvc.wait(), builder.wait()) == (0, 0)
    assert len(toy.started()) == len(set(toy.started())) == 5


@pytest.mark.parametrize("copied", [False, True])
def test_data_that_a_merge_left_behind_is_not_recorded_over_its_dvc_file(toy, copied):
    pointer, data = toy / "data/raw/sales.csv.dvc", toy / "data/raw/sales.csv"
    toy.run("git", "switch", "--create", "newer")
    toy.edit("data/raw/sales.csv", "x,y\n", "x,y\n9,9\n")
    toy.run("dvc", "add", data)
    toy.commit()
    merged = pointer.read_text()
    for command in ("git switch main", "dvc checkout data/raw/sales.csv", "git merge newer"):
        toy.run(*command.split())
    if copied:
        data.chmod(0o664)  # Like a copy that keeps times, it renews the time of the last change alone.

    endings = build(toy)

    assert endings["data/raw/sales.csv.dvc"][0] == "failed"
    assert "older than its .dvc file" in endings["data/raw/sales.csv.dvc"][1]
    assert (pointer.read_text(), toy.started()) == (merged, [])
    toy.run("dvc", "checkout", pointer)
    assert build(toy)["evaluate@small"][0] == "done"


def test_a_secret_typed_into_params_is_refused_before_dvc_can_record_it(toy):
    toy.edit("params.yaml", "target: y", "target: y, url: 'https://me:hunter2@example.invalid/sales.csv'")
    output = toy.run("tensorrail", "run", code=1)
    assert "https://me:{SALES_PASSWORD}@example.invalid/sales.csv" in output
    assert ("hunter2" in output, toy.started()) == (False, [])


def test_an_edit_during_the_build_shows_at_its_end(toy):
    build(toy, experiments=["small"])
    (toy / "control/train@large.hold").touch()
    with toy.background(*command(recheck=True)) as builder:
        toy.wait_until(lambda: "train@large" in toy.started())
        toy.edit("params.yaml", "steps: 1", "steps: 7")
        (toy / "control/train@large.hold").unlink()
        assert builder.wait() == 0
    events = map(json.loads, builder.output().splitlines())
    assert [text for kind, _, text, _ in events if kind == "stale"] == ["small"]
