"""The dossier: all that the judge is first shown of one project."""

from collections.abc import Sequence

from counsel.core import clock
from counsel.core.projects import project_name
from counsel.detect.episodes import CHECK, EPISODE
from counsel.detect.leads import Lead
from counsel.judge.cases import case_of
from counsel.judge.examples import line
from counsel.judge.questions import Record, size_of
from counsel.judge.setup_records import setup_records
from counsel.judge.view import View
from counsel.search.background import Background
from counsel.store import record
from counsel.store.signals import TOPIC

_MOST_LEADS = 70
_MOST_EXAMPLES = 4
# What is merely used a lot, or typed in a word or two, is seldom the cause of anything.
_WEIGHTS = {"started": 0.1, "repeat": 0.4, CHECK: 0.7, TOPIC: 1.5}


def visible_leads(view: View, leads: Sequence[Lead]) -> list[Lead]:
    files = {file.name for file in view.files}
    own = (lead.only(lambda occurrence: occurrence.session in view.visible) for lead in leads)
    return [
        lead
        for lead in own
        if lead.occurrences and (not isinstance(lead.detail, list) or lead.detail[0].file in files)
    ]


def dossier_of(view: View, leads: Sequence[Lead], room: int) -> list[Record]:
    """`leads` are those that it may see."""
    records = [_heading(view), *setup_records(view, room * 2 // 5)]
    due = [lead for lead in leads if lead.needs_diagnosis or _is_nearly_due(lead)]
    due.sort(key=lambda lead: (not lead.recurs, -lead.burden * _WEIGHTS.get(lead.kind, 2)))
    records += _cases(view, due[:_MOST_LEADS], room - size_of(records))
    records += _background(view, due)
    rest = [lead for lead in leads if lead.kind in (EPISODE, CHECK) and lead not in due]
    return [*records, *_other_failures(view, rest, min(room - size_of(records), room // 8))]


def _is_nearly_due(lead: Lead) -> bool:
    """Two topics that were named apart may be one."""
    return lead.kind == TOPIC and len(lead.sessions) > 1


def _heading(view: View) -> Record:
    sessions = [view.facts.sessions[session] for session in view.sessions]
    instructions = [f.name for f in view.files if f.kind == "instructions" and f.text.strip()]
    language = f"of {instructions[0]}" if instructions else "that the person types in"
    heading: Record = {
        "project": project_name(view.facts.setup.project) or "every project of this person's",
        "sessions": len(sessions),
        "checkouts": len({session.root for session in sessions}),
        "from": clock.day(sessions[0].started),
        "to": clock.day(max(session.ended for session in sessions)),
        "write_in": f"the language {language}",
    }
    return heading if instructions else heading | {"note": "there is no instruction file"}


def _cases(view: View, leads: list[Lead], room: int) -> list[Record]:
    """Every lead gets an example before any gets more."""
    cases: list[Record] = []
    for lead in leads:
        case = case_of(view, lead, 1)
        if (room := room - size_of([case])) < 0:
            del view.leads[str(case["lead"])]
            return cases
        cases.append(case)
    for examples in range(2, _MOST_EXAMPLES + 1):
        for place, lead in enumerate(leads):
            if lead.recurs and lead.kind != "started":
                fuller = case_of(view, lead, examples)
                if (room := room - size_of([fuller]) + size_of([cases[place]])) < 0:
                    return cases
                cases[place] = fuller
    return cases


def _background(view: View, leads: Sequence[Lead]) -> list[Record]:
    """Like friction from before the window. It has no ids, so it cannot be cited."""
    facts = view.facts
    past = Background(facts.db, facts.setup.project, facts.scope.since, view.visible)
    events = record.events_by_id(facts.db, (lead.occurrences[-1].event for lead in leads))
    lines = past.similar(event.error or event.text for event in events.values())
    return [{"before_the_window": lines}] if lines else []


def _other_failures(view: View, leads: Sequence[Lead], room: int) -> list[Record]:
    """Too scattered for code to group, though a reader may see one cause in them."""
    leads = sorted(leads, key=lambda lead: (-len(lead.sessions), -lead.occurrences[-1].at))[:150]
    events = record.events_by_id(view.facts.db, (lead.occurrences[-1].event for lead in leads))
    lines = []
    for event in (events[lead.occurrences[-1].event] for lead in leads):
        text = f"{clock.day(event.at)} {line(view, event, 90)}"
        if (room := room - len(text.encode()) - 14) < 0:
            break
        lines.append(f"{view.cite(event)} {text}")
    return [{"other_failures": sorted(lines, key=lambda text: text.split()[1])}] if lines else []
