"""The files that a release ships to a workspace. The build and `tensorrail init` both take them from here.

A checkout is also a workspace, where people keep data, models and credentials. So files are shipped by
name, and those that mix the release's content with other things are cleaned first.
"""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tensorrail.custom.files import Files, used_files
from tensorrail.files import write_whole
from tensorrail.workspace.pipeline_file import stage_hashes, without_stage
from tensorrail.workspace.yaml_text import dump_yaml, load_yaml

# An upgrade replaces these.
CODE = (
    "stages/__init__.py",
    *(f"stages/{name}.py" for name in ("ingest", "normalize", "window", "train", "evaluate")),
    *(
        f"stages/generators/{name}.py"
        for name in ("__init__", "line", "quadratic", "sine", "sum_label", "sum_value")
    ),
    *(f"pipelines/{name}.py" for name in ("__init__", "build", "run", "sweep")),
    "prefect.yaml",
    "prefect.toml",
)
# An upgrade replaces the release's stages in this, and leaves the rest.
PIPELINE = "dvc.yaml"
# An upgrade adds to these.
RULES = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/.gitignore")
# These are the user's once they exist.
READMES = ("README.md", "custom/README.md")
SAMPLES = (
    "data/raw/README.md",
    "data/raw/digits.csv",
    "data/raw/sp500.csv",
    "data/raw/mnist.yaml",
    "data/raw/mnist_sample/*-ubyte.gz",
    "custom/digits_cnn.py",
)
# Not the checkout's own file, which may name a remote and its keys.
DVC_CONFIG = b"""\
[core]
    analytics = false
    check_update = false
[parsing]
    bool = boolean_optional
"""


def read_files(root: Path, patterns: Collection[str]) -> Files:
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def write_files(root: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(root / name, content)


def template_files(root: Path, recipes: bool = True) -> Files:
    """All that a release takes from `root`, which is a checkout or the template that was made of one."""
    files = read_files(root, (*CODE, *RULES, "custom/README.md", *(SAMPLES if recipes else ())))
    params = (root / "params.yaml").read_text(encoding="utf-8")
    params = _only_recipes(root, params, files) if recipes else _no_recipes(params)
    pipeline = without_stage((root / PIPELINE).read_text(encoding="utf-8"), "library", comment=True)
    return files | {"params.yaml": params.encode(), PIPELINE: pipeline.encode(), ".dvc/config": DVC_CONFIG}


def workspace_files(root: Path, recipes: bool = True) -> Files:
    """All that a new workspace holds but for its lock, which depends on what is installed."""
    return template_files(root, recipes) | {"README.md": Path(__file__).with_name("readme.md").read_bytes()}


def shipped_hashes(files: Files) -> dict[str, str]:
    """Of each file and stage that an upgrade may replace. A stage goes by DVC's name, as `dvc.yaml:train`."""
    stages = stage_hashes(files[PIPELINE].decode())
    hashes = {name: file_hash(content) for name, content in files.items() if name in CODE}
    return hashes | {f"{PIPELINE}:{name}": digest for name, digest in stages.items()}


def file_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _only_recipes(root: Path, text: str, files: Files) -> str:
    """`text` without the blocks whose data or code is not among `files`."""
    params = load_yaml(text)
    datasets, experiments = params["datasets"], params["experiments"]
    shipped = {path for name in files for path in (Path(name), Path(name).parent)}

    def has_private_code(block: Any) -> bool:
        return not used_files(root, block).keys() <= files.keys()

    blocks = len(datasets) + len(experiments)
    for name, block in list(datasets.items()):
        if Path(block["source"]["path"]) not in shipped or has_private_code(block):
            del datasets[name]
    for name, block in list(experiments.items()):
        if block["dataset"] not in datasets or has_private_code(block):
            del experiments[name]
    return text if len(datasets) + len(experiments) == blocks else dump_yaml(params)


def _no_recipes(text: str) -> str:
    opening_comment = re.split(r"^\w", text, maxsplit=1, flags=re.MULTILINE)[0]
    return f"{opening_comment}datasets: {{}}\n\nexperiments: {{}}\n"
