"""List each experiment with its score, its baseline, and whether it is fresh or stale."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(arguments: Namespace) -> None:
    from pipelines.graph import stale_experiments
    from pipelines.results import print_results
    from pipelines.workspace import PARAMS
    from stages.settings.params import load_params

    load_params(PARAMS)
    print_results(stale_experiments())
