"""A search by Optuna, which favours points near the best trials so far."""

import itertools
import math
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import RandomSampler, TPESampler

from tensorrail.orchestration.sweeps.config import SEED, SweepConfig
from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.orchestration.sweeps.space import Choices, Point, Range
from tensorrail.orchestration.sweeps.trials import Trial, describe

FIRST_POINTS = 10  # Optuna needs this many scores before it is guided by them.
PRIMES = (2, 3, 5, 7, 11, 13, 19, 23, 29, 31)
DRAWS = 1000  # After this many repeats in a row, the space is taken to be used up.


class Study:
    """Optuna's choices depend on the order in which trials end, so a resumed search replays its own."""

    def __init__(self, config: SweepConfig, journal: Journal) -> None:
        self._config, self._journal = config, journal
        self._distributions = {key: _distribution(axis) for key, axis in config.space.items()}
        # Without the swept values, so that the search is still found after `--apply`.
        unswept = config.request(next(config.corners()) | {SEED: config.seeds[0]})
        self._key = [{key: repr(axis) for key, axis in config.space.items()}, list(config.seeds), unswept]
        self._history: list[dict[str, Any]] = journal.read(self._key) or []
        self._asked: dict[str, optuna.Trial] = {}
        seed = len(self._history)  # A resumed search must not draw its first points again.
        self._guided, self._random = TPESampler(seed=seed, constant_liar=True), RandomSampler(seed + 1)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = optuna.create_study(direction="minimize", sampler=self._guided)
        for drawn in [*self._history, *(_spread(config, number) for number in range(seed, FIRST_POINTS))]:
            self._study.enqueue_trial(drawn)

    def ask(self) -> Point | None:
        for attempt in range(DRAWS if len(self._asked) < self._config.size else 0):
            # Among few values the guided sampler keeps returning to the best.
            self._study.sampler = self._random if attempt else self._guided
            draw = self._study.ask(self._distributions)
            point = self._config.point(
                [_value(axis, draw.params[key]) for key, axis in self._config.space.items()]
            )
            if describe(point) not in self._asked:
                self._asked[describe(point)] = draw
                if len(self._asked) > len(self._history):
                    self._history.append(draw.params)
                    self._journal.write(self._key, self._history)
                return point
            self._study.tell(draw, state=optuna.trial.TrialState.FAIL)
        return None

    def tell(self, trial: Trial) -> None:
        """A failed trial counts as the worst, which steers the search away from it."""
        self._study.tell(self._asked[describe(trial.point)], trial.loss)


def _spread(config: SweepConfig, number: int) -> dict[str, Any]:
    """A point of a Kronecker sequence. However few are taken, they cover each axis evenly."""
    drawn: dict[str, Any] = {}
    for (key, axis), prime in zip(config.space.items(), itertools.cycle(PRIMES)):
        share = (0.5 + number * prime**0.5) % 1
        if isinstance(axis, Choices):
            drawn[key] = int(share * len(axis.values))
        else:
            low, high = axis.low, axis.high
            value = low * (high / low) ** share if axis.logarithmic else low + share * (high - low)
            drawn[key] = round(value) if axis.whole else value
    return drawn


def _distribution(axis: Choices | Range) -> BaseDistribution:
    if isinstance(axis, Choices):
        return CategoricalDistribution(range(len(axis.values)))  # By position: Optuna can't hold a list.
    if axis.whole:
        return IntDistribution(int(axis.low), int(axis.high), log=axis.logarithmic)
    return FloatDistribution(axis.low, axis.high, log=axis.logarithmic)


def _value(axis: Choices | Range, drawn: Any) -> Any:
    if isinstance(axis, Choices):
        return axis.values[drawn]
    if axis.whole:
        return drawn
    # About three digits tell the trials apart, and are tidy in the table and in params.yaml.
    decimals = 2 - math.floor(math.log10(drawn if axis.logarithmic else axis.high - axis.low))
    return min(max(round(drawn, decimals), axis.low), axis.high)
