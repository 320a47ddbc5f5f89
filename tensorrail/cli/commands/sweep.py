"""Search an experiment's settings on Dask, and rank the trials by their validation score."""

from argparse import ArgumentParser, Namespace
from functools import partial

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment to start from")
    parser.add_argument(
        "settings",
        nargs="+",
        metavar="KEY=VALUES",
        help="a window, model or train setting, with a list (train.batch_size=32,64) "
        "or a range (train.learning_rate=1e-4..1e-2)",
    )
    parser.add_argument(
        "--trials", type=int, metavar="N", help="let Optuna choose N (default: the whole grid)"
    )
    parser.add_argument(
        "--seeds", type=int, metavar="N", help="train each trial N times and rank by the mean"
    )
    parser.add_argument(
        "--jobs", "-j", type=int, metavar="N", help="trials at once (default: one a core or GPU)"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="your Dask scheduler (default: a local cluster)"
    )
    parser.add_argument("--apply", action="store_true", help="write the winner into params.yaml")


def run(arguments: Namespace) -> None:
    from tensorrail.orchestration.sweeps.config import configure_sweep

    options = {key: getattr(arguments, key) for key in ("trials", "seeds", "jobs", "scheduler", "apply")}
    config = configure_sweep(arguments.name, arguments.settings, **options)

    from tensorrail.orchestration.programs import workspace_flows
    from tensorrail.orchestration.server import server_for_run
    from tensorrail.orchestration.sweeps.sweep import open_sweep

    with server_for_run(meanwhile=open_sweep(config, partial(print, flush=True))) as sweep:
        state = workspace_flows("sweep").run_in_terminal(sweep, arguments.settings)
    if not state.is_completed():
        raise UserError(state.message)
