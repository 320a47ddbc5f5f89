import math

from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.orchestration.sweeps.search import open_search
from tensorrail.orchestration.sweeps.trials import TrainingResult, Trial

RATE = "train.learning_rate"


def explore(config, folder, stop=math.inf):
    """The points that a search asks for, when 0.001 is the best rate and those above 0.1 diverge."""
    search, points = open_search(config, Journal(folder, "fingerprint")), []
    while len(points) < stop and (point := search.ask()) is not None:
        points.append(point)
        rate = point.get(RATE, 0.01)
        result = (
            TrainingResult(error="diverged")
            if rate > 0.1
            else TrainingResult({"mae": abs(math.log10(rate) + 3)})
        )
        search.tell(Trial(len(points), point, {1: result}))
    return points


def test_the_search_closes_in_on_the_best_value(configured, tmp_path):
    rates = [
        point[RATE] for point in explore(configured(f"{RATE}=1e-8..1e2", trials=40), tmp_path / "journal")
    ]
    assert len(set(rates)) == 40
    assert all(float(f"{rate:.3g}") == rate for rate in rates)
    assert {math.floor(math.log10(rate) / 2) for rate in rates[:10]} == {-4, -3, -2, -1, 0}  # Spread out.
    assert sum(1e-4 < rate < 1e-2 for rate in rates[10:]) >= 12  # Twice what chance gives.


def test_a_resumed_or_extended_search_begins_with_the_same_points(configured, tmp_path):
    settings = f"{RATE}=1e-5..1", "model.units=[4],[8,8]"
    begun = explore(configured(*settings, trials=8), tmp_path / "journal", stop=5)
    whole = explore(configured(*settings, trials=12), tmp_path / "journal")
    assert (whole[:5], len(whole)) == (begun, 12)
    assert explore(configured(*settings, trials=12), tmp_path / "journal") == whole


def test_a_small_space_is_tried_once_and_no_more(configured, tmp_path):
    points = explore(configured("train.steps=1..3", trials=20), tmp_path / "journal")
    assert sorted(point["train.steps"] for point in points) == [1, 2, 3]
