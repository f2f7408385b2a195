"""Files that a program writes, and the sources that it writes them from."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from counsel.capture.visibility import Visibility
from counsel.core.exclusion import Exclusion
from counsel.core.path_spellings import relative
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.core.settings import load_settings
from counsel.setup import git
from counsel.setup.places import raw_text

# These tools build every agent's files from a folder, and need not mark what they write.
_SOURCE_FOLDERS = (".ruler/", ".rulesync/", ".ai-rulez/")
_COMMENT = regex(r"^[ \t]*<!--.*?-->|^ *```.*?(?:^ *```|\Z)", re.M | re.S)
_IN_COMMENT = regex(
    r"@generated|\bauto(?:matically)?[- ]?generated\b|\bgenerated (?:by|from|with|file)\b"
    r"|\b(?:begin|start)\W+generated\b|\bgenerated\W+(?:begin|start)\b"
    r"|(?-i:DO NOT EDIT)|\bdo not edit (?:this file|manually|directly|by hand)",
    re.I,
)
# Outside a comment, it is a rule for the agent unless the file speaks of itself.
_BANNER = regex(
    r"^\W*(?:@generated|(?:this file (?:is|was) |code )?(?:auto\w*[- ]?)?generated"
    r"(?: (?:by|from|with)\b.*| file)?\W+do not edit"
    r"|this file (?:is|was) (?:auto\w*[- ]?generated|generated from)"
    r"|do not edit(?: this file)?\W+(?:auto\w*[- ]?)?generated (?:by|from))",
    re.I | re.M,
)
_END = regex(r"\bend\b|<!--\s*/", re.I)
_HEAD = 8  # lines
_MOST_CANDIDATES = 50


def why_generated(root: str, path: str, line: int = 0) -> str:
    """What shows that a program writes this line, or the file's end. Empty if nothing does."""
    if not os.path.isfile(path):
        return ""
    if root and git.attribute(root, path, "linguist-generated") in ("set", "true"):
        return "git's attributes say so"
    if marker := _marker_of(raw_text(Path(path)), line):
        return f"line {marker} says so"
    if not root or relative(os.path.realpath(path), os.path.realpath(root)).startswith(
        _SOURCE_FOLDERS
    ):
        return ""
    own = (file for folder in _SOURCE_FOLDERS for file in Path(root, folder).rglob("*.md"))
    source = next(_feeding(root, path, sorted(own)), None)
    return f"it repeats {relative(source, root)}" if source else ""


def source_of(root: str, path: str, words: str) -> str:
    """The one file that these lines come from, or that all do when none are given."""
    text = raw_text(Path(path))
    rows = _rows(words)
    if not (root and (sought := rows or _rows(text))):
        return ""
    names = git.files_with(root, sorted(sought, key=len)[-20:])
    found = [
        relative(file, root)
        for file in _feeding(root, path, [Path(root, name) for name in names])
        if rows <= _rows(raw_text(file)) and not why_generated(root, str(file))
    ]
    banner = " ".join([*text.split("\n")[:_HEAD], *_comments(text).values()])
    named = [name for name in found if re.search(rf"(?<![\w/-]){re.escape(name)}\b", banner)]
    best = named or [name for name in found if name.startswith(_SOURCE_FOLDERS)] or found
    return os.path.join(root, best[0]) if len(best) == 1 else ""


def _feeding(root: str, path: str, files: list[Path]) -> Iterator[Path]:
    """Those that have most of their lines in the file."""
    rows, gate = _rows(raw_text(Path(path))), Visibility(Exclusion(load_settings().exclude), root)
    for file in files[:_MOST_CANDIDATES]:
        real = os.path.realpath(file)
        is_usable = is_within(real, os.path.realpath(root)) and not gate.hides(real)
        if is_usable and file.is_file() and not file.is_symlink() and not file.samefile(path):
            own = _rows(re.sub(r"\A---\n.*?\n---\n", "", raw_text(file), flags=re.S))
            if 2 * len(own & rows) > len(own):
                yield file


def _rows(text: str) -> set[str]:
    return {row.strip() for row in text.split("\n")} - {""}


def _comments(text: str) -> dict[int, str]:
    """By line. One in a code block is only an example."""
    found = (each for each in _COMMENT.finditer(text) if each[0].lstrip().startswith("<"))
    return {text.count("\n", 0, each.start()) + 1: each[0] for each in found}


def _marker_of(text: str, line: int) -> int:
    """The line of the marker that covers a line. A pair of them covers only what lies between."""
    rows, comments = text.rstrip().split("\n"), _comments(text)
    closed = 0
    for start, comment in comments.items():
        if start > closed and _IN_COMMENT.search(comment):
            closed = next((n for n in comments if n > start and _END.search(comments[n])), 0)
            is_whole = start <= _HEAD or start + comment.count("\n") >= len(rows)
            if start <= line <= closed if closed else is_whole or not 0 < line < start:
                return start
    banner = _BANNER.search(head := "\n".join(rows[:_HEAD]))
    at = head.count("\n", 0, banner.end()) + 1 if banner else 0
    return 0 if at in comments else at
