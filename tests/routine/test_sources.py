"""Each kind of origin, from `add` to a refresh. Nothing is built."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from tensorrail.errors import UserError
from tensorrail.orchestration import raw_data
from tensorrail.orchestration.checking import check_settings
from tensorrail.orchestration.dvc_internals import content_md5
from tensorrail.orchestration.refresh import feeds_of, refresh
from tensorrail.orchestration.round_steps import Note
from tensorrail.orchestration.terminal import Terminal

HOME = Path("data/raw/sales.csv")


def rows(numbers, scale=1):
    return "x,y\n" + "".join(f"{x / 4},{(1 + x % 7) * scale * 1.5}\n" for x in numbers)


def refreshed(force=False):
    return [refresh(feed, force) for feed in feeds_of([])]


def is_recorded(path):
    return content_md5(Path(path)) in raw_data.pointer(Path(path)).read_text()


@pytest.fixture
def export(tmp_path):
    (path := tmp_path / "export.csv").write_text(rows(range(80)))
    return path


def add(cli, place, *options):
    return cli("add", "sales", place, "--target", "y", "--task", "regression", *options)


def test_a_followed_file(cli, export):
    add(cli, export, "--follow")
    with raw_data.pointer(HOME).open("a") as pointer:
        pointer.write("  push: false\n")
    export.write_text(rows(reversed(range(80))))
    assert refreshed() == [None]
    export.write_text(rows(range(90)))
    assert refreshed() == ["new data"]
    assert "push: false" in raw_data.pointer(HOME).read_text()
    export.write_text(rows(range(30)))
    with pytest.raises(UserError, match="far fewer rows"):
        refreshed()
    assert "would undo this" in cli("add", "sales", export, "--append", status=1)
    export.unlink()
    with pytest.raises(UserError, match=r"export\.csv does not exist"):
        refreshed()
    assert (HOME.read_text(), is_recorded(HOME)) == (rows(range(90)), True)


def test_a_file_that_is_written_over_where_it_lies(cli, export):
    add(cli, export)
    HOME.write_text(rows(reversed(range(80))))
    assert (refreshed(), HOME.read_text()) == ([None], rows(range(80)))
    HOME.write_text(rows(range(90), scale=100))
    with pytest.raises(UserError, match="scale of 'y' jumped"):
        refreshed()
    assert not is_recorded(HOME)
    assert (refreshed(force=True), is_recorded(HOME)) == (["new data"], True)


def test_refused_data_is_not_built_where_its_origin_is_the_snapshot_itself(cli, work, export):
    add(cli, export)
    work.set("datasets.sales.refresh", {"path": str(HOME.resolve())})
    HOME.write_text(rows(range(30)))
    assert "sales.csv was written over" in cli("update", status=1)
    assert not Path("dvc.lock").exists()


def test_a_step_that_crashes_fails_alone(capsys):
    note = Terminal(None).step("report", "sales", lambda: {}["key"])
    assert note == Note("failed", "report crashed: KeyError('key')")
    assert "Traceback" in capsys.readouterr().err


def test_a_followed_folder(cli, tmp_path):
    def draw(numbers):
        for number in numbers:
            (folder := tmp_path / "photos" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            Image.new("L", (8, 8), number * 3).save(folder / f"{number}.png")

    draw(range(40))
    cli("add", "photos", tmp_path / "photos", "--follow", "--no-pretrained")
    assert refreshed() == [None]
    draw([40])
    assert (refreshed(), is_recorded("data/raw/photos")) == (["new data"], True)
    shutil.rmtree(tmp_path / "photos/b")
    with pytest.raises(UserError, match="data/raw/photos"):
        refreshed()
    assert len(list(Path("data/raw/photos").rglob("*.png"))) == 41


def test_rows_to_append_and_to_predict(cli, export, tmp_path):
    add(cli, export)
    (week := tmp_path / "week.csv").write_text(rows(range(78, 84)))
    (batch := tmp_path / "batch.csv").write_text("x\n1\n2\n")
    assert "4 rows added, 0 replaced, 2 there already" in cli("add", "sales", week, "--append", "--follow")
    cli("add", "sales", batch, "--predict", "--follow")
    assert refreshed() == [None, None]
    week.write_text("x,y\n")
    batch.write_text("x\n3\n4\n")
    assert refreshed() == [None, "new data"]
    assert is_recorded("data/raw/sales-predict.csv")
    for broken, cause in [
        (rows([84], scale=1000), "jumped in the added rows"),
        (rows([84, 85])[:-2], "cut off"),
        ('{"error": "too many requests, try later"}', "can't be read"),
    ]:
        week.write_text(broken)
        with pytest.raises(UserError, match=cause):
            refreshed()
    week.write_text(rows([84]))
    assert refreshed()[0].startswith("new data: 1 row added")
    assert HOME.read_text() == rows(range(85))


def test_a_query(cli, work, tmp_path, monkeypatch):
    def execute(statement, values=((),)):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
            database.executemany(statement, values)

    execute("CREATE TABLE sales (x, note, y)")
    execute(
        "INSERT INTO sales VALUES (?, ?, ?)", [(x / 4, "-a" if x % 2 else None, x % 7 / 2) for x in range(80)]
    )
    monkeypatch.setenv("SHOP_DB", f"sqlite:///{tmp_path}/shop.db")
    (query := tmp_path / "sales.sql").write_text(
        "SELECT * FROM sales\nWHERE x NOT LIKE '%:a${b}'\nORDER BY random();"
    )
    add(cli, query, "--connection", "SHOP_DB")
    assert refreshed() == [None]
    execute("UPDATE sales SET y = 2.25 WHERE x = 1")
    assert refreshed() == ["new data"]
    frame = pd.read_parquet("data/raw/sales.parquet").set_index("x")
    assert (len(frame), frame.y[1], frame.note[0.25]) == (80, 2.25, "-a")
    assert "shop.db" not in Path("params.yaml").read_text()

    for statement, cause in [
        ("SELECT * FROM sale", "no such table: sale"),
        ("DROP TABLE sales", "readonly"),
        ("SELECT * FROM sales WHERE x < 0", "gave no rows"),
    ]:
        assert cause in cli("add", "other", statement, "--connection", "SHOP_DB", status=1)
    monkeypatch.delenv("SHOP_DB")
    with pytest.raises(UserError, match="needs the environment variable SHOP_DB"):
        refreshed()


@pytest.mark.parametrize("url", ["hunter2", "nosuch://me:hunter2@localhost/x", "sqlite:///hunter2.db"])
def test_no_error_shows_the_connection(cli, monkeypatch, url):
    monkeypatch.setenv("SHOP_DB", url)
    printed = cli("add", "sales", "SELECT 1", "--connection", "SHOP_DB", status=1)
    assert ("SHOP_DB" in printed, "hunter2" in printed) == (True, False)
    assert not Path("hunter2.db").exists()


def test_a_connection_in_place_of_its_variable_is_refused_unseen(cli, work):
    url = "postgresql://me:hunter2@dbhost/shop"
    messages = [cli("add", "sales", *words, status=1) for words in ([url], ["SELECT 1", "--connection", url])]
    source = {"kind": "table", "path": "a.csv", "target": "y"}
    for section in (
        {"query": "SELECT 1", "connection": "host=dbhost password=hunter2"},
        {"conection": url},
        url,
    ):
        work.set("datasets.sales", {"source": source, "split": {}, "normalize": {}, "refresh": section})
        with pytest.raises(UserError) as refusal:
            check_settings(work.root, [])
        messages.append(str(refusal.value))
    for message in messages:
        assert "environment variable" in message
        assert "hunter2" not in message
        assert "dbhost" not in message


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_swap_that_was_killed_is_finished(cli, export, monkeypatch, renames):
    add(cli, export, "--follow")
    export.write_text(rows(range(90)))

    def die_midway(pipeline, new, home, old):
        for path, target in [(home, old), (new, home)][:renames]:
            path.rename(target)
        monkeypatch.setattr(raw_data, "_clear", lambda root: None)
        raise KeyboardInterrupt

    clear, swap = raw_data._clear, raw_data._swap_in
    monkeypatch.setattr(raw_data, "_swap_in", die_midway)
    with pytest.raises(KeyboardInterrupt):
        refreshed()
    monkeypatch.setattr(raw_data, "_swap_in", swap)
    monkeypatch.setattr(raw_data, "_clear", clear)
    export.write_text(rows(range(95)))
    assert refreshed() == ["new data"]
    assert (HOME.read_text(), is_recorded(HOME)) == (rows(range(95)), True)
