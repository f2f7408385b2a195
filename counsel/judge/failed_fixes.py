"""A suggestion that was sent back, as the judge is shown it, and what its answer is held to."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from counsel.advice.gathering import gather
from counsel.advice.next_remedies import objections_after
from counsel.advice.proposals import Proposal, overlap
from counsel.advice.recurrences import friction_of
from counsel.core import clock
from counsel.core.sampling import evenly
from counsel.core.suggestions import Offer, Suggestion
from counsel.core.text import ends
from counsel.detect.leads import Tally
from counsel.judge.examples import example, turn_line
from counsel.judge.messages import Record, size_of
from counsel.judge.view import View
from counsel.store import judged_proposals, ledger
from counsel.store.judged_proposals import JudgedProposal

_MOST_CALLS, _MOST_TURNS = 3, 10
_ENDS = (1500, 500)  # characters of a remedy


class FailedFix(NamedTuple):
    asked: JudgedProposal
    item: Suggestion
    friction: Tally  # in the sessions that this judge may see
    is_all_seen: bool

    @property
    def name(self) -> str:
        return f"F{self.item.id}"


class FailedFixes:
    """Those of one conversation."""

    def __init__(self, view: View) -> None:
        self._view, self._db = view, view.facts.db
        self.waiting: list[FailedFix] = []
        self.owed: dict[str, FailedFix] = {}  # given, and not yet answered

    def gather(self) -> None:
        """With too few instances in view no remedy could pass, so such a one waits for more."""
        view, asked = self._view, judged_proposals.at_stage(self._db, self._view.project, "asked")
        own = [(each, item) for each in asked if (item := sent_back(view, each))]
        leads, self.waiting = gather(view.facts) if own else [], []
        for each, item in own:
            whole = friction_of(item, leads, view.facts, _since(item))
            seen = whole.within(view.visible)
            failed = FailedFix(each, item, seen, seen.events == whole.events)
            if seen.recurs and failed.name not in self.owed:
                self.waiting.append(failed)

    def give(self, room: int) -> list[Record]:
        """Those that do not fit wait for the next run."""
        records, waiting, self.waiting = [], self.waiting, []
        for each in waiting:
            if (room := room - size_of([record := _record_of(self._view, each)])) < 0:
                break
            self.owed[each.name] = each
            self._view.copy.add_lead(each.name, each.friction.events)
            records.append(record)
        return records

    def drop(self, names: Iterable[str], reason: str) -> None:
        for failed in [self.owed.pop(name) for name in self.owed.keys() & names]:
            if judged_proposals.after_setback(self._db, failed.item.id) == failed.asked:
                judged_proposals.refuse(self._db, self._view.project, failed.asked, reason)

    def drop_the_rest(self, reason: str) -> None:
        self.owed |= {each.name: each for each in self.waiting}
        self.drop(list(self.owed), reason)


def _since(item: Suggestion) -> int:
    return item.verdict.since if item.verdict else clock.now()


def sent_back(view: View, judged: JudgedProposal) -> Suggestion | None:
    """The suggestion, if it still needs an answer and this judge may see all that it came from."""
    if not (setback := judged.setback):
        return None
    item = ledger.suggestion(view.facts.db, setback.suggestion)
    if item is None or not setback.holds_for(item):
        return None
    files = (edit["file"] for offer in item.remedies for edit in offer.fields.get("edits", ()))
    is_visible = all(session in view.visible for session in (*item.session_ids, *setback.sessions))
    return item if is_visible and all(map(view.file, files)) else None


def what_failed(judged: JudgedProposal, item: Suggestion) -> Record:
    *earlier, failed = map(_as_written, item.remedies[: item.step + 1])
    fields = {
        "remedy_that_failed": failed,
        "tried_before_it": earlier,
        "what_happened": judged.setback and judged.setback.account,
    }
    return {name: value for name, value in fields.items() if value}


def _as_written(offer: Offer) -> Record:
    return {"kind": offer.kind, "text": ends(offer.text, *_ENDS)}


def _record_of(view: View, failed: FailedFix) -> Record:
    item, friction = failed.item, failed.friction
    later = Tally(o for o in friction.occurrences if o.at >= _since(item))
    shown = later if later.occurrences else friction
    latest = list({o.session: o.event for o in reversed(shown.occurrences)}.values())
    events = view.events(evenly(latest, _MOST_TURNS if shown.is_of_turns else _MOST_CALLS))
    fields = {
        "lead": failed.name,
        "is": "a suggestion whose remedy did not work",
        "title": item.title,
        "why": item.why,
        **what_failed(failed.asked, item),
        # Code may have proved it from any session with the friction.
        "code_suggests": failed.is_all_seen and item.stronger and _as_written(item.stronger),
        "times_since": len(later.occurrences),
        "sessions_since": len(later.sessions),
        "turns": [turn_line(view, e, 240, 120) for e in events.values() if e.is_turn],
        "examples": [example(view, e) for e in events.values() if not e.is_turn],
    }
    return {name: value for name, value in fields.items() if value}


def objections(view: View, judged: JudgedProposal, proposal: Proposal) -> Iterator[str]:
    if not (item := sent_back(view, judged)):
        yield "that suggestion no longer needs another remedy"
        return
    friction = friction_of(item, gather(view.facts), view.facts, _since(item))
    if overlap(judged.probe.events, friction.events, of_both=False) < 0.5:
        yield f"its instances have to be those of F{item.id}"
    yield from objections_after(item, proposal.remedies[0], view.facts)
