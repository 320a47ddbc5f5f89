"""The kinds of member that are networks, trained by the one loop that `train` sets up."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from tensorrail.errors import UserError
from tensorrail.settings.backbone import Backbone
from tensorrail.settings.member import Member
from tensorrail.settings.section import Count, CustomPath, Positive, Rate

if TYPE_CHECKING:
    from tensorrail.models.member import FitRequest, Fitted

Width = Annotated[int, Field(gt=0, le=16_384)]  # Two such layers already take 4 GB to train.
Activation = Literal["none", "relu", "sigmoid", "tanh"]


class NetworkSettings(Member):
    """Settings of every built-in network."""

    bias: bool = Field(True, description="Whether dense and convolutional layers have a bias.")
    initializer: Literal["default", "normal", "truncated_normal"] = Field(
        "default", description="How weights start. `default` is Keras's choice for each layer."
    )
    initial_deviation: Positive = Field(0.1, description="The deviation of the two normal initializers.")
    initial_bias: float = Field(0.0, description="The constant that biases start from.")

    @model_validator(mode="after")
    def _uses_its_start(self) -> Self:
        self._refuse_unless(self.initializer != "default", "a normal initializer", "initial_deviation")
        return self

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.networks.build import build_network
        from tensorrail.models.networks.member import fit_network

        encoding, seed = request.encoding, request.settings.seed
        shape, outputs = encoding.input_shape, encoding.outputs(request.loss)
        return fit_network(build_network(self, shape, outputs, encoding.windowing.every_step, seed), request)


class Linear(NetworkSettings):
    """One weight for each input."""

    kind: Literal["linear"]


class Dense(NetworkSettings):
    """A stack of dense layers."""

    kind: Literal["dense"]
    units: list[Width] = Field([64, 64], description="The width of each hidden dense layer.")
    activation: Activation = Field("relu", description="Applied after each hidden layer.")
    dropout: Rate = Field(0.0, description="Dropout after each hidden dense layer.")


class Convolutional(Dense):
    """Convolutions with max pooling, then a dense stack."""

    kind: Literal["convolutional"]  # type: ignore[assignment]
    filters: list[Width] = Field([32, 64], min_length=1, description="The filters of each convolution.")
    kernel_size: Count = Field(3, description="The side of each kernel.")
    stride: Count = Field(1, description="The step of each convolution.")
    padding: Literal["same", "valid"] = Field("same", description="`same` pads the edges with zeros.")
    pool_size: Count = Field(2, description="The side of the max pooling after each convolution; 1 for none.")

    def check(self, sides: list[int]) -> None:
        _require_axes(self.kind, sides)
        side, lost = min(sides), self.kernel_size - 1 if self.padding == "valid" else 0
        for number in range(1, len(self.filters) + 1):
            side = math.ceil((side - lost) / self.stride) // self.pool_size
            if side < 1:
                raise UserError(
                    f"model.filters: nothing is left of inputs of size {'×'.join(map(str, sides))} after "
                    f"convolution {number}: use fewer of them, or a smaller kernel_size, stride or pool_size"
                )


class Recurrent(NetworkSettings):
    """Stacked simple RNN or GRU layers. An image is read one row a step."""

    kind: Literal["rnn", "gru"]
    units: list[Width] = Field([32], min_length=1, description="The width of each recurrent layer.")
    input_units: Width | None = Field(None, description="The width of a dense layer in front.")
    input_activation: Activation = Field("none", description="Applied after that dense layer.")
    dropout: Rate = Field(0.0, description="Dropout after that dense layer.")
    input_dropout: Rate = Field(0.0, description="Dropout on each recurrent layer's input.")
    output_dropout: Rate = Field(0.0, description="Dropout on each recurrent layer's output.")
    state_dropout: Rate = Field(0.0, description="Dropout on the state that is fed back.")
    dropout_mask: Literal["per_step", "per_sequence"] = Field(
        "per_step", description="Whether those three draw a fresh mask each step or one for the sequence."
    )

    @model_validator(mode="after")
    def _has_the_dense_layer(self) -> Self:
        self._refuse_unless(self.input_units, "input_units; output_dropout needs none", "dropout")
        self._refuse_unless(self.input_units, "input_units", "input_activation")
        return self

    def check(self, sides: list[int]) -> None:
        _require_axes(self.kind, sides)


class Lstm(Recurrent):
    """Stacked LSTM layers."""

    kind: Literal["lstm"]  # type: ignore[assignment]
    forget_bias: float = Field(1.0, description="What the forget gate's bias starts from.")
    peepholes: bool = Field(False, description="Let the gates see the cell state.")
    cell_clip: Positive | None = Field(None, description="Clip the cell state to this size.")
    projection_units: Width | None = Field(None, description="Project each layer's output to this width.")
    projection_clip: Positive | None = Field(None, description="Clip the projected output to this size.")

    @model_validator(mode="after")
    def _has_the_projection(self) -> Self:
        self._refuse_unless(self.projection_units, "projection_units", "projection_clip")
        return self


class PythonModel(Member):
    """[Your own Keras model](reference/custom.md). Any further key is a keyword for its `build`."""

    model_config = ConfigDict(extra="allow")
    kind: Literal["python"]
    path: CustomPath = Field(description="A file in `custom/` with `build(input_shape, outputs)`.")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.networks.custom import build_custom
        from tensorrail.models.networks.member import fit_network

        encoding, seed = request.encoding, request.settings.seed
        return fit_network(build_custom(self, encoding, encoding.outputs(request.loss), seed), request)


AnyNetwork = Linear | Dense | Convolutional | Recurrent | Lstm | PythonModel | Backbone


def _require_axes(kind: str, sides: list[int]) -> None:
    if not sides:
        raise UserError(f"model.kind: {kind} needs a series or images, found a table: use dense or linear")
