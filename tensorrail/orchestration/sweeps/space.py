"""Read `KEY=VALUES` arguments as the axes of a search."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tensorrail.errors import UserError
from tensorrail.settings.section import suggest

SECTIONS = ("window", "model", "train")
NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"

Point = dict[str, Any]  # A value for each key, such as {"train.learning_rate": 0.01}.


@dataclass(frozen=True)
class Choices:
    values: list[Any]

    @property
    def extremes(self) -> list[Any]:
        return self.values


@dataclass(frozen=True)
class Range:
    """Both ends are included."""

    low: float
    high: float

    @property
    def extremes(self) -> list[Any]:
        return [self.low, self.high]

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def logarithmic(self) -> bool:
        return self.low > 0 and round(self.high / self.low, 9) >= 10


Space = dict[str, Choices | Range]


def parse_space(arguments: Sequence[str]) -> Space:
    space: Space = {}
    for argument in arguments:
        key, _, text = (part.strip() for part in argument.partition("="))
        if not text or not re.fullmatch(r"\w+(\.\w+)+", key):
            raise UserError(f"expected KEY=VALUES, such as train.learning_rate=1e-3,3e-3, found {argument!r}")
        if (section := key.split(".")[0]) not in SECTIONS:
            raise UserError(f"{key}: a sweep can't change {section!r}; {suggest(section, SECTIONS)}")
        if key in space:
            raise UserError(f"{key} is given twice; list its values once, with commas between them")
        space[key] = _range(key, text) if ".." in text else _choices(key, text)
    if not space:
        raise UserError("name a setting to sweep, such as train.learning_rate=1e-3,3e-3")
    return space


def _choices(key: str, text: str) -> Choices:
    try:
        values = YAML(typ="safe").load(f"[{text}]")
    except (YAMLError, ValueError):
        values = None
    if not isinstance(values, list) or not values:
        raise UserError(f"{key}: expected values such as 16,32 or [16],[32,32], found {text!r}")
    return Choices(list({repr(value): value for value in values}.values()))


def _range(key: str, text: str) -> Range:
    if ends := re.fullmatch(rf"({NUMBER})\.\.({NUMBER})", text):
        low, high = (int(end) if re.fullmatch(r"[-+]?\d{1,18}", end) else float(end) for end in ends.groups())
        if -math.inf < low < high < math.inf:
            return Range(low, high) if type(low) is type(high) else Range(float(low), float(high))
    raise UserError(f"{key}: expected a range from low to high, such as 1e-4..1e-2, found {text!r}")
