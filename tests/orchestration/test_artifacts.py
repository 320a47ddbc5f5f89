SCHEDULED = """
from pathlib import Path
from tensorrail.orchestration.server import server_for_run
with server_for_run():
    from prefect import flow, get_client
    from prefect.context import FlowRunContext
    from tensorrail.orchestration.flows.artifacts import publish_plots

    @flow
    def scheduled():
        FlowRunContext.get().flow_run.auto_scheduled = True
        for content in (b"first", b"first", b"second"):
            Path("plot.png").write_bytes(content)
            publish_plots("plots", [Path("plot.png")])

    scheduled()
    print(len(get_client(sync_client=True).read_artifacts()))
"""


def test_a_schedule_leaves_out_plots_that_have_not_changed(toy):
    assert toy.python(SCHEDULED) == "2"
