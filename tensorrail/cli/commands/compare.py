"""Score two models on the same cases, none of which either was fitted on."""

import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tensorrail.errors import UserError

if TYPE_CHECKING:
    from tensorrail.production.contenders import Contender
    from tensorrail.production.head_to_head import HeadToHead


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="NAME for its latest build, NAME@REV or NAME@production")
    parser.add_argument("second", metavar="B", help="the same")


def run(arguments: Namespace) -> None:
    from tensorrail.production.contenders import contender

    with tempfile.TemporaryDirectory() as scratch:
        labels = arguments.first, arguments.second
        first, second = models = [contender(label, Path(scratch)) for label in labels]
        hosts = [model for model in models if model.build] + _latest_builds(models)
        # TensorFlow is slow to import: the names are checked first.
        from tensorrail.production.head_to_head import head_to_head

        result = head_to_head(first, second, hosts)
    print(_cases(result))
    found, width = result.difference, max(len(first.label), len(second.label))
    for model, score in ((first, found.first), (second, found.second)):
        print(f"  {model.label:{width}}  model {model.version}  {found.metric} {score:.4g}")
    interval = "95% interval {:+.4g} to {:+.4g}".format(*found.interval) if found.interval else "no interval"
    print(f"Difference: {found.size:+.4g} ({interval})")
    better, worse = (first, second) if found.first_leads else (second, first)
    verdicts = {
        True: f"{better.label} is better than {worse.label}",
        False: "no difference beyond chance",
        None: "too few cases to tell",
    }
    print(f"Verdict: {verdicts[found.beyond_chance]}")


def _latest_builds(models: list["Contender"]) -> list["Contender"]:
    """A promoted model has no data. Its experiment's latest build may lend some, if that is whole."""
    from tensorrail.production.builds import Build
    from tensorrail.production.contenders import built

    found, labels = [], [model.label for model in models]
    for name in sorted({model.name for model in models if not model.build}.difference(labels)):
        with suppress(UserError):
            if (latest := built(Build(name))).seen:
                found.append(latest)
    return found


def _cases(result: "HeadToHead") -> str:
    kind = f"test forecasts of {result.steps} step(s)" if result.steps else "test cases"
    text = f"On {result.cases:,} {kind} of {result.data}, which neither model was fitted on"
    if result.cases < result.fair:
        text += f", a sample of {result.fair:,}"
    if seen := result.tested - result.fair:
        text += f" ({seen:,} others were seen in training, and are left out)"
    return f"{text}:"
