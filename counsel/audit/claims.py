"""Holding one of the judge's marks against the setup and the record."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from counsel.audit import compliance
from counsel.audit.advised_lines import lines_of_suggestions
from counsel.audit.inspection import Inspection
from counsel.audit.lines import Lines
from counsel.audit.marks import Mark
from counsel.audit.probes import LineProbe
from counsel.audit.stored_marks import COUNTED
from counsel.core import clock
from counsel.core.events import Event
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.text import count
from counsel.setup.instructions import dated
from counsel.setup.project import SetupFile
from counsel.setup.rules import SetupRule

_LEAST_CITED = 2  # sessions
_A_PROBE_NEEDS = {
    "broken": "a call against the line",
    "harmful": f"the same failure in {LEAST_SESSIONS} sessions, and a quarter of all that ran it",
    "followed": "no call against the line, and runs that mostly worked",
}


@dataclass
class Claim:
    status: str
    file: SetupFile
    lines: Lines
    rule: SetupRule  # with the probe that counts it, if any does
    events: list[Event]  # those cited that came after the line
    objections: list[str] = field(default_factory=list)
    by_probe: Mark | None = None

    @property
    def is_counted(self) -> bool:
        """Whether the probe bears it out."""
        return bool(self.by_probe and self.by_probe.status == self.status)

    @property
    def sessions(self) -> int:
        return len({event.session for event in self.events})

    @property
    def counts(self) -> str:
        said = []
        if mark := self.by_probe:
            said.append(f"Its probe finds it {mark.status}. {mark.summary}".strip())
        if self.status in COUNTED and (self.events or not self.is_counted):
            events = f"{count(len(self.events), 'event')} in {count(self.sessions, 'session')}"
            said.append(f"Cited since it was written, on {clock.day(self.rule.since)}: {events}.")
        return " ".join(said)


def claim_on(
    seen: Inspection,
    status: str,
    file: SetupFile,
    lines: Lines,
    probe: LineProbe | None,
    cited: list[Event],
) -> Claim:
    own = (rule for f, rule in seen.rules if f.path == file.path and not rule.until)
    found = next((rule for rule in own if lines.meets(rule.line, rule.last_line)), None)
    rule = found or _dated(seen, file, lines)
    objections: list[str] = []
    if probe and status in COUNTED:
        objections += probe.objections(file.text)
        if not found:
            objections.append("a probe counts a statement, a bullet, a row or a line of shell")
        # A line that code reads whole is counted as code reads it.
        elif not objections and (rule.is_judged or not rule.can_be_broken):
            rule = replace(rule, probe=probe.for_counting(), is_judged=True)
            seen.setup.with_equivalents([rule])
    later = [event for event in cited if event.at >= rule.since]
    return Claim(status, file, lines, rule, later, objections)


def _dated(seen: Inspection, file: SetupFile, lines: Lines) -> SetupRule:
    rule = SetupRule(file.path, *lines, lines.text_in(file), readers=file.readers_at(lines.first))
    rule.only_under = file.scope
    if file.logged:
        return replace(rule, since=file.logged[1])
    return dated(seen.db, Path(file.path), [rule])[0]


def verify(seen: Inspection, claim: Claim) -> None:
    """Adds its counts and its objections. `seen.uses` has to cover its rule."""
    if claim.rule.probe and claim.status in COUNTED:
        claim.by_probe = compliance.counted(seen, claim.file, claim.rule)
    claim.objections += _objections(seen, claim)


def _objections(seen: Inspection, claim: Claim) -> Iterator[str]:
    file, status = claim.file, claim.status
    if status == "not loaded":
        is_at_start = file.kind == "instructions" and not claim.rule.only_under
        if is_at_start and file.readers and seen.readers <= file.readers_at(claim.lines.last):
            yield "every agent in use loads that line"
    if status not in COUNTED:
        return
    if file.loads and not claim.rule.is_read_by(seen.readers):
        yield 'no agent in use loads that line, so it is "not loaded"'
    elif not claim.is_counted and claim.sessions < _LEAST_CITED:
        yield (
            f"it needs events from {_LEAST_CITED} sessions after the line was written, "
            f"or a probe that finds {_A_PROBE_NEEDS[status]}"
        )
    if status == "followed":
        yield from _against_followed(seen, claim)


def _against_followed(seen: Inspection, claim: Claim) -> Iterator[str]:
    mark = claim.by_probe
    if mark and not claim.is_counted and (mark.followed or mark.broken):
        yield "its probe does not bear that out"
    if any(e.outcome != "ok" or e.has("empty") for e in claim.events) and not claim.is_counted:
        yield "each cited event has to be a call that worked"
    for item, file, lines in lines_of_suggestions(seen):
        if file.path == claim.file.path and lines.meets(*claim.lines):
            yield f"suggestion {item.id} edits that line, or names it as its cause"
            return
