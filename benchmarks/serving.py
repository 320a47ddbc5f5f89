"""`tensorrail serve` under load on 127.0.0.1: `python -m benchmarks.serving PART [--keep DIR]`.

speed     One row's latency, and requests a second from 32 clients.
mlflow    The same for one network, beside `mlflow models serve`. --mlflow names a virtual environment that
          has mlflow and tensorflow.
changes   Twenty promotions and rollbacks under 32 clients.
memory    The server's memory over 100,000 requests.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from bisect import bisect
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.clients import Answer, load, server
from benchmarks.homes import CATEGORIES, UNITS, build, homes
from benchmarks.workspace import measure
from tensorrail.orchestration.programs import environment

CLIENTS, SECONDS, CHANGES, REQUESTS = 32, 3, 20, 100_000
ROWS = homes(1, 2).to_dict("records")
HEADER = "| Server | One row, median | 99th percentile | Requests a second |\n" + "|---" * 4 + "|"


def serving(workspace: Path, name: str) -> AbstractContextManager[tuple[int, int]]:
    return server(workspace, ["tensorrail", "serve", name], environment())


def timed(label: str, port: int, path: str, body: Any) -> None:
    def for_seconds(seconds: float, clients: int) -> list[Answer]:
        end = time.perf_counter() + seconds
        answers = load(port, path, body, clients, lambda _: time.perf_counter() < end)
        if failed := [answer for answer in answers if answer.status != 200]:
            sys.exit(f"{label}: {failed[0]}")
        return answers

    for_seconds(1, 1)
    median, slow = np.percentile([1000 * answer.seconds for answer in for_seconds(SECONDS, 1)], [50, 99])
    start = time.perf_counter()
    rate = len(for_seconds(SECONDS, CLIENTS)) / (time.perf_counter() - start)
    print(f"| {label} | {median:.1f} ms | {slow:.1f} ms | {rate:,.0f} |", flush=True)


def speed(folder: Path, _: Namespace, name: str = "default") -> None:
    with serving(build(folder, name), name) as (port, _pid):
        print(HEADER)
        timed(f"tensorrail, {name} model", port, f"/models/{name}/predict", {"rows": ROWS})


def mlflow(folder: Path, arguments: Namespace) -> None:
    """Its Keras model is given inputs that are already scaled and coded."""
    speed(folder, arguments, "dense")
    programs, inputs = arguments.mlflow.absolute() / "bin", 8 + sum(map(len, CATEGORIES.values()))
    with tempfile.TemporaryDirectory() as scratch:
        variables = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": scratch}
        variables |= {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "PYTHONPATH": ""}
        measure(folder / "workspace", "tensorrail", "export", "dense", Path(scratch, "export"))
        script = [programs / "python", "-P", Path(__file__).with_name("serving_mlflow.py"), scratch, inputs]
        subprocess.run(
            [*map(str, script + UNITS)], cwd=scratch, env=variables, check=True, capture_output=True
        )
        for model, body in {
            "keras": {"inputs": [[0.5] * inputs]},
            "wrapper": {"dataframe_records": ROWS},
        }.items():
            command = [programs / "mlflow", "models", "serve", "-m", model, "--env-manager", "local"]
            with server(Path(scratch), command, variables) as (port, _):
                timed(f"MLflow, {model}", port, "/invocations", body)


def change(count: int) -> list[tuple[float, float, str | None]]:
    """Promote and roll back in turn. Gives each change's start, end and the version that it left in use."""
    from tensorrail.cli.main import main
    from tensorrail.production.in_use import version

    turns, made = (["promote", "dense", "--from", "linear", "--force"], ["rollback", "dense"]), []
    with redirect_stdout(None):
        for number in range(count):
            start = time.perf_counter()
            if main(turns[number % 2]):
                raise RuntimeError("a change was refused")
            made.append((start, time.perf_counter(), version("dense")))
            time.sleep(1)
    return made


def changes(folder: Path, _: Namespace) -> None:
    workspace = build(folder, "dense", "linear")
    measure(workspace, "tensorrail", "promote", "dense", "--force")
    other = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.chdir, (workspace,))
    with serving(workspace, "dense") as (port, pid), other:
        before, changing = _megabytes(pid), other.submit(change, CHANGES)
        answers = load(port, "/models/dense/predict", {"rows": ROWS}, CLIENTS, lambda _: not changing.done())
        made, after = changing.result(), _megabytes(pid)
    replies = [(answer, json.loads(answer.body)) for answer in answers if answer.status == 200]
    pairs = Counter((reply["version"], reply["predictions"][0]["prediction"]) for _, reply in replies)
    outdated, ends = 0, [end for _, end, _ in made]
    for answer, reply in replies:
        # A request that overlaps no change must get the version that the last one left.
        done = bisect(ends, answer.sent)
        if done and (done == CHANGES or answer.sent + answer.seconds < made[done][0]):
            outdated += reply["version"] != made[done - 1][2]
    print(f"{len(made)} changes, {len(answers):,} requests, {len(answers) - len(replies)} failed.")
    print(f"{outdated} had an outdated version. Each version's prediction, with its count: {dict(pairs)}")
    print(f"The slowest took {max(answer.seconds for answer in answers):.2f} s.")
    print(f"The server's memory went from {before:.0f} to {after:.0f} MB.")


def memory(folder: Path, _: Namespace) -> None:
    print("| Requests | Failed | Memory |\n" + "|---" * 3 + "|")
    with serving(build(folder, "dense"), "dense") as (port, pid):
        done = failed = 0
        for goal in (1000, *range(REQUESTS // 5, REQUESTS + 1, REQUESTS // 5)):
            answers = load(port, "/models/dense/predict", {"rows": ROWS}, CLIENTS, (goal - done).__gt__)
            done, failed = done + len(answers), failed + sum(answer.status != 200 for answer in answers)
            print(f"| {done:,} | {failed} | {_megabytes(pid):.1f} MB |", flush=True)


def _megabytes(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


PARTS: dict[str, Any] = {"speed": speed, "mlflow": mlflow, "changes": changes, "memory": memory}

if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--mlflow", type=Path, metavar="VENV")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the models here, for later runs too")
    given = parser.parse_args()
    if given.part == "mlflow" and not given.mlflow:
        parser.error("name MLflow's environment with --mlflow")
    with tempfile.TemporaryDirectory() as temporary:
        PARTS[given.part]((given.keep or Path(temporary)).absolute(), given)
