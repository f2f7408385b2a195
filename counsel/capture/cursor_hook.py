"""Installed hooks run `python -m counsel.capture.cursor_hook`, so this name has to stay."""

import sys

from counsel.agents.cursor.hook import receive, record
from counsel.agents.lines import LINE_LIMIT

__all__ = ["receive", "record"]

if __name__ == "__main__":
    receive(sys.stdin.buffer.read(LINE_LIMIT))
