"""`tensorrail remove`. Each step can be repeated, so a retry finishes one that was killed."""

import shutil
from contextlib import suppress
from pathlib import Path

from tensorrail.cli.adding.tracking import workspace_held
from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.builder import run_preliminary_stages
from tensorrail.orchestration.lock_file import LockFile
from tensorrail.production.history import history_file
from tensorrail.production.promotion import forget
from tensorrail.settings.editing import params_text, rewrite_params, without_block
from tensorrail.settings.params import check_name, read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

STAGES = {"datasets": ("ingest", "normalize"), "experiments": ("window", "train", "evaluate")}
FOLDERS = {
    "datasets": (paths.INGESTED, paths.NORMALIZED),
    "experiments": (paths.WINDOWS, paths.MODELS, paths.LOGS, paths.CHECKPOINTS, paths.SCRATCH / "sweeps"),
}
# What a build and a sweep write in reports/NAME. Anything else there is the user's.
REPORTS = ("metrics.json", "forecast.csv", "tables", "plots", "sweep/trials.csv", "sweep/trials.png")
UNDER_WAY = paths.SCRATCH / "removing"


def remove(name: str) -> None:
    check_name(name)
    with workspace_held() as pipeline:
        marker = root() / UNDER_WAY / name
        blocks = _blocks_of(name, resumed=marker.exists())
        _without(params_text(), blocks)  # It may refuse, and then nothing has been deleted.
        write_whole(marker, "")
        promoted = "experiments" in blocks and (root() / history_file(name)).exists()
        for group, block in blocks.items():
            _delete_outputs(group, block)
        rewrite_params(lambda text: _without(text, blocks))
        with suppress(UserError):  # A mistake in another block is for the next build to report.
            run_preliminary_stages(pipeline, LockFile().names())
        marker.unlink()
    removed = " and ".join(f"{group.removesuffix('s')} {block}" for group, block in blocks.items())
    print(f"Removed {removed or name}. The raw data is still in its place.")
    if promoted:
        print("Its promoted models and their record went too. An earlier commit brings them back.")
    if "experiments" in blocks and (root() / paths.REPORTS / name).exists():
        print(f"Your own files stay in {paths.REPORTS / name}.")


def _blocks_of(name: str, resumed: bool) -> dict[str, str]:
    """By group, the blocks that go: the experiment, and its dataset unless another experiment needs it."""
    params = read_params(root() / paths.PARAMS)
    uses = {
        key: str(block.get("dataset"))
        for key, block in params["experiments"].items()
        if isinstance(block, dict)
    }
    blocks = {"experiments": name} if name in params["experiments"] else {}
    dataset = uses.pop(name, name)
    if dataset in params["datasets"] and dataset not in uses.values():
        blocks["datasets"] = dataset
    if blocks or resumed:
        return blocks
    if users := [key for key in uses if uses[key] == name]:
        raise UserError(f"dataset {name} is used by {', '.join(users)}; remove those")
    raise UserError(f"no experiment is named {name!r}; {suggest(name, params['experiments'])}")


def _without(text: str, blocks: dict[str, str]) -> str:
    for group, block in blocks.items():
        text = without_block(text, group, block)
    return text


def _delete_outputs(group: str, block: str) -> None:
    LockFile().remove(f"{stage}@{block}" for stage in STAGES[group])
    for folder in FOLDERS[group]:
        _delete(root() / folder / block)
    if group == "experiments":
        forget(block)
        reports = root() / paths.REPORTS / block
        for name in REPORTS:
            _delete(reports / name)
        for folder in (reports / "sweep", reports):
            with suppress(OSError):
                folder.rmdir()


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
