"""A blend of forecasters that is cut short goes on to the same bytes."""

import numpy as np
import pytest

from tensorrail.models.learning import learn
from tensorrail.models.training.checkpoints import Pace
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.settings.experiment import Experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import prepare


def test_in_the_network_and_in_its_refit(daily, tmp_path, monkeypatch, capsys):
    days = np.arange(300)
    dataset = prepare(
        daily(50 + 9 * np.sin(days / 2) + np.random.default_rng(0).normal(size=300)), Split(), Normalize()
    )
    experiment = Experiment(
        dataset="days",
        window={"length": 28, "horizon": 3, "padded": True},
        model={
            "kind": "blend",
            "members": {"global": {"kind": "global", "width": 16}, "theta": {"kind": "theta"}},
        },
        train={"steps": 200, "learning_rate": 0.01, "refit": True},
        evaluate={},
    )

    def build(name, checkpoints=None):
        model = learn(
            dataset, list_cases(dataset, experiment.window), experiment, {}, checkpoints, title="days"
        )
        model.save(tmp_path / name)
        return (tmp_path / name / "SHA256SUMS").read_text()

    def save_and_stop(self, save):
        """At the first checkpoint in each folder."""
        save()
        if (count := len(list(folder.rglob("*.npz")))) not in stops:
            stops.append(count)
            raise KeyboardInterrupt

    whole, folder, stops = build("whole"), tmp_path / "checkpoints", []
    monkeypatch.setattr(Pace, "when_due", save_and_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            build("resumed", folder)
    assert build("resumed", folder) == whole and "global.refit.weights.npz" in whole
    assert "days (global) (refit): resuming from step" in capsys.readouterr().out
