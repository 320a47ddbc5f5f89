"""Write a model, with its preprocessing, as a SavedModel that needs TensorFlow alone."""

import keyword
import re
from collections import Counter
from pathlib import Path
from typing import Any

from tensorrail.errors import UserError
from tensorrail.files import whole_folder
from tensorrail.models.backend import tf
from tensorrail.models.predictor import Predictor
from tensorrail.production.exported import EXTRA, describe, numbered
from tensorrail.tasks.missing_codes import without_codes
from tensorrail.tasks.prediction import Prediction, Tensors

SAVED_FILES = {"saved_model.pb", "fingerprint.pb", "variables", "assets", EXTRA}


def export(
    predictor: Predictor, folder: Path, name: str | None = None, version: str | None = None
) -> dict[str, tf.TensorSpec]:
    """Returns the inputs. `predict` takes them as a dict; `serving_default` by their plain names.

    `serve` answers under `name` and `version`: by default the folder's name, and a hash of the export.
    """
    if step := predictor.schema.feature_step:
        raise UserError(
            f"an export runs without Python, so it can't hold the feature step {step.path}; "
            "use `tensorrail.load`, or compute those columns in the file"
        )
    _require_replaceable(folder)
    task = Prediction.of(predictor.schema.task)(predictor)
    specs = _with_plain_names(task.export_inputs())

    def predict(inputs: Tensors) -> Tensors:
        return task.export_answers(without_codes(inputs, predictor.schema))

    def answer(raw: tf.Tensor) -> tf.Tensor:
        return predictor.answer(raw)

    module: Any = tf.Module()
    module.weights = [member.variables for member in predictor.members.values()]
    module.classes = tf.Variable(tf.constant(predictor.schema.classes, tf.string), trainable=False)
    module.predict = tf.function(predict, input_signature=[specs], autograph=False)
    module.answer = tf.function(answer, input_signature=[predictor.encoding.raw_spec], autograph=False)
    try:
        with whole_folder(folder) as partial:
            tf.saved_model.save(module, str(partial), signatures=module.predict.get_concrete_function())
            describe(partial, predictor.card, name, version)
    except tf.errors.OpError as error:
        raise UserError(f"{folder} was not written: {error.message}") from error
    return specs


def next_numbered(base: Path) -> Path:
    """TensorFlow Serving watches `base`, and serves the folder in it that has the highest number."""
    if others := [path.name for path in base.glob("[!.]*") if path not in numbered(base)]:
        raise UserError(f"{base} holds more than numbered exports, such as {min(others)}; name a new folder")
    return base / str(max((int(path.name) for path in numbered(base)), default=0) + 1)


def _require_replaceable(folder: Path) -> None:
    """All that is there will be deleted, hidden files too."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; name a new folder")
    found = {path.name for path in folder.glob("*")} - {".DS_Store"}
    if others := found - SAVED_FILES if "saved_model.pb" in found else found:
        raise UserError(f"{folder} holds other files, such as {min(others)}; name a new folder")


def _with_plain_names(specs: dict[str, tf.TensorSpec]) -> dict[str, tf.TensorSpec]:
    """Each becomes the name of a Python argument."""
    words = [re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") for name in specs]
    words = [word + "_" * (keyword.iskeyword(word) or word == "self") for word in words]
    counts = Counter([*words, *(f"column_{at}" for at, word in enumerate(words) if word != f"column_{at}")])
    return {
        name: tf.TensorSpec.from_spec(
            spec, word if word[:1].isalpha() and counts[word] == 1 else f"column_{at}"
        )
        for at, (word, (name, spec)) in enumerate(zip(words, specs.items(), strict=True))
    }
