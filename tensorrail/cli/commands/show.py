"""List each experiment with its score, its baseline, and whether it is fresh or stale."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(arguments: Namespace) -> None:
    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.graph import stale_experiments
    from tensorrail.settings.params import load_params
    from tensorrail.workspace.root import PARAMS

    load_params(PARAMS)
    print_results(stale_experiments())
