"""Numbers and metrics as people read them."""

import math

PERCENTAGES = {"accuracy", "balanced_accuracy", "precision", "recall", "wape", "coverage_80", "coverage_95"}


def amount(value: float | None) -> str:
    """Four significant digits, or all of the whole ones."""
    if value is None or not math.isfinite(value):
        return "-"
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e15 else f"{value:.4g}"


def figure(metric: str, value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "-"
    if metric == "bias":
        return f"{value:+.1%}"
    return f"{value:.1%}" if metric in PERCENTAGES else amount(value)
