import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorrail.models.networks.build import build_network
from tensorrail.models.training.batches import CALL_VALUES, MOST_POINTS, BatchSchedule
from tensorrail.settings.networks import Linear
from tensorrail.settings.train import Train

FEATURES = 50_000
NETWORK = build_network(Linear(kind="linear"), (FEATURES,), 1, False, seed=0)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 300), st.integers(1, 200), st.integers(1, 40), st.integers(0, 9000))
def test_every_epoch_holds_every_case_once_in_bounded_calls(count, batch_size, epochs, validation_count):
    schedule = BatchSchedule(
        Train(epochs=float(epochs), batch_size=batch_size), NETWORK, count, validation_count, None
    )
    calls = [schedule.indices(step) for step in range(0, schedule.steps, schedule.steps_per_call)]
    by_epoch = np.concatenate(calls)[: epochs * count].reshape(epochs, count)
    assert (np.sort(by_epoch) == np.arange(count)).all()
    assert len(calls[0]) < CALL_VALUES / FEATURES + schedule.batch_size
    assert schedule.points[-1] == schedule.steps
    assert len(schedule.points) <= MOST_POINTS

    sample = [index for batch in schedule.validation_batches for index in batch]
    assert min(validation_count, 500) <= len(set(sample)) == len(sample)
    assert all(len(batch) and batch.max() < validation_count for batch in schedule.validation_batches)


def test_the_order_changes_with_the_epoch_and_the_seed():
    first, other = (
        BatchSchedule(Train(steps=9, batch_size=20, seed=seed), NETWORK, 40, 0, None) for seed in (1, 2)
    )
    assert set(first.indices(0)) != set(first.indices(2))
    assert set(first.indices(0)) != set(other.indices(0))
