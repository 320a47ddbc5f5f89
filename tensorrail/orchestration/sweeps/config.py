"""A sweep's request, checked against params.yaml before any work starts."""

import math
import re
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.space import Choices, Point, Range, Space, parse_space
from tensorrail.settings.experiment import Experiment, parse_experiment
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

MAX_TRAININGS = 10_000
SEED, HORIZON = "train.seed", "window.horizon"
REPLACES = {"train.steps": "epochs", "train.epochs": "steps"}


@dataclass(frozen=True)
class SweepConfig:
    """`params` is params.yaml as the sweep found it. `trials` is None for a grid."""

    name: str
    params: dict[str, Any]
    space: Space
    seeds: Sequence[int]
    trials: int | None
    jobs: int | None
    scheduler: str | None
    apply: bool

    @cached_property
    def base(self) -> Experiment:
        return parse_experiment(self.params, self.name)

    @property
    def size(self) -> int:
        """How many trials there are, each trained once for every seed."""
        return self.trials or math.prod(len(axis.extremes) for axis in self.space.values())

    def point(self, values: Sequence[Any]) -> Point:
        """One value for each axis. A number given for a list of widths is the width of every layer."""
        point, settings = dict(zip(self.space, values, strict=True)), self.base.model_dump()
        for key, value in point.items():
            section, setting = _place(key, settings)
            layers = section.get(setting)
            if isinstance(layers, list) and isinstance(value, int):
                point[key] = [value] * max(1, len(layers))
        return point

    def corners(self) -> Iterator[Point]:
        """A grid's points. For a search, each value on its own, then the ends and choices combined."""
        axes = [axis.extremes for axis in self.space.values()]
        for index, values in enumerate(axes if self.trials else []):
            for value in values:
                yield self.point([value if other == index else axis[0] for other, axis in enumerate(axes)])
        yield from map(self.point, islice(product(*axes), MAX_TRAININGS))

    def block(self, point: Point) -> dict[str, Any]:
        """The experiment's block with `point` put in."""
        put(point, block := _unshared(self.params["experiments"][self.name]))
        return block

    def experiment(self, point: Point) -> Experiment:
        return parse_experiment(self.params | {"experiments": {self.name: self.block(point)}}, self.name)

    def request(self, point: Point) -> dict[str, Any]:
        """Every setting of a training, defaults included, but for those that can't change its score."""
        return self.experiment(point).model_dump(exclude={"train": {"refit"}, "evaluate": {"forecast_steps"}})


def put(point: Point, block: MutableMapping[str, Any]) -> None:
    """Set `point` in an experiment's block. A value that is there already keeps its spelling."""
    for key, value in point.items():
        section, setting = _place(key, block)
        if setting not in section or repr(section[setting]) != repr(value):
            section[setting] = value
        if (other := REPLACES.get(key)) and f"train.{other}" not in point:
            section.pop(other, None)


def _place(key: str, block: MutableMapping[str, Any]) -> tuple[MutableMapping[str, Any], str]:
    """The mapping that holds a key such as `model.members.trees.depth`, and its last part."""
    *path, setting = key.split(".")
    for part in path:
        inner = [name for name, value in block.items() if isinstance(value, MutableMapping)]
        if part not in inner:
            advice = f"; {suggest(part, inner)}" if inner else ""
            raise UserError(f"{key}: the experiment has no settings under {part!r}{advice}")
        block = block[part]
    return block, setting


def _unshared(block: Any) -> Any:
    """A copy in which no two mappings are one, as YAML's anchors make them."""
    return {key: _unshared(value) for key, value in block.items()} if isinstance(block, dict) else block


def configure_sweep(
    name: str,
    settings: Sequence[str],
    trials: int | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    apply: bool = False,
) -> SweepConfig:
    for option, count in {"trials": trials, "seeds": seeds, "jobs": jobs}.items():
        if count is not None and not 1 <= count <= MAX_TRAININGS:
            raise UserError(f"--{option} should be from 1 to {MAX_TRAININGS:,}, found {count}")
    _check_scheduler(scheduler, jobs)
    params, space = read_params(root() / paths.PARAMS), parse_space(settings)
    base = parse_experiment(params, name)
    parse_dataset(params, base.dataset)
    repeats = _seeds(space.pop(SEED, None), seeds, base.train.seed)
    config = SweepConfig(name, params, space, repeats, _search_size(space, trials), jobs, scheduler, apply)
    _check(config)
    return config


def _check_scheduler(address: str | None, jobs: int | None) -> None:
    if address is None:
        return
    if not re.fullmatch(r"((tcp|tls)://)?(\w[\w.-]*|\[[\da-fA-F:]+\]):\d{1,5}", address):
        raise UserError(f"--scheduler should be an address such as tcp://10.0.0.5:8786, found {address!r}")
    if jobs:
        raise UserError("--jobs sizes the local cluster; with --scheduler, each worker thread takes a trial")


def _seeds(axis: Choices | Range | None, count: int | None, first: int) -> Sequence[int]:
    """Seeds are repeats and never an axis, since the best of several seeds is only the luckiest."""
    if axis is None:
        return range(first, first + (count or 1))
    if count or isinstance(axis, Range):
        raise UserError(f"give either --seeds N or a list such as {SEED}=1,2,3")
    return axis.values


def _search_size(space: Space, trials: int | None) -> int | None:
    if ranges := [key for key, axis in space.items() if isinstance(axis, Range)]:
        if not trials:
            raise UserError(f"{ranges[0]} is a range: say how many values to try with --trials N")
        return trials
    return trials if trials and trials < math.prod(len(axis.extremes) for axis in space.values()) else None


def _check(config: SweepConfig) -> None:
    if (trainings := config.size * len(config.seeds)) > MAX_TRAININGS:
        raise UserError(
            f"this sweep has {trainings:,} trainings, and the limit is {MAX_TRAININGS:,}; "
            "list fewer values, or search them with a smaller --trials N"
        )
    horizons = {config.experiment(point).window.horizon for point in config.corners()}
    for seed in config.seeds:
        config.experiment(next(config.corners()) | {SEED: seed})
    if len(horizons) > 1 and (config.apply or config.trials):
        raise UserError(
            f"{HORIZON}: errors at different horizons can't be compared, so no trial would win; "
            "give one horizon, or list several in a grid without --apply or --trials"
        )
