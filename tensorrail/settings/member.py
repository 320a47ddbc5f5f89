"""The interface of a kind of model. A kind is one class: its settings, and how to fit it."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from tensorrail.settings.section import Section

if TYPE_CHECKING:
    from tensorrail.models.member import FitRequest, Fitted


class Member(Section):
    kind: str

    def by_name(self) -> "dict[str, Member]":
        """On its own it is a blend of one."""
        return {self.kind: self}

    def check(self, sides: list[int]) -> None:
        """Raise a UserError if it can't read cases with these lengths of axes: none for a table's rows."""

    @abstractmethod
    def fit(self, request: "FitRequest") -> "Fitted":
        """Import TensorFlow in here: settings are checked before it loads."""
