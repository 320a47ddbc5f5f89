"""Stage: read a source into arrays."""

from pathlib import Path

from stages.runner import Run, run_stage
from stages.sources.load import load_source
from stages.storage import layout


def ingest(run: Run) -> None:
    source = run.dataset("source").source
    run.input(Path(source.path))
    dataset = load_source(source, note=lambda line: print(f"{run.name}: {line}"))
    dataset.save(run.output(layout.INGESTED / run.name))


if __name__ == "__main__":
    run_stage("ingest", ingest)
