"""`tensorrail ui` through its API. The server is slow to start, so each test checks one whole story."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import psutil
import pytest

FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


def deployment(toy, api, path="build/{}"):
    name = (toy / ".tensorrail/prefect/name").read_text().strip()
    return api.get(f"/deployments/name/{path.format(name)}").json()


def start(toy, api, **parameters):
    url = f"/deployments/{deployment(toy, api)['id']}/create_flow_run"
    response = api.post(url, json={"parameters": parameters})
    assert response.is_success, response.text
    return response.json()["id"]


def finish(toy, api, run):
    toy.wait_until(lambda: api.get(f"/flow_runs/{run}").json()["state_type"] in FINAL)
    return api.get(f"/flow_runs/{run}").json()["state"]


def cancel(api, run):
    api.post(f"/flow_runs/{run}/set_state", json={"state": {"type": "CANCELLING"}}).raise_for_status()


def pause(api, run):
    state = {"type": "PAUSED", "name": "Suspended", "state_details": {"pause_reschedule": True}}
    assert api.post(f"/flow_runs/{run}/set_state", json={"state": state}).json()["status"] == "ACCEPT"


def log(toy, api, run):
    def whole():
        lines = api.post("/logs/filter", json={"logs": {"flow_run_id": {"any_": [run]}}}).json()
        text = "\n".join(line["message"] for line in lines)
        return not any("prefect.engine" in command for command in toy.processes()) and text

    return toy.wait_until(whole)


def overdue(api):
    waiting = {"state": {"type": {"any_": ["SCHEDULED"]}}}
    due = {"expected_start_time": {"before_": datetime.now(UTC).isoformat()}}
    return api.post("/flow_runs/filter", json={"flow_runs": waiting | due}).json()


def listed(api, kind, run):
    return api.post(f"/{kind}/filter", json={"flow_runs": {"id": {"any_": [run]}}}).json()


def stage_is_alive(toy):
    return any("stage.sh" in " ".join(command) for command in toy.processes())


@pytest.mark.routine
def test_an_unattended_run_refreshes_builds_and_records(toy, publisher):
    toy.run("dvc", "repro")
    toy.commit()
    head = toy.run("git", "rev-parse", "HEAD")
    publisher.body += b"13,1\n"
    with toy.ui() as api:
        run = start(toy, api)
        assert "Recorded as DVC experiment scheduled-" in finish(toy, api, run)["message"]
        artifacts = {artifact["key"]: artifact["data"] for artifact in listed(api, "artifacts", run)}
        assert "| large | mae | 102 | 102 | 100 |" in artifacts["metrics"]
        assert "data:image/png" in artifacts["plots-small"]

        publisher.status = 503
        run = start(toy, api)
        state = finish(toy, api, run)
        assert state["type"] == "COMPLETED"
        assert "kept the last good data" in state["message"]
        assert "Nothing changed" in state["message"]
        toy.wait_until(
            lambda: [task["state_name"] for task in listed(api, "task_runs", run)].count("Cached") == 7
        )

        good, publisher.status, publisher.body = (
            publisher.body,
            200,
            b"".join(publisher.body.splitlines(True)[:20]),
        )
        state = finish(toy, api, start(toy, api))
        assert (state["type"], "far fewer rows" in state["message"]) == ("FAILED", True), state
        assert (toy / "data/raw/sales.csv").read_bytes() == good
        assert finish(toy, api, start(toy, api, force=True))["type"] == "COMPLETED"
        assert (toy / "data/raw/sales.csv").read_bytes() == publisher.body

        state = finish(toy, api, start(toy, api, experiments=["--force; touch hacked"]))
        assert state["message"].startswith("no experiment is named")
    assert len(toy.run("dvc", "exp", "list", "--name-only").split()) == 2
    assert toy.run("git", "rev-parse", "HEAD") == head


def test_the_server_is_private_and_keeps_its_schedules(toy, tmp_path):
    toy.env["HOME"] = str(tmp_path)
    toy.edit("prefect.yaml", "-sweep", "")  # As before an upgrade.
    with toy.ui() as api:
        assert httpx.post(api.base_url.join("flows/filter")).status_code == 401
        preflight = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
        assert api.options("/flows/filter", headers=preflight).status_code == 400
        assert api.get("/admin/settings").json()["server"]["analytics_enabled"] is False
        listeners = [found.laddr for found in psutil.net_connections() if found.status == "LISTEN"]
        assert {address.ip for address in listeners if address.port == api.base_url.port} == {"127.0.0.1"}
        assert stat.S_IMODE((toy / ".tensorrail/prefect/password").stat().st_mode) == 0o600
        assert "running already" in toy.run("tensorrail", "ui", code=1)
        schedule = {"schedule": {"cron": "0 0 29 2 *"}, "parameters": {"experiments": ["small"]}}
        api.post(f"/deployments/{deployment(toy, api)['id']}/schedules", json=[schedule]).raise_for_status()
        sweep = {"schedules": [schedule | {"parameters": {"experiment": "small"}}], "tags": ["tuning"]}
        api.patch(f"/deployments/{deployment(toy, api, 'sweep/{}')['id']}", json=sweep).raise_for_status()
        choices = {"parameters": {"experiments": ["large"]}, "tags": ["weekly"], "paused": True}
        api.patch(f"/deployments/{deployment(toy, api)['id']}", json=choices).raise_for_status()
        choices["schedules"] = deployment(toy, api)["schedules"]
        assert "flow_runs" in api.get("/admin/settings").json()["server"]["services"]["db_vacuum"]["enabled"]
    assert toy.processes() == []
    toy.run("git", "restore", "prefect.yaml")
    assert toy.run("git", "status", "--porcelain") == ""
    assert not (tmp_path / ".prefect").exists()
    with toy.ui() as api:
        assert {key: deployment(toy, api)[key] for key in choices} == choices
        assert choices["schedules"]
        sweep = deployment(toy, api, "sweep/{}-sweep")
        assert [one["parameters"] for one in sweep["schedules"]] == [{"experiment": "small"}]
        assert (sweep["tags"], api.post("/deployments/count").json()) == (["tuning"], 2)


@pytest.mark.routine
def test_cancelling_leaves_no_process_behind(toy, make_toy):
    guest = make_toy()
    for workspace in (toy, guest):
        (workspace / "control/ingest@sales.hold").touch()
    with toy.ui() as api:
        with toy.background("tensorrail", "run") as terminal:
            (run,) = toy.wait_until(lambda: api.post("/flow_runs/filter").json())
            toy.wait_until(lambda: listed(api, "task_runs", run["id"]))
            cancel(api, run["id"])
            assert terminal.wait() == 1
            assert terminal.output().endswith("error: the run was cancelled\n")
            assert not stage_is_alive(toy)

        # To the second workspace, the first one's server is the user's own.
        guest.env["PREFECT_API_URL"] = str(api.base_url).rstrip("/")
        guest.env["PREFECT_API_AUTH_STRING"] = (toy / ".tensorrail/prefect/password").read_text().strip()
        with guest.background("tensorrail", "ui") as ui:
            guest.wait_until(lambda: "Ctrl-C" in ui.output())
            run = start(guest, api)
            guest.wait_until(lambda: stage_is_alive(guest))
            cancel(api, run)
            assert finish(guest, api, run)["type"] == "CANCELLED"
            guest.wait_until(lambda: not stage_is_alive(guest))

            run = start(guest, api)
            guest.wait_until(lambda: stage_is_alive(guest))
        guest.wait_until(lambda: not guest.processes())
        assert finish(guest, api, run)["type"] == "CRASHED"


@pytest.fixture(scope="module")
def shared(make_toy):
    toy = make_toy()
    with toy.ui() as api:
        yield toy, api


@pytest.fixture
def held(shared):
    """The shared workspace, whose first stage goes on until it is stopped."""
    (hold := shared[0] / "control/ingest@sales.hold").touch()
    yield shared
    hold.unlink()


@pytest.mark.routine
def test_a_known_cause_is_logged_without_a_traceback(shared):
    toy, api = shared
    toy.edit("params.yaml", "steps: 2", "steps: 2, step: 2")
    (toy / "control/ingest@sales.fail").write_text("error: no such column\n")
    for experiments, cause in [([], "experiments.large.train: unknown key"), (["small"], "no such column")]:
        run = start(toy, api, experiments=experiments)
        state, text = finish(toy, api, run), log(toy, api, run)
        assert (state["type"], cause in state["message"], cause in text) == ("FAILED", True, True)
        assert "Traceback" not in text and "NoneType" not in text
    toy.edit("params.yaml", "steps: 2, step: 2", "steps: 2")
    (toy / "control/ingest@sales.fail").unlink()


@pytest.mark.routine
def test_a_run_that_is_paused_and_cancelled_or_deleted_stops_and_frees_the_worker(held):
    toy, api = held
    run = start(toy, api)
    toy.wait_until(lambda: stage_is_alive(toy))
    pause(api, run)
    cancel(api, run)
    toy.wait_until(lambda: not stage_is_alive(toy))
    assert "Traceback" not in log(toy, api, run)
    assert finish(toy, api, run)["type"] == "CANCELLED"

    run = start(toy, api)
    toy.wait_until(lambda: stage_is_alive(toy))
    api.delete(f"/flow_runs/{run}").raise_for_status()
    toy.wait_until(lambda: not stage_is_alive(toy))

    with toy.background("tensorrail", "run") as terminal:
        own = {"flows": {"name": {"any_": ["run"]}}}
        (run,) = toy.wait_until(lambda: api.post("/flow_runs/filter", json=own).json())
        toy.wait_until(lambda: listed(api, "task_runs", run["id"]))
        api.delete(f"/flow_runs/{run['id']}").raise_for_status()
        assert terminal.wait(60) == 1
        assert terminal.output().endswith("error: the run was deleted in Prefect's UI\n")
        assert "Traceback" not in terminal.output()


@pytest.mark.routine
def test_a_schedule_is_owed_one_missed_run_and_none_once_it_is_paused(held):
    toy, api = held
    url = f"/deployments/{deployment(toy, api)['id']}"
    (schedule,) = api.post(f"{url}/schedules", json=[{"schedule": {"interval": 4}}]).json()
    toy.wait_until(lambda: stage_is_alive(toy))
    by_hand, seen = start(toy, api), set()
    toy.wait_until(lambda: seen.update(run["id"] for run in overdue(api)) or len(seen) > 4)
    toy.wait_until(lambda: len(overdue(api)) == 2)
    api.patch(f"{url}/schedules/{schedule['id']}", json={"active": False}).raise_for_status()
    toy.wait_until(lambda: [run["id"] for run in overdue(api)] == [by_hand])
    running = {"flow_runs": {"state": {"type": {"any_": ["RUNNING"]}}}}
    for run in [*overdue(api), *api.post("/flow_runs/filter", json=running).json()]:
        cancel(api, run["id"])
    toy.wait_until(lambda: not stage_is_alive(toy))


@pytest.mark.routine
def test_writes_that_meet_in_the_database_all_succeed(shared):
    toy, api = shared
    url = f"/deployments/{deployment(toy, api)['id']}/create_flow_run"
    later = {"state": {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}}
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda _: api.post(url, json=later).status_code, range(40)))
    assert statuses == [201] * 40
    assert (
        api.post("/flow_runs/count", json={"flow_runs": {"state": {"type": {"any_": ["SCHEDULED"]}}}}).json()
        == 40
    )


@pytest.mark.routine
def test_the_form_of_a_sweep_lists_the_experiments(shared):
    (sweep,) = shared[1].post("/deployments/filter", json={"flows": {"name": {"any_": ["sweep"]}}}).json()
    assert sweep["parameter_openapi_schema"]["properties"]["experiment"]["enum"] == ["small", "large"]


@pytest.mark.browser
def test_a_person_adds_a_schedule_and_finds_the_artifacts(toy):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with toy.ui() as api, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(60_000)
        address, elsewhere = str(api.base_url.join("/")), []
        page.route(lambda url: not url.startswith(address), lambda route: elsewhere.append(route.request.url))
        page.goto(address)
        page.locator("input[type=password]").fill((toy / ".tensorrail/prefect/password").read_text().strip())
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments", exact=True).click()
        page.locator(f"a[href*='{deployment(toy, api)['id']}']").first.click()

        page.get_by_role("button", name="Schedule", exact=True).click()
        page.get_by_role("textbox", name="Value").fill("20")
        page.get_by_role("combobox", name="Interval").click()
        page.get_by_role("option", name="Seconds").click()
        page.get_by_role("button", name="Select experiments").click()
        page.get_by_role("option", name="large").click()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Save").click()

        finished = {"flow_runs": {"state": {"type": {"any_": FINAL}}}}
        run = toy.wait_until(lambda: api.post("/flow_runs/filter", json=finished).json())[0]
        assert run["auto_scheduled"]
        assert toy.started() == ["ingest@sales", "train@large", "evaluate@large"]
        page.reload()
        page.get_by_role("link", name=run["name"]).first.click()
        expect(page.get_by_text("Completed", exact=True).first).to_be_visible()
        expect(page.get_by_text("working on large").first).to_be_visible()

        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_role("heading", name="metrics").click()
        expect(page.get_by_role("row", name="large mae 100 100")).to_be_visible()
        page.go_back()
        page.get_by_role("heading", name="plots-large").click()
        expect(page.get_by_role("img", name="fit")).to_have_js_property("naturalWidth", 64)
        assert elsewhere == []
