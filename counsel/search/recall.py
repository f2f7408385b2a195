"""What fixed a failure before."""

from dataclasses import dataclass, field
from typing import Any

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.matching.failures import error_lines
from counsel.core.patterns import regex
from counsel.core.redaction import redact
from counsel.core.suggestions import TAKEN
from counsel.core.text import one_line
from counsel.search.hits import update_index
from counsel.search.query import Term, cleaned, terms_of
from counsel.search.recoveries import Recovery, episode_of, fix_of
from counsel.search.term_counts import Spread, occurrences, shares, spreads_of
from counsel.search.words import normal
from counsel.store import ledger, record, work
from counsel.store import search as index
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.search import Within

_SAME_FAILURE = 0.8  # the share of the error's words, by weight, that a failure must have
# Numbers, paths, hashes and the shell's name differ each time that the same thing goes wrong.
_VARYING = regex(
    r"[\W\d]*|\d+m?s|\W*(?:[A-Za-z]:)?[/\\~].*|\S+\.\w+[:(]\d[\d:,)]*|\W*(?:0x)?[0-9a-f]{7,}\W*"
    r"|(?:ba|z|fi)?sh|eval\W.*|line|E|[Ee]rror"
)
_VARYING_WEIGHT = 0.05
_MOST_FAILURES = 60
_REACH = 120  # events after a failure
_MOST_SHOWN = 6


@dataclass
class Recollection:
    """A failure, and its fix if one followed. It stands for all with that fix."""

    session: Session
    failed: Event
    fix: Recovery | None
    error: str
    share: float
    sessions: set[str] = field(default_factory=set)
    advice: tuple[int, str] | None = None  # the number and title of a suggestion that rests on it

    @property
    def ran(self) -> list[str]:
        changes = self.fix.changes if self.fix else []
        return list(dict.fromkeys(_gist(e) for e in changes if e.command or e.action != "write"))

    @property
    def edited(self) -> list[str]:
        changes = self.fix.changes if self.fix else []
        paths = (e.path for e in changes if e.action == "write" and not e.command)
        return list(dict.fromkeys(path.removeprefix(f"{self.session.root}/") for path in paths))

    def as_json(self) -> dict[str, Any]:
        fix = self.fix and {
            "worked": _gist(self.fix.worked),
            "event": self.fix.worked.id,
            "instead": self.fix.instead,
            "ran": _first(self.ran),
            "edited": _first(self.edited),
            "said": one_line(self.fix.said.text, 300) if self.fix.said else "",
        }
        return {
            "session": self.session.id,
            "at": clock.iso(self.failed.at),
            "project": self.session.project,
            "event": self.failed.id,
            "failed": _gist(self.failed),
            "error": self.error,
            "sessions": len(self.sessions),
            "fix": fix,
            "suggestion": self.advice and dict(zip(("id", "title"), self.advice, strict=True)),
        }


def recall(db: Store, error: str, filters: Filters, limit: int = 5) -> list[Recollection]:
    """Each different fix, the best match and then the most used first.

    When the failure was seen but never fixed, its latest occurrence comes back with no fix.
    """
    terms = terms_of(_telling_line(cleaned(error)), filler=True)
    update_index(db)
    spreads = _weighed(db, terms, Within(filters, ["error"]))
    sessions_met = set().union(*(spread.sessions for spread in spreads))
    share = {e: part for session in sessions_met for e, part in shares(spreads, session).items()}
    alike = [event for event in share if share[event] >= _SAME_FAILURE]
    alike.sort(key=lambda event: (round(share[event], 1), event), reverse=True)
    failures = record.events_by_id(db, alike[:_MOST_FAILURES]).values()
    sessions = index.sessions_by_id(db, {failed.session for failed in failures})
    kinds: dict[object, Recollection] = {}
    mended, advice = set(), _advice_by_event(db)
    for failed in sorted(failures, key=lambda event: (event.at, event.id), reverse=True):
        closeness, line = _closest_line(failed, spreads)
        if closeness < _SAME_FAILURE or failed.session not in sessions:
            continue
        if fix := fix_of(sessions[failed.session], failed, index.events_after(db, failed, _REACH)):
            # Of several tries, the last is the one whose changes did it.
            if fix.worked.id in mended:
                continue
            mended.add(fix.worked.id)
        item = Recollection(sessions[failed.session], failed, fix, line, closeness)
        kind = fix and (fix.instead, *item.ran, *item.edited)
        (item := kinds.setdefault(kind, item)).sessions.add(failed.session)
        item.advice = item.advice or advice.get((item.session.project, failed.id))
    found = [item for item in kinds.values() if item.fix] or list(kinds.values())
    return sorted(found, key=_order)[:limit]


def _advice_by_event(db: Store) -> dict[tuple[str, int], tuple[int, str]]:
    """Across sessions, the counselor can see a cure that no one session shows."""
    held = (s for s in ledger.suggestions(db) if s.status in ("pending", *TAKEN))
    return {(s.project, event): (s.id, s.title) for s in held for event in s.probe.events}


def last_failure(db: Store, filters: Filters) -> Event | None:
    """The latest command that failed, passing over those that did no harm."""
    failures = work.latest_failures(db, filters, 20)
    sessions = index.sessions_by_id(db, {failed.session for failed in failures})
    return next((e for e in reversed(failures) if episode_of(sessions[e.session], e)), None)


def _order(item: Recollection) -> tuple[float, bool, int]:
    explains = bool(item.fix and (item.fix.instead or item.fix.changes))
    return -round(item.share, 1), not explains, -len(item.sessions)


def _telling_line(error: str) -> str:
    """Of a whole traceback, the line that the record would hold as its error."""
    error = redact(error)
    return "".join(error_lines(error)) if "\n" in error else error


def _weighed(db: Store, terms: list[Term], within: Within) -> list[Spread]:
    spreads = spreads_of(terms, occurrences(db, terms, within))
    for spread in spreads:
        # In an error even the commonest word, such as "not", is part of what it says.
        varies = _VARYING.fullmatch(spread.term.typed)
        spread.weight = _VARYING_WEIGHT if varies else 2 + spread.weight
    return spreads


def _closest_line(failed: Event, spreads: list[Spread]) -> tuple[float, str]:
    """Words that are scattered over a long output are not the same error."""
    wanted = [([word[:5].lower() for word in s.term.humps], s.weight) for s in spreads]

    def share(text: str) -> float:
        text = normal(text).lower()
        held = sum(weight for words, weight in wanted if all(word in text for word in words))
        return held / sum(weight for _, weight in wanted)

    line = max([failed.error or failed.text, *failed.output.splitlines()], key=share)
    return share(f"{failed.command[:100]} {line}"), one_line(line, 240)


def _gist(call: Event) -> str:
    return one_line(call.command or f"{call.tool} {call.path or call.text}", 160)


def _first(items: list[str]) -> list[str]:
    more = len(items) - _MOST_SHOWN
    return items if more <= 1 else [*items[:_MOST_SHOWN], f"… and {more} more"]
