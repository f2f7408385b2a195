"""From the judge's words to a proposal: code finds the instances, counts them, and verifies."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from counsel.advice.identity import decision_on
from counsel.advice.phrases import in_words
from counsel.advice.proposals import Proposal
from counsel.advice.selection import as_proposal
from counsel.advice.verify import has_stopped, objections_to
from counsel.core import clock
from counsel.core.events import Event
from counsel.core.redaction import redact
from counsel.core.suggestions import EVERYWHERE, Probe
from counsel.core.text import count, inert
from counsel.detect.leads import Lead
from counsel.judge import failed_fixes
from counsel.judge.messages import plain
from counsel.judge.record_tools import rows_of
from counsel.judge.tools import RefusalError
from counsel.judge.view import View
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.registry import any_kind, remedy_from
from counsel.store.judged_proposals import JudgedProposal

if TYPE_CHECKING:
    AnyRemedy = Any
else:
    AnyRemedy = any_kind()

_MOST_INSTANCES, _MOST_QUOTES = 2000, 4
# With so much of a lead, it is that lead's suggestion; and with more, the lead's new events count.
_OWNS, _FOLLOWS = 0.5, 0.8


class Quote(msgspec.Struct):
    """`words` are copied exactly from that instance's text, error or output, or from one
    line of that file."""

    words: str
    event: int = 0
    file: str = ""


def instances(view: View, ids: Sequence[int], sql: str) -> dict[int, Event]:
    found = [row[0] for row in rows_of(view, sql, _MOST_INSTANCES)[1]] if sql.strip() else []
    if not all(isinstance(each, int) for each in found):
        raise RefusalError("the first column of `sql` has to be the id of an event")
    wanted = [*ids, *(each for each in found if isinstance(each, int))]
    events = view.events(wanted)
    if unknown := [str(each) for each in wanted if each not in events]:
        raise RefusalError(f"no event has the id {', '.join(unknown[:5])}")
    return events


def rest_on(judged: JudgedProposal, events: dict[int, Event], leads: Sequence[Lead]) -> None:
    """Its leads tell it apart from others, and are what a verdict counts."""
    shares = {
        lead.key: len(lead.events & events.keys()) / len(lead.events)
        for lead in leads
        if lead.key in judged.closes
    }
    owned = [key for key, share in shares.items() if share >= _OWNS or not events]
    judged.probe = Probe(owned, sorted(events), judged.probe.matcher)
    judged.follows = [key for key, share in shares.items() if share >= _FOLLOWS]
    judged.at = clock.now()


def set_quotes(view: View, judged: JudgedProposal, quotes: Sequence[Quote]) -> None:
    own = quotes[:_MOST_QUOTES]
    judged.quotes = [(q.event, plain(q.words, 260)) for q in own if not q.file]
    judged.lines = [(q.file, plain(q.words, 260)) for q in own if q.file]


def set_remedy(judged: JudgedProposal, remedy: object) -> None:
    judged.remedy = remedy_from(_made_inert(msgspec.to_builtins(remedy))).offer().fields


def verified(view: View, judged: JudgedProposal, leads: Sequence[Lead]) -> Proposal:
    """Raises RefusalError, with every reason."""
    proposal = as_proposal(judged, view.facts, leads)
    remedy = proposal.remedies[0]
    # What it may not see, it may not learn of by guessing at it.
    named = [e.file for e in remedy.edits] if isinstance(remedy, Edit) else []
    if unseen := [name for name in named if not view.file(name)]:
        raise RefusalError(f"{unseen[0]} is no file of the setup; a `repair` can change any other")
    reasons = [*_misquoted(view, judged), *objections_to(proposal, view.facts)]
    if judged.setback:
        reasons += failed_fixes.objections(view, judged, proposal)
    elif view.project == EVERYWHERE and len({o.project for o in proposal.tally.occurrences}) == 1:
        reasons.append("its instances are all in one project, and this advice is for every one")
    elif decided := decision_on(proposal, view.facts):
        reasons.append(f"the person has already {decided} advice that rests on this")
    if reasons:
        raise RefusalError(*dict.fromkeys(reasons))
    own = [session for session in proposal.tally.sessions if session in view.visible]
    judged.sessions = (own or view.sessions)[-9:]
    return proposal


def _misquoted(view: View, judged: JudgedProposal) -> Iterator[str]:
    if not (judged.quotes if judged.probe.events else judged.lines):
        yield "quote its instances; or, for a fault in a file, give none and quote the file"
    events = view.events(event for event, _ in judged.quotes)
    for number, words in judged.quotes:
        if number not in judged.probe.events or number not in events:
            yield f"the quoted event {number} is not one of its instances"
            continue
        event = events[number]
        parts = (event.text, event.path, event.error, event.output, event.diff)
        whole = inert(" ".join(" ".join(parts).split()))
        if not words or not (words in whole or words in view.short(whole, event.session)):
            yield f"event {number} does not have the words “{words[:60]}”; copy them exactly"
    for name, words in judged.lines:
        if not view.may_read(name):
            yield f"{name} is not a file that you can read"
        elif not view.facts.line_with(name, words):
            yield f"no one line of {name} has the words “{words[:60]}”; copy them exactly"


def figures(view: View, proposal: Proposal) -> str:
    """As its card will give them, for the sessions that this judge may see."""
    if not (tally := proposal.tally.within(view.visible)).occurrences:
        return "A fault in a file, with no instances."
    times = f"{count(len(tally.occurrences), 'time')} in {count(len(tally.sessions), 'session')}"
    last = clock.day(tally.occurrences[-1].at)
    said = f"{times} on {count(tally.days, 'day')}, last on {last}. "
    if has_stopped(tally, view.facts):
        said += "Many sessions have passed since, so see whether its cause is gone. "
    said += f"Cost: {in_words(tally.cost) or 'none that can be counted'}."
    tested = proposal.remedies[0].backtest(view.facts, tally)
    is_news = tested and not tested.summary.startswith("would have applied")
    return f"{said} It {tested.summary}." if tested and is_news else said


def _made_inert(node: object) -> object:
    if isinstance(node, dict):
        return {name: _made_inert(value) for name, value in node.items()}
    if isinstance(node, list | tuple):
        return [_made_inert(item) for item in node]
    return inert(redact(node)) if isinstance(node, str) else node
