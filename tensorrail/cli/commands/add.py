"""Track a file, a folder of images or a URL, and write a dataset and an experiment that suit it."""

from argparse import ArgumentParser, Namespace

from tensorrail.cli.inspection.options import JoinedColumns, add_options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the name of the dataset and the experiment")
    parser.add_argument("path", metavar="PATH", help="a file, a folder of class folders, or a URL")
    add_options(parser)
    parser.add_argument("--features", metavar="COLUMN,…", help="the input columns")
    parser.add_argument(
        "--known",
        action=JoinedColumns,
        metavar="COLUMN,…",
        help="a series' columns that are known in advance",
    )
    parser.add_argument(
        "--text", action=JoinedColumns, metavar="COLUMN,…", help="a table's columns of free text"
    )
    parser.add_argument("--country", metavar="CODE", help="give a series the public holidays of US, DE-BY, …")
    parser.add_argument("--horizon", type=int, metavar="N", help="how many steps of a series to forecast")
    parser.add_argument(
        "--task", choices=["regression", "classification", "forecasting"], help="where the guess is wrong"
    )
    parser.add_argument(
        "--no-pretrained", dest="pretrained", action="store_false", help="use no weights that need a download"
    )
    parser.add_argument(
        "--replace", action="store_true", help="swap in newer data for a dataset, and keep its settings"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace even if the new data looks broken beside the old"
    )


def run(arguments: Namespace) -> None:
    from tensorrail.cli.adding.add import add, replace

    (replace if arguments.replace else add)(arguments)
