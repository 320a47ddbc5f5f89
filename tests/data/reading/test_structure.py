"""Separators, headers, footers and damaged rows."""

import gzip

import pytest

from tensorrail.data.reading.table import header, read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

HEADER, BODY = "Date,Price\n", "2020-01-13,1.5\n2020-01-14,2.25\n2020-01-15,3\n"
CLEAN = HEADER + BODY
COMMAS = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "bars": (CLEAN.replace(",", " | "), "bars"),
    "spaces": (CLEAN.replace(",", "    "), "spaces"),
    "semicolons": (COMMAS, "semicolons"),
    "titles with commas": ("Prices, daily\nIn euros, net\n" + COMMAS, "lines 1, 2"),
    "sep line": ("sep=;\n" + COMMAS, "line 1"),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n"), "commas"),
    "old mac": (CLEAN.replace("\n", "\r"), "commas"),
    "doubled line ends": (CLEAN.replace("\n", "\r\r\n"), "empty rows"),
    "gzip": (gzip.compress(CLEAN.encode()), "commas"),
    "padded quotes": (CLEAN.replace(",", ', "').replace("\n", '"\n'), "commas"),
    "title": ("Prices\n\n" + CLEAN, "line 1"),
    "padded title": ("Prices,\n,\n" + CLEAN, "line 1"),
    "facts": ("Source,Bank\nExported,2024-05-06\nRows,3\n" + CLEAN, "lines 1, 2, 3"),
    "table of facts": ("lat,lon,height\n52.5,13.4,38\n\n" + CLEAN, "lines 1, 2"),
    "comments": (
        "# made by me, today\n" + CLEAN.replace("1.5\n", "1.5\n# late, sorry\n"),
        "comment (line 4)",
    ),
    "numpy header": ("# " + CLEAN, "commas"),
    "units": (HEADER + "day,USD\n" + BODY, "line 2"),
    "tickers": (HEADER + "Ticker,ABC\nDay,\n" + BODY, "lines 2, 3"),
    "facts below": (HEADER + "Multiplier,1\nUpdated,2024-05-06\n" + BODY, "lines 2, 3"),
    "rule": (HEADER + "----,-----\n" + BODY, "line 2"),
    "trailing separators": (CLEAN.replace("\n", ",\n"), "no name and no values"),
    "trailing separators below": (HEADER + BODY.replace("\n", ",\n"), "no name and no values"),
    "trailing separator above": ("Date,Price,\n" + BODY, "no name and no values"),
    "empty first column": ("".join(f",{line}\n" for line in CLEAN.split()), "no name and no values"),
    "repeated header": (CLEAN.replace("1.5\n", "1.5\n" + HEADER), "repeated header (line 3)"),
    "total": (CLEAN + "Total,6.75\n", "line 5"),
    "footnotes": (CLEAN + "\nSource: a bank, a broker, a shop\nRows:,3\n© 2020\n", "footer (lines 6, 7, 8)"),
}


@pytest.mark.parametrize(("content", "note"), SAME.values(), ids=SAME)
def test_gives_the_clean_table_and_says_what_it_skipped(saved, as_csv, content, note):
    table = read_table(saved(content), Reading())
    assert as_csv(table) == CLEAN
    assert note in " ".join(table.notes)
    assert header(saved(content), Reading()) == ["Date", "Price"]


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (BODY, ["0", "1"], 3),
        ("A title\n" + BODY, ["0", "1"], 3),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", ["0", "1", "2"], 2),
        ("p,x,s\ne,x,y\np,x,s\np,b,s\n", ["0", "1", "2"], 4),
        ("1,2\n", ["0", "1"], 1),
        ("x,kind\n1,a\n", ["x", "kind"], 1),
        ("x,y,kind\n,,a\n", ["x", "y", "kind"], 1),
        ("colour,size\nred,big\nblue,\n", ["colour", "size"], 2),
        (",x\n0,1.5\n1,2.5\n", ["Unnamed: 0", "x"], 2),
        (",0\n0,1.5\n1,2.5\n", ["Unnamed: 0", "0"], 2),
        ("0,1,2\n5,3,8\n4,4,1\n", ["0", "1", "2"], 2),
        ("0,1,label\n5,3,1\n4,4,0\n", ["0", "1", "label"], 2),
        ("Country,2019,2020\nChad,5,3\nPeru,4,4\n", ["Country", "2019", "2020"], 2),
        ("Date,1 Mo,3M\n2020-01-13,5,3\n", ["Date", "1 Mo", "3M"], 1),
        ("#,Name\n1,a\n2,b\n", ["#", "Name"], 2),
        ("x,x,y\n1,2,3\n", ["x", "x.1", "y"], 1),
        ("t,Low,Low,High\nTicker,A,B,A\n2020-01-13,1,2,3\n", ["t", "Low A", "Low B", "High"], 1),
        ('"two\nlines", y \n1,2\n', ["two lines", "y"], 1),
        ("a;b;c;d;e\n" + "78,0;south;True;3+;495,5\n" * 9, list("abcde"), 9),
        ("78,0;south;True;3+;495,5\n" * 9, list("01234"), 9),
        ("n,tags,x\n" + "1,a;b;c,2\n" * 9, ["n", "tags", "x"], 9),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("city\nNew York\nSan Jose\n", ["city"], 2),
        ("firm,sales\nTotal,5\nShell,4\nTotal,6\n", ["firm", "sales"], 3),
        ("firm,sales\nEni,5\nShell,4\nTotal,9\n", ["firm", "sales"], 2),
        ("firm,sales,staff\nEni,5,1\nShell,4,2\nBP,,\n", ["firm", "sales", "staff"], 3),
        ("a,b,c\n1,2,3\n4,5\n6,7\n8,9,1\n", ["a", "b", "c"], 4),
    ],
)
def test_finds_the_names_and_keeps_every_row(saved, content, names, rows):
    frame = read_table(saved(content), Reading()).frame
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_header_row_overrides_the_search(saved):
    path = saved("a,b\nc,d\ne,f\n")
    assert header(path, Reading(header_row=0)) == ["0", "1"]
    assert read_table(path, Reading(header_row=2)).frame.to_dict("list") == {"c": ["e"], "d": ["f"]}


def test_the_index_is_the_line_in_the_file(saved):
    frame = read_table(saved('Title\nx,text\n1,"a\nb"\n\n2,c\n3,d\n'), Reading()).frame
    assert frame["text"].to_dict() == {3: "a\nb", 6: "c", 7: "d"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (CLEAN + "2020-01-16,1,234.5\n2020-01-17,1\n", "line 5 has more cells"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells"),
        ('x,text\n1,a\n2,"b\n3,c\n4,d\n', "line 3 has a quote"),
        ("时间,价\n1,2\n".encode("gbk"), "not UTF-8 text; set `encoding`"),
        (CLEAN.encode("utf-16"), "`encoding`"),
        (CLEAN.encode("utf-16-le"), "`encoding`"),
        (gzip.compress(CLEAN.encode())[:-9], "cut off"),
        ("<!DOCTYPE html>\n<p>Not found, sorry</p>", "HTML"),
        ("x," * 30_000, "limit"),
    ],
    ids=range(11),
)
def test_refuses_in_one_line(saved, content, message):
    with pytest.raises(UserError, match=message) as refusal:
        read_table(saved(content), Reading())
    assert "\n" not in str(refusal.value)


def test_the_size_limit_holds_for_unpacked_text(saved, monkeypatch):
    monkeypatch.setattr("tensorrail.data.reading.cells.MOST_BYTES", 1000)
    with pytest.raises(UserError, match="over the limit"):
        read_table(saved(gzip.compress((HEADER + BODY * 100).encode())), Reading())


def test_a_gzip_stream_that_ends_anywhere_early_is_refused(saved):
    packed = gzip.compress((HEADER + BODY * 100).encode())
    for end in range(2, len(packed)):
        with pytest.raises(UserError, match="cut off"):
            read_table(saved(packed[:end]), Reading())


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize(
    "row",
    ["2020-01-13,north,1.5,7", '"Jan 13, 2020",north,1.5,7', "AB-12: the old mill,north,1.5,7", "1.5,a,b,7"],
)
def test_a_last_line_that_stops_short_is_refused(saved, row, every_row):
    for end in range(1, row.rindex(",") + 1):
        with pytest.raises(UserError, match=r"\b5\b.*may be cut off"):
            read_table(saved("a,b,c,d\n" + f"{row}\n" * 3 + row[:end]), Reading(), every_row=every_row)


def test_a_file_whose_rows_leave_out_empty_cells_may_end_in_one(saved):
    assert list(read_table(saved("a,b,c\n1,2,3\n4,5\n6,7,8\n9,1\n"), Reading()).frame["b"]) == [2, 5, 7, 1]


@pytest.mark.parametrize(
    "names", ["Date;Price", "Date\tPrice", "Date | Price", "Date Price", '"Date";"Price"']
)
def test_the_header_may_have_another_separator(saved, as_csv, names):
    assert as_csv(read_table(saved(f"{names}\n{BODY}"), Reading())) == CLEAN


@pytest.mark.parametrize("settings", [{}, {"header_row": 1}])
def test_a_header_with_commas_over_rows_with_decimal_commas(saved, as_csv, settings):
    assert as_csv(read_table(saved(COMMAS.replace(";", ",", 1)), Reading(**settings))) == CLEAN


@pytest.mark.parametrize(("upper", "lower"), [(8, 3), (8, 8), (8, 40), (1500, 200)])
@pytest.mark.parametrize("between", ["", "\n", "\nStaff\n"])
@pytest.mark.parametrize(
    ("names", "row"),
    [("Day,Cost", "2020-01-13,4"), ("n,hours,pay", "1,2,3"), ("shop,staff,area", "north,2,3")],
)
def test_a_second_table_is_refused_and_can_be_chosen(saved, upper, lower, between, names, row):
    above = HEADER + "2020-01-13,1.5\n" * upper + between
    path, line = saved(f"{above}{names}\n" + f"{row}\n" * lower), above.count("\n") + 1
    with pytest.raises(UserError, match=f"line {line} is the header of a second table"):
        read_table(path, Reading())
    if line < 1000:
        frame = read_table(path, Reading(header_row=line)).frame
        assert (list(frame.columns), len(frame)) == (names.split(","), lower)


SALES = "day,sold,shop\n" + "2020-01-13,1.5,east\n" * 8


@pytest.mark.parametrize(
    "second",
    [
        "region,staff\n" + "north,2\n" * 3,
        "code,meaning\n" + "a,alpha\n" * 200,
        "\nBy year\nregion,2019,2020\n" + "north,2,3\n" * 3,
        "\nregion;staff;area\n" + "north;2;3\n" * 40,
    ],
)
def test_a_second_table_of_any_shape_is_refused(saved, second):
    with pytest.raises(UserError, match="is the header of a second table"):
        read_table(saved(SALES + second), Reading())


@pytest.mark.parametrize("facts", ["Revisions\n" + "2020-01-13,first\n" * 3, "#height,2,m\n" * 7])
def test_a_short_list_of_facts_without_names_is_a_preamble(saved, facts):
    frame = read_table(
        saved(facts + "\n" + SALES.replace(",", ";") + "2020-01-14;2;west\n" * 40), Reading()
    ).frame
    assert (list(frame), len(frame)) == (["day", "sold", "shop"], 48)


def test_a_comma_in_a_name_between_tabs_does_not_make_up_for_a_missing_name(saved):
    with pytest.raises(UserError, match="more cells than the table has columns"):
        read_table(saved("weight,kg\theight\n" + "ann\t60\t170\n" * 9), Reading())


@pytest.mark.parametrize("first", ["day,sold\n" + "2020-01-13,1.5\n" * 3, "a,b,c\n" + "x,y,z\n" * 30])
def test_a_short_series_or_a_table_of_words_above_the_header_is_no_preamble(saved, first):
    with pytest.raises(UserError, match="is the header of a second table"):
        read_table(saved(first + "\nregion,staff,area\n" + "north,2,3\n" * 90), Reading())


def test_an_empty_line_after_every_row_marks_no_second_table(saved):
    texts = ["see you soon", "on my way", "call me", "win a prize", "645", "good night"]
    rows = [f"{text},{'spam' if 'win' in text else 'ham'}" for text in texts]
    path = saved("\r\r\n".join(["text,label", *rows, ""]))
    assert list(read_table(path, Reading()).frame["text"]) == texts


def test_a_block_of_rows_with_codes_of_another_kind_is_no_second_table(saved):
    text = "name,city,zip\nann,Paris,75001\nbob,Paris,75002\n\ncy,Leeds,LS1 4AP\ndee,Leeds,LS2 7EY\n"
    assert list(read_table(saved(text), Reading()).frame["name"]) == ["ann", "bob", "cy", "dee"]


def test_years_after_an_empty_line_are_values_where_the_rows_go_on_alike(saved):
    text = "name,start,end\nann,2001,2003\nbob,2004,2005\n\ncy,2019,2020\ndee,2011,2012\n"
    assert list(read_table(saved(text), Reading()).frame["start"]) == [2001, 2004, 2019, 2011]


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("name;kind;grade", "ann,x,good", ["name", "kind", "grade"]),
        ("name;sold;shop;", "ann,1,east", ["name", "sold", "shop"]),
        ("name;sold;shop", "ann,1,east,", ["name", "sold", "shop"]),
        ("name;sold, net;shop", "ann,1,east", ["name", "sold, net", "shop"]),
        ("name,sold;shop", "ann,1,east", ["name", "sold", "shop"]),
    ],
)
def test_a_header_in_another_separator_names_any_rows(saved, header, row, names):
    rows = "".join(f"{letter}{row}\n" for letter in "abcdefghi")
    frame = read_table(saved(f"{header}\n{rows}"), Reading()).frame
    assert (list(frame.columns), len(frame)) == (names, 9)


def test_a_header_in_another_separator_with_too_few_names_is_refused(saved):
    with pytest.raises(UserError, match="2 names with semicolons between them, but the rows have 3 cells"):
        read_table(saved("day;sold\n" + "2020-01-13,1,2\n" * 9), Reading())


def test_words_with_spaces_are_names_once_header_row_says_so(saved):
    path = saved("name sold shop\n" + "ann,1,east\n" * 9)
    assert any("set `header_row` to 1" in note for note in read_table(path, Reading()).notes)
    assert list(read_table(path, Reading(header_row=1)).frame.columns) == ["name", "sold", "shop"]
