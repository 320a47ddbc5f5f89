"""Numbers and metrics as people read them."""

import math

from tensorrail.phrases import counted

MEANINGS = {
    "mae": ("Average miss", "MAE, in the data's own units. Lower is better."),
    "rmse": ("Miss by RMSE", "An average in which large misses count for more."),
    "wape": ("Miss as a share", "WAPE: all misses over all actual values."),
    "mase": ("Scaled miss", "MASE: 1 is as large as the history's usual change."),
    "smape": ("Percentage miss", "sMAPE, from 0 to 200. Lower is better."),
    "r2": ("Variation explained", "R²: 1 is perfect, and 0 is no better than the mean."),
    "bias": ("Bias", "Above 0, the predictions ran high in total."),
    "cost": ("Cost of mistakes", "For each prediction. Lower is better."),
    "accuracy": ("Right answers", "Accuracy."),
    "balanced_accuracy": ("Right answers by class", "Balanced accuracy: each class counts the same."),
    "log_loss": ("Log loss", "How far the probabilities are off. Lower is better."),
    "roc_auc": ("Ranking score", "ROC AUC: 1 is perfect, and 0.5 is chance."),
    "average_precision": ("Average precision", "How well the cases of a class are put first. 1 is perfect."),
    "precision": ("Right when it says so", "Precision"),
    "recall": ("Cases found", "Recall"),
    "f1": ("F1", "Precision and recall together. 1 is perfect."),
    "coverage_80": ("Inside the likely range", "It should be near 80%."),
}
FOR_A_REPORT = ["mae", "wape", "bias", "coverage_80", "accuracy", "precision", "recall"]
STEPS = {
    "trading days": "trading day",
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
}
RULES = {
    "last value": "repeating the last value",
    "drift": "continuing the trend",
    "mean": "always giving the mean",
    "median": "always giving the median",
    "cheapest constant": "always giving the cheapest value",
    "majority class": "always giving the commonest class",
    "minority class": "always giving the rarer class",
}
PERCENTAGES = {"accuracy", "balanced_accuracy", "precision", "recall", "wape", "coverage_80", "coverage_95"}


def amount(value: float | None) -> str:
    """Four significant digits, or all of the whole ones."""
    if value is None or not math.isfinite(value):
        return "-"
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e15 else f"{value:.4g}"


def score_text(metric: str, value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "-"
    if metric == "bias":
        return f"{value:+.1%}"
    return f"{value:.1%}" if metric in PERCENTAGES else amount(value)


def metric_name(metric: str) -> str:
    return MEANINGS.get(metric, (metric,))[0]


def steps(count: int, calendar: str) -> str:
    """`calendar` is its description."""
    return counted(count, STEPS.get(calendar, "step"))


def rule_name(rule: str, calendar: str) -> str:
    if rule.startswith("seasonal naive"):
        return f"repeating the value of {steps(int(rule.split()[-1]), calendar)} before"
    return RULES.get(rule, rule)
