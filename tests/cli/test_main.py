import pytest

from tensorrail.cli.main import main


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://host/x.csv?token=hunter2", "host/x.csv?token={TOKEN}"),
        ("host/x.csv?a=1&pw=hunter2", "host/x.csv?a=1&pw={PW}"),
        ("https://me:hunter2/#hunter2@host/x.csv", "me:{PASSWORD}@host/x.csv"),
    ],
)
def test_an_error_shows_no_secret(url, shown, capsys):
    assert main(["inspect", url]) == 1
    with pytest.raises(SystemExit):
        main(["inspect", "x.csv", url])
    errors = capsys.readouterr().err
    assert errors.count(shown) == 2 and "hunter2" not in errors
