"""Finding the server that is running. Its lock says that it lives, and its file where."""

import json
import os
import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from counsel.core.errors import CounselError
from counsel.core.files import write_atomically
from counsel.core.locks import locked
from counsel.web.signin import new_code

HOST = "127.0.0.1"
_FILE, _NAMED = "server.json", "server.traces"
_PATIENCE_SECONDS = 20


class Running(NamedTuple):
    pid: int
    port: int
    secret: str

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def is_this_process(self) -> bool:
        return self.pid == os.getpid()

    def link(self, page: str = "/") -> str:
        """A link that signs one browser in. Browsers do not send what follows the #."""
        return f"{self.url}{page}#code={new_code(self.secret)}"


class Named(NamedTuple):
    """A file for the server to follow until it stops."""

    path: str
    seconds: float  # between looks
    warning: str  # that the person has been told of


@contextmanager
def found_or_claimed(folder: Path) -> Iterator[Running | None]:
    """Yields the server that is running, or else None, with the sole right to be it."""
    for _ in _waiting("The server is starting or stopping, and has not finished."):
        with locked(folder, "serve", wait=False) as held:
            if held:
                _clear(folder)
                try:
                    yield None
                finally:
                    _clear(folder)
                return
        try:
            found = Running(**json.loads((folder / _FILE).read_bytes()))
        except FileNotFoundError:
            continue
        yield found
        return


def _clear(folder: Path) -> None:
    for name in (_FILE, _NAMED):
        (folder / name).unlink(missing_ok=True)


def name_file(folder: Path, named: Named) -> None:
    with open(folder / _NAMED, "a", encoding="ascii") as file:
        file.write(f"{json.dumps(named)}\n")


def named_files(folder: Path) -> list[Named]:
    try:
        *lines, _unfinished = (folder / _NAMED).read_bytes().split(b"\n")
    except FileNotFoundError:
        return []
    return [Named(*json.loads(line)) for line in lines]


def announce(folder: Path, port: int) -> Running:
    """Say that this process is the server."""
    running = Running(os.getpid(), port, secrets.token_hex(32))
    write_atomically(folder / _FILE, json.dumps(running._asdict()).encode(), 0o600)
    return running


def find(folder: Path) -> Running | None:
    if not (folder / _FILE).exists():
        return None
    with found_or_claimed(folder) as running:
        return running


def stop(folder: Path) -> Running | None:
    """End the server and wait until it has gone. None when there was none."""
    if running := find(folder):
        os.kill(running.pid, signal.SIGTERM)
        for _ in _waiting(f"The server, process {running.pid}, did not stop."):
            if find(folder) != running:
                break
    return running


def _waiting(complaint: str) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
    raise CounselError(complaint, "Try again in a moment.")
