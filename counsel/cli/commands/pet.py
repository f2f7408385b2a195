import os
import sys
from contextlib import closing
from importlib.util import find_spec

import click

from counsel.cli.output import say, warn
from counsel.cli.stores import opened_store
from counsel.core.errors import CounselError, extra_hint
from counsel.core.locks import locked
from counsel.core.settings import load_settings

_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@click.command("pet")
def command() -> None:
    """Put the pet in the menu bar or tray. It sleeps until it has something to say."""
    if not find_spec("PySide6"):
        raise CounselError("The pet needs the pet extra.", extra_hint("pet"))
    # Without a screen Qt aborts the process.
    if sys.platform == "linux" and not any(map(os.environ.get, _SCREENS)):
        raise CounselError("There is no display for the pet.", "counsel state --line")
    load_settings()
    with closing(opened_store()) as db:
        folder = db.folder
    with locked(folder, "pet", wait=False) as held:
        if not held:
            say("The pet is already running.")
            return
        try:
            from counsel.pet.app import run
        except ImportError as error:
            hint = "Install that library. On Debian or Ubuntu: apt install libegl1 libxcb-cursor0"
            raise CounselError(f"Qt cannot start: {error}", hint) from error
        run(warn)
