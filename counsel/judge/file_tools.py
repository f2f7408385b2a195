"""The judge's tools over the setup, the tracked files and the commit log."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from counsel.core import clock
from counsel.core.git import output_of
from counsel.core.text import one_line
from counsel.judge.messages import line_of
from counsel.judge.setup_records import settings_of
from counsel.judge.tools import LookUpTool, RefusalError, fitted
from counsel.judge.view import View
from counsel.setup.places import raw_text
from counsel.store.judge_copy import SECONDS, linear_pattern

_PAGE, _USUAL_BYTES, _MOST_IN_A_FILE = 16_000, 5000, 6
_NARROW = "Only the setup can be read here: the person has not allowed other files."


class ReadTool(LookUpTool):
    """A file of the setup or one that git tracks, whole or from line `start`, a page at a time."""

    path: str
    start: int = 1
    lines: int = 0

    def answer(self, view: View, room: int) -> str:
        name, start = _from_the_root(view, self.path), max(1, self.start)
        if name in view.facts.setup.folders or name == ".":
            return GrepTool("", name).answer(view, room)
        rows = text_of(view, name).split("\n")
        wanted = rows[start - 1 :][: self.lines if self.lines > 0 else None]
        # The instructions are read whole, since they are what most advice changes.
        is_whole = (file := view.file(name)) is not None and file.kind == "instructions"
        page = (
            fitted(wanted, room if is_whole else min(room, _PAGE))[0] or fitted(wanted[:1], room)[0]
        )
        if wanted and not page:
            raise RefusalError(f"line {start} is too long to show; go on from {start + 1}")
        last = start + len(page) - 1
        rest = f"; go on with start={last + 1}" if last < len(rows) else ""
        return "\n".join([f"[{name}, lines {start} to {last} of {len(rows)}{rest}]", *page])


def text_of(view: View, name: str) -> str:
    if file := view.file(name):
        # The values of its variables can be secrets.
        return line_of(settings_of(file)) if file.kind == "settings" else file.text
    if not view.reads_files:
        raise RefusalError(_NARROW)
    if name not in view.tracked or view.facts.setup.file(name):
        raise RefusalError("that is not a file of the setup, or a tracked file that may be read")
    return view.tracked_text(name)


class GrepTool(LookUpTool):
    """Lines of the setup and of tracked files that match a regular expression, ignoring case.
    `path` is a folder or a glob. With an empty pattern it lists the names of the files."""

    pattern: str
    path: str = ""

    def answer(self, view: View, room: int) -> str:
        path = _from_the_root(view, self.path or ".").replace("**/", "*")
        start, choices, end = re.split(r"[{}]", f"{path}{{}}", maxsplit=2)
        forms = [f"{start}{each}{end.removesuffix('{}')}" for each in choices.split(",")]
        globs = ["*"] if path == "." else [g for f in forms for g in (f, f"{f}/*", f"*/{f}")]
        every = dict.fromkeys([*(file.name for file in view.files), *view.tracked])
        names = [name for name in every if any(fnmatchcase(name, each) for each in globs)]
        found = self._matches(view, names) if self.pattern else listing(names, 120)
        if not names:
            return "No file that you may read has that path." + f" {_NARROW}" * (
                not view.reads_files
            )
        kept, more = fitted(found, min(room, _USUAL_BYTES))
        notes = [f"[{more} more]"] * bool(more) + [_NARROW] * (not view.reads_files)
        return "\n".join([*(kept or ["Nothing matches."]), *notes])

    def _matches(self, view: View, names: list[str]) -> Iterator[str]:
        import re2

        try:
            pattern = linear_pattern(f"(?m){self.pattern}")
        except re2.error as error:
            raise RefusalError(f"the pattern is not valid: {error}") from error
        deadline = time.monotonic() + SECONDS
        for name in names:
            if time.monotonic() > deadline:
                yield f"[Stopped at {name} after {SECONDS} s. Give a path.]"
                return
            path, is_setup = Path(view.project, name), view.file(name) is not None
            is_open = view.reads_files and not view.facts.setup.file(name) and path.is_file()
            # What is shown is matched after redaction, so that no pattern can spell a secret out.
            if is_setup or (is_open and pattern.search(raw_text(path))):
                rows = enumerate(text_of(view, name).split("\n"), 1)
                hits = [(n, row) for n, row in rows if pattern.search(row)]
                for number, row in hits[: _MOST_IN_A_FILE if names[1:] else None]:
                    yield f"{name}:{number}: {one_line(row, 240)}"
                if names[1:] and hits[_MOST_IN_A_FILE:]:
                    yield f"{name}: [{len(hits) - _MOST_IN_A_FILE} more]"


def listing(names: list[str], most: int) -> list[str]:
    """As deep as fits. A folder stands for its files, with their number."""
    shown: Counter[str] = Counter()
    for depth in range(1, 12):
        cut = (
            "/".join(parts[:depth]) + "/" * bool(parts[depth:])
            for parts in (n.split("/") for n in names)
        )
        if len(deeper := Counter(cut)) > most and shown:
            break
        shown = deeper
    return [f"{name} ({times})" if name.endswith("/") else name for name, times in shown.items()]


class LogTool(LookUpTool):
    """The latest commits, perhaps only those of a `path` or with `words` in their message.
    With `patch` and the path of one file, what each changed in it."""

    path: str = ""
    words: str = ""
    patch: bool = False
    limit: int = 30

    def answer(self, view: View, room: int) -> str:
        kept, more = fitted(commits(view, self), min(room, _USUAL_BYTES * (1 + self.patch)))
        return "\n".join([*kept, *([f"[{more} more lines]"] if more else [])]) or "No commits."


def commits(view: View, asked: LogTool) -> Iterator[str]:
    setup, name = view.facts.setup, _from_the_root(view, asked.path or ".")
    if not setup.is_here or name.startswith(("..", "/", "~")) or "\0" in name + asked.words:
        return
    if asked.patch and ((file := view.file(name)) is None or file.kind == "settings"):
        if setup.file(name):
            raise RefusalError("a settings file's history can hold secrets")
        text_of(view, name)
    options = ["--no-merges", "--no-renames", f"-n{max(1, min(asked.limit, 200))}", "--name-only"]
    options += ["-i", "-E", f"--grep={asked.words}"] if asked.words else []
    log = output_of(setup.project, "log", *options, "--format=%x00%h %at %s", "--", name)
    entries = [entry.strip().split("\n") for entry in log.split("\0")[1:]]
    named = {os.path.join(setup.project, each) for entry in entries for each in entry[2:]}
    shown = set(setup.visibility.files(named))
    for head, *rest in entries:
        files = [each for each in rest[1:] if os.path.join(setup.project, each) in shown]
        commit, at, subject = f"{head} ".split(" ", 2)
        # A message may tell what is in any file of its commit.
        if len(files) < len(rest[1:]) or setup.visibility.names_excluded(subject):
            continue
        more = f" +{len(files) - 3}" if files[3:] else ""
        day = clock.day(int(at) * 1000)
        yield f"{commit} {day} {one_line(subject, 140)} [{' '.join(files[:3])}{more}]"
        if asked.patch:
            yield from _changes(view, commit, name)


def _changes(view: View, commit: str, name: str) -> Iterator[str]:
    """Between two redacted texts, since a part of a key is not known for one."""
    from difflib import unified_diff

    from counsel.core.redaction import redact

    versions = (
        output_of(view.project, "cat-file", "blob", f"{c}:./{name}") for c in (f"{commit}^", commit)
    )
    old, new = (
        view.facts.setup.visibility.text(name, redact(text[:400_000])).split("\n")
        for text in versions
    )
    yield from list(unified_diff(old, new, n=0, lineterm=""))[2:80]


def _from_the_root(view: View, path: str) -> str:
    path = os.path.normpath(path.replace("\0", "")).replace(os.sep, "/")
    return path.removeprefix(f"{view.project}/".replace(os.sep, "/")) if view.project else path
