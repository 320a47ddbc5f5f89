"""What the report's forecast chart can show: each series and total, packed to fit a fixed size."""

import base64
import json
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tensorrail.data.reading.writing import spell
from tensorrail.phrases import shorten
from tensorrail.production.monitoring.truth import moments

BUDGET = 4_400_000  # Bytes.
BESIDE_A_NAME = 50  # Bytes of a series' other fields and its share of the totals, in planning what fits.
LONGEST_NAME = 80
MOST_TOTALS = 200  # For each key.
GAP = 2**16 - 1  # A value takes 16 bits of its line's range, and this one is none.


class Curve(NamedTuple):
    """`times` are those of `past` [rows] and `ahead` [columns, steps]: the forecast and its 80% ends."""

    name: str
    times: np.ndarray
    past: np.ndarray
    ahead: np.ndarray


def chart_data(forecast: pd.DataFrame, keys: int, past: pd.DataFrame) -> dict[str, Any]:
    """The totals and then the largest series first, as many as fit.

    Args:
        forecast: As `forecast.csv`, which has `keys` columns before that of the time.
        past: Columns `case`, `time`, `shown` and `actual`, in order of time within a series.
    """
    names = [forecast.iloc[:, at].astype("str") for at in range(keys)]
    case = reduce(lambda joined, name: joined + " / " + name, names) if keys else ""
    ahead = forecast.reindex(columns=["forecast", "lower_80", "upper_80"]).assign(
        case=case, time=moments(forecast.iloc[:, keys]), shown=forecast.iloc[:, keys]
    )
    starts = ahead.groupby("case").time.min()
    left = BUDGET - len(as_json([shorten(name, LONGEST_NAME) for name in starts.index]).encode())
    steps, room = len(ahead) // len(starts), (left // len(starts) - BESIDE_A_NAME) * 3 // 8
    length = max(min(max(4 * steps, 60), room - 3 * steps), min(steps, 14))
    past = past[past.time < past.case.map(starts).astype(float)].groupby("case").tail(length)
    firsts = [each.drop_duplicates("time").set_index("time").shown for each in (past, ahead) if len(each)]
    labels = dict(zip((shown := pd.concat(firsts)).index, spell(shown).to_pylist(), strict=True))
    members = {str(name.name): name.groupby(ahead.case).first() for name in names}
    totals = list(_totals(ahead, past, starts, members, length)) if len(starts) > 1 else []
    return _packed([*totals, *_series(ahead, past)], labels) | {"totals": len(totals)}


def _series(ahead: pd.DataFrame, past: pd.DataFrame) -> Iterator[Curve]:
    coming, before = ahead.groupby("case").indices, past.groupby("case").indices
    values, actual = ahead[["forecast", "lower_80", "upper_80"]].to_numpy(float), past.actual.to_numpy(float)
    later, earlier = ahead.time.to_numpy(), past.time.to_numpy()
    for case in (
        ahead.forecast.abs().groupby(ahead.case).sum().sort_values(ascending=False, kind="stable").index
    ):
        rows, own = coming[case], before.get(case, [])
        yield Curve(case, np.append(earlier[own], later[rows]), actual[own], values[rows].T)


def _totals(
    ahead: pd.DataFrame, past: pd.DataFrame, starts: pd.Series, members: dict[str, pd.Series], length: int
) -> Iterator[Curve]:
    """Of the series that are forecast from the commonest time. Intervals don't add up, so these have none."""
    aligned = starts.index[starts == starts.mode().iloc[-1]]
    every = f"all {len(starts):,}" if len(aligned) == len(starts) else f"the {len(aligned):,} up-to-date"
    groupings = [pd.Series(f"Total of {every} series", aligned)]
    if len(members) > 1:
        groupings += [f"Total for {key} " + values[aligned] for key, values in members.items()]
    for grouping in groupings:
        coming = ahead.forecast.groupby([ahead.case.map(grouping), ahead.time]).sum()
        before = dict(list(past.actual.groupby([past.case.map(grouping), past.time]).sum().groupby(level=0)))
        for name in coming.abs().groupby(level=0).sum().nlargest(MOST_TOTALS).index:
            own, later = before.get(name, coming.iloc[:0]).tail(length), coming.loc[name]
            times = np.append(own.index.get_level_values(1), later.index)
            yield Curve(name, times, own.to_numpy(float), later.to_numpy(float)[None])


def _packed(lines: list[Curve], labels: dict[float, str]) -> dict[str, Any]:
    """A line is [name, axis, rows of past, columns ahead, lowest, highest]. The values are in that order."""
    axes: dict[bytes, tuple[int, list[str]]] = {}
    packed: list[list[Any]] = []
    values, size = [], 0
    for name, times, past, ahead in lines:
        numbers = np.append(past, ahead)
        known = numbers[np.isfinite(numbers)]
        low, high = (float(f"{each:.7g}") for each in ((known.min(), known.max()) if len(known) else (0, 0)))
        axis = axes.get(key := times.tobytes()) or (len(axes), [labels[time] for time in times])
        entry = [shorten(name, LONGEST_NAME), axis[0], len(past), len(ahead), low, high]
        size += len(as_json(entry).encode()) + 8 * len(numbers) // 3 + 2
        if (size := size + (0 if key in axes else len(as_json(axis[1])))) > BUDGET and packed:
            break
        axes[key] = axis
        codes = np.rint((numbers - low) / (high - low or 1) * (GAP - 1)).clip(0, GAP - 1)
        values.append(np.where(np.isfinite(numbers), codes, GAP).astype("<u2"))
        packed.append(entry)
    return {
        "lines": packed,
        "axes": [each for _, each in axes.values()],
        "values": base64.b64encode(np.concatenate(values).tobytes()).decode(),
        "left_out": len(lines) - len(packed),
    }


def as_json(value: Any) -> str:
    """For a script element, which only a `<` can end."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
