"""Print predictions for new rows or images, or the forecast from the end of a series, as CSV."""

import sys
from argparse import ArgumentParser, Namespace

from tensorrail.cli.inspection.options import add_reading_options, reading_from


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("path", metavar="PATH", help="a table, a series, an image or a folder of images")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")
    parser.add_argument("--steps", type=int, metavar="N", help="how far to forecast (default: the horizon)")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from tensorrail.data.reading.writing import write_csv
    from tensorrail.production.loading import predict

    reading = reading_from(arguments).model_dump(exclude_unset=True)
    write_csv(predict(arguments.name, arguments.path, arguments.rev, arguments.steps, **reading), sys.stdout)
