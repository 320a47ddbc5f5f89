"""Start a server on 127.0.0.1, and put it under a bounded load from clients that take little of a core."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Answer:
    sent: float
    seconds: float
    status: int
    body: bytes


@contextmanager
def server(folder: Path, command: list[object], variables: dict[str, str]) -> Iterator[tuple[int, int]]:
    """The port and the process of `command --port N`, once its /health answers."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    words = [*map(str, command), "--port", str(port)]
    with tempfile.TemporaryFile("w+") as log:
        running = subprocess.Popen(words, cwd=folder, env=variables, stdout=log, stderr=log, process_group=0)
        try:
            while not _is_up(port):
                if running.poll() is not None:
                    log.seek(0)
                    sys.exit(f"{' '.join(words)} failed:\n{log.read()}")
                time.sleep(0.2)
            yield port, running.pid
        finally:
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGTERM)
            running.wait()


def _is_up(port: int) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://{HOST}:{port}/health", trust_env=False).is_success
    return False


def load(port: int, path: str, body: Any, clients: int, go_on: Callable[[int], bool]) -> list[Answer]:
    """Each client keeps one connection, and asks while `go_on` holds for the number of answers so far."""
    content, answers = json.dumps(body).encode(), list[Answer]()
    head = f"POST {path} HTTP/1.1\r\nHost: {HOST}:{port}\r\nContent-Type: application/json\r\n"
    request = f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        while go_on(len(answers)):
            sent = time.perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", headers)[0]))
            answers.append(Answer(sent, time.perf_counter() - sent, int(headers.split()[1]), reply))
        writer.close()

    async def all_clients() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(all_clients())
    return answers
