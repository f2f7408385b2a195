"""A diff in the terminal."""

from counsel.cli.output import styled
from counsel.cli.prose import Prose

_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red", "": ""}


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
