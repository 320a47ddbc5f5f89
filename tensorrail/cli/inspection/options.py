"""The options that say how a file is read, shared by `inspect` and `add`."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorrail.settings.reading import Reading


class JoinedColumns(argparse.Action):
    """A repeated option is the same as one with commas."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, value: Any, option: str | None = None
    ) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), value])))


def add_options(parser: argparse.ArgumentParser) -> None:
    """Each option has the name of its key in `params.yaml`."""
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict")
    parser.add_argument("--time", metavar="COLUMN", help="the column that orders a series")
    parser.add_argument(
        "--group",
        action=JoinedColumns,
        metavar="COLUMN,…",
        help="what tells many series apart; or a table's entity, such as a patient",
    )
    parser.add_argument(
        "--every",
        choices=["hour", "day", "week", "month", "none"],
        help="sum a log of events into these periods; none takes its rows as they are",
    )
    parser.add_argument("--id", metavar="COLUMN", help="the column that names a row of a table")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """`predict` takes these alone."""
    parser.add_argument("--encoding", help="the text encoding, such as gbk or cp1252 (default: utf-8)")
    parser.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark")
    parser.add_argument(
        "--date-order",
        "--date_order",
        choices=["day_first", "month_first", "year_first"],
        help="how to read a date such as 01/02/03",
    )
    parser.add_argument(
        "--first-year",
        "--first_year",
        action="append",
        metavar="[COLUMN=]YEAR",
        help="the first of the hundred years that two-digit years lie in; may be repeated",
    )
    parser.add_argument(
        "--missing",
        action="append",
        metavar="[COLUMN=]MARK",
        help="a cell value that means missing; may be repeated",
    )
    parser.add_argument(
        "--repeated-times",
        "--repeated_times",
        choices=["error", "first", "last", "mean", "sum"],
        help="what to do where one time has different values",
    )
    parser.add_argument(
        "--text-columns",
        "--text_columns",
        action="append",
        metavar="COLUMN",
        help="a column to keep as text; may be repeated",
    )
    parser.add_argument(
        "--header-row", "--header_row", type=_line, metavar="LINE", help="the line of the names; 0 for none"
    )
    parser.add_argument("--sheet", help="the sheet of a workbook")


def reading_from(arguments: argparse.Namespace) -> "Reading":
    """The settings given on the command line; `model_fields_set` tells them from the defaults."""
    from tensorrail.settings.reading import Reading

    given = {key: getattr(arguments, key) for key in Reading.model_fields}
    return Reading(**{key: value for key, value in given.items() if value is not None})


def named_columns(option: str | None, names: list[str]) -> list[str]:
    """An option's columns, with commas between them. One column may have a comma in its name."""
    from tensorrail.data.reading.table import find_column

    wanted = [] if not option else [option] if option in names else option.split(",")
    return [find_column(name, names) for name in wanted]


def _line(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a line number")
    return int(text)
