"""Ask the fork server to run a module.

This travels by value to Dask workers that don't have the project: it must import none of it.
"""

import socket
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection, Pipe


def request_fork(
    server: socket.socket, arguments: Sequence[str], variables: Mapping[str, str], streams: Sequence[int]
) -> Connection:
    """Start `python -m ARGUMENTS` in the server's folder. Its exit status arrives on the connection.

    `streams` are the descriptors for its input, output and errors.
    """
    ours, theirs = Pipe()
    with theirs:
        socket.send_fds(server, [b"."], [theirs.fileno(), *streams])
    ours.send((list(arguments), dict(variables)))
    return ours
