"""The kinds of member that are made for tables."""

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from tensorrail.errors import UserError
from tensorrail.settings.member import Member
from tensorrail.settings.networks import Width
from tensorrail.settings.section import Count, NonNegative, Positive, Rate, Share

if TYPE_CHECKING:
    from tensorrail.models.member import FitRequest, Fitted


class TableMember(Member):
    takes_folds: ClassVar[bool] = True
    takes_own_loss: ClassVar[bool] = False

    def check(self, sides: list[int]) -> None:
        if sides:
            raise UserError(f"model.kind: {self.kind} is for a table; for other data use another kind")


class Trees(TableMember):
    """Boosted trees, grown by XGBoost until the validation error stops falling."""

    kind: Literal["trees"]
    stepwise: ClassVar[bool] = False
    rounds: Count = Field(1500, description="The most rounds. Each adds a tree, or one for each class.")
    shrinkage: Share = Field(0.06, description="The share of each tree's correction that is kept.")
    depth: Count = Field(6, le=16, description="The most splits from a tree's root to a leaf.")
    row_share: Share = Field(0.7, description="The share of the rows that each tree sees.")
    column_share: Share = Field(0.4, description="The share of the columns that each split chooses from.")
    l2: NonNegative = Field(2.0, description="Draws the values of small leaves towards 0.")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.tables.boosting import fit_trees

        return fit_trees(self, request)


class Forest(TableMember):
    """Extremely randomized trees, grown by scikit-learn."""

    kind: Literal["forest"]
    stepwise: ClassVar[bool] = False
    trees: Count = Field(150, description="How many trees, shared among the folds.")
    leaves: Count = Field(4096, ge=2, description="The most leaves of a tree.")
    column_share: Share = Field(0.5, description="The share of the columns that each split chooses from.")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.tables.forest import fit_forest

        return fit_forest(self, request)


class Tabular(TableMember):
    """A network that embeds each number in learned waves. With folds it is the mean of one for each."""

    kind: Literal["tabular"]
    units: list[Width] = Field([128, 128, 128], min_length=1, description="The width of each hidden layer.")
    frequencies: int = Field(8, ge=0, le=256, description="The waves of each number.")
    dropout: Rate = Field(0.1, description="Dropout after each hidden layer.")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.tables.tabular import fit_tabular

        return fit_tabular(self, request)


class Ridge(TableMember):
    """A linear or logistic regression, fitted by scikit-learn."""

    kind: Literal["ridge"]
    stepwise: ClassVar[bool] = False
    l2: Positive = Field(
        5.0, description="The penalty on the squared weights; a hundredth of it for a number."
    )

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.tables.ridge import fit_ridge

        return fit_ridge(self, request)


AnyTableMember = Trees | Forest | Tabular | Ridge
