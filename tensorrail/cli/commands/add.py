"""Track a file, a folder of images, a URL or a query, and write a dataset and an experiment that suit it."""

from argparse import ArgumentParser, Namespace

from tensorrail.cli.inspection.options import JoinedColumns, add_options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the name of the dataset and the experiment")
    parser.add_argument(
        "path", metavar="PATH", help="a file, a folder of class folders, a URL, or a SQL query"
    )
    parser.add_argument(
        "--connection",
        metavar="VARIABLE",
        help="run PATH, a query or a .sql file, on this variable's database",
    )
    parser.add_argument(
        "--follow", action="store_true", help="read the file or folder again in each round of `update`"
    )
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
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument(
        "--replace", action="store_true", help="swap in newer data for a dataset, and keep its settings"
    )
    existing.add_argument("--append", action="store_true", help="add these rows to a dataset")
    existing.add_argument(
        "--predict", action="store_true", help="have `update` predict these rows of a table"
    )
    parser.add_argument(
        "--force", action="store_true", help="take new data even if it looks broken beside the old"
    )


def run(arguments: Namespace) -> None:
    from tensorrail.cli.adding.add import add, replace
    from tensorrail.cli.adding.feeding import append, predict

    if arguments.append or arguments.predict:
        (append if arguments.append else predict)(arguments)
    else:
        (replace if arguments.replace else add)(arguments)
