"""The kinds of member that forecast quantiles."""

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from tensorrail.errors import UserError
from tensorrail.settings.member import Member
from tensorrail.settings.networks import Width
from tensorrail.settings.pretrained import Pretrained
from tensorrail.settings.section import Rate

if TYPE_CHECKING:
    from tensorrail.data.storage.dataset import Dataset
    from tensorrail.data.storage.windows import Windowing
    from tensorrail.models.member import FitRequest, Fitted


class Forecaster(Member):
    gives_quantiles: ClassVar[bool] = True

    def check(self, sides: list[int]) -> None:
        if len(sides) != 1:
            raise UserError(f"model.kind: {self.kind} forecasts a series; for other data use another kind")


class Chronos(Forecaster, Pretrained):
    """Amazon's [pretrained Chronos-2](reference/models.md#pretrained-weights). It needs no training."""

    kind: Literal["chronos"]
    learns: ClassVar[bool] = False

    def affordable_origins(self, dataset: "Dataset", windowing: "Windowing") -> int:
        from tensorrail.models.forecasters.tokens import affordable_origins

        return affordable_origins(dataset, windowing)

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.forecasters.chronos import fit_chronos

        return fit_chronos(self, request)


class Global(Forecaster):
    """A network trained across all the series, which takes the columns that are known in advance."""

    kind: Literal["global"]
    width: Width = Field(128, description="The width of the layers that read the history.")
    head_width: Width = Field(32, description="The width of the layers that run for each step ahead.")
    dropout: Rate = Field(0.2, description="Dropout on the history, and in the layers that read it.")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.forecasters.across import fit_global

        return fit_global(self, request)


class Theta(Forecaster):
    """The Theta method: a season, a smoothed level and half the trend, fitted to each window."""

    kind: Literal["theta"]
    learns: ClassVar[bool] = False

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.forecasters.theta import fit_theta

        return fit_theta(request)


AnyForecaster = Chronos | Global | Theta
