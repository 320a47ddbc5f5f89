"""Write a sweep's winner into params.yaml."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.config import SEED, SweepConfig, put
from tensorrail.orchestration.sweeps.space import Point
from tensorrail.orchestration.sweeps.trials import describe
from tensorrail.settings.editing import edit_params


def apply_winner(config: SweepConfig, point: Point) -> None:
    """The seed is the first one: the best would promise a score that is partly luck."""
    if config.seeds[0] != config.base.train.seed:
        point = point | {SEED: config.seeds[0]}
    with edit_params() as document:
        before = _plain(document)
        if _blocks(before, config) != _blocks(config.params, config):
            raise UserError(
                f"the settings of {config.name} were edited during the sweep, so the winner was not applied; "
                "run the sweep again"
            )
        put({key: _on_one_line(value) for key, value in point.items()}, document["experiments"][config.name])
        before["experiments"][config.name] = config.block(point)
        if _plain(document) != before:
            raise UserError(
                f"{config.name} shares settings with another block through a YAML anchor, so the winner was "
                f"not applied; give it settings of its own, and set {describe(point)}"
            )


def _blocks(params: dict[str, Any], config: SweepConfig) -> list[Any]:
    return [params["experiments"].get(config.name), params["datasets"].get(config.base.dataset)]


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
