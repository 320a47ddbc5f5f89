"""DINOv2 as a member: a linear head on its frozen features, and then any fine-tuning from that head."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tensorrail.custom.files import is_custom_path
from tensorrail.errors import UserError
from tensorrail.models.backbones.dinov2 import HEAD, LAST_NORM, PROJECTION, Dinov2, block_of
from tensorrail.models.backbones.frozen import Frozen, frozen_outputs
from tensorrail.models.backbones.head import fit_head
from tensorrail.models.backbones.tuning import LastBlocks, token_cases
from tensorrail.models.backend import THREADS, tf
from tensorrail.models.card import Curves
from tensorrail.models.graph import Answer
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.networks.member import train_network
from tensorrail.models.pretrained.graph import WeightsFile
from tensorrail.models.pretrained.weights import DINOV2_SMALL
from tensorrail.settings.backbone import Backbone

Arrays = dict[str, np.ndarray]


def fit_backbone(settings: Backbone, request: FitRequest) -> Fitted:
    file = WeightsFile(DINOV2_SMALL.or_in(settings.folder, settings.sha256))
    published = dict(zip(file.names, file, strict=True))
    model = Dinov2({name: tf.constant(array) for name, array in published.items()})
    _check(settings, model, request)
    frozen = frozen_outputs(model, settings, request)
    tuned = range(model.depth - settings.fine_tune, model.depth)
    learned, curves = _head(_features(model, tuned, frozen, request.train), request), Curves()

    def answer_with(weights: Mapping[str, tf.Tensor], raw: tf.Tensor) -> tf.Tensor:
        whole = Dinov2(weights)

        def logits(image: tf.Tensor) -> tf.Tensor:
            return whole.classify(
                whole.transform(whole.embed(image[None], settings.size), range(whole.depth))
            )[0]

        # One image at a time bounds the memory. The backbone scales the pixels in its own way.
        return request.encoding.answer(lambda _: tf.map_fn(logits, raw, fn_output_signature=tf.float32), raw)

    if tuned:
        start = {
            name: array
            for name, array in published.items()
            if block_of(name) in tuned or name.startswith(LAST_NORM)
        }
        network = LastBlocks(start | learned, tuned, frozen.values.shape[2:])
        curves = _fine_tune(network, frozen, request, _by_name(answer_with, network.names, model.weights))
        learned = dict(zip(network.names, network.arrays(), strict=True))
    answer = _by_name(answer_with, (*file.names, *learned), {})
    return Fitted(answer, WeightsFile(file.published, list(learned.values())), curves)


def _check(settings: Backbone, model: Dinov2, request: FitRequest) -> None:
    if f"{PROJECTION}.weight" not in model.weights or "encoder.layer.0.mlp.fc1.weight" not in model.weights:
        raise UserError(f"the weights in {settings.folder} are not those of DINOv2; name another folder")
    if settings.fine_tune > model.depth:
        raise UserError(f"model.fine_tune: the backbone has {model.depth} blocks, found {settings.fine_tune}")
    if is_custom_path(request.loss) and not settings.fine_tune:
        raise UserError(
            "train.loss: a frozen backbone learns by cross-entropy; set model.fine_tune for your own"
        )


def _features(model: Dinov2, tuned: range, frozen: Frozen, rows: np.ndarray) -> np.ndarray:
    """[rows, views, features], before any fine-tuning."""
    if not tuned:
        return frozen.values[frozen.places(rows)]
    finish = tf.function(
        lambda tokens: model.pool(model.transform(tf.cast(tokens, tf.float32), tuned)), autograph=False
    ).get_concrete_function(tf.TensorSpec(frozen.values.shape[1:], tf.float16))
    with ThreadPoolExecutor(THREADS) as pool:
        return np.stack(
            list(pool.map(lambda at: finish(tf.constant(frozen.values[at])), frozen.places(rows)))
        )


def _head(features: np.ndarray, request: FitRequest) -> Arrays:
    codes, classes = request.dataset.targets[request.train].astype(int), len(request.dataset.schema.classes)
    kernel, bias = fit_head(features, codes, classes, request.settings.seed)
    outputs = request.encoding.outputs(request.loss)  # A lone logit is for the second class.
    return {f"{HEAD}.weight": kernel.T[-outputs:].copy(), f"{HEAD}.bias": bias[-outputs:]}


def _fine_tune(network: LastBlocks, frozen: Frozen, request: FitRequest, answer: Answer) -> Curves:
    codes, held_out = request.dataset.targets, request.validation
    train = token_cases(frozen, request.train, codes, views=frozen.values.shape[1])
    validation = None if held_out is None else token_cases(frozen, held_out, codes, views=1)
    return train_network(network, train, validation, answer, request)


def _by_name(
    answer_with: Callable[[Mapping[str, tf.Tensor], tf.Tensor], tf.Tensor],
    names: tuple[str, ...],
    others: Mapping[str, tf.Tensor],
) -> Answer:
    """A weight takes the place of any earlier one with its name."""
    return lambda raw, weights: answer_with({**others, **dict(zip(names, weights, strict=True))}, raw)
