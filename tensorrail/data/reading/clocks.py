"""Times of day and offsets from UTC."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import ColumnCells

ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2}
ZONES |= {"EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
HALF_DAY = re.compile(r"([ap])\.?m\.?(?![a-z])|([上下])午", re.IGNORECASE)
REST = np.timedelta64(12, "h")


class Zone(NamedTuple):
    """What was done about a column's offsets."""

    note: str | None = None
    unit: str = ""  # The offset that all times are on, then the latest that was written: UTC+01:00 UTC+02:00.


def one_zone(name: str) -> Zone:
    return Zone(f"Times are kept at their offset, {name}.", f"{name} {name}")


def zone_offsets(unit: str | None) -> tuple[int, int] | None:
    """A `Zone.unit` as seconds."""
    offsets = [_offset(name) or 0 for name in (unit or "").split() if name.startswith("UTC")]
    return (offsets[0], offsets[1]) if offsets else None


def parse_clocks(clock: pa.Array, fraction: pa.Array, zone: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time since midnight, NaT where it is faulty, and its offset, NaT where it has none."""
    clocks = _each_once(pc.binary_join_element_wise(clock, zone, " "), _seconds).astype("m8[us]")
    if pc.max(pc.binary_length(fraction)).as_py():
        micro = pc.utf8_slice_codeunits(pc.ascii_rpad(fraction.fill_null(""), 6, "0"), 0, 6)
        clocks += micro.cast(pa.int64()).to_numpy().view("m8[us]")
    return clocks, _each_once(zone, _offset)


def time_of_day(column: ColumnCells) -> np.ndarray:
    """For a column that holds clocks alone: 9:30, 09.30.00, 9:30 PM."""
    pattern = r"^(?P<clock>\d{1,2}:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d+))? *(?P<zone>.*)$"
    cells = pc.replace_substring_regex(column.cells, r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3")
    clocks = parse_clocks(*pc.extract_regex(cells, pattern).flatten())[0]
    if (wrong := np.isnat(clocks) & np.asarray(cells.is_valid())).any():
        raise column.refusal(wrong, "is not a time of day", "mend it, or list it in `missing`")
    return clocks


def clocks_from_digits(digits: np.ndarray) -> np.ndarray:
    """The time since midnight for numbers of the form hhmmss, and NaT for others."""
    hour, minute, second = digits // 10_000, digits // 100 % 100, digits % 100
    real = (hour >= 0) & (hour <= 24) & (minute < 60) & (second < 60)
    return np.where(real, 3600 * hour + 60 * minute + second, np.nan).astype("m8[s]")


def local_times(times: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, Zone]:
    """Naive times from local ones and their offsets.

    The local clock is kept if it changes only while the series rests, as daily and market data do.
    Otherwise an hour would repeat or go missing, so every time is put on the winter clock.
    """
    known = ~np.isnat(times) & ~np.isnat(offsets)
    if not known.any():
        return times, Zone()
    local, shifts = times[known], offsets[known]
    winter = shifts.min()
    if winter == shifts.max():
        return times, one_zone(_utc(winter))
    order = np.argsort(local - shifts, kind="stable")
    pauses = np.diff((local - shifts)[order])[np.diff(shifts[order]).astype(bool)]
    if pauses.min() >= REST or (local == local.astype("M8[D]")).all():
        return times, Zone("Times are kept as the local clock showed them, without their offsets.")
    moved = np.where(known, times - offsets + winter, times)
    note = f"The offset changes while the series runs, so all times are read at {_utc(winter)}."
    return moved, Zone(note, f"{_utc(winter)} {_utc(shifts[order[-1]])}")


def on_clock(times: np.ndarray, offsets: np.ndarray, unit: str) -> tuple[np.ndarray, Zone]:
    """Each time, whatever the others are, on the clock of an earlier file whose `Zone.unit` is given."""
    if not (earlier := zone_offsets(unit)):
        return times, Zone()
    offset = np.timedelta64(earlier[0], "s")
    shifts = np.where(np.isnat(offsets), offset, offsets) - offset
    return times - shifts, Zone(f"Times are moved to {_utc(offset)}, as in training." * bool(shifts.any()))


def offsets_of(name: str, count: int) -> np.ndarray:
    return np.full(count, _offset(name), "m8[s]")


def _each_once(cells: pa.Array, parse: Callable[[str], int | None]) -> np.ndarray:
    encoded = cells.fill_null("?").dictionary_encode()
    return np.array([parse(text) for text in encoded.dictionary.to_pylist()], "m8[s]")[
        encoded.indices.to_numpy()
    ]


def _seconds(text: str) -> int | None:
    half = HALF_DAY.search(text)
    clock, _, zone = HALF_DAY.sub("", text, 1).lstrip().partition(" ")
    if not re.fullmatch(r"[0-9:]*", clock):
        return None
    # After the clock may come an offset, a zone's name, or the end of an interval.
    if _offset(zone) is None and not re.fullmatch(r"\s*([A-Z]{2,4}|Uhr|h|[A-Z]\w+/\w+|- .*|to .*)?", zone):
        return None
    hour, minute, second, *_ = [int(part or 0) for part in clock.split(":")] + [0, 0]
    if minute > 59 or second > 60 or hour > (12 if half else 24):
        return None
    if half:
        hour = hour % 12 + 12 * ((half[1] or half[2]) in "Pp下")
    return 3600 * hour + 60 * minute + second


def _offset(zone: str) -> int | None:
    zone = HALF_DAY.sub("", zone, 1).strip()
    if found := re.match(r"(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?(?![\d:])", zone):
        return int(found[1] + "1") * (3600 * int(found[2]) + 60 * int(found[3] or 0))
    return 3600 * ZONES[zone] if zone in ZONES else None


def _utc(offset: np.timedelta64) -> str:
    minutes = int(offset / np.timedelta64(1, "m"))
    return f"UTC{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
