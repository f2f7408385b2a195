"""A lead's case: its dates, a few whole examples, and the lines of the setup that mention it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from counsel.core import clock
from counsel.core.sampling import evenly
from counsel.core.text import one_line
from counsel.detect.episodes import Episode
from counsel.detect.excuses import EXCUSE, Excuse
from counsel.detect.leads import Lead
from counsel.detect.registry import meaning_of
from counsel.detect.repeats import Repeat
from counsel.judge.examples import example
from counsel.judge.questions import Record
from counsel.judge.view import View
from counsel.setup.fault_finders import Fault
from counsel.setup.project import PROSE
from counsel.setup.rules import Rule
from counsel.store import judging, record
from counsel.store.signals import TOPIC

_OF_EPISODES = ("episode", "check", "step", "astray", "sandbox", "command")
_MOST_MENTIONS = 4
_MOST_EXCUSES = 10
_SHORT_REPEAT = 40


def case_of(view: View, lead: Lead, examples: int) -> Record:
    """`examples` is for a call. A turn is shorter, so a lead of turns gets twice as many."""
    name = next((n for n, each in view.leads.items() if each is lead), f"L{len(view.leads) + 1}")
    view.leads[name] = lead
    first, last = lead.occurrences[0].at, lead.occurrences[-1].at
    case: Record = {
        "lead": name,
        "is": meaning_of(lead),
        **_about(view, lead),
        "times": len(lead.occurrences),
        "sessions": len(lead.sessions),
        "first": clock.day(first),
        "last": clock.day(last),
    }
    if not lead.is_of_turns:
        case["sessions_since"] = sum(view.facts.sessions[s].started > last for s in view.sessions)
    chosen = _spread(lead, _how_many(lead, examples))
    events = record.events_by_id(view.facts.db, chosen)
    longest = 1100 if lead.kind == "repeat" else 110 * examples + 100
    case["examples"] = [example(view, events[each], longest) for each in chosen if each in events]
    return {name: value for name, value in case.items() if value not in ([], {}, "")}


def _how_many(lead: Lead, examples: int) -> int:
    if lead.kind == TOPIC:
        return 2 * examples
    if isinstance(lead.detail, Repeat):
        return examples if len(lead.detail.turns[-1][0].text) < _SHORT_REPEAT else min(2, examples)
    return (
        min(examples, 2)
        if lead.kind in ("started", "attached", "heavy", "not loaded", EXCUSE)
        else examples
    )


def _spread(lead: Lead, most: int) -> list[int]:
    """From different sessions, always with the latest."""
    firsts = list({o.session: o.event for o in reversed(lead.occurrences)}.values())
    return evenly(firsts, most)[::-1]


def _about(view: View, lead: Lead) -> Record:
    if lead.kind == TOPIC:
        titles = {str(topic.id): topic.title for topic in judging.topics(view.facts.db)}
        return {"about": titles.get(lead.subject, "")}
    if isinstance(lead.detail, Repeat):
        return {}
    if isinstance(lead.detail, Rule):
        return {"about": lead.detail.text, "since": clock.day(lead.detail.since)}
    if isinstance(lead.detail, list):
        faults: list[Fault] = lead.detail
        return {
            "file": faults[0].file,
            "about": [f"{f.subject} {f.now and '→'} {f.now}".strip() for f in faults],
        }
    if lead.kind == EXCUSE:
        said = {o.session: f"{clock.day(o.at)} {each.said}" for o, each in lead.facts(Excuse)}
        return {"about": lead.subject, "excuses": evenly(list(said.values()), _MOST_EXCUSES)}
    if lead.kind not in _OF_EPISODES:
        return {"about": lead.subject}
    episodes = [episode for _, episode in lead.facts(Episode)]
    forms = Counter(episode.form for episode in episodes)
    ways = Counter(f"{e.way} {view.short(e.right, lead.sessions[0])}".strip() for e in episodes)
    words = [form for form, _ in forms.most_common(2) if " " in form]
    if lead.kind == "astray":
        words = ["cd "]
    return {
        "about": lead.subject,
        "calls": dict(forms.most_common(4)),
        "what_ended_it": dict(ways.most_common(4)),
        "setup_mentions": list(mentions(view, words))[:_MOST_MENTIONS],
    }


def mentions(view: View, words: Sequence[str]) -> Iterator[str]:
    for file in view.files:
        if file.kind in PROSE and any(word in file.text for word in words):
            for number, text in enumerate(file.text.split("\n"), 1):
                if any(word in text for word in words):
                    yield f"{file.name}:{number}: {one_line(text, 160)}"
