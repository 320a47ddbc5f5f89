"""What tensorrail relies on in DVC, each checked against DVC's command line."""

import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from tensorrail.errors import UserError
from tensorrail.orchestration import dvc_internals
from tensorrail.orchestration.dvc_internals import StageResult, locked_pipeline, open_pipeline

GRAPH = """\
stages:
  copy:
    cmd: mkdir -p out/deep && cp raw.txt out/a.txt && cp raw.txt out/deep/b.txt
    deps: [raw.txt]
    outs: [out]
  count:
    cmd: wc -c < out/a.txt > count.txt && exit $(cat status.txt)
    deps: [out, status.txt]
    outs:
      - count.txt: {cache: false}
"""


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A git repository whose subfolder `work` is built, committed and pushed."""
    top = tmp_path_factory.mktemp("top")
    (root := top / "work").mkdir()
    run(top, "git", "init")
    run(root, "dvc", "init", "--subdir")
    for name, text in {"dvc.yaml": GRAPH, "raw.txt": "first", "status.txt": "0"}.items():
        (root / name).write_text(text)
    with (root / ".dvc/config.local").open("a") as config:
        config.write(
            f"[core]\nremote = store\n['remote \"store\"']\nurl = {tmp_path_factory.mktemp('store')}\n"
        )
    for command in ("dvc add raw.txt", "dvc repro", "dvc push", "git add --all"):
        run(root, *command.split())
    run(root, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Build")
    return top


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "top") / "work"


def locked(root):
    return YAML(typ="safe").load(root / "dvc.lock")["stages"]


def test_the_graph_is_in_the_order_of_dvc_repro(root):
    with open_pipeline(root) as pipeline:
        graph, files = pipeline.graph(), pipeline.files("count")
        assert list(graph.items()) == [("raw.txt.dvc", []), ("copy", ["raw.txt.dvc"]), ("count", ["copy"])]
        assert list(pipeline.graph(["copy"])) == ["raw.txt.dvc", "copy"]
        assert (files.inputs, files.outputs) == ([root / "out", root / "status.txt"], [root / "count.txt"])
        assert (files.cached, pipeline.files("copy").cached) == ([], [root / "out"])
        assert pipeline.input_bytes("count") == 10


def test_given_contents_stand_in_for_a_file(root):
    (root / "status.txt").write_text("1")
    with open_pipeline(root) as pipeline:
        graph = pipeline.graph()
        assert pipeline.stale(graph) == ["count"]
        assert pipeline.stale(graph, contents={root / "status.txt": b"0"}) == []
        assert pipeline.stale(graph, outdated=["copy"]) == ["copy", "count"]


def reproduce(root, name):
    with locked_pipeline(root) as pipeline:
        return pipeline.reproduce(name)


def test_a_result_tells_a_run_from_the_run_cache_and_has_the_exit_status(root):
    recorded = locked(root)["copy"]
    assert reproduce(root, "copy") == StageResult(cached=True)
    shutil.rmtree(root / "out")
    assert reproduce(root, "copy") == StageResult(recorded, cached=True)
    (root / "raw.txt").write_text("second")
    assert not reproduce(root, "copy").cached
    assert (root / "out/a.txt").read_text() == "second"
    (root / "status.txt").write_text("75")
    assert reproduce(root, "count").exit_status == 75


def test_the_lock_keeps_dvc_out_and_a_reader_does_not(root):
    with locked_pipeline(root):
        done = subprocess.run(["dvc", "status"], cwd=root, capture_output=True, text=True)
        assert "Unable to acquire lock" in done.stderr
    with open_pipeline(root):
        assert "up to date" in run(root, "dvc", "status")


def test_a_folder_has_the_hash_that_dvc_records(root):
    assert dvc_internals.folder_md5(root / "out") == locked(root)["copy"]["outs"][0]["md5"]


def test_the_lock_file_is_read_and_folded_as_dvc_does(root):
    text = (root / "dvc.lock").read_text()
    assert dvc_internals.format_lock(dvc_internals.parse_lock(text)) == text


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_fetch_finds_a_commit_in_git_the_cache_or_the_remote(root, tmp_path, cache):
    for name in ("raw.txt", "out/a.txt", "count.txt"):
        (root / name).write_text("edited")
    if cache == "deleted":
        shutil.rmtree(root / ".dvc/cache")
    for name in ("out", "raw.txt", "count.txt"):
        dvc_internals.fetch(root, name, "HEAD", tmp_path / name)
    texts = [(tmp_path / name).read_text() for name in ("out/deep/b.txt", "raw.txt", "count.txt")]
    assert texts == ["first", "first", "5\n"]


@pytest.mark.parametrize(("path", "rev"), [("other", "HEAD"), ("out", "nowhere")])
def test_fetch_names_what_it_cannot_find(root, tmp_path, path, rev):
    with pytest.raises(UserError, match=f"{path} .*{rev}"):
        dvc_internals.fetch(root, path, rev, tmp_path / "fetched")


def test_fetch_refuses_when_no_copy_is_left(root, tmp_path):
    shutil.rmtree(root / ".dvc/cache")
    (root / ".dvc/config.local").unlink()
    for name in ("out", "raw.txt"):
        with pytest.raises(UserError, match=f"{name} .*HEAD"):
            dvc_internals.fetch(root, name, "HEAD", tmp_path / name)
