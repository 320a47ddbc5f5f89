"""`tensorrail remove`."""

import shutil

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.graph import locked_repo
from tensorrail.orchestration.programs import PARAMS, ROOT
from tensorrail.settings.editing import edit_yaml, without_block
from tensorrail.settings.params import read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths

STAGES = {"datasets": ("ingest", "normalize"), "experiments": ("window", "train", "evaluate")}
FOLDERS = {
    "datasets": (paths.INGESTED, paths.NORMALIZED),
    "experiments": (paths.WINDOWS, paths.MODELS, paths.REPORTS, paths.LOGS, paths.CHECKPOINTS),
}


def remove(name: str) -> None:
    blocks = _blocks_of(name)
    with locked_repo():
        text = PARAMS.read_text(encoding="utf-8")
        for group, block in blocks.items():
            text = without_block(text, group, block)
        write_whole(PARAMS, text)
        if (ROOT / "dvc.lock").exists():
            with edit_yaml(ROOT / "dvc.lock") as lock:
                for stage in (
                    f"{stage}@{block}" for group, block in blocks.items() for stage in STAGES[group]
                ):
                    lock["stages"].pop(stage, None)
        for group, block in blocks.items():
            for folder in FOLDERS[group]:
                shutil.rmtree(ROOT / folder / block, ignore_errors=True)
    removed = " and ".join(f"{group.removesuffix('s')} {block}" for group, block in blocks.items())
    print(f"Removed {removed}. The raw data is still in its place.")


def _blocks_of(name: str) -> dict[str, str]:
    """By group, the blocks that go: the experiment, and its dataset unless another experiment needs it."""
    params = read_params(PARAMS)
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
