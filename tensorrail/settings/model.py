"""The `model` section: the network's architecture."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tensorrail.settings.section import Count, Positive, Rate, Section

Width = Annotated[int, Field(gt=0, le=16_384)]  # Two such layers already take 4 GB to train.
Activation = Literal["none", "relu", "sigmoid", "tanh"]


class Network(Section):
    """Settings of every kind of model."""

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


class Linear(Network):
    """One weight for each input."""

    kind: Literal["linear"]


class Dense(Network):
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


class Recurrent(Network):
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


Model = Annotated[Linear | Dense | Convolutional | Recurrent | Lstm, Field(discriminator="kind")]
