"""From a file, a line or a commit to the sessions that made it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from counsel.agents.diffs import LONGEST_LINE
from counsel.capture.projects.lookup import project_at
from counsel.core import clock
from counsel.core.commits_made import pull_of
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.core.matching.touches import touches
from counsel.core.path_spellings import comparable, joined, native, relative
from counsel.core.patterns import regex
from counsel.core.projects import is_within, project_name, root_of
from counsel.core.redaction import redact
from counsel.core.worktrees import layout_of
from counsel.sessions import repository
from counsel.sessions.commits import makers_of
from counsel.sessions.prompts import leading_to
from counsel.sessions.resume import resume_command
from counsel.store import search, signals, work
from counsel.store.connection import Store

_HASH = regex(r"[0-9a-fA-F]{4,64}")
_LINE = regex(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?:?")
_MERGED = regex(r"^Merge pull request #(\d+)|\(#(\d+)\)$")
_TELLING = 12  # characters, below which a line could have come from anywhere
_BEFORE_A_COMMIT = 7 * clock.DAY
_MOST_FILES = 50


@dataclass
class Blamed:
    session: str
    at: str  # of its last change
    prompt: str  # the last before that change
    earlier_prompt: str  # one that says more, when `prompt` is only a few words
    did: str
    agent: str
    project: str
    title: str
    events: list[int]
    resume: str | None


def blame(db: Store, target: str, folder: str, *, only: str | None = None) -> list[Blamed]:
    """The latest first. `folder` is where a path starts from, and whose repository is asked.

    With `only`, no file outside that project is opened, and no other's commit is named.
    """
    target = target.encode(errors="replace").decode().strip()
    if not target or "\0" in target:
        raise CounselError("There is nothing to blame.", "Give a file, FILE:LINE or a commit.")
    path = _located(folder, target)
    line = None if os.path.lexists(path) else _LINE.fullmatch(target)
    path = _located(folder, line[1]) if line else path
    if only and not is_within(path, folder) and project_at(db, os.path.dirname(path)) != only:
        raise CounselError("That file is outside this project.")
    if line:
        return _of_line(db, path, int(line[2]))
    if os.path.isdir(path):
        raise CounselError(f"{target} is a folder.", "Give a file, FILE:LINE or a commit.")
    is_hash = bool(_HASH.fullmatch(target))
    if os.path.lexists(path) or not (is_hash or repository.revision(folder, target)):
        return _blamed(db, _changes(db, path), "changed the file")
    return _of_commit(db, target.lower() if is_hash else target, folder, only=only)


def _located(folder: str, name: str) -> str:
    path = native(joined(folder, os.path.expanduser(name)))
    return os.path.realpath(path) if os.path.isabs(path) else path


def _changes(db: Store, path: str) -> list[Event]:
    """In any checkout of its project."""
    root, name = root_of(os.path.dirname(path)), redact(project_name(path))
    project = project_at(db, os.path.dirname(path))
    inner = comparable(redact(path))[len(comparable(redact(root))) :]
    roots = {comparable(each) for each in (root, project, *signals.roots_of(db, project)) if each}

    @cache
    def is_checkout(folder: str) -> bool:
        return root_of(folder) == folder and project_at(db, folder) == project

    def is_it(touched: str) -> bool:
        spelled = comparable(os.path.expanduser(touched))
        if not spelled.endswith(inner):
            return False
        checkout, layout = spelled.removesuffix(inner), layout_of(spelled)
        is_worktree = bool(layout and layout.root == checkout and layout.main in roots)
        return checkout in roots or is_worktree or is_checkout(checkout)

    calls = {
        e.id: e for e in (*work.edits_named(db, name), *work.commands_naming(db, project, name))
    }
    return [
        call
        for call in calls.values()
        if any(touch.verb != "read" and is_it(touch.path) for touch in touches(call))
    ]


def _of_line(db: Store, path: str, number: int) -> list[Blamed]:
    if not os.path.isfile(path):
        raise CounselError(f"There is no file {path}.", "Leave out the line for a deleted file.")
    lines = Path(path).read_bytes().decode("utf-8-sig", "replace").removesuffix("\n").split("\n")
    if not 0 < number <= len(lines):
        raise CounselError(f"{project_name(path)} has no line {number}.")
    text, root = lines[number - 1].strip(), root_of(os.path.dirname(path))
    is_telling = len(text) >= _TELLING and sum(line.strip() == text for line in lines) == 1
    if is_telling and (writers := [e for e in _changes(db, path) if _adds(e, {redact(text)})]):
        return _blamed(db, writers, "wrote the line")
    sha = repository.commit_of_line(root, relative(path, root), number, text)
    return _of_commit(db, sha, root, relative(path, root)) if sha else []


def _adds(call: Event, lines: set[str]) -> bool:
    if call.command:
        return any(line.strip() in lines for line in call.command.split("\n"))
    changed = call.diff.split("\n")
    added = {line[1:].strip() for line in changed if line.startswith("+")}
    added -= {line[1:].strip() for line in changed if line.startswith("-")}
    # A long line is stored cut.
    starts = tuple(line[:-1] for line in added if len(line) > LONGEST_LINE // 2 and line[-1] == "…")
    return not added.isdisjoint(lines) or any(line.startswith(starts) for line in lines)


def _of_commit(
    db: Store, name: str, folder: str, in_file: str = "", only: str | None = None
) -> list[Blamed]:
    known = repository.revision(folder, name)
    label = f"commit {(known.sha if known else name)[:7]}"
    sha, project = known.sha if known else name, project_at(db, folder)
    if made := makers_of(db, sha, known, project, only):
        return _blamed(db, made, f"made {label}")
    if known is None:
        return []
    # The person committed it, or it is a squash of others.
    root, writers = root_of(folder), []
    for file, lines in list(repository.added_lines(root, known.sha).items())[:_MOST_FILES]:
        telling = {line for line in lines if len(line) >= 2 * _TELLING}
        if telling and in_file in ("", file):
            writers += [
                call
                for call in _changes(db, f"{root}/{file}")
                if 0 <= known.authored - call.at <= _BEFORE_A_COMMIT and _adds(call, telling)
            ]
    if writers or not (merged := _MERGED.search(known.subject)):
        return _blamed(db, writers, f"wrote lines of {label}")
    number = merged[1] or merged[2]
    pulls = ((call, pull_of(call)) for call in work.commands_naming(db, project, " create"))
    openers = [call for call, pull in pulls if pull and pull.url.endswith(f"/{number}")]
    return _blamed(db, openers, f"opened #{number}, merged as {label}")


def _blamed(db: Store, calls: Iterable[Event], did: str) -> list[Blamed]:
    by_session: dict[str, list[Event]] = {}
    for call in sorted(calls, key=lambda call: (call.at, call.id), reverse=True):
        by_session.setdefault(call.session, []).append(call)
    sessions = search.sessions_by_id(db, by_session)

    def row(own: Sequence[Event]) -> Blamed:
        session = sessions[own[0].session]
        return Blamed(
            session.id,
            clock.iso(own[0].at),
            *leading_to(db, own[0]),
            did,
            session.agent,
            session.project,
            session.title,
            list(dict.fromkeys(call.id for call in reversed(own))),
            resume_command(session),
        )

    return list(map(row, by_session.values()))
