"""Which requests reach the application: by host, origin, token, size and load."""

import hmac
import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOCAL_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
PUBLIC = {"/", "/docs", "/page.js", "/page.css", "/health"}  # They tell nothing of the models.
NEVER_QUEUED = {*PUBLIC, "/metrics"}


@dataclass(frozen=True)
class Limits:
    token: str | None = None
    body_bytes: int = 16_000_000
    requests: int = 64  # Being read, waiting or being answered.
    upload_seconds: float = 60


class Guard:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self.app, self.limits, self.pending = app, limits, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        queued = scope["path"] not in NEVER_QUEUED
        try:
            self._admit(Headers(scope=scope), scope["path"], queued)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            """A body that is sent in chunks does not say how long it is."""
            nonlocal size
            message = await receive()
            self._check_size(size := size + len(message.get("body", b"")))
            return message

        self.pending += queued
        try:
            await self.app(scope, receive_within_limit, send)
        finally:
            self.pending -= queued

    def _admit(self, headers: Headers, path: str, queued: bool) -> None:
        """Without a token, another site's page could reach this machine by pointing its own name at it."""
        host, origin, token = headers.get("host", ""), headers.get("origin"), self.limits.token
        if not token and not LOCAL_HOST.fullmatch(host):
            raise HTTPException(403, "without a token, this server answers as localhost or 127.0.0.1 alone")
        if origin is not None and origin.lower() not in (f"http://{host}".lower(), f"https://{host}".lower()):
            raise HTTPException(403, "this server takes no requests from other sites' pages")
        if token and path not in PUBLIC:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
                advice = "send the server's token, as `Authorization: Bearer TOKEN`"
                raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        self._check_size(int(headers.get("content-length", 0)))
        if queued and self.pending >= self.limits.requests:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})

    def _check_size(self, size: int) -> None:
        if size > (limit := self.limits.body_bytes):
            raise HTTPException(413, f"the body is over the limit of {limit / 1e6:g} MB; send less at a time")
