"""Which cases an experiment has, and which losses suit them. Nothing here needs TensorFlow."""

from abc import ABC, abstractmethod

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.settings.window import Window
from tensorrail.tasks.register import TaskStep


class CaseListing(TaskStep, ABC):
    @abstractmethod
    def windows(self, dataset: Dataset, window: Window) -> Windows:
        """The cases of each part."""

    @abstractmethod
    def losses(self, schema: Schema) -> list[str]:
        """The built-in ones that suit. The first is the default."""

    def sides(self, schema: Schema, window: Window) -> list[int]:
        """The lengths of a case's axes that a convolution or a recurrent layer can run along."""
        return []


def list_cases(dataset: Dataset, window: Window) -> Windows:
    return CaseListing.of(dataset.schema.task)().windows(dataset, window)
