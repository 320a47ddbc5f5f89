"""Let a member that forecasts one value a step join a blend of quantiles."""

from collections.abc import Callable
from dataclasses import replace

from tensorrail.models.backend import tf
from tensorrail.models.forecasters.theta import theta
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.tasks.encoding import encoding_for
from tensorrail.tasks.series.quantiles import MIDDLE


def fit_with_spread(fit: Callable[[FitRequest], Fitted], request: FitRequest) -> Fitted:
    """Its forecast is the median, and the Theta method lends the spread around it."""
    encoding = request.encoding
    windowing = encoding.windowing.model_copy(update={"quantiles": False})
    fitted = fit(replace(request, encoding=encoding_for(encoding.schema, encoding.scaling, windowing)))

    def answer(raw: tf.Tensor, weights: list[tf.Tensor]) -> tf.Tensor:
        median, spread = fitted.answer(raw[:, : windowing.length], weights), theta(raw, windowing)
        return median[..., None] + spread - spread[..., MIDDLE, None]

    return replace(fitted, answer=answer)
