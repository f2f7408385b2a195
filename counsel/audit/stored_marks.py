"""The judge's stored marks, on their lines as the files stand today."""

from collections.abc import Iterator
from typing import cast

from counsel.audit.inspection import Inspection
from counsel.audit.lines import Lines, with_digest
from counsel.audit.marks import Mark, Standing
from counsel.core.redaction import redact
from counsel.core.text import count
from counsel.setup.project import SetupFile
from counsel.store import record
from counsel.store import rules as stored
from counsel.store.rules import KeptMark

COUNTED = ("harmful", "broken", "followed")  # These rest on the record.
_TODO = {
    "stale": "Correct the line, or take it out.",
    "harmful": "Say what works instead.",
    "broken": "Enforce it, or drop it if you no longer mean it.",
    "not loaded": "Put it where the agent reads it.",
    "conflict": "Decide which of the two you mean.",
}


def standing(seen: Inspection) -> Iterator[tuple[KeptMark, SetupFile, Lines]]:
    """Those whose lines are still there, in a file that may be seen."""
    if not (marks := stored.marks(seen.db, seen.setup.project)):
        return
    files = {redact(file.path): file for file in (*seen.setup.guides, *seen.setup.files)}
    for kept in marks:
        if (file := files.get(kept.file)) and (lines := with_digest(file, kept.lines, kept.length)):
            yield kept, file, lines


def added_to(found: list[Mark], seen: Inspection) -> list[Mark]:
    """Where code has come to the same mark, the judge's reason joins code's counts."""
    marks = list(found)
    for kept, file, lines in standing(seen):
        mark = seen.mark(cast(Standing, kept.status), file.name, lines.first)
        mark.last_line, mark.todo = lines.last, _TODO.get(kept.status, "")
        same = (m for m in found if m.status == mark.status and not m.is_covered and m.meets(mark))
        if twin := next(same, None):
            mark = twin
        elif kept.status not in COUNTED or _is_still_seen(seen, mark, kept):
            marks.append(mark)
        else:
            continue
        mark.summary, mark.is_judged = f"{kept.why} {mark.summary}".strip(), True
    return marks


def _is_still_seen(seen: Inspection, mark: Mark, kept: KeptMark) -> bool:
    """Whether any of its events is in the period. They are counted into the mark."""
    cited = record.events_by_id(seen.db, kept.events).values()
    events = [event for event in cited if seen.within([(event.id, event.at)])]
    sessions = len({event.session for event in events})
    mark.summary = f"The judge cited {count(len(events), 'event')} in {count(sessions, 'session')}."
    mark.evidence = seen.quotes((event.id, event.at) for event in events)
    if mark.status == "followed":
        mark.followed = len(events)
    elif mark.status == "broken":
        mark.broken, mark.can_count_broken, mark.sessions = len(events), True, sessions
    else:
        mark.failures, mark.sessions = len(events), sessions
    return bool(events)
