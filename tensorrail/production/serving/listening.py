"""Open a server's address, before any model is loaded."""

import ipaddress
import os
import re
import socket

from tensorrail.errors import UserError

TOKEN = "TENSORRAIL_TOKEN"
MAKE_ONE = "`openssl rand -hex 24` makes one"


def token_for(host: str) -> str | None:
    """It comes from the environment, as other users can read a command's arguments."""
    token = os.environ.get(TOKEN) or None
    if token is None and not _address(host).is_loopback:
        raise UserError(f"other machines may reach {host}, so it needs a token; set {TOKEN} ({MAKE_ONE})")
    if token is not None and not re.fullmatch(r"[!-~]{16,}", token):
        raise UserError(f"{TOKEN} should be 16 or more ASCII characters, with no space; {MAKE_ONE}")
    return token


def listen(host: str, port: int) -> socket.socket:
    address = _address(host)
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise UserError(f"can't listen on port {port} of {host} ({cause}); pass another --port") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise UserError(f"--host should be an IP address, such as 0.0.0.0, found {host!r}") from None
