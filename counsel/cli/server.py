"""What `serve`, `open` and `watch` share: attach to the server or become it, then show a page."""

import os
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from counsel.cli.output import say, verbatim, warn
from counsel.cli.stores import opened_store
from counsel.core.errors import CounselError
from counsel.core.settings import Settings, load_settings
from counsel.web.instance import Named, Running, find, found_or_claimed, name_file
from counsel.web.signin import LINK_SECONDS

if TYPE_CHECKING:
    from counsel.capture.traces import FollowedFile

port_option = click.option(
    "--port", type=click.IntRange(0, 65_535), help="0 takes any free port.  [default: 11190]"
)
no_open_option = click.option("--no-open", is_flag=True, help="Only print the link.")
trace_argument = click.argument("trace", required=False)
INTERVAL_MILLIS = 250


def show(
    settings: Settings,
    page: str,
    port: int | None,
    no_open: bool,
    file: "FollowedFile | None" = None,
    *,
    millis: int = INTERVAL_MILLIS,
    stay: bool = False,
) -> None:
    """The server follows `file`. If it runs elsewhere, `stay` tells of new bad lines here too."""

    def ready(running: Running) -> None:
        if file:
            name_file(db.folder, Named(file.path, millis / 1000, file.warning))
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
                serve(db.folder, settings, chosen, started)
                return
        if port and port != running.port:
            warn(f"It stays on port {running.port}. To move it, run `counsel stop` first.")
        say(f"counsel is already at {running.url}.")
        ready(running)
        while stay and file and find(db.folder) == running:
            time.sleep(millis / 1000)
            if news := file.look(db, load_settings()):
                warn(news)


def _has_screen() -> bool:
    """Without one, `webbrowser` would hand the terminal to lynx."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def session_page(
    settings: Settings, trace: str | None, *, wait: bool = False
) -> tuple[str, "FollowedFile | None"]:
    """The page of a file's last session, of a recorded session by its id, or of the newest.

    Only a file is given back, since the server follows the agents' own logs without being asked.
    """
    from counsel.cli.stores import sync_aloud
    from counsel.sessions.ids import NoSuchSession, find_session

    if trace and _is_file(trace):
        file = _read(settings, trace, wait)
        return _page_of(file.trace.sessions[-1]), file
    sync_aloud(db := opened_store(), settings)
    try:
        return _page_of(find_session(db, trace or "last").id), None
    except NoSuchSession:
        if trace:
            raise
        return "/sessions", None


def _page_of(session: str) -> str:
    return f"/sessions/{quote(session, safe='')}"


def _is_file(trace: str) -> bool:
    """Whether it is meant as a file, and not as a session's id."""
    path = Path(trace)
    return path.exists() or path.suffix in (".jsonl", ".json", ".zst") or len(path.parts) > 1


def _read(settings: Settings, path: str, wait: bool) -> "FollowedFile":
    from counsel.capture.traces import FollowedFile

    (file := FollowedFile(path)).read(db := opened_store(), settings)
    for problem in file.trace.problems:
        warn(problem)
    if wait and not file.trace.sessions:
        warn(f"Waiting for the first event in {path}.")
        while not file.trace.sessions:
            time.sleep(0.2)
            file.read(db, settings)
    if file.warning:
        warn(file.warning)
    if not file.trace.sessions:
        hint = "What is in an excluded folder is not shown. " * bool(settings.exclude)
        raise CounselError(
            f"{path} has no session to show.", f"{hint}`counsel watch` waits for one."
        )
    return file
