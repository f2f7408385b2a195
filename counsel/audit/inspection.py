"""All that one audit looks at."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from counsel.agents.loading import Loaded
from counsel.audit.marks import Mark, Standing
from counsel.audit.uses import Moment, Use, uses_in
from counsel.core.clock import Window
from counsel.core.events import Event
from counsel.core.suggestions import EVERYWHERE, Evidence, Suggestion
from counsel.core.text import one_line
from counsel.remedies.quotes import cited
from counsel.remedies.remedy import Remedy
from counsel.setup.fault_finders import Fault, every_fault
from counsel.setup.instructions import add_judged_probes
from counsel.setup.past import past_rules
from counsel.setup.project import PROSE, Setup, SetupFile
from counsel.setup.rules import SetupRule
from counsel.store import ledger, record
from counsel.store.connection import Store

_MOST_QUOTES = 3


@dataclass
class Inspection:
    db: Store
    setup: Setup
    window: Window
    _later_edits: dict[str, list[Event]] = field(default_factory=dict)

    @cached_property
    def faults(self) -> list[Fault]:
        return list(dict.fromkeys(every_fault(self.setup)))

    @cached_property
    def rules(self) -> list[tuple[SetupFile, SetupRule]]:
        """Every line that tells an agent something, in force or not, with its file."""
        found = list(self._rules())
        add_judged_probes(self.db, self.setup.project, rules := [rule for _, rule in found])
        self.setup.with_equivalents(rules)
        return found

    def _rules(self) -> Iterator[tuple[SetupFile, SetupRule]]:
        setup = self.setup
        for file in setup.of_kind(*PROSE):
            yield from ((file, rule) for rule in setup.rules_of(file))
        for file in setup.guides:
            nested = setup.nested_readers(file.name)
            for rule in setup.rules_of(file):
                rule.readers = nested or {*setup.agents}
                rule.only_under = (file.name.rpartition("/")[0],) if nested else ()
                yield file, rule
        for rule in past_rules(setup, self.window.since):
            loads = {agent: [Loaded(Path(rule.file))] for agent in rule.readers}
            name = setup.name_of(rule.file)
            yield SetupFile(rule.file, name, "instructions", loads, setup.visibility), rule

    @cached_property
    def uses(self) -> list[Use]:
        gone = sorted(
            {fault.subject for fault in self.faults if fault.kind in ("gone", "gone task")}
        )
        return uses_in(self.db, self.setup, [rule for _, rule in self.rules], gone, self.window)

    @cached_property
    def readers(self) -> set[str]:
        """The agents that were used in the period."""
        return {use.agent for use in self.uses}

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        own = (
            s for s in ledger.suggestions(self.db) if s.project in (self.setup.project, EVERYWHERE)
        )
        return [item for item in own if item.status != "withdrawn"]

    def was_changed(self, file: SetupFile, text: str) -> bool:
        """Whether an edit may have taken these words out of a file since a log last showed it."""
        if not file.logged:
            return False
        if file.name not in self._later_edits:
            end, shown_at = "/".join(file.name.split("/")[-2:]), file.logged[1]
            own = (ms for u in self.uses for path, ms in u.written.items() if path.endswith(end))
            later = (event for moments in own for event, at in moments if at > shown_at)
            self._later_edits[file.name] = list(record.events_by_id(self.db, later).values())
        return any(
            not edit.diff or re.search(rf"^-.*{re.escape(text[:60])}", edit.diff, re.M)
            for edit in self._later_edits[file.name]
        )

    def has_loaded(self, use: Use, file: SetupFile) -> bool:
        """Whether a session started a command or a skill, or read its file."""
        end = "/".join(file.name.split("/")[-2:])
        return file.title in use.started_by_name or any(path.endswith(end) for path in use.read)

    def within(self, moments: Iterable[Moment]) -> list[Moment]:
        return [m for m in moments if self.window.since <= m[1] <= self.window.until]

    def quotes(self, moments: Iterable[Moment]) -> list[Evidence]:
        """The latest first."""
        latest = sorted(moments, key=lambda moment: -moment[1])[:_MOST_QUOTES]
        events = record.events_by_id(self.db, (event for event, _ in latest))
        return [cited(events[event]) for event, _ in latest if event in events]

    def mark(self, status: Standing, name: str, line: int = 0, text: str = "") -> Mark:
        """For a line of a file, which is quoted unless `text` is given, or for the whole file."""
        file = self.file(name)
        if file and line and not text:
            text = "".join(file.lines[line - 1 : line]).strip()
            text = re.sub(r"^(?:[-*+]|\d+\.) +", "", text)
        kinds = {
            "instructions": "rule" if line else "file",
            "settings": "setting",
            "imported": "file",
        }
        kind = kinds.get(file.kind, file.kind) if file else "file"
        path = file.path if file else os.path.join(self.setup.project, name)
        mark = Mark(status, kind, path, short_name(name), line, one_line(text, 2000), line)
        mark.is_logged = bool(file and file.logged)
        return mark

    def file(self, name: str) -> SetupFile | None:
        return self.setup.file(name) or next((f for f in self.setup.guides if f.name == name), None)


def short_name(text: str) -> str:
    """A memory note's folder is named after the whole path of its project."""
    return re.sub(r"\S*/projects/[^/\s]+/(?=memory/)", "", text)


def offer(mark: Mark, title: str, remedy: Remedy | None, lead: str = "") -> None:
    """Note what `--fix` can do about a mark."""
    if remedy and not mark.is_logged:
        mark.title, mark.lead = title, lead
        mark.remedy = msgspec.json.decode(msgspec.json.encode(remedy))
