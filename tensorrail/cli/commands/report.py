"""Write one self-contained HTML page on what a model predicts, and how far to trust it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("--output", metavar="FILE", help="default: production/NAME/latest/report.html")


def run(arguments: Namespace) -> None:
    output = Path(arguments.output).expanduser() if arguments.output else None
    if output and output.is_dir():
        raise UserError(f"--output {output} is a folder; name a file")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--output {output} should end in .html")
    from tensorrail.production.monitoring.page import write_report

    print(f"Wrote {write_report(arguments.name, output)}.")
