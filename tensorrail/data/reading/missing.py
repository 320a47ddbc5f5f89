"""The cell values that mean missing."""

# A dash or `None` can be a category, so only these count in a column of text.
MISSING_IN_TEXT = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "(null)", "\\N"]
)

MISSING_IN_NUMBERS = MISSING_IN_TEXT | frozenset(
    [
        *(".", "..", "...", "…", "-", "--", "---", "–", "—", ":", "*", "$-", "$ -"),
        *("na", "n.a.", "N.A.", "N/a", "ND", "n.d.", "NAN", "-nan", "Null", "None", "none", "nil", "missing"),
        *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#N/A N/A"),
        *("inf", "-inf", "Inf", "-Inf", "INF", "Infinity", "-Infinity", "∞", "0000-00-00"),
    ]
)
