"""A remedy on a card: an edit as removed and added lines, and a command by its first steps."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.text import Text

from counsel.cli.output import styled
from counsel.core.suggestions import Offer
from counsel.core.text import count
from counsel.core.wrapping import clipped

Line = tuple[str, str]  # and its style
_MOST_REMOVED, _MOST_ADDED, _MOST_STEPS, _MOST_FILES, _LONGEST_LINE = 2, 4, 3, 2, 185


def remedy_text(offer: Offer, *, full: bool) -> Text:
    fields, brief = offer.fields, offer.summary or offer.text
    if offer.kind == "edit" and fields.get("edits"):
        files = list(dict.fromkeys(edit["file"] for edit in fields["edits"]))
        head = files[0] if len(files) == 1 else count(len(files), "file")
        lines = list(_edit_lines(fields["edits"], files, full))
    elif offer.kind in ("command", "subagent") and fields.get("description"):
        head = brief.removesuffix(f": {fields['description']}")
        body = fields.get("steps") or fields.get("text", "")
        steps = [(f"  {row}", "dim") for row in body.strip().split("\n") if full or row.strip()]
        lines = _first(steps, None if full else _MOST_STEPS)
        if not fields["description"].endswith("…"):  # Otherwise it is only the steps, cut short.
            lines.insert(0, (fields["description"], ""))
    else:
        head, lines = offer.text if full else brief, []
    below = ((f"\n{row}", style) for row, style in lines)
    return styled((f"{offer.label}: ", "green"), (head, "bold" if lines else ""), *below)


def _edit_lines(edits: list[dict[str, str]], files: list[str], full: bool) -> Iterator[Line]:
    for file in files[: None if full else _MOST_FILES]:
        if files[1:]:
            yield file, "bold"
        changes = (_changed(edit["old"], edit["new"]) for edit in edits if edit["file"] == file)
        rows = [row for change in changes for row in change if full or row[1:].strip()]
        rows = rows if full else [re.sub(r"(?<=\S) {3,}(?=#)", "  ", row) for row in rows]
        lines = [(row, "red" if row[0] == "-" else "green") for row in rows]
        yield from lines if full else _few(lines, halved=bool(files[1:]))
    if not full and (rest := files[_MOST_FILES:]):
        yield f"… and {', '.join(rest)}", "dim"


def _changed(old: str, new: str) -> Iterator[str]:
    was, now = old.splitlines(), new.splitlines()
    for verb, a, b, c, d in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if verb != "equal":
            yield from (f"- {row}" for row in was[a:b])
            yield from (f"+ {row}" for row in now[c:d])


def _few(lines: list[Line], *, halved: bool) -> Iterator[Line]:
    """The first that go and the first that come, in the order of the file."""
    room = {"-": _MOST_REMOVED // (1 + halved), "+": _MOST_ADDED // (1 + halved)}
    for row, style in lines:
        room[row[0]] -= 1
        if room[row[0]] >= 0:
            yield _short(row), style
    verbs = {"-": "removed", "+": "added"}
    if rest := [f"{count(-n, 'more line')} {verbs[mark]}" for mark, n in room.items() if n < 0]:
        yield f"  … {', '.join(rest)}", "dim"


def _first(lines: list[Line], most: int | None) -> list[Line]:
    if most is None:
        return lines
    rest = [(f"  … {count(len(lines) - most, 'more line')}", "dim")] if lines[most:] else []
    return [*((_short(row), style) for row, style in lines[:most]), *rest]


def _short(row: str) -> str:
    return row if len(row) <= _LONGEST_LINE else row[:2] + clipped(row[2:], _LONGEST_LINE)
