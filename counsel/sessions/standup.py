"""What was asked, committed, opened as a pull request and left failing, by project."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from counsel.capture.logs import account_name
from counsel.core import clock
from counsel.core.commits_made import commits_of, listed_commits, pull_of
from counsel.core.events import Event, Session
from counsel.core.matching.failures import is_summary
from counsel.core.path_spellings import comparable
from counsel.core.paths import TEMPORARY
from counsel.core.patterns import regex
from counsel.core.projects import is_within, project_name
from counsel.core.text import inert, one_line
from counsel.sessions.markdown import code, plain
from counsel.sessions.prompts import asks_for_work, stands_alone
from counsel.sessions.unfinished import left_failing
from counsel.store import search, work
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.work import WorkEvent
from counsel.usage.titles import opening_of

_MOST_LINES = 12
_SOME_FAILED = regex(r"[1-9]\d* (?:fail|error|problem)|fail\w*:? +[1-9]", re.IGNORECASE)


@dataclass
class Asked:
    session: str
    at: str
    text: str  # its first request in the period that stands alone
    title: str
    prompts: int


@dataclass
class Committed:
    session: str
    at: str
    sha: str | None
    subject: str


@dataclass
class Opened:
    session: str
    at: str
    url: str
    title: str


@dataclass
class Failing:
    session: str
    at: str
    event: int
    command: str
    error: str


@dataclass
class ProjectWork:
    project: str
    asked: list[Asked] = field(default_factory=list)
    commits: list[Committed] = field(default_factory=list)
    pull_requests: list[Opened] = field(default_factory=list)
    failing: list[Failing] = field(default_factory=list)


@dataclass
class Standup:
    since: str
    until: str
    projects: list[ProjectWork]


def standup(db: Store, filters: Filters) -> Standup:
    """By default the account's own work, from the last day before today that had any."""
    filters = filters._replace(user=filters.user or account_name())
    until = min(filters.until or clock.now() + 1, clock.now() + 1)
    if (since := filters.since) is None:
        today = _midnight(until - 1)
        since = _midnight(work.last_turn(db, filters, today) or today - clock.HOUR)
    ids = work.session_ids(db, filters._replace(since=since, until=until))
    sessions, by_project = search.sessions_by_id(db, ids), dict[str, list[WorkEvent]]()
    for event in work.days_work(db, ids, since, until):
        by_project.setdefault(sessions[event.session].project, []).append(event)
    busiest = sorted(by_project.items(), key=lambda item: -len(item[1]))
    projects = [_work_in(db, project, events, sessions) for project, events in busiest]
    done = [p for p in projects if p.asked or p.commits or p.pull_requests or p.failing]
    return Standup(clock.iso(since), clock.iso(until - 1), done)


def _midnight(at: int) -> int:
    return int(datetime.fromisoformat(clock.day(at)).timestamp() * 1000)


def _work_in(
    db: Store, project: str, done: list[WorkEvent], sessions: dict[str, Session]
) -> ProjectWork:
    shipping = [event.id for event in done if event.ships]
    pulls: dict[str, Opened] = {}
    for call in work.streamed(db, shipping):
        if pull := pull_of(call):
            pulls.setdefault(pull.url, Opened(call.session, clock.iso(call.at), *pull))
    checks = work.streamed(db, [event.id for event in done if event.checks])
    failing = [
        Failing(call.session, clock.iso(call.at), call.id, command, _telling(call))
        for call, command in left_failing(checks, sessions)
    ]
    asked = _asked(work.streamed(db, [event.id for event in done if event.asks]), sessions)
    commits = _commits(work.streamed(db, shipping), sessions)
    return ProjectWork(project, asked, commits, list(pulls.values()), failing)


def _telling(call: Event) -> str:
    """A tally with no failure in it would read as a pass."""
    return "" if is_summary(call.error) and not _SOME_FAILED.search(call.error) else call.error


def _asked(events: Iterable[Event], sessions: dict[str, Session]) -> list[Asked]:
    found: dict[str, Asked] = {}
    settled = set()
    for event in events:
        if event.tool or event.has("headless") or not asks_for_work(event):
            continue
        name = event.session
        if name not in settled and stands_alone(event):
            settled.add(name)
        elif name in found:
            found[name].prompts += 1
            continue
        prompts = found[name].prompts + 1 if name in found else 1
        text = opening_of([event])
        found[name] = Asked(name, clock.iso(event.at), text, sessions[name].title, prompts)
    return list(found.values())


def _commits(events: Iterable[Event], sessions: dict[str, Session]) -> list[Committed]:
    made: dict[str, list[Committed]] = {}
    listed: dict[str, str] = {}
    for call in events:
        for commit in commits_of(call):
            if _is_scratch(commit.folder, sessions[call.session].root):
                continue
            own = made.setdefault(call.session, [])
            amended = own.pop().subject if commit.amends and own else ""
            subject = commit.subject or amended
            # The same subject again is a retry, a rebase or a cherry-pick.
            own[:] = [earlier for earlier in own if not subject or earlier.subject != subject]
            own.append(Committed(call.session, clock.iso(call.at), commit.sha or None, subject))
            listed.pop(subject, None)
        if "git log" in call.command:
            listed |= listed_commits(call.output)
    every = sorted((commit for own in made.values() for commit in own), key=lambda c: c.at)
    return [replace(commit, sha=commit.sha or listed.get(commit.subject)) for commit in every]


def _is_scratch(folder: str, root: str) -> bool:
    """A throwaway repository that a test made is not the project's work."""
    folder = comparable(folder)
    is_named_so = re.search(r"\$[{(]?\w*(?:te?mp|scratch)", folder, re.IGNORECASE) is not None
    is_near = is_within(folder, os.path.dirname(comparable(root)))  # as a second checkout is
    return is_named_so or (folder.startswith(TEMPORARY) and not is_near)


def as_markdown(found: Standup, *, is_full: bool = False) -> str:
    days = dict.fromkeys(clock.day(clock.parse(at) or 0) for at in (found.since, found.until))
    lines = [f"# Standup, {' to '.join(days)}"]
    for each in found.projects:
        lines += ["", f"## {plain(project_name(each.project) or 'No project')}"]
        sections = {
            "Asked": list(dict.fromkeys(_readable(_shortened(a.text)) for a in each.asked)),
            "Committed": [
                f"{_readable(c.subject or 'A commit')}{f' ({c.sha[:7]})' if c.sha else ''}"
                for c in each.commits
            ],
            "Pull requests": [
                f"{_readable(p.title)} {_link(p.url)}".strip() for p in each.pull_requests
            ],
            "Left failing": [
                ": ".join(filter(None, [code(f.command), plain(one_line(f.error, 140))]))
                for f in each.failing
            ],
        }
        for title, items in sections.items():
            if not is_full and len(items) > _MOST_LINES + 1:
                items = [*items[:_MOST_LINES], f"and {len(items) - _MOST_LINES} more"]
            if items:
                lines += ["", f"**{title}**", "", *(f"- {item}" for item in items)]
    return "\n".join(lines if found.projects else [*lines, "", "No work is on record."])


def _shortened(text: str) -> str:
    cut = one_line(text, 140)
    return f"{cut.rpartition(' ')[0]} …" if cut.endswith("…") and " " in cut[100:] else cut


def _readable(text: str) -> str:
    """Code in backticks stays code, in which nothing is markup."""
    parts = re.split(r"(?<!`)(`[^`|]+`)(?!`)", one_line(inert(text), 2000))
    escaped = (
        part if place % 2 else part.replace(part.strip(), plain(part), 1)
        for place, part in enumerate(parts)
    )
    return "".join(escaped)


def _link(url: str) -> str:
    return url if all(c.isalnum() or c in ":/._-" for c in url) else plain(url)
