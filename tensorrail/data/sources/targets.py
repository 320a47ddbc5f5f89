"""Tell from a table's target whether it is to be classified."""

import re

import pandas as pd

CLASS_NAME = re.compile(r"label|class|categor|type|species", re.IGNORECASE)


def infer_task(target: pd.Series) -> str:
    """Text, two values, or a few whole numbers, which are taken for the codes of classes."""
    known = target.dropna()
    if known.dtype.kind != "f" or known.nunique() <= 2:
        return "classification"
    most = min(1000 if CLASS_NAME.search(str(target.name)) else 10, len(known) // 5)
    return "classification" if known.nunique() <= most and not (known % 1).any() else "regression"
