"""A file that is read in pieces gives what it gives when it is read whole."""

import gzip

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tensorrail.data.reading import delimited, parquet, pieces
from tensorrail.data.reading.table import read_table
from tensorrail.data.reading.typed import typed_pieces
from tensorrail.data.schema import Column
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

COLUMNS = [
    Column(name="size", role="known", type="number"),
    Column(name="note", role="known", type="category"),
]
HEAD = "Sizes of things\n\nsize,note\n" + "1.5,plain\n" * 100
ROWS = [
    '2,"two\nlines"',
    '3,5" disk',
    '4,"a ""b"",\n""c"',
    ",",
    "",
    "NA,蓝",
    "5,Total: all",
    "# a comment",
    "size,note",
]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 200)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    monkeypatch.setattr(pieces, "TAIL_BYTES", 100)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 100)


def assert_as_whole(path):
    found = list(typed_pieces(path, COLUMNS, [], Reading()))
    whole = read_table(path, Reading(), text=["note"], numbers=["size"], every_row=True).frame
    pd.testing.assert_frame_equal(pd.concat(piece.frame(["size", "note"]) for piece in found), whole)
    assert len(found) > 1 and [piece.done == 1 for piece in found] == [False] * (len(found) - 1) + [True]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(
    st.lists(st.sampled_from(ROWS), min_size=1, max_size=6),
    st.sampled_from(["", ",\n" * 900, "\nSource: the author's own count of things\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_cuts_change_no_row_and_no_line(saved, rows, end, newline, pack):
    text = HEAD + "\n".join([*rows, "6,plain\n"]) * 40 + end
    assert_as_whole(saved(pack(text.replace("\n", newline).encode())))


def test_parquet(tmp_path):
    pd.DataFrame({"size": range(170), "note": "plain"}).to_parquet(tmp_path / "rows", row_group_size=70)
    assert_as_whole(tmp_path / "rows")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("1,a\n" * 900 + "x,a\n" + "1,a\n" * 900, "line 1004: 'x'"),
        ('1,"open\n' + "1,a\n" * 900, "quote"),
    ],
)
def test_a_fault_far_down_is_found(saved, rows, words):
    with pytest.raises(UserError, match=words):
        list(typed_pieces(saved(HEAD + rows), COLUMNS, [], Reading()))


@pytest.mark.parametrize(
    ("early", "late", "words"), [("1 kg", "2 lb", "one unit"), ("1.5", "1,5", "set `decimal`")]
)
def test_a_unit_or_format_may_not_change_between_pieces(saved, early, late, words):
    path = saved("size;note\n" + f"{early};a\n" * 50 + "NA;a\n" * 500 + f"{late};a\n" * 50)
    with pytest.raises(UserError, match=words):
        list(typed_pieces(path, COLUMNS, [], Reading()))


def test_short_rows_are_counted_over_the_whole_file(saved):
    text = "size,note,more\n" + "1,a,b\n" * 200 + "1,a\n" + "1,a,b\n" * 200
    with pytest.raises(UserError, match="line 202 has 2 cells"):
        list(typed_pieces(saved(text), COLUMNS, [], Reading()))
    found = typed_pieces(saved(text + "1,a\n1,a,b\n"), COLUMNS, [], Reading())
    assert sum(len(piece.lines) for piece in found) == 403
