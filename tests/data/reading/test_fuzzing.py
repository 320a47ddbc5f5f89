"""Any bytes give a table or a UserError, and a respelled file gives the table that was meant."""

import csv
import gzip
import io
from contextlib import suppress
from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorrail.cli.inspection.summary import summarize
from tensorrail.cli.inspection.survey import survey
from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import header, read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

CELLS = [
    *(
        "",
        " ",
        "x",
        "date",
        "Time",
        "year",
        "month",
        "Total",
        "#",
        "# a",
        '"',
        '"a\nb"',
        "\0",
        "\ufeff",
        "NA",
        "-",
    ),
    *(
        "0",
        "1",
        "2020",
        "1.5",
        "1,5",
        "1.234",
        "1e999",
        "(2)",
        "$3",
        "4%",
        "5K",
        "1e3K",
        "²",
        "٣",
        "20200113",
    ),
    *("2020-01-13", "01/02/03", "13/01/2020 9:30 PM", "2020-01-13T01:00+01:00", "9:30", "Jan-20", "2020Q5"),
]
cells = st.sampled_from(CELLS) | st.text("0123456789-+.,:/ eTZ$", max_size=12)
near_tables = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)).encode(),
    st.integers(1, 4).flatmap(
        lambda width: st.lists(st.lists(cells, min_size=width, max_size=width) | st.lists(cells), max_size=6)
    ),
    st.sampled_from(",;\t "),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


def check_table_or_refusal(path):
    with suppress(UserError):
        assert summarize(survey(path, Reading(), None, None, None))
    with suppress(UserError):
        names = header(path, Reading())
        with suppress(UserError):
            assert len(read_series(path, Reading(), names[0], names[-1]).frame)
        frame = read_table(path, Reading()).frame
        assert len(frame) and frame.columns.is_unique and frame.index.is_monotonic_increasing
        assert all(kind in ("float64", "str") or kind.kind == "M" for kind in frame.dtypes)


@seeded
@given(st.sampled_from([b"", b"PK\x03\x04", b"PAR1\x15", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"]), st.binary())
def test_any_bytes(path, start, rest):
    path.write_bytes(start + rest)
    check_table_or_refusal(path)


@settings(seeded, max_examples=400)
@given(near_tables)
def test_any_cells(path, content):
    path.write_bytes(content)
    check_table_or_refusal(path)


@settings(seeded, max_examples=60)
@given(st.sampled_from(["to_parquet", "to_excel"]), st.floats(0, 0.999), st.integers(0, 255))
def test_a_damaged_byte(path, writer, place, byte):
    file = io.BytesIO()
    getattr(pd.DataFrame({"x": [1.5, 2], "kind": ["a", "b"]}), writer)(file)
    content = bytearray(file.getvalue())
    content[int(place * len(content))] = byte
    path.write_bytes(content)
    check_table_or_refusal(path)


@seeded
@given(
    first=st.dates(date(1970, 1, 1), date(2040, 1, 1)),
    cents=st.lists(st.integers(-(10**9), 10**9), min_size=14, max_size=30),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\xa0", ",")]),
    amount=st.sampled_from(["{}", "${}", "{} €", " {} "]),
    negative=st.sampled_from(["-{}", "−{}", "({})"]),
    dates=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d-%b-%y", "%B %d, %Y"]
    ),
    above=st.sampled_from([[], [["Report"], []], [["Account", "123"], ["Currency", "EUR"]]]),
    below=st.sampled_from([[], [["Total", "", "1"]], [[], ["Source: a bank"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    step=st.sampled_from([1, -1]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_respelling_changes_nothing(
    path, first, cents, separator, marks, amount, negative, dates, above, below, quoting, ending, step, pack
):
    def spelled(cents):
        digits = f"{abs(cents) / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
        return (negative if cents < 0 else "{}").format(amount.format(digits))

    days = [first + timedelta(day) for day in range(len(cents))]
    rows = [[day.strftime(dates), "a, b", spelled(value)] for day, value in zip(days, cents, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows([*above, ["Date", "Remark", "Amount"], *rows[::step], *below])
    path.write_bytes(pack(text.getvalue().encode()))
    frame = read_series(path, Reading(), "date", "amount").frame
    assert list(frame["date"].dt.date) == days
    assert list(frame["amount"]) == [value / 100 for value in cents]
