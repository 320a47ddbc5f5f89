"""Stage: split the rows, then fit the scalers on the training rows alone."""

from stages.preparation.prepare import prepare
from stages.runner import Run, run_stage
from stages.storage import layout
from stages.storage.dataset import Dataset


def normalize(run: Run) -> None:
    settings = run.dataset("split", "normalize")
    dataset = Dataset.load(run.input(layout.INGESTED / run.name))
    prepare(dataset, settings.split, settings.normalize).save(run.output(layout.NORMALIZED / run.name))


if __name__ == "__main__":
    run_stage("normalize", normalize)
