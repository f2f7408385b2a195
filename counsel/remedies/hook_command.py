"""The command lines by which a client starts our hook and our status line."""

import os
import shlex
import sys
from pathlib import Path

from counsel.core.shells import for_every_shell

_PACKAGE = Path(__file__).parents[1]
if os.name == "nt":  # The same, whether or not Python was started by a short name.
    _PACKAGE = _PACKAGE.resolve()
# On Windows a client picks Git Bash, PowerShell or cmd.exe each time, so one line serves all three.
# cmd.exe sees one argument between the two double quotes, and obeys what follows. The other two
# discard errors (PowerShell reads an unset variable there), and exit before that. PowerShell heeds
# a trap wherever it stands. There is no comment, since a client may put more after the line.
WINDOWS_ENDING = """ end'"' 2>${null-/dev/null}; exit 0; trap {continue}; '" 2>nul & exit 0 & '"""


def command_for(action: str, folder: Path) -> str:
    """A shell command that is silent and succeeds, even once counsel has been removed."""
    flags, words = ["-I", "-S"], [str(_PACKAGE / "hook.py"), action, str(folder)]
    if action == "record":  # It redacts what it records, which takes our dependencies.
        flags, words = ["-P"], ["-m", "counsel.capture.cursor_hook"]
    elif action == "slash":  # It reads the ledger.
        flags, words = ["-P"], ["-m", "counsel", "hook", "run", action]
    has_home = bool(os.environ.get("COUNSEL_HOME"))
    if is_windows():
        return _for_windows(flags, [f"COUNSEL_HOME={folder}"] * has_home + words)
    home = f"COUNSEL_HOME={shlex.quote(str(folder))} " * has_home
    return f"{home}{shlex.join([sys.executable, *flags, *words])} 2>/dev/null || true"


def status_line_command(folder: Path) -> str:
    flags, words = ["-I", "-S"], [str(_PACKAGE / "statusline.py"), str(folder)]
    if is_windows():
        return _for_windows(flags, words)
    return shlex.join([sys.executable, *flags, *words])


def is_windows() -> bool:
    return os.name == "nt"


def _for_windows(flags: list[str], words: list[str]) -> str:
    start = [_without_spaces(sys.executable), *flags, "-Xutf8", str(_PACKAGE / "start.py")]
    return " ".join(map(for_every_shell, [*start, *words])) + WINDOWS_ENDING


def _without_spaces(program: str) -> str:
    """Its short name, if the disk keeps those. From cmd.exe, a venv's Python splits at a space."""
    if sys.platform == "win32" and " " in program:
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(program, short, len(short)):
            return str(short.value)
    return program
