"""Write a model, with its preprocessing, as a SavedModel that needs TensorFlow alone."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.predictor import Model

Tensors = dict[str, tf.Tensor]


def export(model: Model, folder: Path) -> dict[str, tf.TensorSpec]:
    """Returns the inputs. `predict` takes them as a dict; `serving_default` by their plain names."""
    model, meaning = model.final, model.card.meaning
    specs = _input_specs(model)

    def predict(inputs: Tensors) -> Tensors:
        answer = model.answer(_raw(model, inputs))
        if not meaning.classes:
            return {"prediction": answer}
        return {"prediction": tf.gather(meaning.classes, tf.argmax(answer, axis=1)), "probabilities": answer}

    module: Any = tf.Module()
    module.weights = [variable.value for variable in model.network.variables]
    module.classes = tf.Variable(tf.constant(meaning.classes, tf.string), trainable=False)
    module.predict = tf.function(predict, input_signature=[specs], autograph=False)
    tf.saved_model.save(module, str(folder), signatures=module.predict.get_concrete_function())
    return specs


def _input_specs(model: Model) -> dict[str, tf.TensorSpec]:
    meaning, window = model.card.meaning, model.card.plan.window
    if not meaning.columns:
        return {"images": tf.TensorSpec([None, None, None, meaning.shape[-1]], tf.uint8, "images")}
    names = meaning.columns + [str(meaning.time)] * window.calendar
    plain = [re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") for name in names]
    return {
        name: tf.TensorSpec(
            model.task.raw_spec.shape[:-1],
            tf.string if name in meaning.categories else tf.float64,
            word if word[:1].isalpha() and plain.count(word) == 1 else f"column_{position}",
        )
        for position, (name, word) in enumerate(zip(names, plain, strict=True))
    }


def _raw(model: Model, inputs: Tensors) -> tf.Tensor:
    """The inputs in the form that the reader gives the model."""
    meaning = model.card.meaning
    if not meaning.columns:
        resized = tf.image.resize(inputs["images"], meaning.shape[:2], antialias=True)
        return tf.saturate_cast(tf.round(resized), tf.uint8)
    columns = [_coded(inputs[name], meaning.categories.get(name)) for name in meaning.columns]
    if meaning.time:
        columns.append(inputs.get(meaning.time, tf.zeros_like(columns[0])))
    return tf.stack(columns, axis=-1)


def _coded(column: tf.Tensor, categories: list[str] | None) -> tf.Tensor:
    if categories is None:
        return column
    known, given = tf.constant(categories), tf.strings.strip(column)
    if len({label.lower() for label in categories}) == len(categories):
        known, given = (tf.strings.lower(labels, "utf-8") for labels in (known, given))
    matches = tf.cast(given[:, None] == known, tf.float64)
    return tf.reduce_sum(matches * np.arange(1.0, len(categories) + 1), axis=1) - 1
