"""Changes to text files. Each can be made twice without harm, and taken back exactly.

A file's text is None when it does not exist.
"""

import re

from msgspec import Struct

from counsel.core.errors import CounselError
from counsel.core.paths import shown

CREATED = "<!-- counsel created this file, and removes it when nothing else is left in it. -->"
# Claude Code stops reading AGENTS.md as soon as a project has any CLAUDE file.
KEEP_AGENTS = "@AGENTS.md"


class Change(Struct, tag=True, frozen=True):
    path: str
    root: str  # the file must be inside this folder, links followed; "" for the user's own folders

    def made(self, text: str | None) -> str | None:
        raise NotImplementedError

    def taken_back(self, text: str | None) -> str | None:
        raise NotImplementedError

    def _edited_since(self) -> CounselError:
        return CounselError(
            f"What counsel wrote in {shown(self.path)} has been edited since.",
            "Nothing was changed. Take it out by hand.",
        )


class Block(Change, frozen=True):
    """Marked lines at the end of a file."""

    opening: str
    body: str
    closing: str
    header: str  # what a file that we create starts with

    def made(self, text: str | None) -> str:
        text = f"{self.header}\n" if text is None else text
        if self.opening in text:
            return text
        newline = _newline(text)
        last = newline * text.endswith(newline)
        return text.removesuffix(last) + f"\n\n{self._lines}".replace("\n", newline) + last

    def taken_back(self, text: str | None) -> str | None:
        if text is None or self.opening not in text:
            return text
        lines = re.escape(self._lines).replace("\\\n", r"\r?\n")
        text, found = re.subn(rf"(?:\r?\n){{0,2}}{lines}(?=\r?\n|\Z)", "", text, count=1)
        if not found:
            raise self._edited_since()
        ours = text.startswith(CREATED) and text.split() in _ONLY_OURS
        return None if ours or (text.strip() == self.header and self.header) else text

    @property
    def _lines(self) -> str:
        return "\n".join(filter(None, [self.opening, self.body, self.closing]))


_ONLY_OURS = (CREATED.split(), [*CREATED.split(), KEEP_AGENTS])


class Amendment(Change, frozen=True):
    """Whole lines of the user's, replaced."""

    line: int
    original: str
    corrected: str

    def made(self, text: str | None) -> str:
        return self._swap(text, self.original, self.corrected)

    def taken_back(self, text: str | None) -> str:
        return self._swap(text, self.corrected, self.original)

    def _swap(self, text: str | None, old: str, new: str) -> str:
        text = text or ""
        places = _whole_lines(text, old)
        if not places and _whole_lines(text, new):
            return text
        if not places:
            raise self._edited_since()
        start = min(places, key=lambda place: abs(text.count("\n", 0, place) + 1 - self.line))
        return text[:start] + new + text[start + len(old) :]


class OwnFile(Change, frozen=True):
    """A file that is all ours."""

    content: str

    def made(self, text: str | None) -> str:
        if text not in (None, self.content):
            raise CounselError(f"{shown(self.path)} already exists.", "Nothing was changed.")
        return self.content

    def taken_back(self, text: str | None) -> None:
        if text not in (None, self.content):
            raise self._edited_since()


def _whole_lines(text: str, lines: str) -> list[int]:
    return [found.start() for found in re.finditer(rf"(?m)^{re.escape(lines)}\r?$", text)]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
