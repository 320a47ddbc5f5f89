"""Save one network for `mlflow models serve`, in two ways. MLflow's own Python runs this file."""

import sys
from pathlib import Path
from typing import Any

import keras
import mlflow
import numpy as np
import tensorflow as tf


class Export(mlflow.pyfunc.PythonModel):
    """A wrapper by hand around tensorrail's export, which spares it the delay of Keras's `predict`."""

    def load_context(self, context: Any) -> None:
        self.model = tf.saved_model.load(context.artifacts["export"])

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        columns = {name: tf.constant(column.to_numpy()) for name, column in model_input.items()}
        return self.model.predict(columns)["prediction"].numpy()


def save(folder: Path, inputs: int, *units: int) -> None:
    layers = [keras.layers.Dense(size, "relu") for size in units]
    network = keras.Sequential([keras.Input((inputs,)), *layers, keras.layers.Dense(1)])
    signature = mlflow.models.infer_signature(np.zeros((1, inputs), np.float32))
    mlflow.tensorflow.save_model(network, folder / "keras", signature=signature, pip_requirements=[])
    artifacts = {"export": str(folder / "export")}
    mlflow.pyfunc.save_model(
        folder / "wrapper", python_model=__file__, artifacts=artifacts, pip_requirements=[]
    )


if __name__ == "__main__":
    save(Path(sys.argv[1]), *map(int, sys.argv[2:]))
else:  # MLflow imports the file to load the wrapper.
    mlflow.models.set_model(Export())
