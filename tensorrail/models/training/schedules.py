"""What changes from step to step. Steps count from 0."""

import numpy as np

from tensorrail.settings.train import Train


def learning_rates(steps: np.ndarray, total: int, settings: Train) -> np.ndarray:
    """The rate at each of `steps`, in a run of `total`."""
    return settings.learning_rate * _SCHEDULES[settings.schedule](steps, total, settings)


def _constant(steps: np.ndarray, total: int, settings: Train) -> np.ndarray:
    return np.ones(len(steps))


def _exponential(steps: np.ndarray, total: int, settings: Train) -> np.ndarray:
    periods = steps / settings.decay_steps
    return settings.decay ** (np.floor(periods) if settings.staircase else periods)


def _cosine(steps: np.ndarray, total: int, settings: Train) -> np.ndarray:
    """Neither the first step nor the last is wasted on a rate of 0."""
    warmup = int(settings.warmup * total)
    falling = (1 + np.cos(np.pi * (steps - warmup) / (total - warmup))) / 2
    return np.where(steps < warmup, (steps + 1) / (warmup + 1), falling)


_SCHEDULES = {"constant": _constant, "exponential": _exponential, "cosine": _cosine}
