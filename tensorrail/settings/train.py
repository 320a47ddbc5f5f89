"""The `train` section: the loss, the optimizer and the schedule."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from tensorrail.custom.files import is_custom_path
from tensorrail.settings.section import Count, NonNegative, Positive, Rate, Section, Seed, suggest

LOSS_NAMES = ("squared", "absolute", "asymmetric", "binary_cross_entropy", "softmax_cross_entropy")


def _known_loss(name: str) -> str:
    if name not in LOSS_NAMES and not is_custom_path(name):
        raise ValueError(f"{name!r} is no loss, nor a Python file in custom/; {suggest(name, LOSS_NAMES)}")
    return name


class Train(Section):
    steps: Count | None = Field(
        None, description="How many batches to train on. A network needs this or `epochs`."
    )
    epochs: Positive | None = Field(None, description="How many passes over the training cases.")
    batch_size: Count = Field(32, description="Cases in a batch, at most all the training cases.")
    seed: Seed = Field(1, description="Decides the first weights, the order of cases and the dropout.")

    loss: Annotated[str, AfterValidator(_known_loss)] | None = Field(
        None,
        description=f"{', '.join(f'`{name}`' for name in LOSS_NAMES)}, "
        "or [your own file](reference/custom.md#a-loss). "
        "By default squared for regression, cross-entropy for classes, absolute for a series.",
    )
    too_low_cost: Positive = Field(1.0, description="The asymmetric loss's cost for each unit too low.")
    too_high_cost: Positive = Field(1.0, description="The asymmetric loss's cost for each unit too high.")
    l1: NonNegative = Field(
        0.0, description="Adds this times the sum of the weights' sizes. Biases are free."
    )
    l2: NonNegative = Field(0.0, description="Adds this times half the sum of the squared weights.")

    weight_decay: NonNegative = Field(
        0.0, description="Each step shrinks the weights by this times the rate."
    )

    optimizer: Literal["sgd", "momentum", "adagrad", "adadelta", "rmsprop", "adam"] = Field(
        "adam", description="Each has Keras's default constants."
    )
    momentum: Rate = Field(0.9, description="For the `momentum` optimizer.")
    gradient_clip: Positive | None = Field(None, description="Clip the gradients' global norm to this.")

    learning_rate: Positive = Field(1e-3, description="The rate, or its peak under a schedule.")
    schedule: Literal["constant", "exponential", "cosine"] = Field(
        "constant",
        description="`exponential` is rate × decay^(step / decay_steps). `cosine` warms up, then falls to 0.",
    )
    decay: Positive = Field(0.96, description="For the exponential schedule.")
    decay_steps: Count = Field(100, description="For the exponential schedule.")
    staircase: bool = Field(False, description="Decay in whole steps instead of smoothly.")
    warmup: Rate = Field(0.05, description="The share of the run over which the cosine schedule warms up.")

    moving_average: Rate | None = Field(
        None, description="Validate and save a moving average of the weights, with this decay."
    )
    patience: Count | None = Field(
        None, description="Stop after this many validations with no gain, and keep the best weights."
    )
    folds: int | None = Field(
        None,
        ge=2,
        le=20,
        description="Cross-validate by this many [folds](reference/models.md#folds), without the test rows.",
    )
    refit: bool = Field(
        False,
        description="Train once more on all rows, for `forecast.csv`, `predict` and `export`. "
        "The scores stay those of the held-out test.",
    )

    @model_validator(mode="after")
    def _uses_every_setting(self) -> Self:
        if self.steps and self.epochs:
            raise ValueError("give either steps or epochs")
        self._refuse_unless(self.loss == "asymmetric", "loss: asymmetric", "too_low_cost", "too_high_cost")
        self._refuse_unless(self.optimizer == "momentum", "optimizer: momentum", "momentum")
        self._refuse_unless(self.schedule == "cosine", "schedule: cosine", "warmup")
        self._refuse_unless(
            self.schedule == "exponential", "schedule: exponential", "decay", "decay_steps", "staircase"
        )
        return self
