"""Changes to text files. Each can be made twice without harm, and taken back exactly.

A file's text is None when it does not exist.
"""

import re
from pathlib import Path

from msgspec import Struct

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.remedies.files.headings import OWN, place_for
from counsel.remedies.files.lines import lines_of, newline_of, plain

CREATED = "<!-- counsel created this file, and removes it when nothing else is left in it. -->"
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
    """Marked lines: a rule under a heading that fits, and anything else at the end of its file."""

    opening: str
    body: str
    closing: str
    header: str  # what a file that we create starts with

    def made(self, text: str | None) -> str:
        text = f"{self.header}\n" if text is None else text
        if self.opening in text:  # Its words may have been changed since, but not just emptied.
            between = rf"({re.escape(self.opening)}(\r?\n))\s*(?={re.escape(self.closing)})"
            return (
                re.sub(between, lambda m: m[1] + self.body + m[2], text) if self.closing else text
            )
        if self._is_unmarked_in(text):
            return text
        lines = lines_of(text)
        after, heading = place_for(self.body, text) if self.header == CREATED else (len(lines), "")
        head, tail = "".join(lines[:after]), "".join(lines[after:])
        newline = newline_of(head)
        last = newline if head.endswith(newline) else ""
        new = "".join(f"\n\n{each}" for each in (heading, self._lines) if each)
        return head.removesuffix(last) + new.replace("\n", newline) + last + tail

    def taken_back(self, text: str | None) -> str | None:
        if text is not None and self.opening not in text and self._is_unmarked_in(text):
            raise self._edited_since()
        if text is None or self.opening not in text:
            return text
        lines = re.escape(self._lines).replace("\\\n", r"\r?\n")
        if (shorter := _without(lines, text)) == text:
            raise self._edited_since()
        # Our heading goes with the last rule under it.
        text = _without(rf"(?<!#)#+ {OWN}(?=\s*(?:\n#|\Z))", shorter)
        ours = text.startswith(CREATED) and text.split() in _ONLY_OURS
        return None if ours or (text.strip() == self.header and self.header) else text

    def _is_unmarked_in(self, text: str) -> bool:
        """A reviewer may keep a rule and take out the comments around it."""
        rows = plain(text).split("\n")
        pairs = zip(["", *rows], rows, strict=False)
        return self.header == CREATED and any(
            row == self.body and not above.startswith("<!-- counsel:") for above, row in pairs
        )

    @property
    def _lines(self) -> str:
        return "\n".join(filter(None, [self.opening, self.body, self.closing]))


def _without(lines: str, text: str) -> str:
    """They go with the blank line above them, and leave every other line its own end."""
    ended, last = rf"(?:(?<=\n)\r?\n)?{lines}\r?\n", rf"(?:\r?\n){{0,2}}{lines}\Z"
    return re.sub(f"{ended}|{last}", "", text, count=1)


_ONLY_OURS = (CREATED.split(), [*CREATED.split(), KEEP_AGENTS])


class Exclusion(Change, frozen=True):
    """Lines in git's own list of files to leave alone. They stay while any of those exists."""

    entries: tuple[str, ...]
    checkout: str

    def made(self, text: str | None) -> str:
        return self._block.made(text)

    def taken_back(self, text: str | None) -> str | None:
        return self._block.taken_back(text)

    @property
    def files(self) -> list[Path]:
        return [Path(self.checkout, entry.lstrip("/")) for entry in self.entries]

    @property
    def _block(self) -> Block:
        opening = f"# counsel keeps {' and '.join(self.entries)} personal"
        return Block(self.path, "", opening, "\n".join(self.entries), "", "# Made by counsel.")


class OwnFile(Change, frozen=True):
    """A file that is all ours."""

    content: str

    def made(self, text: str | None) -> str:
        if self._differs(text):
            message = f"{shown(self.path)} already exists, with other words in it."
            raise CounselError(message, "Nothing was changed.")
        return text or self.content

    def taken_back(self, text: str | None) -> None:
        if self._differs(text):
            raise self._edited_since()

    def _differs(self, text: str | None) -> bool:
        # git may have given it other line ends.
        return text is not None and plain(text) != plain(self.content)
