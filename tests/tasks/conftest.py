"""Datasets and models made in this process, which is far quicker than through DVC."""

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import series_dataset
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.settings.experiment import Experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import prepare


@pytest.fixture(scope="session")
def daily():
    """Makes a daily series from its values, and from more columns."""

    def make(values, **features):
        days = pd.date_range("2020-01-01", periods=len(values)).to_numpy()
        return series_dataset({"y": np.asarray(values, float), **features}, days, time="day")

    return make


@pytest.fixture(scope="session")
def trained():
    """Runs normalize, window and train on an ingested dataset. Gives the model, dataset and windows."""

    def run(dataset, model, train, window=None, split=None, method="standard", evaluate=None, files=None):
        from tensorrail.models.learning import learn

        experiment = Experiment(
            dataset="data", window=window or {}, model=model, train=train, evaluate=evaluate or {}
        )
        dataset = prepare(dataset, Split(**split or {}), Normalize(method=method))
        windows = list_cases(dataset, experiment.window)
        return learn(dataset, windows, experiment, files or {}), dataset, windows

    return run
