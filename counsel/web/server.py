"""Running the app on loopback, in this process, until it is stopped."""

import errno
import logging
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from types import FrameType

import uvicorn

from counsel.core.errors import CounselError
from counsel.core.heap import share_one_heap
from counsel.core.settings import Settings
from counsel.core.text import inert
from counsel.web.app import create_app
from counsel.web.instance import HOST, Running, announce
from counsel.web.jobs import following
from counsel.web.site import Site

_GRACE_SECONDS = 3


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        self.site = site
        config = uvicorn.Config(
            create_app(site),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Live streams would otherwise hold the server open.
        self.site.stopping.set()
        self.should_exit = True


class _Inert(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def serve(folder: Path, settings: Settings, port: int, ready: Callable[[Running], None]) -> None:
    """Call it while holding the claim from `found_or_claimed`."""
    share_one_heap()
    (handler := logging.StreamHandler()).setFormatter(_Inert())
    logging.basicConfig(handlers=[handler])
    # Until the server has its own handler, being stopped is the same as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listening(port) as listener:
        running = announce(folder, listener.getsockname()[1])
        site = Site(folder, settings, running.secret)
        server = Server(site)
        with following(site):
            ready(running)
            server.run([listener])


def listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OverflowError as error:
        raise CounselError(f"Setting port: {port} is not a port.", "Use 0 to 65535.") from error
    except OSError as error:
        reason = "another program has it" if error.errno == errno.EADDRINUSE else error.strerror
        hint = "Choose another with: counsel serve --port N"
        raise CounselError(f"Cannot listen on port {port}: {reason}.", hint) from error
    # Connections inherit it. Without it, each answer on a kept one is 40 ms late.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
