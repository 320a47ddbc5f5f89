"""How alike a table's targets are among rows that belong together. 0 is as by chance, and 1 is equal."""

import numpy as np
import pandas as pd

CLASSES_COUNTED = 10


def within(groups: pd.Series, target: pd.Series) -> float:
    """The share of the target's variance that the groups explain, past what any grouping would."""
    known = groups.notna() & target.notna()
    values, count = _as_numbers(target[known]), groups[known].nunique()
    if len(values) <= count or not (total := values.var().sum()):
        return 0.0
    left = ((values - values.groupby(groups[known]).transform("mean")) ** 2).to_numpy().sum()
    return float(1 - left / (len(values) - count) / total)


def along(order: pd.Series, target: pd.Series) -> float:
    """The correlation of the mean targets at neighbouring values of `order`."""
    known = order.notna() & target.notna()
    means = _as_numbers(target[known]).groupby(order[known]).mean()
    centred = (means - means.mean()).to_numpy()
    return float((centred[1:] * centred[:-1]).sum() / ((centred**2).sum() or np.inf))


def _as_numbers(target: pd.Series) -> pd.DataFrame:
    """Ranks, which a few large values can't sway; or a flag for each of the commonest classes."""
    if target.dtype.kind == "f":
        return target.rank().to_frame()
    names = target.value_counts().sort_index().nlargest(CLASSES_COUNTED).index
    return pd.DataFrame({name: target == name for name in names}, dtype=float)
