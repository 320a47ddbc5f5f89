"""A network as a member of a blend."""

from collections.abc import Callable
from functools import partial

from tensorrail.custom.files import is_custom_path
from tensorrail.models.backend import tf
from tensorrail.models.graph import Answer, MemberGraph
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.networks.custom import custom_loss
from tensorrail.models.networks.network import Network, Tensors
from tensorrail.models.training.fit import fit
from tensorrail.tasks.encoding import Encoding


def fit_network(network: Network, request: FitRequest) -> Fitted:
    dataset, encoding, settings = request.dataset, request.encoding, request.settings
    own_loss, answer = is_custom_path(request.loss), network_answer(network, encoding)
    curves = fit(
        network,
        encoding.cases(dataset, request.train, own_loss),
        None if request.validation is None else encoding.cases(dataset, request.validation, own_loss),
        settings,
        custom_loss(request.loss, encoding) if own_loss else request.loss,
        request.checkpoints,
        request.logs,
        request.title,
        # With nothing left to validate on, a refit stops where validation stopped the scored network.
        stop_at=request.earlier.kept_step if request.earlier and settings.patience else None,
        error=_error_of_weights(network, answer, request) if settings.patience else None,
    )
    return Fitted(answer, network.arrays(), curves)


def network_answer(network: Network, encoding: Encoding) -> Answer:
    count = len(network.trainable_variables)

    def answer(raw: tf.Tensor, weights: Tensors) -> tf.Tensor:
        forward = partial(network.forward, weights[:count], weights[count:])
        return encoding.answer(lambda inputs: forward(inputs).outputs, raw)

    return answer


def _error_of_weights(
    network: Network, answer: Answer, request: FitRequest
) -> Callable[[Tensors], float] | None:
    if (error := request.validation_error) is None:
        return None
    function = MemberGraph.trace(answer, request.encoding.raw_spec, network.arrays()).function
    return lambda weights: error(lambda raw: function(raw, *weights))
