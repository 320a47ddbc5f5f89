"""The cases for each call of the training loop, gathered while the call before it runs."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

from tensorrail.models.backend import tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.models.training.batches import BatchSchedule


class Call(NamedTuple):
    """`cases` and `rates` may be for more than that many `steps`."""

    cases: Batch
    rates: tf.Tensor
    first: tf.Tensor
    steps: tf.Tensor


def calls(schedule: BatchSchedule, train: Cases, first_step: int) -> Generator[Call]:
    """From `first_step` to the end of the run. None passes a point of the curve."""

    def gather(first: int, end: int) -> Call:
        rates = tf.constant(schedule.rates(first), tf.float32)
        cases = train.batch(tf.constant(schedule.indices(first)))
        return Call(cases, rates, tf.constant(first), tf.constant(end - first))

    stops = [first_step]
    for point in schedule.points:
        while stops[-1] < point:
            stops.append(min(stops[-1] + schedule.steps_per_call, point))
    with ThreadPoolExecutor(1) as thread:
        gathered = (thread.submit(gather, *span) for span in pairwise(stops))
        coming = next(gathered, None)
        while coming:
            ready, coming = coming.result(), next(gathered, None)
            yield ready
