"""Repeat a request that Prefect's server could not serve at once.

When two transactions meet in SQLite, one is rolled back and answered with 503. Prefect's Python client then
tries again, but its UI shows an error and loses the click.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable, MutableMapping
from http import HTTPStatus
from typing import Any

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

PAUSES_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 1, 2, 2, 2, 4, 4)


def retrying(app: App) -> App:
    """Wrap an ASGI application. Its last answer is passed on, whatever that is."""

    async def serve(scope: Message, receive: Receive, send: Send) -> None:
        received: list[Message] = []
        for seconds in PAUSES_SECONDS if scope["type"] == "http" else ():
            if await _served(app, dict(scope), _replaying(received, receive), send):
                return
            await asyncio.sleep(random.uniform(0, seconds))  # At random, or the same two would meet again.
        await app(scope, _replaying(received, receive), send)

    return serve


def _replaying(received: list[Message], receive: Receive) -> Receive:
    """Gives what earlier tries have read of the request, and then the rest."""
    earlier = received.copy()

    async def replay() -> Message:
        if earlier:
            return earlier.pop(0)
        received.append(message := await receive())
        return message

    return replay


async def _served(app: App, scope: Message, receive: Receive, send: Send) -> bool:
    """One try. If the answer is 503, nothing is sent."""
    busy = False

    async def send_unless_busy(message: Message) -> None:
        nonlocal busy
        busy = busy or message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE
        if not busy:
            await send(message)

    try:
        await app(scope, receive, send_unless_busy)
    except Exception:  # Starlette raises an error again once it has answered for it.
        if not busy:
            raise
    return not busy
