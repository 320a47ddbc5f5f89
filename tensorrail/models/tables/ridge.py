"""A penalized linear model. Unlike trees, it carries a trend on past the training range."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model import Ridge as LeastSquares

from tensorrail.models.backend import tf
from tensorrail.models.folds import in_row_order
from tensorrail.models.graph import Raw
from tensorrail.models.logistic import logit_weights, on_one_thread
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.tables.features import Features, Flags, table_of
from tensorrail.models.tables.target import Target
from tensorrail.settings.tables import Ridge
from tensorrail.tasks.tables.widths import FEW_CATEGORIES

FURTHEST = 30.0  # Deviations from the mean, so that a slip of typing gives no absurd answer.


def fit_ridge(settings: Ridge, request: FitRequest) -> Fitted:
    table = table_of(request)
    featurizer, target, labels = table.featurizer, table.target, table.target.learned(table.targets)
    flags = Flags(np.minimum(featurizer.counts, FEW_CATEGORIES))
    center = np.array([values.mean() for values in table.sample])
    scale = np.array([values.std() or np.inf for values in table.sample])

    def design(features: Features) -> tf.Tensor:
        missing = tf.math.is_nan(features.numbers)
        numbers = tf.clip_by_value(
            (tf.where(missing, center, features.numbers) - center) / scale, -FURTHEST, FURTHEST
        )
        blanks = tf.cast(tf.gather(missing, np.flatnonzero(table.incomplete), axis=1), tf.float64)
        return tf.concat([numbers, blanks, flags(features.codes, tf.float64)], axis=1)

    def answers(inputs: tf.Tensor, weights: list[tf.Tensor] | list[np.ndarray]) -> tf.Tensor:
        outputs = tf.matmul(inputs, weights[0]) + weights[1]
        if target.is_class:
            return tf.nn.softmax(outputs)
        return target.answer_of_means(tf.nn.relu(outputs) if target.loss == "tweedie" else outputs)

    def answer(raw: Raw, weights: list[tf.Tensor]) -> tf.Tensor:
        return answers(design(featurizer(raw)), weights)

    inputs = design(table.features).numpy()

    def fitted(rows: np.ndarray | slice) -> list[np.ndarray]:
        return _weights(inputs[rows], labels[rows], target, settings.l2)

    if request.folds is None:
        return Fitted(answer, fitted(table.folds < 0))
    held = [
        answers(inputs[table.held(fold)], fitted(table.folds != fold)).numpy() for fold in range(table.count)
    ]
    return Fitted(answer, fitted(slice(None)), held_out=in_row_order(held, table.folds))


def _weights(inputs: np.ndarray, labels: np.ndarray, target: Target, l2: float) -> list[np.ndarray]:
    """A kernel [inputs, outputs] and a bias, with an output for each class."""
    classes = max(len(target.start), 2)
    with on_one_thread():
        if not target.is_class:
            line = LeastSquares(l2 / 100).fit(inputs, labels)  # Numbers are far less noisy than labels.
            return [line.coef_[:, None], np.array([line.intercept_], float)]
        if not np.ptp(labels):
            return [
                np.zeros((inputs.shape[1], classes)),
                np.log(np.bincount(labels, minlength=classes) + 0.5),
            ]
        return list(logit_weights(LogisticRegression(C=1 / l2).fit(inputs, labels), classes))
