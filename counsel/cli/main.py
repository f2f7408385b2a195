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
            try:
                return print(line, flush=True)
            except OSError:  # The command itself says what went wrong.
                pass
    import atexit

    status: list[object] = []
    if sys.stdout is sys.__stdout__:  # Otherwise another program is calling.
        atexit.register(_leave, status)  # The first to be registered is the last to run.
    from counsel.cli.program import run

    try:
        run(name)
    except SystemExit as stop:
        status.append(stop.code or 0)
        raise


def _leave(status: list[object]) -> None:
    """Freeing every module's objects, one by one, would be a tenth of a short command."""
    import os

    if status and isinstance(status[0], int):
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except (OSError, ValueError, AttributeError):
            os._exit(1)  # The command has said that it could not write.
        os._exit(status[0])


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
