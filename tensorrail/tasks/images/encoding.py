"""An image as a network sees it. It stays one byte a value until its batch is made."""

from tensorrail.models.backend import tf
from tensorrail.tasks.tables.encoding import ClassificationEncoding


class ImageClassificationEncoding(ClassificationEncoding):
    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, *self.input_shape], tf.uint8)

    @property
    def input_shape(self) -> tuple[int, ...]:
        return tuple(self.schema.image_shape)

    def encode(self, raw: tf.Tensor) -> tf.Tensor:
        return (tf.cast(raw, tf.float32) - self.scaling.inputs.center[0]) / self.scaling.inputs.scale[0]
