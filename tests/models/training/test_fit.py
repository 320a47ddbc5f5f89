import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.cases import Cases
from tensorrail.models.training.fit import fit
from tensorrail.settings.networks import Dense
from tensorrail.settings.train import Train

INPUTS = tf.constant(np.random.default_rng(0).normal(size=(64, 2)), tf.float32)


def cases(slope):
    return Cases(
        64, lambda indices: (tf.gather(INPUTS, indices), slope * tf.gather(INPUTS[:, :1], indices), None)
    )


LINE = cases(1.0)


def train(validation=LINE, checkpoints=None, logs=None, title=None, stop_at=None, **options):
    settings = Train(**{"steps": 200, "batch_size": 8, "learning_rate": 0.01} | options)
    network = build_network(Dense(kind="dense", units=[16], dropout=0.1), (2,), 1, False, seed=0)
    return network, fit(
        network, LINE, validation, settings, "squared", checkpoints, logs, title, stop_at=stop_at
    )


def weight_bytes(weights):
    return [array.tobytes() for array in weights]


def error(network, slope):
    return np.mean((network(INPUTS) - slope * INPUTS[:, :1]) ** 2)


def test_a_run_learns_and_records_its_course(capsys):
    network, history = train(title="line")
    assert history.validation_loss[-1] == pytest.approx(error(network, 1.0), rel=1e-4)
    assert history.validation_loss[-1] < 0.05 * history.validation_loss[0]
    assert len(history.steps) == len(history.train_loss) == len(history.validation_loss) == 50
    assert list(history.snapshots) == [0, 4, 20, 60, 200]
    assert history.snapshots[200] == [array.ravel().tolist() for array in network.get_weights()]
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 4
    assert lines[-1].startswith("line: step 200 of 200, loss ")


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    train(title="[red]line")
    shown = capsys.readouterr().out
    assert "[red]line" in shown
    assert "200/200" in shown


def test_the_seed_decides_the_run_whatever_ran_before():
    first, other, again = (weight_bytes(train(seed=seed)[0].get_weights()) for seed in (1, 2, 1))
    assert first == again != other


def test_early_stopping_keeps_the_best_weights_and_a_refit_reaches_them():
    network, history = train(cases(0.5), patience=3, schedule="cosine")
    best = int(np.argmin(history.validation_loss))
    assert history.kept_step == history.steps[best] == history.steps[-4] < 100
    assert error(network, 0.5) == pytest.approx(history.validation_loss[best], rel=1e-4)
    assert max(history.snapshots) == history.kept_step

    refit, refit_history = train(None, stop_at=history.kept_step, patience=3, schedule="cosine")
    assert weight_bytes(refit.get_weights()) == weight_bytes(network.get_weights())
    assert (refit_history.kept_step, refit_history.validation_loss) == (history.kept_step, [])


def test_the_moving_average_is_what_is_validated_and_kept():
    plain = train(steps=1)[1].snapshots
    network, history = train(steps=1, moving_average=0.99)
    for averaged, before, after in zip(network.get_weights(), plain[0], plain[1], strict=True):
        np.testing.assert_allclose(
            averaged.ravel(), 0.1 * np.array(before) + 0.9 * np.array(after), atol=1e-7
        )
    assert history.validation_loss == [pytest.approx(error(network, 1.0), rel=1e-4)]


def test_a_diverging_run_names_the_learning_rate(tmp_path):
    with pytest.raises(UserError, match=r"not finite by step \d+: lower train.learning_rate from 5"):
        train(logs=tmp_path, optimizer="sgd", learning_rate=5.0)


@pytest.mark.parametrize(
    "damage", [lambda saved: saved[:200], lambda saved: saved[:300] + bytes(50) + saved[350:]]
)
def test_a_damaged_checkpoint_starts_the_run_again(damage, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tensorrail.models.training.checkpoints.SHORTEST_GAP", 0)
    first, _ = train(checkpoints=tmp_path)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    again, _ = train(checkpoints=tmp_path, title="line")
    assert "resuming" not in capsys.readouterr().out
    assert weight_bytes(again.get_weights()) == weight_bytes(first.get_weights())


def test_tensorboard_shows_a_repeated_run_once(tmp_path):
    train(logs=tmp_path)
    _, history = train(logs=tmp_path)
    events = EventAccumulator(str(tmp_path), {"histograms": 0}, purge_orphaned_data=False).Reload()
    assert [event.step for event in events.Scalars("loss/train")] == history.steps
    assert [event.value for event in events.Scalars("loss/validation")] == pytest.approx(
        history.validation_loss
    )
    for name in ("kernel", "bias", "outputs"):
        assert [event.step for event in events.Histograms(f"dense_1/{name}")] == list(range(0, 201, 20))
    assert {"dense_1", "output"} <= {node.name.split("/")[0] for node in events.Graph().node}
