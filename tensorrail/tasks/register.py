"""The one register of tasks.

A task takes part in seven steps. `tasks/STEP.py` holds a step's interface and what all tasks share, and
`tasks/PACKAGE/STEP.py` the task's own class. A stage imports only its steps, so that `normalize` needs no
TensorFlow and a new plot retrains nothing.
"""

from importlib import import_module
from typing import Self

TASKS = {
    "regression": ("tables", "Regression"),
    "classification": ("tables", "Classification"),
    "image_classification": ("images", "ImageClassification"),
    "forecasting": ("series", "Forecasting"),
}


class TaskStep:
    @classmethod
    def of(cls, task: str) -> type[Self]:
        """The task's own class for this step, such as `RegressionScoring`."""
        (package, name), (tasks, _, step) = TASKS[task], cls.__module__.rpartition(".")
        return getattr(import_module(f"{tasks}.{package}.{step}"), name + cls.__name__)
