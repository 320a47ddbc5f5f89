"""The settings that `add` writes for images."""

import math

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.models.pretrained.weights import DINOV2_SMALL, can_fetch
from tensorrail.tasks.defaults import Block, batch_size, train_section
from tensorrail.tasks.tables.defaults import ClassificationDefaults

SMALLEST_SIDE, SMALL_SIDE = 24, 64  # Of images that a backbone helps with, and that the network can afford.
FEW_IMAGES, MANY_IMAGES = 600, 2000
# A frozen backbone takes only the seed. The rest is ready for `fine_tune`.
FINE_TUNING = {"learning_rate": 5e-5, "schedule": "cosine", "batch_size": 16, "epochs": 4, "seed": 1}


class ImageClassificationDefaults(ClassificationDefaults):
    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        (side, _, channels), count = dataset.schema.image_shape, len(dataset.targets)
        model, train = _network(dataset, rows=int((dataset.parts == Part.TRAIN).sum()))
        # From many small gray images, such as digits, the network learns as much in far less time.
        plain = side < SMALLEST_SIDE or (side <= SMALL_SIDE and channels == 1 and count > MANY_IMAGES)
        if pretrained and not plain and _can_use_backbone():
            backbone = {"kind": "dinov2", "size": backbone_size(count, side)}
            if side <= SMALL_SIDE:
                model = {"kind": "blend", "members": {"dinov2": backbone, "convolutional": model}}
            else:
                model, train = backbone, FINE_TUNING
            train = train | {"refit": True}
        return {"method": "standard"}, {"window": {}, "model": model, "train": train}


def backbone_size(count: int, side: int) -> int:
    """The time that an image takes goes with the square of this."""
    if side <= SMALL_SIDE or (side <= 112 and count > MANY_IMAGES):
        return 112
    return 224 if count <= FEW_IMAGES else 168


def _can_use_backbone() -> bool:
    if not (found := can_fetch(DINOV2_SMALL)):
        print(
            "Left out DINOv2, as its weights can't be fetched from the Hugging Face Hub. "
            "To use it later, set `model: {kind: dinov2}` in params.yaml, and a source's `size` of up to 224."
        )
    return found


def _network(dataset: Dataset, rows: int) -> tuple[Block, Block]:
    depth = min(max(round(math.log2(dataset.schema.image_shape[0] / 7)), 1), 4)
    model = {"kind": "convolutional", "filters": [32, 64, 64, 64][:depth], "units": [256], "dropout": 0.4}
    batch = batch_size(rows / 32, 16, 128)
    return model, train_section(3e-3, batch, steps=min(max(15 * rows / batch, 400), 3500))
