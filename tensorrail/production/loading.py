"""Use an experiment's model, from the workspace or from any commit."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorrail.errors import UserError
from tensorrail.orchestration.programs import PARAMS, ROOT
from tensorrail.settings.params import check_name, read_params
from tensorrail.settings.reading import Reading
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths

if TYPE_CHECKING:
    import pandas as pd

    from tensorrail.models.predictor import Model


def predict(
    name: str,
    data: "str | Path | pd.DataFrame",
    rev: str | None = None,
    steps: int | None = None,
    **reading: Any,
) -> "pd.DataFrame":
    """Predictions for a file, a folder of images or a DataFrame. `reading` overrides how a file is read."""
    if not isinstance(data, str | Path):
        with tempfile.TemporaryDirectory() as folder:
            data.rename(columns=str).to_parquet(path := Path(folder, "table.parquet"))
            return predict(name, path, rev, steps, **reading)
    path = Path(data).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist")
    if steps is not None and not 0 < steps <= 10_000:
        raise UserError(f"steps must be from 1 to 10,000, found {steps}")
    model = load_model(name, rev)

    from tensorrail.tasks.prediction import Question, answer

    # A new file shows its own formats. Those seen in training settle only what it leaves open.
    settings = model.card.meaning.reading.model_dump(exclude={"decimal", "date_order"}) | reading
    return answer(
        model, Question(path, Reading(**settings), steps, lambda line: print(line, file=sys.stderr))
    )


def load_model(name: str, rev: str | None = None) -> "Model":
    check_name(name)
    if rev is not None:
        with tempfile.TemporaryDirectory() as folder:
            return _load(_fetch(name, rev, Path(folder, name)))
    if not (ROOT / paths.MODELS / name).is_dir():
        if name not in (experiments := read_params(PARAMS)["experiments"]):
            raise UserError(f"no experiment is named {name!r}; {suggest(name, experiments)}")
        raise UserError(
            f"{name} has no model here; run `dvc repro`, or `dvc checkout` or `dvc pull` to restore one"
        )
    return _load(ROOT / paths.MODELS / name)


def _load(folder: Path) -> "Model":
    from tensorrail.models.predictor import Model

    return Model.load(folder)


def _fetch(name: str, rev: str, folder: Path) -> Path:
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException

    try:
        DVCFileSystem(str(ROOT), rev=rev).get(
            f"/{paths.MODELS.as_posix()}/{name}", str(folder), recursive=True
        )
    except (DvcException, OSError) as error:
        raise UserError(
            f"cannot get the model of {name} at {rev!r} ({error}). "
            "That commit's dvc.lock must list it, and the cache or the remote must hold it"
        ) from error
    return folder
