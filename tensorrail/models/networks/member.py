"""A network as a member of a blend."""

from collections.abc import Callable
from functools import partial

from tensorrail.custom.files import is_custom_path
from tensorrail.models.backend import tf
from tensorrail.models.card import Curves
from tensorrail.models.graph import Answer, MemberGraph
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.networks.cases import Cases
from tensorrail.models.networks.custom import custom_loss
from tensorrail.models.networks.network import Network, Tensors
from tensorrail.models.training.fit import fit
from tensorrail.tasks.encoding import Encoding


def fit_network(network: Network, request: FitRequest) -> Fitted:
    dataset, encoding = request.dataset, request.encoding
    own_loss, answer = is_custom_path(request.loss), network_answer(network, encoding)
    train = encoding.cases(dataset, request.train, own_loss)
    validation = None if request.validation is None else encoding.cases(dataset, request.validation, own_loss)
    curves = train_network(network, train, validation, answer, request)
    return Fitted(answer, network.arrays(), curves)


def train_network(
    network: Network, train: Cases, validation: Cases | None, answer: Answer, request: FitRequest
) -> Curves:
    """`answer` takes the network's arrays as its weights."""
    settings = request.settings
    return fit(
        network,
        train,
        validation,
        settings,
        custom_loss(request.loss, request.encoding) if is_custom_path(request.loss) else request.loss,
        request.checkpoints,
        request.logs,
        request.title,
        stop_at=request.stop_at,
        error=_error_of_weights(network, answer, request) if settings.patience else None,
    )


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
