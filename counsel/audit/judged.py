"""The judge's part in the audit: when it is wanted, what it is told, and keeping its marks."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from counsel.advice.verify import objections_to_words
from counsel.audit import stored_marks
from counsel.audit.claims import Claim, claim_on, verify
from counsel.audit.inspection import Inspection, short_name
from counsel.audit.lines import digest, with_words
from counsel.audit.probes import LineProbe
from counsel.audit.uses import use_of
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.events import Event
from counsel.core.paths import bundled
from counsel.core.redaction import redact
from counsel.core.text import count, inert, one_line
from counsel.remedies.facts import Facts
from counsel.setup.project import PROSE, SetupFile
from counsel.store import rules as stored

_MOST_MARKS, _MOST_LINES, _MOST_LISTED = 60, 40, 60
_LONGEST_WHY = 300
# The judge is wanted again after so many new lines, or that share of all, or so many sessions.
_NEW_LINES, _NEW_SHARE, _NEW_SESSIONS = 5, 0.2, 25


class Marking(msgspec.Struct):
    """Mark the line of `file` that has the words `quote`. `why` is one sentence. "broken",
    "harmful" and "followed" need a `probe`, or `events` from two sessions after the line was
    written. A correction goes through `propose`. "unmarked" takes an earlier mark back."""

    file: str
    quote: str
    status: Literal["stale", "harmful", "broken", "not loaded", "conflict", "followed", "unmarked"]
    why: str
    probe: LineProbe | None = None
    events: list[int] = []


def keep(
    facts: Facts, files: list[SetupFile], cited: dict[int, Event], marks: list[Marking]
) -> str:
    """Verify and store them. The answer has a line for each."""
    if not 0 < len(marks) <= _MOST_MARKS:
        return f"Refused: give from 1 to {_MOST_MARKS} marks at a time."
    seen, prose = _inspection(facts), [file for file in files if file.kind in PROSE]
    claims = [_claim(seen, prose, cited, marking) for marking in marks]
    for claim, marking in zip(claims, marks, strict=True):
        if isinstance(claim, Claim):
            claim.objections += objections_to_words(marking.why, facts)
    rules = [claim.rule for claim in claims if isinstance(claim, Claim) and claim.rule.probe]
    # The stored counts know nothing of a new probe.
    replayed = facts.transcripts() if rules else ((s, []) for s in facts.sessions.values())
    seen.uses = [use_of(rules, [], session, events) for session, events in replayed]
    answers = (
        f"Refused: {claim}." if isinstance(claim, str) else _settled(seen, claim, marking)
        for claim, marking in zip(claims, marks, strict=True)
    )
    return "\n".join(f"{number}. {answer}" for number, answer in enumerate(answers, 1))


def _claim(
    seen: Inspection, files: list[SetupFile], cited: dict[int, Event], marking: Marking
) -> Claim | str:
    """Or why its line was not found."""
    name = marking.file.removeprefix("./")
    file = next((f for f in files if name in (f.name, f.path, short_name(f.name))), None)
    if file is None:
        return "that is no file of the setup, and no guide of the project's"
    if len(places := with_words(file, marking.quote)) != 1:
        hint = "quote more, or the line before it too" if places else "copy them exactly"
        return f"those words stand in {count(len(places), 'place')} in {file.name}: {hint}"
    if places[0].length > _MOST_LINES:
        return f"quote at most {_MOST_LINES} lines"
    events = [cited[number] for number in dict.fromkeys(marking.events) if number in cited]
    claim = claim_on(seen, marking.status, file, places[0], marking.probe, events)
    if unknown := [str(number) for number in marking.events if number not in cited]:
        claim.objections.append(f"these are no events of this project: {', '.join(unknown[:20])}")
    if not marking.why.strip():
        claim.objections.append("it does not say why")
    return claim


def _settled(seen: Inspection, claim: Claim, marking: Marking) -> str:
    verify(seen, claim)
    place = f"{claim.file.name} line {claim.lines.first}"
    if claim.objections:
        return f"Refused, for {place}: {'; '.join(claim.objections)}. {claim.counts}".strip()
    for earlier, file, lines in list(stored_marks.standing(seen)):
        if file.path == claim.file.path and lines.meets(*claim.lines):
            stored.delete_mark(seen.db, earlier)
    if claim.status == "unmarked":
        return f"{place} now has no mark of yours."
    mark = stored.KeptMark(
        seen.setup.project,
        redact(claim.file.path),
        claim.lines.digest_in(claim.file),
        claim.lines.length,
        claim.status,
        one_line(redact(inert(marking.why)), _LONGEST_WHY),
        [] if claim.is_counted else [event.id for event in claim.events],
    )
    if claim.is_counted and claim.rule.is_judged:
        mark.rule, mark.probe = claim.rule.key, msgspec.to_builtins(claim.rule.probe)
    stored.save_mark(seen.db, mark)
    return f"Kept: {place} is {claim.status}. {claim.counts}".strip()


def is_due(facts: Facts, files: list[SetupFile]) -> bool:
    if not (lines := _lines_in(files)) or not facts.setup.project:
        return False
    if (last := stored.last_audit(facts.db, facts.setup.project)) is None:
        return True
    at, known = last
    sessions = sum(session.started > at for session in facts.sessions.values())
    has_changed = len(lines - known) >= min(_NEW_LINES, _NEW_SHARE * len(lines))
    return has_changed or sessions >= _NEW_SESSIONS


def note_done(facts: Facts, files: list[SetupFile]) -> None:
    """Earlier lines stay known, since another agent's judge sees other files."""
    db, project = facts.db, facts.setup.project
    at = max([clock.now(), *(session.started for session in facts.sessions.values())])
    with db.writing():
        _, known = stored.last_audit(db, project) or (0, set())
        stored.note_audit(db, project, at, known | _lines_in(files))


def _lines_in(files: list[SetupFile]) -> set[int]:
    """Memory notes are left out, since the agent rewrites them all the time."""
    own = (file for file in files if file.kind in ("instructions", "command"))
    return {digest(line) for file in own for line in file.lines if line.strip()}


def task(facts: Facts, files: list[SetupFile]) -> str:
    seen = _inspection(facts)
    parts = {
        "Guides that no agent loads at the start:": list(_guides(seen, files)),
        "Marked already:": list(_marked(seen, files))[:_MOST_LISTED],
    }
    listed = ("\n".join([title, *rows]) for title, rows in parts.items() if rows)
    return inert("\n\n".join([bundled("prompts", "audit.md").strip(), *listed]))


def _guides(seen: Inspection, files: list[SetupFile]) -> Iterator[str]:
    for guide in (guide for guide in seen.setup.guides if guide in files):
        opened = sum(any(f"/{p}".endswith(f"/{guide.name}") for p in u.read) for u in seen.uses)
        yield f"- {guide.name}, opened in {opened} of {count(len(seen.uses), 'session')}"


def _marked(seen: Inspection, files: list[SetupFile]) -> Iterator[str]:
    """With no summary or evidence, which may come from sessions that this judge may not see."""
    quotable = {file.path for file in files}
    from counsel.audit.assembly import marks_of  # A report never needs it.

    for mark in marks_of(seen):
        is_a_finding = mark.needs_attention and mark.status not in ("unused", "heavy", "to mend")
        if (is_a_finding or mark.is_judged) and mark.file in quotable:
            words = f": {one_line(mark.text, 90)}" if mark.text else ""
            yield f"- {mark.status}, by {'you' if mark.is_judged else 'code'}, {mark.place}{words}"


def _inspection(facts: Facts) -> Inspection:
    since, until = facts.scope.since, facts.scope.until
    days = (min(until, clock.now()) - since) // clock.DAY + 1
    return Inspection(facts.db, facts.setup, Window(days, since, until))
