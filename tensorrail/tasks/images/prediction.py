"""Answers for an image, or a folder of them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.data.resizing import resize
from tensorrail.data.sources.images import find_images
from tensorrail.data.sources.pixels import read_image
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.tasks.images.encoding import ImageClassificationEncoding
from tensorrail.tasks.prediction import Prediction, Query, Tensors
from tensorrail.tasks.tables.answers import class_columns, keyed
from tensorrail.tasks.tables.prediction import class_outputs


class ImageClassificationPrediction(Prediction):
    def answers(self, query: Query) -> pd.DataFrame:
        if not isinstance(path := query.data, Path):
            raise UserError("this model takes an image or a folder of images, found a DataFrame")
        files, folder = (find_images(path, query.note), path) if path.is_dir() else ([path], path.parent)
        shape, encoding = self.schema.image_shape, self.predictor.encoding
        assert isinstance(encoding, ImageClassificationEncoding)

        def images(batch: slice) -> np.ndarray:
            return np.stack([read_image(file, shape, self.schema.pixel_range) for file in files[batch]])

        answers = encoding.side_by_side(self.predictor.answer, images, len(files))
        # A name that is not UTF-8 can't be written as it is.
        spelled = (os.fsencode(file.relative_to(folder).as_posix()) for file in files)
        names = np.array([name.decode(errors="backslashreplace") for name in spelled])
        return keyed({"file": names}, class_columns(self.predictor.card, answers))

    def blank_answers(self) -> pd.DataFrame:
        none = np.empty((0, len(self.schema.classes)), np.float32)
        return keyed({"file": np.empty(0, str)}, class_columns(self.predictor.card, none))

    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        return class_outputs(self.predictor.card, answer)

    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        return {"images": tf.TensorSpec([None, None, None, self.schema.image_shape[-1]], tf.uint8)}

    def export_raw(self, inputs: Tensors) -> tf.Tensor:
        shape = self.schema.image_shape
        return tf.function(lambda images: resize(images, shape, tf.experimental.numpy))(inputs["images"])
