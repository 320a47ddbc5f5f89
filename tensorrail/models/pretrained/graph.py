"""A member whose graph is saved with the model, and whose published weights are not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from tensorrail.errors import UserError
from tensorrail.models.graph import MemberGraph
from tensorrail.models.pretrained.weights import PublishedWeights, locate


class WeightsFile(Sequence[np.ndarray]):
    """The arrays of a safetensors file in the order of their names, and then any that the member `learned`.

    Each of the file's is read when it is asked for.
    """

    def __init__(self, weights: PublishedWeights, learned: Sequence[np.ndarray] = ()) -> None:
        self.published, self.learned, self._path = weights, learned, locate(weights)
        try:
            with safe_open(self._path, "numpy") as file:
                self.names = sorted(file.keys())
        except SafetensorError as error:
            raise UserError(f"{self._path} is not a safetensors file ({error}); copy it again") from error

    def __len__(self) -> int:
        return len(self.names) + len(self.learned)

    def __getitem__(self, position: Any) -> Any:
        if position >= len(self.names):
            return self.learned[position - len(self.names)]
        name = self.names[position]
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(name)


class PretrainedGraph(MemberGraph):
    weights: WeightsFile

    def save(self, folder: Path, name: str) -> None:
        if self.weights.learned:
            MemberGraph(self.definition, self.weights.learned).save(folder, name)
        else:
            (folder / f"{name}.graph.pb").write_bytes(self.definition)

    @classmethod
    def load_with(cls, folder: Path, name: str, weights: PublishedWeights) -> Self:
        learned = MemberGraph.load(folder, name).weights if (folder / f"{name}.weights.npz").exists() else ()
        return cls((folder / f"{name}.graph.pb").read_bytes(), WeightsFile(weights, learned))
