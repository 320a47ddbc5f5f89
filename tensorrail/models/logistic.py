"""scikit-learn's linear models, fitted to the same bytes on any machine's cores and read out as arrays."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

ABSENT = -30.0  # The logit of a class that was not trained on.


@contextmanager
def on_one_thread() -> Iterator[None]:
    """With more, the order of a sum would depend on the cores. A fit may end at its limit."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


def logit_weights(model: LogisticRegression, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """A kernel [inputs, classes] and a bias [classes]."""
    kernel, bias = np.zeros((model.coef_.shape[1], classes)), np.full(classes, ABSENT)
    bias[model.classes_] = 0
    fitted = model.classes_[-len(model.coef_) :]  # Of two classes, the second alone has weights.
    kernel[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
    return kernel, bias
