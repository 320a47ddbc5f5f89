"""Predict new rows or images, or forecast from the end of a series. It prints CSV, or writes a file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.cli.inspection.options import add_reading_options, reading_from
from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("path", metavar="PATH", help="a table, a series, an image or a folder of images")
    parser.add_argument("--output", metavar="FILE", help="a .csv, .parquet or .xlsx file to write")
    parser.add_argument("--latest", action="store_true", help="use the latest build, not the model in use")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")
    parser.add_argument("--steps", type=int, metavar="N", help="how far to forecast (default: the horizon)")
    parser.add_argument("--future", metavar="FILE", help="a series' known columns for the steps to come")
    parser.add_argument("--force", action="store_true", help="answer even for data unlike the training data")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from tensorrail.production.loading import load
    from tensorrail.production.output import check_output, write_answers

    reading = reading_from(arguments).model_dump(exclude_unset=True)
    if not (path := Path(arguments.path).expanduser()).exists():
        raise UserError(f"{path} does not exist")
    if output := arguments.output and Path(arguments.output).expanduser():
        check_output(output, [Path(each).expanduser() for each in (path, arguments.future) if each])
    predictor = load(arguments.name, arguments.rev, arguments.latest).final
    from tensorrail.tasks.prediction import Prediction, new_query

    query = new_query(
        predictor, path, arguments.steps, arguments.force, reading | {"future": arguments.future}
    )
    write_answers(Prediction.of(predictor.schema.task)(predictor).pieces(query), output or None)
