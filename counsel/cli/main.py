"""The entry points. Nothing is imported until the command is known."""

import sys


def _use_utf_8() -> None:
    """Windows gives a pipe the ANSI code page, which lacks most letters."""
    import io
    import os

    # PowerShell may start what it pipes with a byte order mark.
    streams = ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8"))
    for stream, encoding in () if os.environ.get("PYTHONIOENCODING") else streams:
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding=encoding, errors="replace")


def _start(name: str) -> None:
    if sys.platform == "win32":
        _use_utf_8()
    if [*name.split("-"), *sys.argv[1:]] == ["counsel", "state", "--line"]:
        from counsel.core.mood_line import recalled

        if line := recalled():  # A status bar asks every few seconds.
            print(line)
            return
    from counsel.cli.program import run

    run(name)


def main() -> None:
    _start("counsel")


def report() -> None:
    _start("counsel-report")


def sweep() -> None:
    _start("counsel-sweep")


def ledger() -> None:
    _start("counsel-ledger")


def do() -> None:
    _start("counsel-do")


def hook() -> None:
    _start("counsel-hook")


def state() -> None:
    _start("counsel-state")
