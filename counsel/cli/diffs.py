"""A diff in the terminal."""

from counsel.cli.output import print_blocks, styled, verbatim
from counsel.cli.prose import Prose
from counsel.core.wrapping import UNLIMITED, screen_width

_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red", "": ""}


def print_diff(diff: str) -> None:
    """Into a pipe it goes exactly as it is."""
    if screen_width() == UNLIMITED:
        verbatim(f"{diff}\n")
    else:
        print_blocks(diff_block(diff))


def diff_block(diff: str) -> Prose:
    rows = (
        (f"{row}\n", next(style for start, style in _STYLES.items() if row.startswith(start)))
        for row in diff.split("\n")
    )
    return Prose(styled(*rows), _continued)


def _continued(row: str) -> str:
    """The rest of a line that is wider than the screen keeps its sign, and gets an arrow."""
    depth = min(len(row[1:]) - len(row[1:].lstrip()), 12)
    return f"{row[:1]}{' ' * depth} ↳ "
