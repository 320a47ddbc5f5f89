"""`add` and `remove` lose nothing and leak nothing, whatever happens meanwhile."""

import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from ruamel.yaml import YAML

from tensorrail.data.sources.load import load_source
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.orchestration.recorded_secrets import recorded_secrets
from tensorrail.settings.params import parse_source

ROWS = "x,y\n" + "".join(f"{row / 7:.3f},{row * 37 % 101 / 3:.3f}\n" for row in range(120))
KILL, FULL_DISK = "os._exit(9)", "raise OSError(28, 'No space left on device')"
# Runs a command with one function replaced by a mishap.
INTERRUPTED = """
import os, pkgutil, sys
from tensorrail.cli.main import main
def mishap(*arguments):
    {mishap}
setattr(pkgutil.resolve_name({owner!r}), {function!r}, mishap)
sys.exit(main(sys.argv[1:]))
"""
PIPELINE = "tensorrail.orchestration.dvc_internals:Pipeline"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.csv").write_text(ROWS)
    return tmp_path / "data.csv"


def interrupted(workspace, owner, function, mishap, *arguments):
    script = INTERRUPTED.format(owner=owner, function=function, mishap=mishap)
    assert workspace.run("python", "-c", script, *arguments, check=False).returncode in (1, 9)


def params(workspace):
    return YAML(typ="safe").load(workspace.root / "params.yaml")


def test_adds_that_wait_lose_neither_each_other_nor_an_edit(workspace, data):
    with ExitStack() as stack:
        with locked_pipeline(workspace.root):
            options = {"cwd": workspace.root, "env": workspace.environment, "stdout": subprocess.PIPE}
            commands = [["tensorrail", "add", name, data] for name in ("one", "two", "two")]
            adds = [stack.enter_context(subprocess.Popen(command, **options)) for command in commands]
            for add in adds:
                assert any(line.startswith(b"Waiting") for line in add.stdout)
            workspace.set("experiments.first.train.steps", 77)
        assert sorted(add.wait() for add in adds) == [0, 0, 1]
    assert sorted(params(workspace)["datasets"]) == ["line", "one", "two"]
    assert params(workspace)["experiments"]["first"]["train"]["steps"] == 77


@pytest.mark.parametrize("mishap", [KILL, FULL_DISK])
def test_an_add_that_breaks_off_leaves_no_data_for_git_and_can_be_repeated(workspace, data, mishap):
    interrupted(workspace, PIPELINE, "add", mishap, "add", "new", data)
    untracked = workspace.run("git", "status", "--porcelain", "--untracked-files=all").stdout
    assert untracked == "?? data/raw/.gitignore\n"
    workspace.command("add", "new", data)
    assert params(workspace)["datasets"]["new"]["source"]["path"] == "data/raw/new.csv"
    assert (workspace.root / "data/raw/.gitignore").read_text().split() == ["/new.csv"]


def test_the_old_data_stays_until_new_data_is_sound_or_forced(workspace, data):
    workspace.command("add", "new", data)
    workspace.commit()
    data.write_text(short := "".join(ROWS.splitlines(keepends=True)[:61]))
    command, home = ("add", "new", data, "--replace"), workspace.root / "data/raw/new.csv"
    assert "far fewer rows, 60 against 120" in workspace.command(*command, check=False).stderr
    interrupted(workspace, PIPELINE, "add_whole", FULL_DISK, *command, "--force")
    assert (home.read_text(), workspace.run("git", "status", "--porcelain").stdout) == (ROWS, "")
    workspace.command(*command, "--force")
    assert home.read_text() == short


def test_a_new_column_moves_no_row_to_another_part(workspace, data):
    def hashes():
        source = params(workspace)["datasets"]["new"]["source"]
        return load_source(parse_source(source | {"path": str(data)})).hashes.tolist()

    workspace.run("tensorrail", "add", "new", data)
    before = hashes()
    data.write_text("".join(f"{line},{at % 7 if at else 'z'}\n" for at, line in enumerate(ROWS.splitlines())))
    assert hashes() != before
    workspace.run("tensorrail", "add", "new", data, "--replace")
    assert hashes() == before


@pytest.mark.parametrize("function", ["rewrite_params", "run_preliminary_stages"])
def test_a_killed_remove_can_be_repeated_and_spares_the_users_files(built, function):
    (notes := built.root / "reports/second/notes.md").write_text("Mine")
    interrupted(built, "tensorrail.cli.adding.remove", function, KILL, "remove", "second")
    built.command("remove", "second")
    assert list(notes.parent.iterdir()) == [notes]
    assert not (built.root / "models/second").exists()
    assert "second" not in (built.root / "dvc.lock").read_text()
    assert "up to date" in built.run("dvc", "status").stdout
    assert "no experiment is named" in built.command("remove", "second", check=False).stderr


class Guarded(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path.endswith("token=hunter2") else 403)
        self.end_headers()
        self.wfile.write(ROWS.encode())


@pytest.fixture
def url():
    with HTTPServer(("127.0.0.1", 0), Guarded) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/data.csv?token="
        server.shutdown()


def test_a_token_is_written_nowhere_and_a_refresh_finds_it_in_the_environment(workspace, url):
    added = workspace.run("tensorrail", "add", "new", f"{url}hunter2")
    assert "Set NEW_TOKEN" in added.stdout
    assert params(workspace)["datasets"]["new"]["source"]["url"] == f"{url}{{NEW_TOKEN}}"
    workspace.environment["NEW_TOKEN"] = "hunter2"
    built = workspace.run("dvc", "repro", "ingest@new")
    script = "from tensorrail.orchestration.refresh import *; print(refresh(*feeds_of([])))"
    assert workspace.run("python", "-c", script).stdout == "None\n"
    assert "hunter2" not in added.stdout + added.stderr + built.stdout
    assert workspace.run("grep", "-r", "hunter2", ".", check=False).stdout == ""
    workspace.commit()
    assert recorded_secrets(workspace.root) == []


def test_each_place_that_recorded_a_secret_is_named(workspace):
    text = "url: https://example.invalid/data.csv?token=hunter2\n"
    places = {
        "params.yaml": "params.yaml",
        "dvc.lock": "dvc.lock",
        ".dvc/cache/runs/ab/abc/def": "DVC's run cache",
        ".tensorrail/logs/ingest@new.log": "the stages' logs",
        ".tensorrail/prefect/prefect.db": "Prefect's database",
    }
    for name in places:
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.root / name).write_text(text)
    workspace.commit()
    lines = recorded_secrets(workspace.root)
    assert all(
        f"is in {place}" in line for place, line in zip([*places.values(), "git's"], lines, strict=True)
    )
    assert "hunter2" not in "".join(lines)
    workspace.run("git", "revert", "--no-edit", "HEAD")
    assert recorded_secrets(workspace.root) == lines[2:]
