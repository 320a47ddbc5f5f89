import pytest
from PIL import Image

from tensorrail.orchestration.sweeps.plot import plot_sweep
from tensorrail.orchestration.sweeps.ranking import Ranking
from tensorrail.orchestration.sweeps.trials import TrainingResult, Trial


def rank(config, metric, *scores):
    """`scores` has a list for each of the config's corners, with None for a seed that failed."""
    results = [
        [TrainingResult({metric: s}) if s else TrainingResult(error="diverged") for s in row]
        for row in scores
    ]
    trials = [
        Trial(number, point, dict(zip(config.seeds, row, strict=True)))
        for number, (point, row) in enumerate(zip(config.corners(), results, strict=False), 1)
    ]
    return Ranking(config, trials)


def test_the_mean_decides_and_one_failed_seed_fails_a_trial(configured):
    ranking = rank(configured("train.steps=1,2,3", seeds=2), "mae", [1, 5], [0.1, None], [3, 2])
    assert ranking.markdown().splitlines() == [
        "| Rank | Trial | train.steps | Mean validation mae | Deviation | Seed 7 | Cause |",
        "| --- | --- | --- | --- | --- | --- | --- |",
        "| 1 | 3 | 3 | 2.5 | 0.71 | 3 |  |",
        "| 2 | 1 | 1 | 3 | 2.8 | 1 |  |",
        "| failed | 2 | 2 | - | - | - | diverged |",
    ]


def test_a_cause_stays_text_and_is_left_out_when_nothing_failed(configured):
    config = configured("train.steps=1,2")
    trial = Trial(1, {"train.steps": 1}, {7: TrainingResult(error="a|b\n<img> [c](d) __e__ my_loss")})
    assert Ranking(config, [trial]).markdown().endswith(r"| a\|b \<img\> \[c\](d) \_\_e\_\_ my_loss |")
    assert "Cause" not in rank(config, "mae", [1], [2]).markdown()


def test_higher_accuracy_is_better_and_the_earlier_trial_wins_a_tie(configured):
    ranking = rank(configured("train.steps=1,2,3"), "accuracy", [0.5], [0.9], [0.9])
    assert [trial.number for trial in ranking.trials] == [2, 3, 1]


def test_each_horizon_has_its_own_winner(configured):
    ranking = rank(configured("window.horizon=5,1", "train.steps=1,2"), "mae", [9], [8], [1], [2])
    assert [trial.number for trial in ranking.winners] == [3, 2]
    assert ranking.verdict().startswith("Best at each horizon")


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (["train.seed=1,2"], {}),
        (
            ["model.units=4..64", "train.patience=null,3", "model.kind=gru,lstm", "train.l2=0..0.1"],
            {"trials": 3, "seeds": 2},
        ),
    ],
)
def test_every_kind_of_axis_is_drawn(configured, tmp_path, settings, options):
    plot_sweep(
        rank(configured(*settings, **options), "mae", [1, 2], [None, 1], [50, 90]), tmp_path / "plot.png"
    )
    assert Image.open(tmp_path / "plot.png").convert("L").getextrema()[0] < 100
