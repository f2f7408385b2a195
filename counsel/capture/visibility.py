"""The one gate for which files may be seen, by the store, the judge and MCP alike.

It is asked after a file's links are resolved. What it refuses is never read, so nothing can be
derived from it. `judgeable.py` says which sessions a judge may see.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from counsel.agents.claude.denials import Denials
from counsel.capture.excluded.reach import exclusion_in
from counsel.core.events import DELEGATES, Event
from counsel.core.exclusion import Exclusion
from counsel.core.git import ignored
from counsel.core.matching.commands import CHECKS, READS
from counsel.core.matching.routes import paths_in, route
from counsel.core.path_spellings import joined
from counsel.core.patterns import regex
from counsel.core.projects import is_here, is_within
from counsel.core.settings import load_settings
from counsel.store.connection import Store

WITHHELD = "[withheld]"
_STRING = regex(r'"(?:[^"\\\n]|\\.)*"')
_WORD = regex(r"[\w.~/*@+-]{1,300}")
_ITEM = regex(r" *(?:[-*+|]|\d+[.)]) ")
_HEADING = regex(r"#+(?= )")


class Visibility:
    """Of the files in one checkout, and of the person's own setup beside it."""

    def __init__(self, exclusion: Exclusion, root: str, start: str = "") -> None:
        """`start` is the folder in which a session began, which may have settings of its own."""
        self.exclusion, self.denials, self._root = exclusion, Denials(root, start), root

    @classmethod
    def of(cls, db: Store, root: str) -> "Visibility":
        return cls(exclusion_in(db, load_settings().exclude), root)

    def files(self, paths: Iterable[str], *, even_if_ignored: bool = False) -> list[str]:
        """Those that may be read. The agent's own instructions and settings may be ignored."""
        real = {path: os.path.realpath(path) for path in paths if not self.hides(path)}
        if not is_here(self._root):
            return list(real)
        root = os.path.realpath(self._root)
        inside = {p: os.path.relpath(to, root) for p, to in real.items() if is_within(to, root)}
        if even_if_ignored:  # A link that git shares can still lead to a private file.
            named = {path: os.path.relpath(path, self._root) for path in inside}
            links = {path: name for path, name in named.items() if name != inside[path]}
            personal = ignored(root, links.values())
            inside = {path: inside[path] for path in links if links[path] not in personal}
        private = ignored(root, inside.values())
        private |= {name for name in inside.values() if ".git" in name.split(os.sep)}
        return [path for path in real if inside.get(path) not in private]

    def hides(self, path: str) -> bool:
        """Whether it is excluded, denied, or a link out of the checkout."""
        return self.exclusion.covers(path) or self.denials.covers(path) or self._leads_out(path)

    def _leads_out(self, path: str) -> bool:
        if not (self._root and is_within(path, self._root)) or "\0" in path:
            return False
        return not is_within(os.path.realpath(path), os.path.realpath(self._root))

    def names_excluded(self, text: str) -> bool:
        return self.exclusion.is_named_in(text, [self._root])

    def text(self, name: str, text: str) -> str:
        """Without the parts that name an excluded place. Every line keeps its number."""
        if not self.exclusion:
            return text
        if name.endswith((".json", ".toml")):
            text = _STRING.sub(self._string, text)
        if not self.names_excluded(text):
            return text
        lines = text.split("\n")
        for place in [n for n, line in enumerate(lines) if self.names_excluded(line)]:
            for each in _block_at(lines, place) if name.endswith((".md", ".mdc")) else [place]:
                lines[each] = ""
        return "\n".join(lines)

    def _string(self, found: re.Match[str]) -> str:
        try:
            meant = json.loads(found[0])
        except ValueError:
            meant = found[0]
        return f'"{WITHHELD}"' if self.names_excluded(meant) else found[0]

    def event(self, event: Event) -> Event:
        """Without what it shows of a denied file, or of a setup file that leads elsewhere."""
        if not (self.denials.globs or event.has("instructions")):
            return event
        path = event.path and joined(event.cwd, event.path)
        if event.has("instructions") and self.hides(path):
            return replace(event, output="", marks=event.marks.replace("instructions", "").strip())
        if not self.denials or event.outcome not in ("ok", "failed", ""):
            return event
        output, error = event.output and WITHHELD, event.error and WITHHELD
        if self.denials.covers(path):
            return replace(event, text="", output=output, diff="", error=error)
        if not path and (reader := self._reads_denied(event)):
            text = f"{reader} {WITHHELD}" if event.action == "write" else event.text
            return replace(event, text=text, output=output, error=error)
        if event.action not in (*READS, "git"):
            return event
        # A search or a diff names each file before it shows its lines.
        folders = {event.cwd, *(route(event.command, event.cwd)[1] if event.command else ())}
        lines = event.output.split("\n")
        named = {path for line in lines for f in folders for path in _file_before(line, f)}
        if any(map(self.denials.covers, named)):
            return replace(event, output=output)
        # Where a diff is cut, nothing says which file its end is of.
        head, cut, _ = event.output.partition(" characters cut …]")
        return replace(event, output=head + cut) if cut and "diff --git" in head else event

    def _reads_denied(self, call: Event) -> str:
        """The program or tool that is given such a file. A check that loads it shows none of it."""
        if call.kind not in ("call", "shell") or call.action in CHECKS or call.tool in DELEGATES:
            return ""
        # Only the disk knows where a link leads, which is worth asking for a command that reads.
        if call.action != "read" and not self.denials.may_be_named_in(call.text + call.cwd):
            return ""
        stops, folders = route(call.command, call.cwd) if call.command else ([], {call.cwd})
        loaded = {w for s in stops if s.step.program in ("source", ".") for w in s.step.words}
        words = set(_WORD.findall(call.text)) - loaded
        paths = [joined(f, w.replace("*", x)) for w in words for f in folders for x in ("", "x")]
        if any(self.denials.covers(path) for path in paths):
            return stops[0].step.program if stops else call.tool
        return ""


def _file_before(line: str, folder: str) -> Iterator[str]:
    if line.startswith(("+++ ", "--- ", "diff --git ")):
        yield from paths_in(line, folder)
    elif ":" in line:
        yield joined(folder, line.partition(":")[0][:1024])


def _block_at(lines: list[str], place: int) -> range:
    """A heading's section, a list's item with all that is indented below it, or a paragraph."""
    first, last = place, place + 1
    if lines[place].startswith("@"):  # an import
        return range(first, last)
    if level := _HEADING.match(lines[place]):
        while last < len(lines) and not re.match(rf"#{{1,{len(level[0])}}} ", lines[last]):
            last += 1
        return range(first, last)
    while first and lines[first - 1].strip() and not _ITEM.match(lines[first]):
        first -= 1
    depth = len(lines[first]) - len(lines[first].lstrip()) if _ITEM.match(lines[first]) else -1
    while last < len(lines) and lines[last].strip():
        if _ITEM.match(lines[last]) and len(lines[last]) - len(lines[last].lstrip()) <= depth:
            break
        last += 1
    return range(first, last)
