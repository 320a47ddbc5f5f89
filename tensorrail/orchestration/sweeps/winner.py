"""Write a sweep's winner into params.yaml."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.plan import SEED, Plan, put
from tensorrail.orchestration.sweeps.space import Point
from tensorrail.orchestration.sweeps.trials import describe
from tensorrail.settings.editing import edit_params


def apply_winner(plan: Plan, point: Point) -> None:
    """The seed is the first one: the best would promise a score that is partly luck."""
    if plan.seeds[0] != plan.base.train.seed:
        point = point | {SEED: plan.seeds[0]}
    with edit_params() as document:
        before = _plain(document)
        if _blocks(before, plan) != _blocks(plan.params, plan):
            raise UserError(
                f"the settings of {plan.name} were edited during the sweep, so the winner was not applied; "
                "run the sweep again"
            )
        put({key: _on_one_line(value) for key, value in point.items()}, document["experiments"][plan.name])
        before["experiments"][plan.name] = plan.edited(point)["experiments"][plan.name]
        if _plain(document) != before:
            raise UserError(
                f"{plan.name} shares settings with another block through a YAML anchor, so the winner was "
                f"not applied; give it settings of its own, and set {describe(point)}"
            )


def _blocks(params: dict[str, Any], plan: Plan) -> list[Any]:
    return [params["experiments"].get(plan.name), params["datasets"].get(plan.base.dataset)]


def _plain(document: Any) -> dict[str, Any]:
    """The document as it would be read back."""
    text = StringIO()
    YAML().dump(document, text)
    return YAML(typ="safe").load(text.getvalue())


def _on_one_line(value: Any) -> Any:
    if isinstance(value, list):
        value = CommentedSeq(value)
        value.fa.set_flow_style()
    return value
