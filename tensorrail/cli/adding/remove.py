"""`tensorrail remove`."""

import shutil

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.builder import run_preliminary_stages
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.orchestration.lock_file import LockFile
from tensorrail.settings.editing import without_block
from tensorrail.settings.params import read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

STAGES = {"datasets": ("ingest", "normalize"), "experiments": ("window", "train", "evaluate")}
FOLDERS = {
    "datasets": (paths.INGESTED, paths.NORMALIZED),
    "experiments": (paths.WINDOWS, paths.MODELS, paths.REPORTS, paths.LOGS, paths.CHECKPOINTS),
}


def remove(name: str) -> None:
    blocks = _blocks_of(name)
    with locked_pipeline(root()) as pipeline:
        text = (root() / paths.PARAMS).read_text(encoding="utf-8")
        for group, block in blocks.items():
            text = without_block(text, group, block)
        write_whole(root() / paths.PARAMS, text)
        LockFile().remove(f"{stage}@{block}" for group, block in blocks.items() for stage in STAGES[group])
        for group, block in blocks.items():
            for folder in FOLDERS[group]:
                shutil.rmtree(root() / folder / block, ignore_errors=True)
        run_preliminary_stages(pipeline, LockFile().names())
    removed = " and ".join(f"{group.removesuffix('s')} {block}" for group, block in blocks.items())
    print(f"Removed {removed}. The raw data is still in its place.")


def _blocks_of(name: str) -> dict[str, str]:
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
    if not blocks and dataset in uses.values():
        raise UserError(
            f"dataset {name} is used by {', '.join(k for k in uses if uses[k] == name)}; remove those"
        )
    if not blocks:
        raise UserError(f"no experiment is named {name!r}; {suggest(name, params['experiments'])}")
    return blocks
