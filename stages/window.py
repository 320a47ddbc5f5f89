"""Stage: list an experiment's cases as row numbers, so that no window is ever stored."""

from tensorrail.data.storage.dataset import Dataset
from tensorrail.settings.params import dataset_of, parse_section
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def window(run: StageRun) -> None:
    params = run.settings("experiments", "dataset", "window")
    settings = parse_section(Window, params, run.name, "window")
    dataset = Dataset.load(run.input(paths.NORMALIZED / dataset_of(params, run.name)))
    list_cases(dataset, settings).save(run.output(paths.WINDOWS / run.name))


if __name__ == "__main__":
    run_stage("window", window)
