from hypothesis import given, settings
from hypothesis import strategies as st

from tensorrail.orchestration.scheduler import Scheduler

GRAPH = {"data": [], "quick": ["data"], "window": ["data"], "slow": ["window"], "other": []}
SECONDS = {"data": 1, "quick": 5, "window": 1, "slow": 30, "other": 2}


def test_the_head_of_the_longest_chain_goes_first():
    scheduler, order = Scheduler(GRAPH, SECONDS), []
    while name := scheduler.take():
        order.append(name)
        scheduler.finish(name)
    assert order == ["data", "window", "slow", "quick", "other"]


def test_cores_are_shared_among_the_chains_that_are_left():
    scheduler = Scheduler(GRAPH, SECONDS)
    assert (scheduler.share(cores=8, jobs=2), scheduler.share(8, 8), scheduler.share(2, 8)) == (4, 2, 1)
    for name in ("data", "quick", "other"):
        scheduler.finish(name)
    assert scheduler.share(cores=8, jobs=8) == 8


@st.composite
def graphs(draw):
    names = [f"s{index}" for index in range(draw(st.integers(1, 9)))]
    return {name: [other for other in names[:at] if draw(st.booleans())] for at, name in enumerate(names)}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(graphs(), st.data())
def test_a_stage_runs_once_exactly_when_all_before_it_succeeded(graph, data):
    scheduler = Scheduler(graph, {name: data.draw(st.integers(0, 9)) for name in graph})
    running, done, failed, skipped = [], [], [], []
    while True:
        while name := scheduler.take():
            assert set(graph[name]) <= set(done)
            running.append(name)
        if not running:
            break
        name = running.pop(data.draw(st.integers(0, len(running) - 1)))
        if data.draw(st.booleans()):
            failed.append(name)
            skipped += scheduler.abandon(name)
        else:
            done.append(name)
            scheduler.finish(name)
    assert sorted(done + failed + skipped) == sorted(graph)
    assert set(skipped) == {name for name in graph if not set(graph[name]) <= set(done)}
