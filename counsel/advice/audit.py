"""The rule audit: what became of each rule in force."""

import shutil
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.events import Event
from counsel.core.matching.commands import is_known_program
from counsel.core.suggestions import Evidence
from counsel.core.text import count
from counsel.detect.broken_rules import tested_by
from counsel.detect.signals import interleaved
from counsel.remedies.quotes import cited
from counsel.setup.instructions import rules_in_force
from counsel.setup.rules import Rule, RuleProbe
from counsel.store import ledger, record, signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

Standing = Literal["harmful", "broken", "followed", "never relevant", "not checkable"]
STANDINGS: tuple[Standing, ...] = (
    "harmful",
    "broken",
    "followed",
    "never relevant",
    "not checkable",
)
_MOST_QUOTES = 3


@dataclass
class Audited:
    rule: Rule
    followed: list[Event] = field(default_factory=list)
    broken: list[Event] = field(default_factory=list)
    earlier: int = 0  # times it was broken before it is known to have existed
    failures: int = 0  # that come from following it
    failing: list[Evidence] = field(default_factory=list)
    suggestion: int | None = None

    @property
    def standing(self) -> Standing:
        if self.failures:
            return "harmful"
        if self.broken or self.followed:
            return "broken" if self.broken else "followed"
        # Not every word in backticks is a program, and only a program's absence means anything.
        named = [c.split()[0] for c in astuple(self.rule.probe or RuleProbe()) if c]
        is_command = any(is_known_program(name) or shutil.which(name) for name in named)
        return "never relevant" if is_command else "not checkable"

    @property
    def evidence(self) -> list[Evidence]:
        latest = (self.broken or self.followed)[-_MOST_QUOTES:]
        return self.failing[:_MOST_QUOTES] or [cited(event) for event in reversed(latest)]

    @property
    def summary(self) -> str:
        since = f"{clock.day(self.rule.since)}, its earliest known date"
        parts = [
            self.failures and f"following it failed {count(self.failures, 'time')}",
            self.broken and f"broken {count(len(self.broken), 'time')}",
            self.followed and f"followed {count(len(self.followed), 'time')}",
            self.followed and not self.rule.breach and "when it was skipped cannot be counted",
            self.earlier and f"{count(self.earlier, 'call')} against it before {since}",
        ]
        return "; ".join(part for part in parts if isinstance(part, str))

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.rule.file,
            "line": self.rule.line,
            "text": self.rule.text,
            "status": self.standing,
            "followed": len(self.followed),
            "broken": len(self.broken),
            "can_count_broken": self.rule.breach is not None,
            "broken_before_it_existed": self.earlier,
            "failures": self.failures,
            "suggestion": self.suggestion,
            "evidence": [item.as_json() for item in self.evidence],
        }


def audit(db: Store, project: str, window: Window) -> list[Audited]:
    """The worst first. Call `bring_up_to_date` before it."""
    audited = [Audited(rule) for rule in rules_in_force(db, project)]
    for item in ledger.suggestions(db):
        for entry in audited:
            is_about_it = (
                entry.rule.key == item.cause_rule
                or f"broken_rule:{entry.rule.key}" in item.probe.leads
            )
            if item.project in (project, "") and is_about_it and item.status != "withdrawn":
                entry.suggestion = item.id
                if item.cause_rule:
                    entry.failures, entry.failing = item.occurrences, item.evidence
    audited = [entry for entry in audited if entry.failures or not entry.rule.is_example]
    counted = [entry for entry in audited if entry.rule.probe]
    scope = Scope(project, signals.agents_seen(db), window.since, window.until)
    for session in signals.sessions_in(db, scope) if counted else ():
        events = interleaved(record.events_of(db, session.id))
        calls = [e for e in events if e.kind == "call" and window.since <= e.at <= window.until]
        for entry in (entry for entry in counted if entry.rule.is_read_by([session.agent])):
            for event, kept in tested_by(entry.rule, calls, session.root):
                if kept or event.at >= entry.rule.since:
                    (entry.followed if kept else entry.broken).append(event)
                else:
                    entry.earlier += 1
    return sorted(audited, key=lambda entry: STANDINGS.index(entry.standing))
