"""What an export holds beside its SavedModel, so that `serve` can answer from it with no workspace."""

import hashlib
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.card import CARD, Card, Curves
from tensorrail.models.predictor import Predictor

EXTRA = "assets.extra"  # TensorFlow leaves this folder of a SavedModel to others.
IDENTITY = "identity.json"


class Identity(BaseModel):
    name: str | None
    version: str


class ExportedPredictor(Predictor):
    """It answers with the export's own graph and weights."""

    def __init__(self, folder: Path) -> None:
        try:
            card = TypeAdapter(Card).validate_json((folder / EXTRA / CARD).read_bytes())
            self._module = tf.saved_model.load(str(folder))
        except Exception as error:  # A file that is cut off fails in many ways.
            raise UserError(
                f"{folder} is damaged, or is of a newer tensorrail ({type(error).__name__}); copy it again"
            ) from error
        super().__init__(card, {})

    def answer(self, raw: tf.Tensor) -> tf.Tensor:
        return self._module.answer(raw)


def describe(folder: Path, card: Card, name: str | None, version: str | None) -> None:
    """The record of how the model was made stays behind, as it names the workspace's files."""
    members = {key: member.model_copy(update={"curves": Curves()}) for key, member in card.members.items()}
    content = TypeAdapter(Card).dump_json(replace(card, members=members, settings={}, logs=None))
    checksums = (folder / "variables/variables.index").read_bytes()
    identity = Identity(name=name, version=version or hashlib.sha256(content + checksums).hexdigest()[:12])
    (folder / EXTRA).mkdir()
    (folder / EXTRA / CARD).write_bytes(content)
    (folder / EXTRA / IDENTITY).write_text(identity.model_dump_json(), encoding="utf-8")


def identify(folder: Path) -> Identity:
    try:
        return Identity.model_validate_json((folder / EXTRA / IDENTITY).read_bytes())
    except (OSError, ValidationError):
        raise UserError(
            f"{folder} is not a whole export, or is of an earlier release; run `tensorrail export`"
        ) from None


def numbered(base: Path) -> list[Path]:
    """The numbered folders in it, lowest first."""
    found = [path for path in base.glob("[0-9]*") if path.name.isdecimal() and path.is_dir()]
    return sorted(found, key=lambda path: int(path.name))
