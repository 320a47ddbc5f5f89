"""How a build ends in Prefect: its artifacts and its final state."""

from collections.abc import Mapping, Sequence

from prefect.states import Completed, Failed, State

from tensorrail.evaluation.results import LeadingScore, markdown_results
from tensorrail.orchestration.build import Build
from tensorrail.orchestration.flows.artifacts import publish_markdown, publish_plots
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def report(
    build: Build,
    experiments: Sequence[str],
    previous: Mapping[str, LeadingScore | None] | None = None,
    notes: Sequence[str] = (),
) -> State:
    unbuilt = build.unbuilt(experiments)
    if unbuilt:
        notes = [f"Not built, so any score is an old one: {', '.join(unbuilt)}.", *notes]
    # Indented as code, since a note may quote a URL or a cell of the user's data.
    paragraphs = [
        markdown_results(experiments, previous),
        *(f"    {' '.join(note.split())}" for note in notes),
    ]
    publish_markdown("metrics", "\n\n".join(paragraphs))
    for name in experiments:
        if name not in unbuilt:
            publish_plots(f"plots-{name}", sorted((root() / paths.REPORTS / name / "plots").glob("*.png")))
    problem = build.problem()
    return Failed(message=problem) if problem else Completed(message=" ".join(notes))
