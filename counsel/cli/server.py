"""What `serve`, `open` and `watch` share: attach to the server or become it, then show a page."""

import os
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import click

from counsel.cli.output import say, verbatim, warn
from counsel.cli.stores import opened_store
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.store.connection import Store
from counsel.web.instance import Running, find, found_or_claimed
from counsel.web.signin import LINK_SECONDS

port_option = click.option(
    "--port", type=click.IntRange(0, 65_535), help="0 takes any free port.  [default: 11190]"
)
no_open_option = click.option("--no-open", is_flag=True, help="Only print the link.")
trace_argument = click.argument("trace", required=False)
Job = Callable[[Store], object]


def show(
    settings: Settings,
    page: str,
    port: int | None,
    no_open: bool,
    job: Job | None = None,
    seconds: float = 0.0,
) -> None:
    """Returns at once if a server is running and there is no job to repeat every `seconds`."""

    def ready(running: Running) -> None:
        verbatim(f"Sign in (once, within {LINK_SECONDS // 60} minutes): {running.link(page)}")
        if not no_open and _has_screen():
            # A link of its own, and a thread, since some browsers do not return.
            opener = threading.Thread(target=webbrowser.open, args=[running.link(page)])
            opener.daemon = True
            opener.start()
            opener.join(0.05 if running.is_this_process else 5)

    def started(running: Running) -> None:
        say(f"counsel is at {running.url}. Ctrl-C or `counsel stop` ends it.")
        ready(running)

    db = opened_store()
    with suppress(KeyboardInterrupt):
        with found_or_claimed(db.folder) as running:
            if running is None:
                from counsel.web.server import serve

                chosen = settings.port if port is None else port
                serve(db.folder, settings, chosen, started, job, seconds)
                return
        if port and port != running.port:
            warn(f"It stays on port {running.port}. To move it, run `counsel stop` first.")
        say(f"counsel is already at {running.url}.")
        ready(running)
        while job and find(db.folder) == running:
            time.sleep(seconds)
            job(db)


def _has_screen() -> bool:
    """Without one, `webbrowser` would hand the terminal to lynx."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def session_page(settings: Settings, trace: str | None, *, wait: bool = False) -> str:
    """The page of a file's last session, of a recorded session by its id, or of the newest."""
    from counsel.cli.stores import sync_aloud
    from counsel.sessions.ids import NoSuchSession, find_session

    db = opened_store()
    if trace and is_file(trace):
        session = _session_in(db, settings, trace, wait)
    else:
        sync_aloud(db, settings)
        try:
            session = find_session(db, trace or "last").id
        except NoSuchSession:
            if trace:
                raise
            return "/sessions"
    return f"/sessions/{quote(session, safe='')}"


def is_file(trace: str) -> bool:
    """Whether it is meant as a file, and not as a session's id."""
    path = Path(trace)
    return path.exists() or path.suffix in (".jsonl", ".json", ".zst") or len(path.parts) > 1


def _session_in(db: Store, settings: Settings, path: str, wait: bool) -> str:
    from counsel.capture.traces import sync_file

    trace = sync_file(db, settings, path)
    for problem in trace.problems:
        warn(problem)
    if wait and not trace.sessions:
        warn(f"Waiting for the first event in {path}.")
        while not (trace := sync_file(db, settings, path)).sessions:
            time.sleep(0.2)
    if not trace.sessions:
        raise CounselError(f"{path} has no session to show.", "`counsel watch` waits for one.")
    return trace.sessions[-1]
