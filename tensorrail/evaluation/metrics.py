"""Measures of error. An actual value of NaN is a gap and is skipped."""

import numpy as np

HIGHER_IS_BETTER = ("accuracy", "balanced_accuracy")


def mae(actual: np.ndarray, predicted: np.ndarray) -> float:
    return _mean(np.abs(predicted - actual), actual)


def rmse(actual: np.ndarray, predicted: np.ndarray) -> float:
    return _mean((predicted - actual) ** 2, actual) ** 0.5


def mase(actual: np.ndarray, predicted: np.ndarray, scale: np.ndarray) -> float:
    """`scale` [origins] is the naive error over each origin's own history. A flat history is skipped."""
    varied = scale > 0
    return mae(actual[varied] / scale[varied, None], predicted[varied] / scale[varied, None])


def smape(actual: np.ndarray, predicted: np.ndarray) -> float:
    """From 0 to 200, as in the M4 competition. Forecasting 0 for 0 is no error."""
    size = np.abs(actual) + np.abs(predicted)
    return 200 * _mean(np.abs(predicted - actual) / np.where(size > 0, size, 1), actual)


def cost(actual: np.ndarray, predicted: np.ndarray, too_low: float, too_high: float) -> float:
    return _mean(np.maximum(too_low * (actual - predicted), too_high * (predicted - actual)), actual)


def coverage(actual: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    return _mean((lower <= actual) & (actual <= upper), actual)


def accuracy(actual: np.ndarray, probabilities: np.ndarray) -> float:
    """`actual` [cases] holds class codes and `probabilities` is [cases, classes]."""
    return float(np.mean(probabilities.argmax(axis=1) == actual))


def balanced_accuracy(actual: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean over the classes that occur, so that a rare one counts as much as a common one."""
    right, counts = np.bincount(actual, probabilities.argmax(axis=1) == actual), np.bincount(actual)
    return float(np.mean(right[counts > 0] / counts[counts > 0]))


def log_loss(actual: np.ndarray, probabilities: np.ndarray) -> float:
    return float(-np.log(probabilities[np.arange(len(actual)), actual].clip(1e-15)).mean())


def _mean(terms: np.ndarray, actual: np.ndarray) -> float:
    known = ~np.isnan(actual)
    return float(terms[known].mean()) if known.any() else 0.0
