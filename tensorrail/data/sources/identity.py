"""Which column of a table names a row, and which names the entity that several rows belong to."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tensorrail.data import hashing, likeness
from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.reading.id_names import ENTITY_NAME, ID_NAME, names_an_id
from tensorrail.data.reading.table import find_column, found_columns
from tensorrail.data.reading.writing import spell
from tensorrail.data.schema import Column
from tensorrail.data.storage.dataset import Dataset
from tensorrail.settings.dataset import TableSource

KIND_NAME = re.compile(
    r"type|categor|class|status|source|method|group|level|region|country|zip|post", re.IGNORECASE
)
CODE = r"[A-Za-z]{1,10}[-_ ]?\d{2,}"
ALIKE = 0.5  # Past this, knowing the entity tells more about the target than all else can.
FEWEST_NAMED, FEWEST_OTHERS = 8, 20  # Fewer values are more likely categories.


@dataclass(frozen=True)
class Identity:
    key: str | None
    entity: list[str]

    def added_to(self, dataset: Dataset, frame: pd.DataFrame, later: list[str]) -> Dataset:
        """The dataset with each row's ID, entity and hash.

        A row that lacks the first two has its content, but for the `later` columns, which would move it.
        """
        given = [name for name in (self.key, *self.entity) if name and name not in dataset.schema.input_names]
        columns = [
            Column(name=name, role="key" if name == self.key else "entity", type="category")
            for name in dict.fromkeys(given)
        ]
        hashes = _id_hashes(frame, self.entity) if self.entity else np.zeros(len(frame), np.uint64)
        if self.key:
            hashes = np.where(hashes, hashes, _id_hashes(frame, [self.key]))
        if not hashes.all():
            first = frame.drop(columns=list(found_columns(later, list(frame.columns)).values()))
            content = [name for name, cells in first.items() if not _changes_with_the_export(cells.dropna())]
            hashes = np.where(hashes, hashes, _hashes(frame[content]))
        return replace(
            dataset,
            schema=dataset.schema.model_copy(update={"columns": [*dataset.schema.columns, *columns]}),
            names=np.array([name.encode() for name in _spelled(frame[self.key or self.entity[0]])])
            if self.key or len(self.entity) == 1
            else None,
            hashes=hashes,
            groups=np.unique(hashes, return_inverse=True)[1].astype(np.int32) if self.entity else None,
        )


def named_columns(source: TableSource) -> list[str]:
    """Those that `id` and `group` name. An entity stays an input only if `features` lists it."""
    entity = [name for name in _as_list(source.group) if name not in (source.features or ())]
    return [*([source.id] if source.id else []), *entity]


def identify(source: TableSource, frame: pd.DataFrame, target: str, note: Callable[[str], None]) -> Identity:
    names = list(frame.columns)
    taken = {
        target,
        *(
            find_column(name, names)
            for name in [*(source.features or ()), *source.text, *_as_list(source.time)]
        ),
    }
    free = [name for name in names if name not in taken]
    key = find_key(frame[free]) if source.id is None else source.id
    time = find_column(source.time, names) if source.time else None
    entity = _as_list(find_entity(frame, free, target, time) if source.group is None else source.group)
    identity = Identity(
        find_column(key, names) if key else None, [find_column(name, names) for name in entity]
    )
    if identity.key:
        note(f"{identity.key!r} names each row, and is no input.")
    if entity:
        count = len(frame[identity.entity].drop_duplicates())
        note(
            f"Rows with the same {' and '.join(map(repr, identity.entity))} stay on one side of the split, "
            f"so the scores are for new ones ({count:,} in all). `group: false` turns this off."
        )
    return identity


def find_key(frame: pd.DataFrame) -> str | None:
    return next((str(name) for name, cells in frame.items() if is_id(str(name), cells.dropna())), None)


def find_entity(frame: pd.DataFrame, candidates: list[str], target: str, time: str | None) -> str | None:
    """The repeating ID with the surest signs, and then the fewest values: a customer before their orders."""
    found = []
    for name in candidates:
        named, known = ENTITY_NAME.fullmatch(name), frame[name].dropna()
        if KIND_NAME.search(name) or not _is_whole(known):
            continue
        if (FEWEST_NAMED if named else FEWEST_OTHERS) <= (count := known.nunique()) <= 0.9 * len(known):
            if named or ID_NAME.search(name) or (_all_match(known, CODE) and _has_attributes(frame, name)):
                found.append((0 if named else 1, count, name))
            elif _acts_as_an_id(frame, name, target):
                found.append((2, -count, name))
    return next(
        (name for *_, name in sorted(found) if not (time and _stays(frame, name, target, time))), None
    )


def _acts_as_an_id(frame: pd.DataFrame, name: str, target: str) -> bool:
    """Whatever its name: its values are arbitrary, and yet rows that share one have much the same target."""
    column = frame[name]
    numeric = column.dtype.kind == "f"
    if not (numeric or _all_match(column.dropna(), r"\S*[\d@]\S*")):
        return False
    if likeness.within(column, frame[target]) <= ALIKE:
        return False
    return not numeric or (likeness.along(column, frame[target]) < ALIKE and _has_attributes(frame, name))


def _stays(frame: pd.DataFrame, name: str, target: str, time: str) -> bool:
    """Whether the same ones are there all along, with targets that vary: what is new is then the time."""
    moments = frame[time].rank(pct=True).groupby(frame[name])
    lasting = (moments.max() - moments.min()).median() > 0.5
    return bool(lasting and likeness.within(frame[name], frame[target]) <= ALIKE)


def is_id(name: str, known: pd.Series) -> bool:
    return names_an_id(name) and _is_whole(known) and known.nunique() > 0.9 * len(known)


def numbers_the_rows(known: pd.Series) -> bool:
    if known.dtype.kind != "f" or len(known) <= 20 or np.ptp(known.to_numpy()) >= 1.1 * len(known):
        return False
    return _is_whole(known) and known.is_unique


def _as_list(given: str | list[str] | bool | None) -> list[str]:
    return [given] if isinstance(given, str) else given if isinstance(given, list) else []


def _is_whole(known: pd.Series) -> bool:
    """Text, or whole numbers."""
    return known.dtype.kind != "M" and (known.dtype.kind != "f" or not (known % 1).any())


def _all_match(known: pd.Series, pattern: str) -> bool:
    return known.dtype == "str" and bool(known[:1000].str.fullmatch(pattern).all())


def _has_attributes(frame: pd.DataFrame, name: str) -> bool:
    """Whether another column varies, but never within one of this column's values, as a patient's sex."""
    within = frame.groupby(name).nunique().max()
    return any(frame[other].nunique() > 1 for other in within.index[within == 1])


def _changes_with_the_export(known: pd.Series) -> bool:
    """Row numbers, and the date on which the file was written."""
    return numbers_the_rows(known) or (known.dtype.kind == "M" and known.nunique() == 1)


def _spelled(column: pd.Series) -> list[str]:
    return spell(column).fill_null("").to_pylist()


def _id_hashes(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    """As text and by position: neither a new name, nor a first ID with a letter in it, moves the rest."""
    return _hashes(
        pd.DataFrame({at: pd.Series(spell(frame[name]), dtype="str") for at, name in enumerate(names)})
    )


def _hashes(frame: pd.DataFrame) -> np.ndarray:
    total = np.zeros(len(frame), np.uint64)
    for name, cells in frame.items():
        if cells.dtype.kind in "fM":
            total += hashing.of_cells(
                str(name), np.where(cells.isna(), np.nan, as_numbers(cells.to_numpy())), None
            )
        else:
            codes, labels = pd.factorize(cells.fillna(""))
            total += hashing.of_cells(str(name), codes, labels.tolist())
    return total
