"""What was asked, committed, opened as a pull request and left failing, by project."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from counsel.capture.logs import account_name
from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.matching.failures import is_summary
from counsel.core.projects import project_name
from counsel.core.shipping import commits_of, listed_commits, pull_of
from counsel.core.spellings import comparable
from counsel.core.text import inert, one_line
from counsel.sessions.markdown import code, plain
from counsel.sessions.prompts import asks_for_work, stands_alone
from counsel.sessions.unfinished import left_failing
from counsel.store import search, work
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.usage.titles import opening_of

_MOST_LINES = 12
_SOME_FAILED = re.compile(r"[1-9]\d* (?:fail|error|problem)|fail\w*:? +[1-9]", re.IGNORECASE)
_SCRATCH = ("/tmp/", "/private/", "/var/folders/")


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
    sessions, by_project = search.sessions_by_id(db, ids), dict[str, list[Event]]()
    for event in work.days_work(db, ids, since, until):
        by_project.setdefault(sessions[event.session].project, []).append(event)
    busiest = sorted(by_project.items(), key=lambda item: -len(item[1]))
    projects = [_work_in(project, events, sessions) for project, events in busiest]
    done = [p for p in projects if p.asked or p.commits or p.pull_requests or p.failing]
    return Standup(clock.iso(since), clock.iso(until - 1), done)


def _midnight(at: int) -> int:
    return int(datetime.fromisoformat(clock.day(at)).timestamp() * 1000)


def _work_in(project: str, events: list[Event], sessions: dict[str, Session]) -> ProjectWork:
    pulls = {
        pull.url: Opened(call.session, clock.iso(call.at), *pull)
        for call in reversed(events)
        if (pull := pull_of(call))
    }
    failing = [
        Failing(call.session, clock.iso(call.at), call.id, command, _telling(call))
        for call, command in left_failing(events)
    ]
    asked, commits = list(_asked(events, sessions)), _commits(events, sessions)
    return ProjectWork(project, asked, commits, sorted(pulls.values(), key=lambda p: p.at), failing)


def _telling(call: Event) -> str:
    """A tally with no failure in it would read as a pass."""
    return "" if is_summary(call.error) and not _SOME_FAILED.search(call.error) else call.error


def _asked(events: Sequence[Event], sessions: dict[str, Session]) -> Iterator[Asked]:
    by_session: dict[str, list[Event]] = {}
    for event in events:
        if not event.tool and not event.has("headless") and asks_for_work(event):
            by_session.setdefault(event.session, []).append(event)
    for name, own in by_session.items():
        first = next(filter(stands_alone, own), own[0])
        text = opening_of([first])
        yield Asked(name, clock.iso(first.at), text, sessions[name].title, len(own))


def _commits(events: Sequence[Event], sessions: dict[str, Session]) -> list[Committed]:
    made: list[Committed] = []
    for call in events:
        root = comparable(sessions[call.session].root)
        for commit in commits_of(call):
            # A throwaway repository that a test made is not the project's work.
            folder = comparable(commit.folder)
            if "$" in folder or (folder.startswith(_SCRATCH) and not folder.startswith(root)):
                continue
            own = [earlier for earlier in made if earlier.session == call.session]
            subject = commit.subject or (own[-1].subject if commit.amends and own else "")
            gone = own[-1:] if commit.amends else []
            # The same subject again is a retry, a rebase or a cherry-pick.
            gone += [c for c in own if subject and c.subject == subject]
            made = [earlier for earlier in made if earlier not in gone]
            made.append(Committed(call.session, clock.iso(call.at), commit.sha or None, subject))
        if "git log" in call.command:
            listed = listed_commits(call.output)
            for earlier in made:
                earlier.sha = earlier.sha or listed.get(earlier.subject)
    return made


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
