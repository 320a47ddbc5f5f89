"""List each experiment with its score, its baseline, whether it is fresh or stale, and its model in use."""

from argparse import ArgumentParser, Namespace

from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(arguments: Namespace) -> None:
    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.staleness import stale_experiments
    from tensorrail.production.status import status
    from tensorrail.settings.experiment import load_params

    names = load_params(root() / paths.PARAMS).experiments
    print_results(names, stale_experiments())
    if lines := list(filter(None, map(status, names))):
        print("", *lines, sep="\n")
