"""Stage: split the rows, then fit the scalers on the training rows alone."""

from tensorrail.data.storage.dataset import LEFT_OUT, Dataset
from tensorrail.settings.params import parse_dataset
from tensorrail.tasks.preparation import prepare
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def normalize(run: StageRun) -> None:
    settings = parse_dataset(run.settings("datasets", "split", "normalize"), run.name)
    dataset = Dataset.load(run.input(paths.INGESTED / run.name))
    dataset = prepare(dataset, settings.split, settings.normalize)
    if copies := (dataset.parts == LEFT_OUT).sum():
        print(f"{run.name}: Left out {copies:,} rows whose inputs are those of a held-out row.")
    dataset.save(run.output(paths.NORMALIZED / run.name))


if __name__ == "__main__":
    run_stage("normalize", normalize)
