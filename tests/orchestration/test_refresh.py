import pytest

REFRESH = """
from tensorrail.errors import DownloadError
DownloadError.retry_delays_seconds = (0, 0)
from tensorrail.orchestration.refresh import feeds_of, refresh
print(refresh(*feeds_of([])))
"""


def test_change_is_judged_by_content(toy, publisher):
    recorded = (toy / "data/raw/sales.csv.dvc").read_text()
    assert toy.python(REFRESH) == "None"
    toy.run("dvc", "config", "core.autostage", "true")
    publisher.body = publisher.body.replace(b"0.25,1", b"0.25,2")
    assert toy.python(REFRESH) == "new data"
    assert (toy / "data/raw/sales.csv").read_bytes() == publisher.body
    assert (toy / "data/raw/sales.csv.dvc").read_text() != recorded
    assert toy.run("git", "diff", "--cached") == ""


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (503, b"x,y\n1,2\n", "DownloadError: download of"),
        (200, b"quota,left\nexceeded,0\n", "UserError: the new data for data/raw/sales.csv can't be read"),
        (200, b"x,y\n0.5,1\n1.5,2\n", "UserError: the new data did not replace data/raw/sales.csv"),
    ],
)
def test_a_failing_server_leaves_the_last_good_copy(toy, publisher, status, body, cause):
    good, publisher.status, publisher.body = publisher.body, status, body
    assert cause in toy.run("python", "-c", REFRESH, code=1)
    assert (toy / "data/raw/sales.csv").read_bytes() == good


def test_an_edit_that_dvc_has_no_copy_of_is_not_overwritten(toy, publisher):
    toy.edit("data/raw/sales.csv", "0.25,1", "0.25,5")
    assert "was not replaced" in toy.run("python", "-c", REFRESH, code=1)
    assert "0.25,5" in (toy / "data/raw/sales.csv").read_text()


def test_new_data_is_not_taken_unchecked_where_the_old_was_not_pulled(toy, publisher):
    (toy / "data/raw/sales.csv").unlink()
    assert "can't be checked against it" in toy.run("python", "-c", REFRESH, code=1)
    assert toy.python(REFRESH.replace("([]))", "([]), force=True)")) == "new data"
