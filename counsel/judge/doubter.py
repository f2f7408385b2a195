"""The fresh conversation in which the judge tries to refute each proposal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec

from counsel.advice import worth
from counsel.advice.selection import as_proposal
from counsel.core.sampling import evenly
from counsel.core.text import one_line
from counsel.judge import drafts, failed_fixes, setup_records
from counsel.judge.budget import Budget
from counsel.judge.conversation import NextTool, NotYetError, Role
from counsel.judge.drafts import Quote
from counsel.judge.examples import line, turn_line
from counsel.judge.investigator import Investigator
from counsel.judge.messages import Record, lines_of, plain, size_of
from counsel.judge.tools import LONGEST_RESULT, RefusalError
from counsel.store import judged_proposals
from counsel.store.judged_proposals import JudgedProposal

_SAMPLE = 12
_LEAST_SHARE = 5000
_FOR_SAFETY, _SAFETY_OF_EACH = 4000, 1500


class VerdictTool(msgspec.Struct, kw_only=True):
    """Your finding on one proposal. Give `refuted` if it cannot be mended. Otherwise give only the
    fields that you change: `not_instances` and `more_instances` by id, or `sql` to select them all
    anew; `remedy` whole, in the form that the proposal has."""

    id: str
    refuted: str = ""
    not_instances: list[int] = []
    more_instances: list[int] = []
    sql: str = ""
    quotes: list[Quote] = []
    title: str = ""
    why: str = ""
    remedy: dict[str, Any] | None = None
    harm: Literal["broken work", "the person's turns", "the agent's calls"] = "the agent's calls"
    owners: Annotated[int, msgspec.Meta(ge=0, le=10)] = 0


class Doubter(Role):
    name = "doubter"

    def __init__(self, investigator: Investigator, budget: Budget, window: int) -> None:
        super().__init__(investigator.view, budget, window)
        self._investigator, self._db = investigator, self.view.facts.db
        self._given: set[int] = set()
        self._share = max(_LEAST_SHARE, budget.left // 40)  # of look-ups, for each proposal

    @property
    def acts(self) -> Mapping[type[Any], Callable[[Any], str]]:
        return {VerdictTool: self._verdict, NextTool: self._next}

    @property
    def reserved(self) -> int:
        doubted = judged_proposals.at_stage(self._db, self.view.project, "doubted")
        return _FOR_SAFETY + _SAFETY_OF_EACH * (len(doubted) + len(self._owed()))

    @property
    def room_to_look(self) -> int:
        return min(self.room, self._share * (len(self._given) + 1) - self.looked)

    def waiting(self) -> list[JudgedProposal]:
        proposed = judged_proposals.at_stage(self._db, self.view.project, "proposed")
        seen = (each for each in proposed if all(s in self.view.visible for s in each.sessions))
        return [d for d in seen if not d.setback or failed_fixes.sent_back(self.view, d)]

    def _owed(self) -> list[JudgedProposal]:
        return [each for each in self.waiting() if each.id in self._given]

    def briefing(self) -> Iterator[Record]:
        room = self.room_to_brief
        yield setup_records.heading(self.view)
        yield from setup_records.instructions(self.view, room // 12)
        yield {"setup_files": [file.name for file in self.view.files if file.is_the_projects][:40]}
        for each in judged_proposals.advice(self._db, self.view.project):
            if each.is_shown and all(session in self.view.visible for session in each.sessions):
                yield {"standing": f"S{each.id}", "title": each.title}
        yield from self._give(room // 2)

    def _give(self, room: int) -> list[Record]:
        """The most widespread first, in case not all fit. The rest wait for the next run."""
        records, new = [], (each for each in self.waiting() if each.id not in self._given)
        for each in sorted(new, key=lambda each: -len(each.sessions)):
            if (room := room - size_of([record := self._record(each)]) - _SAFETY_OF_EACH) < 0:
                break
            self._given.add(each.id)
            records.append(record)
        return records

    def _record(self, judged: JudgedProposal) -> Record:
        view = self.view
        proposal = as_proposal(judged, view.facts, self._investigator.every_lead)
        view.copy.add_lead(f"S{judged.id}", judged.probe.events)
        sample = view.events(evenly(judged.probe.events[::-1], _SAMPLE)).values()
        quotes = [{"event": event, "words": words} for event, words in judged.quotes]
        item = failed_fixes.sent_back(view, judged)
        return {
            "proposal": f"S{judged.id}",
            **({"replaces": f"S{judged.replaces}"} if judged.replaces else {}),
            "title": judged.title,
            "why": judged.why,
            "remedy": judged.remedy,
            **(failed_fixes.what_failed(judged, item) if item else {}),
            "figures": drafts.figures(view, proposal),
            "quotes": quotes + [{"file": file, "words": words} for file, words in judged.lines],
            "sample": [
                turn_line(view, e, 150, 60) if e.is_turn else f"{e.id} {line(view, e, 90)}"
                for e in sample
            ],
        }

    def has_work(self) -> bool:
        if not self.waiting() and not self._investigator.is_over:
            raise NotYetError
        return bool(self.waiting())

    def _next(self, _: NextTool) -> str:
        if owed := [f"S{each.id}" for each in self._owed()]:
            return f"Still waiting for your verdict: {' '.join(owed)}."
        if self.has_work() and (records := self._give(min(self.room, LONGEST_RESULT))):
            return f"Give a verdict on each, and then call `next`.\n{lines_of(records)}"
        return "You have finished. Say “done”, and nothing else."

    def _verdict(self, given: VerdictTool) -> str:
        view = self.view
        if (found := next((d for d in self.waiting() if f"S{d.id}" == given.id), None)) is None:
            raise RefusalError(
                f"{one_line(given.id, 20)} waits for none; it may have been replaced"
            )
        if given.refuted.strip():
            judged_proposals.refuse(self._db, view.project, found, plain(given.refuted, 300))
            return f"{given.id} is not shown."
        if not given.owners:
            raise RefusalError("give `harm` and `owners`, or else `refuted`")
        mended = self._mended(found, given)
        proposal = drafts.verified(view, mended, self._investigator.every_lead)
        breaks_work = given.harm == "broken work"
        if small := worth.objection(proposal, given.owners, breaks_work=breaks_work):
            judged_proposals.refuse(
                self._db, view.project, mended, f"It is true, but small: {small}."
            )
            return f"{given.id} stays a lead, since {small}."
        mended.stage, mended.weight = "doubted", worth.weight(given.owners, breaks_work=breaks_work)
        judged_proposals.save(self._db, view.project, mended)
        return f"{given.id} stands. {drafts.figures(view, proposal)}"

    def _mended(self, found: JudgedProposal, given: VerdictTool) -> JudgedProposal:
        title, why = plain(given.title, 400) or found.title, plain(given.why, 700) or found.why
        mended = replace(found, title=title, why=why)
        kept = [] if given.sql else list(self.view.events(found.probe.events))
        events = drafts.instances(self.view, kept + given.more_instances, given.sql)
        events = {n: event for n, event in events.items() if n not in given.not_instances}
        drafts.rest_on(mended, events, self._investigator.every_lead)
        mended.quotes = [quote for quote in found.quotes if quote[0] in events]
        if given.quotes:
            drafts.set_quotes(self.view, mended, given.quotes)
        if given.remedy:
            drafts.set_remedy(mended, given.remedy)
        return mended
