"""Time and peak memory of `tensorrail predict --output` on a large file: `python -m benchmarks.many_rows`."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

import pyarrow.parquet

from benchmarks.homes import MODELS, build, homes
from benchmarks.workspace import measure

BLOCK = 100_000


def main(folder: Path, scratch: Path, name: str, most_rows: int) -> None:
    workspace, data, answers = build(folder, name), scratch / "rows.csv", scratch / "answers.parquet"
    header, _, block = homes(BLOCK, 3).to_csv(index=False).partition("\n")
    print("| Rows | File | Time | Peak memory |\n" + "|---" * 4 + "|")
    for blocks in (max(most_rows // 10 // BLOCK, 1), max(most_rows // BLOCK, 1)):
        with data.open("w") as file:
            file.writelines([f"{header}\n", *[block] * blocks])
        cost = measure(workspace, "tensorrail", "predict", name, data, "--output", answers)
        rows, size = pyarrow.parquet.read_metadata(answers).num_rows, data.stat().st_size / 1e6
        print(f"| {rows:,} | {size:,.0f} MB | {cost.seconds:.0f} s | {cost.megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--model", choices=MODELS, default="dense")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the models here, for later runs too")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main((given.keep or Path(temporary)).absolute(), Path(temporary), given.model, given.rows)
