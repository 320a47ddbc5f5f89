"""The user's feature step: `transform(frame)`, in training and at prediction alike."""

import numpy as np
import pandas as pd

from tensorrail.custom.running import running, user_function
from tensorrail.data.schema import FeatureStep
from tensorrail.errors import UserError

SIGNATURE = "transform(frame)"
CHECKED_ROWS = 2000


def transform(step: FeatureStep, pieces: list[pd.DataFrame]) -> pd.DataFrame:
    """The step's result for each piece, end to end. A piece is a table, or one series."""
    with running(step.files):
        function = user_function(step.path, SIGNATURE)
        return pd.concat(
            [_same_rows(step, piece, function(piece.rename_axis(None).copy())) for piece in pieces]
        )


def check_rows_stand_alone(
    step: FeatureStep, frame: pd.DataFrame, result: pd.DataFrame, series: bool
) -> None:
    """Refuse a step whose result for a row depends on other rows, or in a series on later ones.

    That would bring the test rows into training, and give a row other features when it is predicted.
    """
    half = len(frame) // 2
    rows = np.arange(half) if series else np.arange(half, len(frame), 2)[:CHECKED_ROWS]
    for some in (rows, rows[: len(rows) // 2 + 1]) if len(rows) else ():
        alone, together = transform(step, [frame.iloc[some]]), result.loc[frame.index[some]]
        for name in together.columns:
            if name not in alone or not _agree(alone[name], together[name]):
                others = "later rows" if series else "other rows"
                raise UserError(
                    f"{step.path}: a row's {name!r} depends on {others}, or on chance, so it would leak "
                    f"and be different at prediction; compute it without {others}"
                )


def _same_rows(step: FeatureStep, given: pd.DataFrame, result: object) -> pd.DataFrame:
    if not isinstance(result, pd.DataFrame):
        raise UserError(f"{step.path}: {SIGNATURE} should return a DataFrame, found {type(result).__name__}")
    if len(result) != len(given):
        raise UserError(
            f"{step.path}: {SIGNATURE} should return the {len(given):,} rows that it is given, "
            f"found {len(result):,}"
        )
    if not given.index.isin(result.index).all():
        raise UserError(
            f"{step.path}: {SIGNATURE} changed the index, by which rows are told apart; "
            "use `assign`, `map` or `join`, which keep it, in place of `merge` or `set_index`"
        )
    # A named index would be read as a column.
    return result.loc[given.index].rename(columns=str).rename_axis(None)


def _agree(first: pd.Series, second: pd.Series) -> bool:
    if first.dtype.kind in "fiu" and second.dtype.kind in "fiu":
        return np.allclose(first.astype(float), second.astype(float), rtol=1e-9, equal_nan=True)
    return first.astype("str").equals(second.astype("str"))
