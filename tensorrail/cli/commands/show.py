"""List each experiment with its score, its baseline, and whether it is fresh or stale."""

from argparse import ArgumentParser, Namespace

from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(arguments: Namespace) -> None:
    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.staleness import stale_experiments
    from tensorrail.settings.experiment import load_params

    print_results(load_params(root() / paths.PARAMS).experiments, stale_experiments())
