"""Lay out a new workspace, or bring this release's code into an older one.

The launcher runs where there may be no workspace, and so no `tensorrail.errors`: a refusal is a `SystemExit`.
"""

import hashlib
import json
import shutil
from importlib.metadata import version
from pathlib import Path

from tensorrail.workspace.git import STAND_IN, git
from tensorrail.workspace.template import CODE, RULES, Files, read_files, workspace_files, write_files

# Lists the code that a release wrote, so that an upgrade can tell it from the user's own.
RECORD = ".tensorrail-release.json"
HARMLESS = (".venv", ".DS_Store")


def create(root: Path, template: Path, recipes: bool) -> None:
    """Make the workspace `root`, with one commit."""
    root.mkdir(parents=True, exist_ok=True)
    if found := sorted(path.name for path in root.iterdir() if path.name not in HARMLESS):
        raise SystemExit(
            f"error: {root} already holds {found[0]}; name a new or empty folder, "
            "or use --upgrade on a workspace"
        )
    files = workspace_files(template, recipes)
    files["docs/LICENSE"] = files.pop("LICENSE")  # At the top, it would license the user's work too.
    files["README.md"] = Path(__file__).with_name("readme.md").read_bytes()
    files[RECORD] = _record(read_files(template, CODE))
    try:
        write_files(root, files)
        git(root, "init", "--initial-branch=main")
        git(root, "add", "--force", "--", *files)
        git(root, "commit", "--no-verify", "--no-gpg-sign", "-m", "Start a workspace", variables=STAND_IN)
    except BaseException:
        # Half a workspace would make the next try refuse the folder.
        for name in {".git", *(Path(name).parts[0] for name in files)}:
            shutil.rmtree(root / name, ignore_errors=True)
            (root / name).unlink(missing_ok=True)
        raise


def upgrade(root: Path, template: Path) -> list[str]:
    """Replace the code in `root`, uncommitted. Returns the replaced files that the user had edited."""
    if not (root / RECORD).is_file():
        raise SystemExit(f"error: `tensorrail init` did not make {root}; update a clone with `git pull`")
    if edits := git(root, "diff", "--name-only", "HEAD").splitlines():
        raise SystemExit(f"error: {edits[0]} has uncommitted edits; commit or stash them, then upgrade")
    recorded, code = _read_record(root), read_files(template, CODE)
    known = recorded.keys() | code.keys()
    current = {name: content for name, content in read_files(root, CODE).items() if name in known}
    differing = {name: content for name, content in current.items() if content != code.get(name)}
    if own := sorted(differing.keys() - recorded.keys()):
        raise SystemExit(f"error: this release has its own {own[0]}; rename yours, then upgrade")
    for name in differing.keys() - code.keys():
        (root / name).unlink()
    write_files(root, code | _merged_rules(root, template) | {RECORD: _record(code)})
    return sorted(name for name, content in differing.items() if _hash(content) != recorded[name])


def _merged_rules(root: Path, template: Path) -> Files:
    """The ignore files that lack a line of this release. The user's lines go last, where they win."""
    current, merged = read_files(root, RULES), {}
    for name, content in read_files(template, RULES).items():
        shipped, lines = content.splitlines(), current.get(name, b"").splitlines()
        if set(shipped) - set(lines):
            merged[name] = b"\n".join([*shipped, *(line for line in lines if line not in shipped), b""])
    return merged


def _record(code: Files) -> bytes:
    hashes = {name: _hash(content) for name, content in code.items()}
    return json.dumps({"version": version("tensorrail"), "files": hashes}, indent=2).encode() + b"\n"


def _read_record(root: Path) -> dict[str, str]:
    """The hash that each file had when a release wrote it."""
    try:
        return json.loads((root / RECORD).read_bytes())["files"]
    except (ValueError, KeyError) as error:
        raise SystemExit(f"error: {RECORD} is damaged; restore it from an earlier commit") from error


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
