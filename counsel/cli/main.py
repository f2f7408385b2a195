"""The entry points. Nothing is imported until the command is known."""

import sys


def _start(name: str) -> None:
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
