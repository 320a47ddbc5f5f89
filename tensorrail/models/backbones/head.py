"""The linear classifier on a backbone's features: a logistic regression whose penalty is cross-validated."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tensorrail.errors import UserError
from tensorrail.models.logistic import logit_weights, on_one_thread

INVERSE_PENALTIES = 10 ** np.arange(-3, 1.1, 0.5)
FOLDS, ENOUGH_HELD_OUT = 5, 1000


def fit_head(
    features: np.ndarray, codes: np.ndarray, classes: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A kernel [features, classes] and a bias [classes], from features [images, views, features]."""
    if not np.ptp(codes):
        raise UserError("the training images are all of one class; add images of another")
    center, scale = features.mean(axis=(0, 1)), features.std(axis=(0, 1)).mean() or 1
    features = (features - center) / scale
    with on_one_thread():
        model = _fit(LogisticRegression(), _best_inverse_penalty(features, codes, seed), features, codes)
    kernel, bias = logit_weights(model, classes)
    return (kernel / scale).astype(np.float32), (bias - center @ kernel / scale).astype(np.float32)


def _fit(
    model: LogisticRegression, inverse: float, features: np.ndarray, codes: np.ndarray
) -> LogisticRegression:
    """All the views of an image weigh as one."""
    views = features.shape[1]
    model.set_params(C=inverse / views, max_iter=300)
    return model.fit(features.reshape(-1, features.shape[-1]), codes.repeat(views))


def _best_inverse_penalty(features: np.ndarray, codes: np.ndarray, seed: int) -> float:
    """Relax the penalty for as long as the held-out loss falls."""
    folds = [(LogisticRegression(warm_start=True), held) for held in _folds(codes, seed)]
    best, least = INVERSE_PENALTIES[0], np.inf
    for inverse in INVERSE_PENALTIES:
        loss = 0.0
        for model, held in folds:
            chances = _fit(model, inverse, features[~held], codes[~held]).predict_proba(features[held, 0])
            loss += log_loss(codes[held], chances, labels=model.classes_, normalize=False)
        if loss > least:
            break
        best, least = inverse, loss
    return float(best)


def _folds(codes: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Masks of held-out images, dealt class by class. A class's only image is never held out."""
    order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    folds = np.where(np.bincount(codes)[codes] > 1, np.argsort(order) % FOLDS, -1)
    for fold in np.unique(folds[folds >= 0]):
        yield folds == fold
        if np.count_nonzero((folds >= 0) & (folds <= fold)) >= ENOUGH_HELD_OUT:
            return
