from hypothesis import given, settings
from hypothesis import strategies as st

from tensorrail.orchestration.agenda import Agenda

GRAPH = {"data": [], "quick": ["data"], "window": ["data"], "slow": ["window"], "other": []}
SECONDS = {"data": 1, "quick": 5, "window": 1, "slow": 30, "other": 2}


def test_the_head_of_the_longest_chain_goes_first():
    agenda, order = Agenda(GRAPH, SECONDS), []
    while name := agenda.take():
        order.append(name)
        agenda.finish(name)
    assert order == ["data", "window", "slow", "quick", "other"]


def test_cores_are_shared_among_the_chains_that_are_left():
    agenda = Agenda(GRAPH, SECONDS)
    assert (agenda.share(cores=8, jobs=2), agenda.share(8, 8), agenda.share(2, 8)) == (4, 2, 1)
    for name in ("data", "quick", "other"):
        agenda.finish(name)
    assert agenda.share(cores=8, jobs=8) == 8


@st.composite
def graphs(draw):
    names = [f"s{index}" for index in range(draw(st.integers(1, 9)))]
    return {name: [other for other in names[:at] if draw(st.booleans())] for at, name in enumerate(names)}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(graphs(), st.data())
def test_a_stage_runs_once_exactly_when_all_before_it_succeeded(graph, data):
    agenda = Agenda(graph, {name: data.draw(st.integers(0, 9)) for name in graph})
    running, done, failed, skipped = [], [], [], []
    while True:
        while name := agenda.take():
            assert set(graph[name]) <= set(done)
            running.append(name)
        if not running:
            break
        name = running.pop(data.draw(st.integers(0, len(running) - 1)))
        if data.draw(st.booleans()):
            failed.append(name)
            skipped += agenda.abandon(name)
        else:
            done.append(name)
            agenda.finish(name)
    assert sorted(done + failed + skipped) == sorted(graph)
    assert set(skipped) == {name for name in graph if not set(graph[name]) <= set(done)}
