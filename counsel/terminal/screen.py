"""Terminal output as the text that it left behind: no escapes, and only the last redraw."""

from counsel.core.patterns import regex
from counsel.core.text import inert

# Titles, links, images and the like, then everything that changes only how text looks.
_DECORATION = regex(
    r"\x1b(?:[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\|\Z)|\[[0-9;:]*[a-eg-rtv-z]"
    r"|\[[<-?][0-?]*[ -/]*[@-~]|\[[0-?]*[ -/]+[@-~]|[ -/]+[0-~]|[=>\\]|\[?[0-?]*\Z)"
    r"|[\x07\x0e\x0f]"
)
_MOTION = regex(r"(\x1b\[[0-9;]*[@-~]|\x1b[0-~]?|[\r\n\x08])")
_NOT_TEXT = regex(r"[\x01-\x06\x10-\x1a\x1c-\x1f\ufffd]")
_BINARY = "[binary data]"
_HEIGHT = 200  # rows that the cursor can reach
_WIDTH = 2048  # columns likewise; a longer line would have wrapped
_WIDEST_GAP = 40  # so that a few bytes cannot become many


def plain_text(data: bytes) -> str:
    text = _DECORATION.sub("", data.decode(errors="replace"))
    text = text.replace("\r\n", "\n").replace("\0", "\n").replace("\f", "\n").replace("\v", "\n")
    if "\x1b" in text or "\r" in text or "\x08" in text:
        text = _Page().draw(text)
    if _NOT_TEXT.search(text):
        text = _without_binary(text)
    return inert(text)


def _without_binary(text: str) -> str:
    """A stray byte is kept. Lines full of them, and the scraps between those, become one note."""
    lines: list[str] = []
    for line in text.split("\n"):
        junk, in_binary = len(_NOT_TEXT.findall(line)), lines[-1:] == [_BINARY]
        if (junk >= 4 and junk * 4 > len(line)) or (in_binary and (junk or len(line) < 4)):
            if not in_binary:
                lines.append(_BINARY)
        else:
            lines.append(line)
    return "\n".join(lines)


class _Page:
    """Just enough of a terminal to play back progress bars, spinners and line editing."""

    def __init__(self) -> None:
        self._rows = [""]
        self._wrapped: dict[int, list[str]] = {}  # the unreachable start of very long rows
        self._row = self._column = self._top = 0
        self._saved = (0, 0)

    def draw(self, text: str) -> str:
        for piece in _MOTION.split(text):
            if piece == "\n":
                self._move(self._row + 1, 0)
            elif piece == "\r":
                self._column = 0
            elif piece == "\x08":
                self._column = max(0, self._column - 1)
            elif piece.startswith("\x1b"):
                self._obey(piece)
            elif piece:
                self._write(piece)
        rows = ("".join([*self._wrapped.get(n, ()), row]) for n, row in enumerate(self._rows))
        return "\n".join(row.rstrip(" ") for row in rows)

    def _write(self, text: str) -> None:
        row = self._rows[self._row]
        column = min(self._column, len(row) + _WIDEST_GAP)
        row = row[:column].ljust(column) + text + row[column + len(text) :]
        self._column = column + len(text)
        if self._column > 2 * _WIDTH:
            cut = self._column - _WIDTH
            self._wrapped.setdefault(self._row, []).append(row[:cut])
            row, self._column = row[cut:], _WIDTH
        self._rows[self._row] = row

    def _move(self, row: int, column: int) -> None:
        if row >= len(self._rows):
            self._rows.append("")
            self._top = max(self._top, len(self._rows) - _HEIGHT)
        self._row, self._column = max(self._top, min(row, len(self._rows) - 1)), max(0, column)

    def _obey(self, sequence: str) -> None:
        is_csi = len(sequence) > 2
        letter = sequence[-1] if is_csi else sequence[1:]
        given = [int(part[:4] or 0) for part in sequence[2:-1].split(";", 2)[:2]]
        mode, count = given[0], max(1, given[0])
        row, column, text = self._row, self._column, self._rows[self._row]
        match letter, is_csi:
            case ("A", True) | ("M", False):
                self._move(row - count, column)
            case ("B", True) | ("D", False):
                self._move(row + count, column)
            case "C" | "D", True:
                self._move(row, column + (count if letter == "C" else -count))
            case "E" | "F", True:
                self._move(row + (count if letter == "E" else -count), 0)
            case "G" | "`", True:
                self._move(row, count - 1)
            case "H" | "f", True:
                self._move(self._top + count - 1, given[1] - 1 if len(given) > 1 else 0)
            case "K", True:
                blanked = text[column + 1 :].rjust(len(text))
                self._rows[row] = text[:column] if mode == 0 else blanked if mode == 1 else ""
            case "P" | "X", True:
                gap = " " * min(count, len(text) - column) if letter == "X" else ""
                self._rows[row] = text[:column] + gap + text[column + count :]
            case "J", True if mode == 0:
                for number in range(row + 1, len(self._rows)):
                    self._wrapped.pop(number, None)
                self._rows[row:] = [text[:column]]
            case ("J", True) | ("c", False):
                self._turn()
            case ("s", True) | ("7", False):
                self._saved = (row, column)
            case ("u", True) | ("8", False):
                self._move(*self._saved)

    def _turn(self) -> None:
        """What a cleared screen showed is kept, as a scrollback would keep it."""
        if self._rows[-1]:
            self._rows.append("")
        self._top = self._row = len(self._rows) - 1
        self._column = 0
