import pytest

REFRESH = """
from tensorrail.orchestration.refresh import refresh, url_sources
print(refresh(url_sources([])["sales"]))
"""


def test_change_is_judged_by_content(toy, publisher):
    recorded = (toy / "data/raw/sales.csv.dvc").read_text()
    assert toy.python(REFRESH) == "False"
    toy.run("dvc", "config", "core.autostage", "true")
    publisher.body = publisher.body.replace(b"0.25,1", b"0.25,2")
    assert toy.python(REFRESH) == "True"
    assert (toy / "data/raw/sales.csv").read_bytes() == publisher.body
    assert (toy / "data/raw/sales.csv.dvc").read_text() != recorded
    assert toy.run("git", "diff", "--cached") == ""


@pytest.mark.parametrize(
    ("status", "body"),
    [(503, b"x,y\n1,2\n"), (200, b"<html>Sign in</html>"), (200, b"quota,left\nexceeded,0\n")],
)
def test_a_failing_server_leaves_the_last_good_copy(toy, publisher, status, body):
    good, publisher.status, publisher.body = publisher.body, status, body
    assert "UserError: download of" in toy.run("python", "-c", REFRESH, code=1)
    assert (toy / "data/raw/sales.csv").read_bytes() == good


def test_an_edit_that_dvc_has_no_copy_of_is_not_overwritten(toy, publisher):
    toy.edit("data/raw/sales.csv", "0.25,1", "0.25,5")
    assert "was not replaced" in toy.run("python", "-c", REFRESH, code=1)
    assert "0.25,5" in (toy / "data/raw/sales.csv").read_text()
