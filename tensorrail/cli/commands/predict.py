"""Print predictions for new rows or images, or the forecast from the end of a series, as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.cli.inspection.options import add_reading_options, reading_from
from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("path", metavar="PATH", help="a table, a series, an image or a folder of images")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")
    parser.add_argument("--steps", type=int, metavar="N", help="how far to forecast (default: the horizon)")
    parser.add_argument("--future", metavar="FILE", help="a series' known columns for the steps to come")
    parser.add_argument("--force", action="store_true", help="answer even for data unlike the training data")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from tensorrail.production.loading import load

    reading = reading_from(arguments).model_dump(exclude_unset=True)
    if not (path := Path(arguments.path).expanduser()).exists():
        raise UserError(f"{path} does not exist")
    answers = load(arguments.name, arguments.rev).predict(
        path, arguments.steps, arguments.force, future=arguments.future, **reading
    )
    from tensorrail.data.reading.writing import write_csv

    write_csv(answers, sys.stdout)
