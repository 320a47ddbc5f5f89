"""The files that a release ships to a workspace. The build and `tensorrail init` both take them from here.

A checkout is also a workspace, where people keep data, models and credentials. So files are shipped by
name, and the two that mix the release's content with the user's are cleaned first.
"""

import io
import re
from collections.abc import Collection
from pathlib import Path

from ruamel.yaml import YAML

# An upgrade replaces these.
CODE = (
    "stages/**/*.py",
    "pipelines/**/*.py",
    "custom/README.md",
    "dvc.yaml",
    "prefect.yaml",
    "prefect.toml",
    "docs/**/*.md",
    "docs/**/*.png",
    "docs/**/*.yml",
)
# An upgrade adds to these.
RULES = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/.gitignore")
SAMPLES = (
    "data/raw/README.md",
    "data/raw/digits.csv",
    "data/raw/sp500.csv",
    "data/raw/mnist.yaml",
    "data/raw/mnist_sample/*-ubyte.gz",
)
# Not the checkout's own file, which may name a remote and its keys.
DVC_CONFIG = b"""\
[core]
    analytics = false
    check_update = false
[parsing]
    bool = boolean_optional
"""

Files = dict[str, bytes]


def installed_root() -> Path:
    """The template that the wheel carries or, in an editable install, the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "template" if (package / "template").is_dir() else package.parent


def read_files(root: Path, patterns: Collection[str]) -> Files:
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def write_files(root: Path, files: Files) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def workspace_files(root: Path, recipes: bool = True) -> Files:
    """All that a new workspace takes from `root`."""
    files = read_files(root, (*CODE, *RULES, "LICENSE", *(SAMPLES if recipes else ())))
    params = (root / "params.yaml").read_text(encoding="utf-8")
    params = _only_recipes(params, files) if recipes else _no_recipes(params)
    return files | {"params.yaml": params.encode(), ".dvc/config": DVC_CONFIG}


def _only_recipes(text: str, files: Files) -> str:
    """`text` without the blocks whose data is not among `files`."""
    yaml = YAML()
    yaml.width = 4096
    params = yaml.load(text)
    shipped = {path for name in files for path in (Path(name), Path(name).parent)}
    private = [
        name for name, block in params["datasets"].items() if Path(block["source"]["path"]) not in shipped
    ]
    if not private:
        return text
    for name in private:
        del params["datasets"][name]
    for name in [name for name, block in params["experiments"].items() if block["dataset"] in private]:
        del params["experiments"][name]
    yaml.dump(params, stream := io.StringIO())
    return stream.getvalue()


def _no_recipes(text: str) -> str:
    opening_comment = re.split(r"^\w", text, maxsplit=1, flags=re.MULTILINE)[0]
    return f"{opening_comment}datasets: {{}}\n\nexperiments: {{}}\n"
