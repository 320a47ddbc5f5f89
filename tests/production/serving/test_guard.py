import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tensorrail.cli.main import main
from tensorrail.errors import UserError
from tensorrail.production.serving import answering
from tensorrail.production.serving.listening import listen, token_for

URL, BODY = "/models/homes/predict", {"rows": [{"area": 100, "<b>zone</b>": "north", "garden": True}]}
TOKEN = "0123456789abcdef"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example:8000"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_names_and_origins_are_refused(client, headers, status):
    assert client.post(URL, json=BODY, headers=headers).status_code == status


def test_a_token_is_needed_for_all_but_health_and_the_empty_page(serve, catalog):
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "models.example"}
    with serve(catalog, token=TOKEN) as client:
        for wrong in ({}, {"Authorization": f"Bearer {TOKEN}0"}, {"Authorization": b"Bearer \xe9"}):
            assert client.post(URL, json=BODY, headers=wrong).status_code == 401
        assert {client.get(path).status_code for path in ("/models", "/metrics", "/openapi.json")} == {401}
        assert {client.get(path).status_code for path in ("/", "/docs", "/page.js", "/health")} == {200}
        assert client.post(URL, json=BODY, headers=right).status_code == 200
        assert (
            client.post(URL, json=BODY, headers=right | {"Origin": "http://other.example"}).status_code == 403
        )


def test_another_address_needs_a_long_token(monkeypatch):
    monkeypatch.delenv("TENSORRAIL_TOKEN", raising=False)
    assert token_for("localhost") is token_for("::1") is None
    with pytest.raises(UserError, match="needs a token"):
        token_for("0.0.0.0")
    monkeypatch.setenv("TENSORRAIL_TOKEN", "short")
    with pytest.raises(UserError, match="16 or more"):
        token_for("0.0.0.0")


def test_a_port_in_use_is_refused(workspace, monkeypatch, capsys):
    monkeypatch.chdir(workspace.root)
    with listen("127.0.0.1", 0) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "pass another --port" in capsys.readouterr().err


def status_after_headers_alone(client, length):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(
            f"POST {URL} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
        )
        return int(connection.recv(100).split()[1])


def test_a_body_that_is_too_large_or_never_comes_is_not_waited_for(serve, catalog):
    with serve(catalog, body_bytes=1000, upload_seconds=0.2, requests=1) as client:
        assert [status_after_headers_alone(client, length) for length in (1001, 1000)] == [413, 408]
        assert client.post(URL, content=iter([b" " * 600] * 2)).status_code == 413
        assert client.post(URL, json=BODY).status_code == 200


def test_an_answer_that_is_too_large_is_refused(client, monkeypatch):
    monkeypatch.setattr(answering, "MOST_VALUES", 10)
    assert [client.post(URL, json={"rows": BODY["rows"] * rows}).status_code for rows in (1, 6)] == [200, 413]


def test_overload_is_refused_while_health_and_metrics_answer(serve, catalog, monkeypatch):
    release, get = threading.Event(), catalog.get
    monkeypatch.setattr(catalog, "get", lambda name: release.wait(30) and get(name))
    with serve(catalog, requests=2) as client, ThreadPoolExecutor(3) as pool:
        sent = [pool.submit(client.post, URL, json=BODY) for _ in range(3)]
        first = next(as_completed(sent)).result()
        assert (first.status_code, first.headers["Retry-After"]) == (503, "1")
        assert client.get("/health").json() == {"status": "ok"}
        assert 'tensorrail_requests_total{model="homes",status="503"} 1.0' in client.get("/metrics").text
        release.set()
        assert sorted(each.result().status_code for each in sent) == [200, 200, 503]
        assert "did you mean 'homes'" in client.post("/models/home/predict", json=BODY).json()["detail"]
        metrics = client.get("/metrics").text
    assert 'tensorrail_predictions_total{model="homes"} 2.0' in metrics and 'model="home"' not in metrics
    assert 'tensorrail_model{model="homes",version="1"} 1.0' in metrics
