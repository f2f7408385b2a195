"""A lead's case: its dates, some whole examples, and the lines of the setup that mention it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.projects import project_name
from counsel.core.sampling import evenly
from counsel.core.suggestions import EVERYWHERE
from counsel.core.text import one_line
from counsel.detect.episodes import CHECK, EPISODE, Episode
from counsel.detect.excuses import EXCUSE, Excuse
from counsel.detect.leads import Lead
from counsel.detect.registry import meaning_of
from counsel.judge.examples import example, line, turn_line
from counsel.judge.messages import Record, size_of
from counsel.judge.view import View
from counsel.setup.fault import Fault
from counsel.setup.project import PROSE
from counsel.setup.rules import SetupRule
from counsel.store import judging
from counsel.store.signals import TOPIC

_OF_EPISODES = (EPISODE, CHECK, "step", "astray", "sandbox", "command")
_MOST_MENTIONS, _MOST_EXCUSES, _FULLEST = 4, 10, 4
_WITHIN = 0.8
# What is merely used a lot, or typed in a word or two, is seldom the cause of anything.
_WEIGHTS = {"started": 0.1, "repeat": 0.4, CHECK: 0.7, TOPIC: 1.5}


class Case(NamedTuple):
    """A lead, with the smaller ones that rest on its events."""

    lead: Lead
    within: list[Lead]

    @property
    def name(self) -> str:
        return name_of(self.lead)

    @property
    def leads(self) -> list[Lead]:
        return [self.lead, *self.within]


def name_of(lead: Lead) -> str:
    """The same in every run."""
    return f"L{key_of(lead.key) & 0xFFFFF:05x}"


def visible_leads(view: View, leads: Sequence[Lead]) -> list[Lead]:
    own = (lead.only(lambda occurrence: occurrence.session in view.visible) for lead in leads)
    return [lead for lead in own if lead.occurrences and _file_is_visible(view, lead)]


def _file_is_visible(view: View, lead: Lead) -> bool:
    if isinstance(lead.detail, SetupRule):
        return view.file(lead.detail.file) is not None
    return not isinstance(lead.detail, list) or view.file(lead.detail[0].file) is not None


def merged(leads: Sequence[Lead]) -> list[Case]:
    """The most costly first. One turn can show several things, so no topic is merged."""
    cases: list[Case] = []
    for lead in sorted(leads, key=lambda lead: -lead.burden * _WEIGHTS.get(lead.kind, 2)):
        alike = (c for c in cases if len(lead.events & c.lead.events) >= _WITHIN * len(lead.events))
        is_apart = lead.kind == TOPIC or lead.detail is not None
        if case := None if is_apart else next(alike, None):
            case.within.append(lead)
        else:
            cases.append(Case(lead, []))
    return cases


def within(view: View, cases: Sequence[Case], room: int) -> list[Record]:
    """Every case gets an example before any gets more. Those that do not fit are left out."""
    records: list[Record] = []
    for case in cases:
        if (room := room - size_of([short := record_of(view, case, 1)])) < 0:
            return records
        records.append(short)
    for fullness in range(2, _FULLEST + 1):
        for place, case in enumerate(cases):
            if case.lead.recurs and case.lead.kind != "started":
                fuller = record_of(view, case, fullness)
                if (room := room - size_of([fuller]) + size_of([records[place]])) < 0:
                    return records
                records[place] = fuller
    return records


def record_of(view: View, case: Case, fullness: int) -> Record:
    lead = case.lead
    first, last = lead.occurrences[0].at, lead.occurrences[-1].at
    record: Record = {
        "lead": case.name,
        "is": meaning_of(lead),
        **_about(view, lead),
        "times": len(lead.occurrences),
        "sessions": len(lead.sessions),
        "first": clock.day(first),
        "last": clock.day(last),
    }
    if view.project == EVERYWHERE:
        record["projects"] = sorted({project_name(each.project) for each in lead.occurrences})
    if lead.is_of_turns:
        record["turns"] = _turns(view, lead, fullness)
    else:
        record["sessions_since"] = sum(view.facts.sessions[s].started > last for s in view.sessions)
        events = view.events(chosen := _spread(lead, min(fullness, 3)))
        record["examples"] = [example(view, events[each]) for each in chosen if each in events]
    return {name: value for name, value in record.items() if value not in ([], {}, "")}


def _turns(view: View, lead: Lead, fullness: int) -> list[str]:
    """A topic's turns differ, so it shows many. Copies show their latest wording, whole."""
    is_topic = lead.kind == TOPIC
    chosen = evenly([o.event for o in lead.occurrences][::-1], 6 * fullness)[::-1]
    events = view.events(chosen if is_topic else _spread(lead, min(fullness, 2)))
    latest = max(events, default=0)
    sizes = {n: 900 if n == latest and not is_topic else 80 + 40 * fullness for n in events}
    return [turn_line(view, events[n], sizes[n], 30 * fullness) for n in sorted(events)]


def _spread(lead: Lead, most: int) -> list[int]:
    """From different sessions, always with the latest."""
    firsts = list({o.session: o.event for o in reversed(lead.occurrences)}.values())
    return evenly(firsts, most)[::-1]


def _about(view: View, lead: Lead) -> Record:
    if lead.kind == TOPIC:
        topics = (t for t in judging.topics(view.facts.db) if str(t.id) == lead.subject)
        # Its title may have been written from any of its sessions.
        seen = (t.title for t in topics if all(s in view.visible for s in t.sessions))
        return {"about": next(seen, "")}
    if lead.kind == "repeat":
        return {}
    if isinstance(lead.detail, SetupRule):
        return {"about": lead.detail.text, "since": clock.day(lead.detail.since)}
    if isinstance(lead.detail, list):
        faults: list[Fault] = lead.detail
        named = [f"{f.subject} {f.now and '→'} {f.now}".strip() for f in faults]
        return {"file": faults[0].file, "about": named}
    if lead.kind == EXCUSE:
        said = {o.session: f"{o.event} {each.said}" for o, each in lead.facts(Excuse)}
        return {"about": lead.subject, "excuses": evenly(list(said.values()), _MOST_EXCUSES)}
    if lead.kind not in _OF_EPISODES:
        return {"about": lead.subject}
    episodes = [episode for _, episode in lead.facts(Episode)]
    forms = Counter(episode.form for episode in episodes)
    ways = Counter(f"{e.way} {view.short(e.right, lead.sessions[0])}".strip() for e in episodes)
    words = ["cd "] if lead.kind == "astray" else [f for f, _ in forms.most_common(2) if " " in f]
    return {
        "about": lead.subject,
        "calls": dict(forms.most_common(4)),
        "what_ended_it": dict(ways.most_common(4)),
        "setup_mentions": list(_mentions(view, words))[:_MOST_MENTIONS],
    }


def _mentions(view: View, words: Sequence[str]) -> Iterator[str]:
    for file in view.files:
        if file.kind in PROSE and any(word in file.text for word in words):
            for number, text in enumerate(file.lines, 1):
                if any(word in text for word in words):
                    yield f"{file.name}:{number}: {one_line(text, 160)}"


def scattered(view: View, leads: Sequence[Lead], room: int) -> list[Record]:
    """Failures that code could not group, though a reader may see one cause in them."""
    loose = [lead for lead in leads if lead.kind in (EPISODE, CHECK) and not lead.recurs]
    loose.sort(key=lambda lead: (lead.kind == CHECK, -len(lead.sessions), -lead.occurrences[-1].at))
    events = view.events(lead.occurrences[-1].event for lead in loose[:150])
    lines = []
    for lead in loose[:150]:
        if event := events.get(lead.occurrences[-1].event):
            ids = ",".join(str(o.event) for o in lead.occurrences[-4:])
            text = f"{ids} {line(view, event, 80)}"
            if (room := room - size_of([text])) < 0:
                break
            lines.append(text)
    return (
        [{"scattered_failures": sorted(lines, key=lambda t: t.partition(" ")[2])}] if lines else []
    )
