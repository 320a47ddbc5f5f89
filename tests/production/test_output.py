import openpyxl
import pandas as pd
import pytest

from tensorrail.errors import UserError
from tensorrail.production import output, workbook
from tensorrail.production.output import check_output, write_answers

TEXTS = ["=1+1", "{=A1}", "007", "https://other.example", "<r><t>x</t></r>", 'a,"b"\r\nc', "蓝"]
FRAME = pd.DataFrame({"=id": TEXTS, "day": pd.date_range("2024-01-01", periods=7), "prediction": 0.1})
PIECES = [(FRAME[:3], 0.4), (FRAME[3:], 1.0)]


def test_parquet_keeps_every_value(tmp_path):
    write_answers(PIECES, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), FRAME)


def test_csv_has_one_header_and_no_formula_and_progress_is_shown(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(output, "QUIET_SECONDS", -1)
    write_answers(PIECES, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["'=id"].tolist() == ["'=1+1", *TEXTS[1:]]
    assert "Predicted 3 rows (40%)." in capsys.readouterr().err
    write_answers(PIECES, None)
    assert capsys.readouterr().out.encode() == (tmp_path / "out.csv").read_bytes()


def test_in_a_workbook_text_is_text_and_dates_are_dates(tmp_path):
    write_answers(PIECES, path := tmp_path / "out.xlsx")
    texts = openpyxl.load_workbook(path).active["A"]
    assert {(cell.data_type, cell.hyperlink) for cell in texts} == {("s", None)}
    pd.testing.assert_frame_equal(pd.read_excel(path, engine="calamine"), FRAME)


def test_times_that_excel_can_t_hold_become_text(tmp_path):
    times = pd.DataFrame(
        {"old": pd.to_datetime(["1850-01-01"]), "zoned": pd.to_datetime(["2024-01-01T00:00+02"])}
    )
    write_answers([(times, 1.0)], path := tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(path).active.values)[1] == ("1850-01-01", "2024-01-01T00:00:00+02:00")


def test_what_a_sheet_can_t_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 6)
    for pieces in (PIECES, [(pd.DataFrame({"id": ["x" * 40_000]}), 1.0)]):
        with pytest.raises(UserError, match=r"write \.csv or \.parquet"):
            write_answers(pieces, tmp_path / "out.xlsx")


@pytest.mark.parametrize("suffix", output.WRITERS)
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path, suffix):
    (file := tmp_path / f"answers{suffix}").touch(0o600)
    (link := tmp_path / f"latest{suffix}").symlink_to(file)
    write_answers(PIECES, link)
    assert link.is_symlink() and file.stat().st_size and file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx", None])
def test_a_late_refusal_leaves_what_was_there(tmp_path, name, capsys):
    def pieces():
        yield PIECES[0]
        raise UserError("a bad row")

    (path := tmp_path / str(name)).write_text("before")
    with pytest.raises(UserError, match="a bad row"):
        write_answers(pieces(), name and path)
    assert (path.read_text(), list(tmp_path.iterdir()), capsys.readouterr().out) == ("before", [path], "")


@pytest.mark.parametrize(
    ("name", "words"), [("in.csv", "replace the data"), ("out.json", "end in"), ("", "folder")]
)
def test_an_output_that_can_t_be_right_is_refused(tmp_path, name, words):
    (tmp_path / "in.csv").touch()
    with pytest.raises(UserError, match=words):
        check_output(tmp_path / name, [tmp_path / "in.csv"])
