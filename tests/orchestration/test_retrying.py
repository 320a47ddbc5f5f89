import asyncio

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tensorrail.orchestration import retrying


@pytest.mark.parametrize(
    ("failures", "status", "answer", "tries"),
    [(0, 503, (200, b"ab"), 1), (2, 503, (200, b"ab"), 3), (9, 503, (503, b""), 3), (9, 500, (500, b""), 1)],
)
def test_only_a_busy_server_is_asked_again_with_the_whole_request(
    monkeypatch, failures, status, answer, tries
):
    monkeypatch.setattr(retrying, "PAUSES_SECONDS", (0, 0))
    bodies = []

    async def echo(request):
        bodies.append(await request.body())
        if len(bodies) <= failures:
            raise RuntimeError("database is locked")
        return Response(bodies[-1])

    async def post():
        async def pieces():
            yield b"a"
            yield b"b"

        app = Starlette(
            routes=[Route("/", echo, methods=["POST"])],
            exception_handlers={Exception: lambda *_: Response(status_code=status)},
        )
        transport = httpx.ASGITransport(retrying.retrying(app), raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.post("http://server/", content=pieces())

    response = asyncio.run(post())
    assert (response.status_code, response.content) == answer
    assert bodies == [b"ab"] * tries
