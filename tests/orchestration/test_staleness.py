import shutil

import pytest

STALE = (
    "from tensorrail.orchestration.staleness import stale_experiments; print(*sorted(stale_experiments()))"
)


@pytest.fixture
def built(toy):
    toy.run("dvc", "repro")
    toy.commit()
    return toy


def test_a_change_makes_stale_what_follows_it(built):
    assert built.python(STALE) == ""
    built.edit("params.yaml", "steps: 2", "steps: 3")
    assert built.python(STALE) == "large"
    built.edit("data/raw/sales.csv", "x,y\n", "x,y\n9,9\n")
    assert built.python(STALE) == "large small"


def test_a_clone_without_data_is_judged_by_code_and_settings(built):
    built.run("git", "clean", "-xdf", "--", "data", "models", "reports")
    shutil.rmtree(built / ".dvc/cache")
    assert built.python(STALE) == ""
    built.edit("params.yaml", "steps: 1", "steps: 3")
    assert built.python(STALE) == "small"


def test_it_answers_while_dvc_is_building(built):
    built.edit("params.yaml", "steps: 2", "steps: 3")
    (built / "control/train@large.hold").touch()
    with built.background("dvc", "repro") as dvc:
        built.wait_until(lambda: built.started().count("train@large") == 2)
        stale = built.python(STALE)
        (built / "control/train@large.hold").unlink()
        assert (stale, dvc.wait()) == ("large", 0)
