"""Stage: read a source into arrays."""

from pathlib import Path

from tensorrail.data.sources.load import load_source
from tensorrail.settings.params import parse_dataset
from tensorrail.workspace import paths
from tensorrail.workspace.stage import StageRun, run_stage


def ingest(run: StageRun) -> None:
    source = parse_dataset(run.settings("datasets", "source"), run.name).source
    run.input(Path(source.path))
    run.custom_files("datasets")
    dataset = load_source(source, note=lambda line: print(f"{run.name}: {line}"))
    dataset.save(run.output(paths.INGESTED / run.name))


if __name__ == "__main__":
    run_stage("ingest", ingest)
