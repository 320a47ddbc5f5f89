import pytest

from tensorrail.errors import UserError
from tensorrail.settings.urls import filled_in, without_secrets


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("me:p@ss@host/a.csv", "me:{SALES_PASSWORD}@host/a.csv"),
        ("me:p#ss@host/a.csv", "me:{SALES_PASSWORD}@host/a.csv"),
        ("me:12#p@s#s@host/a.csv", "me:{SALES_PASSWORD}@host/a.csv"),
        ("me:p/s?s@host:8080/a@b.csv", "me:{SALES_PASSWORD}@host:8080/a@b.csv"),
        ("me:1234@host/a.csv", "me:{SALES_PASSWORD}@host/a.csv"),
        ("ghp123@host:8080/a@b.csv", "{SALES_TOKEN}@host:8080/a@b.csv"),
        ("host/a?user=me&pw=abc", "host/a?user=me&pw={SALES_PW}"),
        ("host/a?license_key=abc", "host/a?license_key={SALES_LICENSE_KEY}"),
        ("host/a?data_key=9f8Ee7d6c5b4a39281706f5e", "host/a?data_key={SALES_DATA_KEY}"),
        ("ghp123@host/a.csv", "{SALES_TOKEN}@host/a.csv"),
        ("host/a.csv?format=csv&token=abc#top", "host/a.csv?format=csv&token={SALES_TOKEN}#top"),
        (
            "host/a?apiKey=1&X-Amz-Signature=2",
            "host/a?apiKey={SALES_APIKEY}&X-Amz-Signature={SALES_X_AMZ_SIGNATURE}",
        ),
        ("host/a?key=1&key=2", "host/a?key={SALES_KEY}&key={SALES_KEY_2}"),
        ("host/a?t=9f8Ee7d6c5b4a39281706f5e", "host/a?t={SALES_T}"),
    ],
)
def test_a_secret_becomes_a_variable(url, expected):
    kept, names = without_secrets(f"https://{url}", "sales")
    assert (kept, len(names)) == (f"https://{expected}", expected.count("{"))
    assert without_secrets(kept, "sales") == (kept, [])


@pytest.mark.parametrize(
    "url",
    [
        "host:8080/a@b.csv?keyword=rain&author=me&sort=monkey",
        "host:8080?from=me@x.org",
        "[::1]:8080/path@x",
        "host/a?sort_key=date&dataset_key=sales",
        "host/export?format=csv&id=1A2b3C4d5E6f7G8h9I0jKlMnOp&gid=0",
        "host/a?start=2024-01-01T00%3A00%3A00Z&hourly=temperature_2m_above_ground",
    ],
)
def test_a_plain_url_stays(url):
    assert without_secrets(f"https://{url}", "sales") == (f"https://{url}", [])


def test_variables_are_filled_in_and_escaped(monkeypatch):
    url = "https://me:{WORD}@host/a?token={WORD}"
    with pytest.raises(UserError, match="needs the environment variable WORD"):
        filled_in(url)
    monkeypatch.setenv("WORD", "a/b&c@%2B")
    assert filled_in(url) == "https://me:a%2Fb%26c%40%2B@host/a?token=a/b%26c%40%2B"
