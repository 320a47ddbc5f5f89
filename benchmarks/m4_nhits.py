"""The peer of m4.py: NHITS with 336 inputs, the standard scaler and its own defaults otherwise."""

import sys

import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.models import NHITS

if __name__ == "__main__":
    model = NHITS(h=48, input_size=336, scaler_type="standard", enable_progress_bar=False, logger=False)
    forecaster = NeuralForecast(models=[model], freq=1)
    forecaster.fit(pd.read_csv(sys.argv[1]))
    forecaster.predict().rename(columns={"NHITS": "forecast"}).to_csv(sys.argv[2], index=False)
