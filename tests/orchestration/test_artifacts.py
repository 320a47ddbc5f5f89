"""The parts of flows that need a server but no worker. They share one, as it is slow to start."""

import json

import pytest

FLOWS = """
import json
from pathlib import Path
from queue import SimpleQueue
from tensorrail.orchestration.server import server_for_run
with server_for_run():
    from prefect import flow, get_client
    from prefect.artifacts import create_markdown_artifact
    from prefect.context import FlowRunContext
    from tensorrail.orchestration.flows import artifacts, tasks

    @flow
    def publish(name, contents, scheduled):
        FlowRunContext.get().flow_run.auto_scheduled = scheduled
        for content in contents:
            Path(f"{content}.png").write_text(content)
            artifacts.publish_plots(name, [Path(f"{content}.png")])

    artifacts.KEPT_VERSIONS, tasks.QUIET_SECONDS = 3, 0
    publish("scheduled", "aab", True)
    flow(lambda: create_markdown_artifact("![z] of another workspace", key="many"))()
    publish("many", "abcdd", False)
    found = {"quiet": next(tasks.with_signs_of_life(SimpleQueue())).text}
    for artifact in get_client(sync_client=True).read_artifacts():
        found.setdefault(artifact.key, []).append(artifact.data[2])
    print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def found(make_toy):
    return json.loads(make_toy().python(FLOWS))


def test_a_schedule_leaves_out_plots_that_have_not_changed(found):
    assert sorted(found["scheduled"]) == list("ab")


def test_only_the_workspaces_own_oldest_plots_are_deleted(found):
    assert sorted(found["many"]) == list("cddz")


def test_a_stage_that_prints_nothing_is_said_to_be_running(found):
    assert found["quiet"] == "Still running after 0 min"
