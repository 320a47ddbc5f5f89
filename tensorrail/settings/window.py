"""The `window` section: how a series is cut into cases. It is `{}` for other data."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tensorrail.settings.section import Count, Section

MAX_STEPS = 10_000  # Of a forecast.


class Window(Section):
    length: Count = Field(20, gt=1, le=10_000, description="How many past steps the model sees.")
    horizon: Count = Field(
        1, le=MAX_STEPS, description="How many steps it forecasts at once, and is scored on."
    )
    targets: Literal["last_step", "every_step"] = Field(
        "last_step",
        description="`every_step` trains a recurrent model to forecast from each step of a window.",
    )
    season: Count = Field(
        1, description="Steps in a season. The model learns the change since one season ago."
    )
    calendar: bool = Field(False, description="Add the time of day, week and year as inputs.")
    padded: bool = Field(
        False, description="Let a case have less history than `length`, and less of a future than `horizon`."
    )
    origins: Count | None = Field(
        None,
        description="Validate and test on a fixed sample of this many origins each. "
        "By default as many as the model can afford.",
    )

    @model_validator(mode="after")
    def _holds_a_season(self) -> Self:
        if self.length <= self.season:
            raise ValueError(f"length ({self.length}) must be more than season ({self.season})")
        return self
