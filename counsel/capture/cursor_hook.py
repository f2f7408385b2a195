"""What Cursor's hook runs: `python -m counsel.capture.cursor_hook`. Its settings hold this name."""

import sys

from counsel.agents.cursor.hook import receive, record
from counsel.agents.lines import LINE_LIMIT

__all__ = ["receive", "record"]

if __name__ == "__main__":
    receive(sys.stdin.buffer.read(LINE_LIMIT))
