"""`tensorrail.lock`: the release, and a fingerprint of the library that each stage runs.

`dvc.yaml` reads the fingerprints as params, so a stage is stale when its own changes, and only then.
In tensorrail's checkout, the `library` stage runs this module to rewrite the file.
"""

import hashlib
import io
import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.workspace import installed, paths
from tensorrail.workspace.reach import LIBRARY, Reach, find_reach

LOCK = "tensorrail.lock"
CACHE = paths.SCRATCH / "reach"
STAGES = ("ingest", "normalize", "window", "train", "evaluate")
# The libraries whose version can change a stage's output: the name to import, and the name to install.
NUMERICAL = {
    "holidays": "holidays",
    "keras": "keras",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "PIL": "pillow",
    "pyarrow": "pyarrow",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "tensorflow": "tensorflow",
    "xgboost": "xgboost" if sys.platform == "darwin" else "xgboost-cpu",
}
HEADING = (
    "# The library that builds this workspace. `tensorrail init --upgrade` rewrites it. Keep it in git.\n"
)


@dataclass(frozen=True)
class Lock:
    release: str
    libraries: dict[str, str]
    stages: dict[str, str]
    # The hash of each file and stage as the release shipped it, by which an upgrade tells the user's edits.
    shipped: dict[str, str] = field(default_factory=dict)


def is_checkout(root: Path) -> bool:
    """Whether the workspace holds the library's source. Its stages import that, not the installed one."""
    return (root / LIBRARY / "workspace" / "lock.py").is_file()


def stage_reach(root: Path, stage: str) -> Reach:
    library = root / LIBRARY if is_checkout(root) else installed.PACKAGE
    return find_reach(root / "stages" / f"{stage}.py", library, root / CACHE / stage)


def current_lock(root: Path, stages: tuple[str, ...] = STAGES) -> Lock:
    """The lock as the installed library would write it now."""
    libraries: dict[str, str] = {}
    fingerprints = {}
    for stage in stages:
        reach = stage_reach(root, stage)
        names = [name for package, name in NUMERICAL.items() if package in reach.packages]
        versions = {name: libraries.get(name) or installed.version_of(name) for name in names}
        fingerprints[stage] = hashlib.sha256(json.dumps([reach.modules, versions]).encode()).hexdigest()[:16]
        libraries |= versions
    return Lock(installed.release(), dict(sorted(libraries.items())), fingerprints)


def read_lock(root: Path) -> Lock:
    try:
        fields = YAML(typ="safe").load(root / LOCK)
        mappings = [dict(fields.get(key, {})) for key in ("libraries", "stages", "shipped")]
        return Lock(str(fields["release"]), *mappings)
    except FileNotFoundError as error:
        raise UserError(f"{LOCK} is missing; restore it from git") from error
    except (YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{LOCK} is damaged; restore it from git (after a merge, take either side), "
            "then run `tensorrail init --upgrade`"
        ) from error


def write_lock(root: Path, shipped: dict[str, str] | None = None) -> None:
    fields = asdict(current_lock(root)) | {"shipped": shipped}
    yaml = YAML()
    yaml.width = 4096
    yaml.dump({key: value for key, value in fields.items() if value}, text := io.StringIO())
    write_whole(root / LOCK, HEADING + text.getvalue())


def outdated_stages(root: Path) -> set[str]:
    """Those of the five stages, such as `train`, for which the installed library disagrees with the lock."""
    if not (root / LOCK).exists():
        return set(STAGES)
    locked, current = read_lock(root), current_lock(root)
    return {stage for stage in STAGES if locked.stages.get(stage) != current.stages[stage]}


def require_locked(root: Path, stage: str) -> str:
    """The stage's fingerprint, if the installed library is the one in the lock."""
    locked, current = read_lock(root), current_lock(root, (stage,))
    if locked.stages.get(stage) != current.stages[stage]:
        raise UserError(_disagreement(locked, current, is_checkout(root)))
    return current.stages[stage]


def _disagreement(locked: Lock, current: Lock, checkout: bool) -> str:
    wanted = {LIBRARY: locked.release, **locked.libraries}
    found = {LIBRARY: current.release, **current.libraries}
    names = [name for name in found if wanted.get(name, found[name]) != found[name]]
    upgrade = "run `tensorrail init --upgrade` to rebuild with what is installed"
    if names:
        pins = " ".join(f"{name}=={wanted[name]}" for name in names)
        have = ", ".join(f"{name} {found[name]}" for name in names)
        return f"{LOCK} does not match the installed {have}; {upgrade}, or install {pins}"
    if checkout:
        return f"the library was edited after {LOCK} was written; run `dvc repro`"
    return (
        f"this stage runs other code of tensorrail {current.release} than {LOCK} records; {upgrade}, "
        f"or install the build of tensorrail=={locked.release} that wrote the lock"
    )


if __name__ == "__main__":
    try:
        write_lock(Path.cwd())
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
