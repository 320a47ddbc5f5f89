"""The interface of a kind of model. A kind is one class: its settings, and how to fit it."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

from tensorrail.settings.section import Section

if TYPE_CHECKING:
    from tensorrail.data.storage.dataset import Dataset
    from tensorrail.data.storage.windows import Windowing
    from tensorrail.models.member import FitRequest, Fitted


class Member(Section):
    kind: str
    gives_quantiles: ClassVar[bool] = False
    learns: ClassVar[bool] = True  # One that does not is never refitted.
    stepwise: ClassVar[bool] = True  # If it learns, it does so for `train.steps` or `train.epochs`.
    takes_folds: ClassVar[bool] = False  # It answers `FitRequest.folds` itself, and not by a fit for each.
    takes_own_loss: ClassVar[bool] = True

    def by_name(self) -> "dict[str, Member]":
        """On its own it is a blend of one."""
        return {self.kind: self}

    def check(self, sides: list[int]) -> None:
        """Raise a UserError if it can't read cases with these lengths of axes: none for a table's rows."""

    def affordable_origins(self, dataset: "Dataset", windowing: "Windowing") -> int | None:
        """How many forecasts of a series may be scored, where each is costly."""
        return None

    @abstractmethod
    def fit(self, request: "FitRequest") -> "Fitted":
        """Import TensorFlow in here: settings are checked before it loads."""
