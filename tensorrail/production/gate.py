"""Whether a build may replace the model in use. Nothing here changes the workspace."""

from dataclasses import asdict, dataclass
from typing import Any

from tensorrail.orchestration.dvc_internals import stale_stage_names
from tensorrail.orchestration.events import LAST_STAGE
from tensorrail.production.builds import Build
from tensorrail.production.contenders import built, promoted
from tensorrail.production.history import read_history
from tensorrail.production.standing import Standing, first_falls_short
from tensorrail.workspace.root import root


@dataclass(frozen=True)
class Ruling:
    """What the gate decided.

    version, in_use: Those of the build, and of the model that was in use when it was judged.
    reason: One clause, for people.
    figures: `baseline` and `in_use`, as far as the gate got. Plain values, for JSON.
    """

    passed: bool
    version: str
    in_use: str | None
    reason: str
    figures: dict[str, Any]


def judge(name: str, build: Build, force: bool = False) -> Ruling:
    """`build` against its baseline and the model in use for `name`. With `force` it passes, unscored."""
    history = read_history(name)
    figures: dict[str, Any] = {}

    def ruling(passed: bool, reason: str) -> Ruling:
        return Ruling(passed, build.version, history.in_use, reason, figures)

    if stale := stale_stage_names(root(), [LAST_STAGE + build.name]):
        mend = f"it is stale, as {stale[0]} must run again; `dvc repro` rebuilds it"
        return ruling(force, "forced, though it is stale" if force else mend)
    standing = Standing.of(build.name)
    figures["baseline"] = asdict(standing)
    if build.version == history.in_use:
        return ruling(True, "it is in use already")
    if force:
        return ruling(True, f"forced ({standing})")
    if standing.is_worse:
        return ruling(False, f"it is worse than the baseline ({standing})")
    if history.in_use is None:
        # A series' naive forecast is of use. A table's or an image's is a constant.
        if standing.beats is False and not build.dataset.schema.calendar:
            return ruling(False, f"it does no better than a constant answer ({standing})")
        return ruling(True, f"it is not worse than the baseline ({standing}), and no model was in use")
    passed, reason = _against_the_model_in_use(name, build, figures)
    earlier = history.kept[-1].figures.get("baseline")
    if passed and earlier and standing.has_lost_the_lead_of(before := Standing(**earlier)):
        return ruling(
            False,
            f"it saves {max(standing.lead, 0):.0%} of a constant answer's error, where the model in use "
            f"saved {before.lead:.0%}; check that the target still belongs with its rows",
        )
    return ruling(passed, reason)


def _against_the_model_in_use(name: str, build: Build, figures: dict[str, Any]) -> tuple[bool, str]:
    """Adds to `figures`."""
    candidate, in_use = built(build), promoted(name)
    # TensorFlow is slow to import, and the checks so far need none.
    from tensorrail.production.fair_cases import NoFairCases
    from tensorrail.production.head_to_head import head_to_head

    try:
        result = head_to_head(candidate, in_use, hosts=[candidate])
    except NoFairCases as error:
        return False, str(error)
    figures["in_use"], found = result.figures, result.difference
    scores = f"{found.metric} {found.first:.4g} against {found.second:.4g} on {result.cases:,} cases"
    if first_falls_short(found):
        return False, f"it is worse than the model in use ({scores})"
    if found.beyond_chance and not found.first_leads:
        return True, f"it trails the model in use, but not surely by more than the margin ({scores})"
    words = "better" if found.beyond_chance else "not worse"
    doubt = ", too few for a test of chance" if found.spread is None else ""
    return True, f"it is {words} than the model in use ({scores}{doubt})"
