"""List each experiment with its score, its baseline, and whether it is fresh or stale."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(arguments: Namespace) -> None:
    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.graph import stale_experiments
    from tensorrail.orchestration.programs import PARAMS
    from tensorrail.settings.experiment import load_params

    load_params(PARAMS)
    print_results(stale_experiments())
