"""Say how a table file is read: its columns, its times, and what was dropped and why."""

import argparse
import sys
from pathlib import Path

from tensorrail.cli.inspection.options import add_options, reading_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a CSV, TSV, xlsx or Parquet file; text may be gzipped")
    add_options(parser)
    parser.add_argument(
        "--csv", action="store_true", help="print the cleaned table, with notes on standard error"
    )


def run(arguments: argparse.Namespace) -> None:
    from tensorrail.cli.inspection.summary import summarize
    from tensorrail.cli.inspection.survey import survey
    from tensorrail.data.reading.writing import write_csv

    found = survey(
        arguments.file,
        reading_from(arguments),
        arguments.time,
        arguments.target,
        arguments.group,
        arguments.every,
    )
    # A CSV must be UTF-8 in any locale; a summary may lose a character that the terminal lacks.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8" if arguments.csv else None, errors="backslashreplace")
    if arguments.csv:
        print(*found.table.notes, sep="\n", file=sys.stderr)
        write_csv(found.table.frame, sys.stdout)
    else:
        print(summarize(found))
