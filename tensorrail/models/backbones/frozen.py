"""What the frozen blocks make of each image. It is computed once, for the fit and the refit alike."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from tensorrail.data.storage.spill import spilled
from tensorrail.files import whole_file
from tensorrail.models.backbones.dinov2 import Dinov2
from tensorrail.models.backbones.views import views_of
from tensorrail.models.backend import THREADS, tf
from tensorrail.models.member import FitRequest
from tensorrail.settings.backbone import Backbone
from tensorrail.tasks.encoding import Encoding

IMAGES_A_CHECKPOINT, PROGRESS_LINES = 128, 10


@dataclass(frozen=True)
class Frozen:
    """`values` are [rows, views, features], or with fine-tuning [rows, views, tokens, width] in float16."""

    rows: np.ndarray
    values: np.ndarray

    def places(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.rows, rows)


# A fit and its refit share their encoding, and no other run has it.
_COMPUTED: WeakKeyDictionary[Encoding, dict[Backbone, Frozen]] = WeakKeyDictionary()


def frozen_outputs(model: Dinov2, settings: Backbone, request: FitRequest) -> Frozen:
    known = _COMPUTED.setdefault(request.encoding, {})
    if settings not in known:
        rows = np.sort(request.train)
        if request.settings.refit or request.settings.folds:
            rows = np.arange(len(request.dataset.targets))
        elif settings.fine_tune and request.validation is not None:
            rows = np.union1d(rows, request.validation)
        known[settings] = Frozen(rows, spilled(_resumed(_of_row(model, settings, request), rows, request)))
    return known[settings]


def _of_row(model: Dinov2, settings: Backbone, request: FitRequest) -> Callable[[int], np.ndarray]:
    """One image a call, so that its bytes depend on no other image, and the cores can share the images."""
    images = request.dataset.values

    def forward(view: tf.Tensor) -> tf.Tensor:
        tokens = model.transform(
            model.embed(view[None], settings.size), range(model.depth - settings.fine_tune)
        )
        return tf.cast(tokens[0], tf.float16) if settings.fine_tune else model.pool(tokens)[0]

    spec = tf.TensorSpec([None, None, images.shape[-1]], tf.uint8)
    traced = tf.function(forward, autograph=False).get_concrete_function(spec)

    def compute(row: int) -> np.ndarray:
        random = np.random.default_rng([request.settings.seed, row])
        views = views_of(images[row], settings.flips, settings.crops, random)
        return np.stack([traced(tf.constant(view)) for view in views])

    return compute


def _resumed(
    compute: Callable[[int], np.ndarray], rows: np.ndarray, request: FitRequest
) -> Iterator[np.ndarray]:
    """Each row's outputs. Those that a killed run saved are read back."""
    chunks = np.split(rows, range(IMAGES_A_CHECKPOINT, len(rows), IMAGES_A_CHECKPOINT))
    done = 0
    for number, chunk in enumerate(chunks):
        saved = request.checkpoints and request.checkpoints / f"frozen_{number}.npy"
        if saved and saved.exists():
            outputs = np.load(saved)
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                outputs = np.stack(list(pool.map(compute, chunk)))
            if saved:
                with whole_file(saved) as partial, partial.open("wb") as file:
                    np.save(file, outputs)
        yield from outputs
        before, done = done, done + len(chunk)
        if request.title and PROGRESS_LINES * done // len(rows) > PROGRESS_LINES * before // len(rows):
            print(f"{request.title}: features of {done:,} of {len(rows):,} images", flush=True)
