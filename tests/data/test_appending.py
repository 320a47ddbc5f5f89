import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.appending import Appended, append_rows, same_rows
from tensorrail.errors import UserError
from tensorrail.settings.params import parse_source
from tensorrail.settings.reading import Reading

TABLE = {"kind": "table", "path": "old", "target": "y"}
SERIES = {"kind": "series", "path": "old", "target": "y", "time": "t"}


def append(folder, old, new, source):
    for name, content in (("old", old), ("new", new)):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return append_rows(parse_source(source), folder / "old", folder / "new", folder / "joined")


def test_a_late_label_replaces_the_row_with_its_id_and_cells_keep_their_form(tmp_path):
    old, new = "id;weight;y\n007;1,5 kg;no\n008;2,5 kg;\n", 'Y,id,weight\nyes,008,"2,5 kg"\n-x,009,3 kg\n'
    assert append(tmp_path, old, new, TABLE | {"id": "id"}) == Appended(added=1, replaced=1, known=0)
    assert (tmp_path / "joined").read_text() == "id;weight;y\n007;1,5 kg;no\n008;2,5 kg;yes\n009;3 kg;-x\n"


@pytest.mark.parametrize(
    ("settings", "counts"),
    [({}, Appended(1, 1, 0)), ({"every": "day"}, Appended(2, 0, 0)), ({"group": "shop"}, Appended(2, 0, 0))],
)
def test_a_time_is_a_key_within_one_series_but_not_in_a_log(tmp_path, settings, counts):
    old, new = "t,shop,y\n2026-01-01,a,1\n2026-01-02,a,2\n", "t,shop,y\n2026-01-02,b,5\n2026-01-03,b,6\n"
    assert append(tmp_path, old, new, SERIES | settings) == counts


ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=2, max_size=12)


@given(ROWS, ROWS)
def test_no_row_is_lost_and_a_repeat_adds_none(tmp_path_factory, old, new):
    folder = tmp_path_factory.mktemp("rows")
    texts = ["x,y\n" + "".join(f"{x},{y}\n" for x, y in rows) for rows in (old, new)]
    joined = (folder / "joined").read_text() if append(folder, *texts, TABLE) else texts[0]
    assert joined.startswith(texts[0])
    for x, y in {*old, *new}:
        assert joined.split().count(f"{x},{y}") == max(old.count((x, y)), new.count((x, y)))
    assert append(folder, joined, texts[1], TABLE) == Appended(0, 0, len(new))


def test_the_old_file_s_format_is_kept(tmp_path):
    source = TABLE | {"encoding": "cp1252", "header_row": 2}
    old, new = gzip.compress("Export\nx,y\né,1\nb,2\n".encode("cp1252")), b"Export\nx,y\nc,3\nd,4\n"
    append(tmp_path, old, new, source)
    assert (
        gzip.decompress((tmp_path / "joined").read_bytes()).decode("cp1252") == "\nx,y\né,1\nb,2\nc,3\nd,4\n"
    )

    typed = pd.DataFrame({"t": pd.to_datetime(["2026-01-01", "2026-01-02"]), "y": [1.5, 2.0]})
    assert append(tmp_path, typed.to_parquet(), "t,y\n2026-01-02,2\n2026-01-03,4\n", SERIES) == Appended(
        1, 0, 1
    )
    assert pd.read_parquet(tmp_path / "joined").y.tolist() == ["1.5", "2", "4"]


@pytest.mark.parametrize(("new", "cause"), [("x,z\n1,2\n", "lacks 'y'"), ("x,y,z\n1,2,3\n", "has 'z' too")])
def test_other_columns_are_refused(tmp_path, new, cause):
    with pytest.raises(UserError, match=cause):
        append(tmp_path, "x,y\n1,2\n3,4\n", new, TABLE)


@pytest.mark.parametrize(
    ("other", "reading", "same"),
    [
        ("x,y\n3,4\n1,2\n1,2\n", {}, True),
        ("y,x\r\n2,1\r\n4,3\r\n2,1\r\n", {}, True),
        ("x,y\n3,4\n3,4\n1,2\n", {}, False),
        ("x,y\n1,4\n1,2\n3,2\n", {}, False),
        ("x,y\n3,4\n1,2\n1,2\n", {"repeated_times": "last"}, False),
    ],
)
def test_the_order_of_rows_is_no_change(tmp_path, other, reading, same):
    (tmp_path / "one").write_text("x,y\n1,2\n1,2\n3,4\n")
    (tmp_path / "other").write_text(other)
    assert same_rows(tmp_path / "one", tmp_path / "other", Reading(**reading)) == same


def test_one_repeated_id_leaves_the_others_their_own_and_a_label_is_never_lost(tmp_path):
    old, new = "id,x,y\n1,1,a\n2,2,\n3,3,c\n", "id,x,y\n2.0,2,b\n3.0,3,\n4,4,d\n4,5,e\n"
    assert append(tmp_path, old, new, TABLE | {"id": "id"}) == Appended(added=2, replaced=1, known=1)
    assert (tmp_path / "joined").read_text() == "id,x,y\n1,1,a\n2.0,2,b\n3,3,c\n4,4,d\n4,5,e\n"
