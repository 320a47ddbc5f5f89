"""Write workspace-0.1.0.tar.xz. Run it with the Python of an environment that has release 0.1.0.

The archive holds a workspace's `.git` and `.dvc/cache`, three inputs, and what 0.1.0 printed for them:

- the tag `first` has models of a table with text columns, a series and images;
- `main` has trained the table's for longer;
- `edited` has rebuilt the table's with an edit to its copy of the library.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from ruamel.yaml import YAML

ARCHIVE = Path(__file__).resolve().with_name("workspace-0.1.0.tar.xz")
INPUTS = {"table": "table.csv", "series": "series.csv", "images": "images"}
MODELS = {
    "table": {"kind": "dense", "units": [4], "activation": "relu"},
    "series": {"kind": "lstm", "units": [3]},
    "images": {"kind": "convolutional", "filters": [2], "units": [4], "activation": "tanh"},
}


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_data(folder, rows, pictures, random):
    folder.mkdir()
    city, size = random.choice(["Oslo", "Lima", "São Paulo"], rows), random.integers(20, 200, rows)
    table = pd.DataFrame({"city": city, "kind": random.choice(["flat", "house"], rows), "size": size})
    table["price"] = (size * np.where(city == "Oslo", 3, 1) + random.normal(0, 30, rows)).round(1)
    table.loc[::5, "size"] = np.nan
    table.to_csv(folder / "table.csv", index=False)
    days = pd.date_range("2020-01-01", periods=rows + 40)
    sales = (50 + 10 * (days.day_of_week > 4) + random.normal(0, 2, len(days))).round(1)
    pd.DataFrame({"day": days, "sales": sales}).to_csv(folder / "series.csv", index=False)
    for channel, name in enumerate(["red", "green"]):
        (folder / "images" / name).mkdir(parents=True)
        for number in range(pictures):
            pixels = random.integers(0, 3, (8 + number % 3, 8, 3), dtype=np.uint8) * 50
            pixels[..., channel] += 100
            Image.fromarray(pixels).save(folder / "images" / name / f"{number}.png")


def set_training(steps):
    params = YAML().load(Path("params.yaml"))
    for name, count in steps.items():
        params["experiments"][name]["model"] = MODELS[name]
        params["experiments"][name]["train"] = {"learning_rate": 0.02, "steps": count}
    YAML().dump(params, Path("params.yaml"))


def build(label, names):
    run("dvc", "repro", *(f"evaluate@{name}" for name in names))
    run("git", "add", "--all")
    run("git", "commit", "--message", label)
    for name in names:
        answer = run("tensorrail", "predict", name, f"../inputs/{INPUTS[name]}")
        Path(f"../answers/{name}@{label}.csv").write_text(answer, encoding="utf-8")


def make_workspace():
    run("tensorrail", "init", "work", "--empty")
    os.chdir("work")
    run("git", "rm", "-r", "docs/images")  # They alone would double the archive.
    run("git", "commit", "--amend", "--no-edit")
    run("tensorrail", "add", "table", "../data/table.csv", "--target", "price")
    run("tensorrail", "add", "series", "../data/series.csv", "--target", "sales", "--horizon", "3")
    run("tensorrail", "add", "images", "../data/images")
    set_training(dict.fromkeys(INPUTS, 20))
    build("first", INPUTS)
    run("git", "tag", "first")
    set_training({"table": 60})
    build("main", ["table"])
    run("git", "switch", "--create", "edited")
    code = Path("stages/networks/build.py")
    code.write_text(code.read_text().replace("_dense(units, settings.activation,", '_dense(units, "tanh",'))
    build("edited", ["table"])
    run("git", "switch", "main")
    run("git", "reflog", "expire", "--expire=now", "--all")
    run("git", "-c", "core.compression=0", "repack", "-adFq")  # xz does better.
    run("git", "prune")
    os.chdir("..")


def anonymous(member):
    """Plots stay out, for their size."""
    is_plot = member.isfile() and "/cache/" in member.name and Path(member.name).read_bytes()[1:4] == b"PNG"
    if "/hooks" in member.name or (is_plot and member.size > 2000):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"})
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_data(Path("data"), 100, 15, np.random.default_rng(0))
        write_data(Path("inputs"), 8, 2, np.random.default_rng(1))
        Path("answers").mkdir()
        make_workspace()
        with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
            for name in ("work/.git", "work/.dvc/cache/files", "inputs", "answers"):
                archive.add(name, filter=anonymous)
