"""The judge's diagnosis of one project: a few rounds, each verified before the next."""

from collections.abc import Iterator
from functools import cached_property

import msgspec

from counsel.advice.candidates import as_proposal, candidates_in
from counsel.advice.proposals import Proposal, overlap
from counsel.advice.review import leads_in_view
from counsel.advice.verify import objections_to
from counsel.core.redaction import redact
from counsel.core.suggestions import EVERYWHERE, UNDECIDED, Probe
from counsel.core.text import inert, one_line
from counsel.judge import schema
from counsel.judge.dossier import dossier_of, visible_leads
from counsel.judge.look_ups import looked_up
from counsel.judge.questions import (
    BYTES_A_TOKEN,
    Record,
    estimated_tokens,
    plain,
    question,
    size_of,
)
from counsel.judge.spend import Conversation
from counsel.judge.view import View
from counsel.llm.judge import Question
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.registry import remedy_from
from counsel.store import diagnoses, judging, ledger, record
from counsel.store.diagnoses import Diagnosis
from counsel.store.signals import TOPIC

_ROUNDS = 3
_MOST_SUGGESTIONS = 20
_MOST_LOOK_UPS = 8
_LEAST_CONFIDENCE = 0.6
# A doubt matters more when few sessions stand behind a suggestion.
_FEW_SESSIONS, _LEAST_CONFIDENCE_ON_FEW = 4, 0.7
_SAME_EVIDENCE = 0.8


class Inquiry:
    def __init__(self, view: View, room: int) -> None:
        self.view, self.room = view, room  # bytes, for the dossier
        self.db, self.project = view.facts.db, view.facts.setup.project
        self.every_lead = leads_in_view(view.facts)
        self.leads = visible_leads(view, self.every_lead)
        self._current: dict[str, Proposal] = {}

    @cached_property
    def urgency(self) -> float:
        """The cost of the leads that are new, or half as large again as when last diagnosed."""
        total = 0.0
        for lead in (each for each in self.leads if each.needs_diagnosis):
            then = diagnoses.sessions_when_considered(self.db, self.project, lead.key)
            if lead.kind != "started" and len(lead.sessions) >= max(then + 2, then * 1.5):
                total += lead.burden
        return total

    @cached_property
    def _dossier(self) -> list[Record]:
        return [*dossier_of(self.view, self.leads, self.room), *self._decided()]

    def question(self, *more: Record, is_first: bool = True) -> Question:
        prompts = ["diagnosis"] if is_first else ["diagnosis", "last_pass"]
        records = [*self._dossier, *self._standing(), *more]
        if not is_first:
            records.append({"cited_by_nothing": self._uncited()})
        return question(prompts, records, schema.Diagnoses)

    def conversation(self, tokens: int) -> Conversation:
        """`tokens` is all that it may send."""
        asked, found = self.question(), list[Record]()
        for number in range(_ROUNDS):
            if (tokens := tokens - estimated_tokens(asked)) < 0:
                return
            answer = schema.checked((yield asked), schema.Diagnoses)
            with self.db.writing():
                refused = self._keep(answer)
                seen = ((lead.key, len(lead.sessions)) for lead in self.leads if lead.recurs)
                diagnoses.note_considered(self.db, self.project, seen)
            # What the first round wrote is always seen again, whole and with its counts.
            wants_more = refused or answer.look_up or (number == 0 and answer.suggestions)
            spare = tokens - estimated_tokens(self.question(*found, *refused, is_first=False))
            if not wants_more or spare < 0 or number == _ROUNDS - 1:
                return
            found += self._look_up(answer.look_up, min(spare * BYTES_A_TOKEN - 500, self.room // 3))
            is_last = number == _ROUNDS - 2 or spare < tokens // 2
            last: list[Record] = [{"note": "this is the last round"}] if is_last else []
            asked = self.question(*found, *refused, *last, is_first=False)

    def _look_up(self, asked: list[schema.LookUp], room: int) -> Iterator[Record]:
        for each in asked[:_MOST_LOOK_UPS]:
            if room > 0:
                yield (answer := looked_up(self.view, each, room // 2))
                room -= size_of([answer])

    def _decided(self) -> Iterator[Record]:
        for item in ledger.suggestions(self.db):
            is_near = item.project in (self.project, EVERYWHERE) and item.status not in UNDECIDED
            if is_near and all(session in self.view.visible for session in item.session_ids):
                said: Record = {"their_reason": item.reason} if item.reason else {}
                remedy = one_line(item.remedy.text, 240)
                yield {"decided": item.status, "title": item.title, "remedy": remedy} | said

    def _standing(self) -> Iterator[Record]:
        names = {lead.key: name for name, lead in self.view.leads.items()}
        self._current = {}
        for proposal in candidates_in(self.view.facts, self.every_lead).standing:
            # A proof quotes its evidence, so all of that has to be the judge's to see.
            is_visible = all(session in self.view.visible for session in proposal.tally.sessions)
            if not proposal.once and (is_visible or proposal.source == "judged"):
                self._current[name := f"S{len(self._current) + 1}"] = proposal
                yield {
                    "current": name,
                    "by": "you" if proposal.source == "judged" else "a fixed rule of code",
                    "leads": [names[lead.key] for lead in proposal.leads if lead.key in names],
                    "sessions": sum(s in self.view.visible for s in proposal.tally.sessions),
                    "title": proposal.title,
                    "remedy": proposal.remedies[0].offer().fields,
                }

    def _uncited(self) -> list[str]:
        cited = {event for each in self._current.values() for event in each.tally.events}
        shown = self.view.leads.items()
        return [name for name, lead in shown if 2 * len(lead.events & cited) < len(lead.events)]

    def _keep(self, answer: schema.Diagnoses) -> list[Record]:
        """Store what passes. Returns what did not, each with why."""
        refused: list[Record] = []
        kept: list[Proposal] = []
        for advice in answer.suggestions[:_MOST_SUGGESTIONS]:
            if advice.confidence >= _LEAST_CONFIDENCE and (reasons := self._try(advice, kept)):
                refused.append(
                    {"refused": advice.model_dump(exclude_defaults=True), "because": reasons[:4]}
                )
        for drop in answer.drop:
            if (proposal := self._current.get(drop.id)) is not None:
                self._withdraw(proposal)
        return refused

    def _try(self, advice: schema.Advice, kept: list[Proposal]) -> list[str]:
        try:
            diagnosis = self._diagnosis(advice)
        except msgspec.ValidationError as error:
            return [f"its remedy does not fit the schema: {error}"]
        proposal = as_proposal(diagnosis, self.view.facts, self.every_lead)
        remedy = proposal.remedies[0]
        edited = {edit.file for edit in remedy.edits} if isinstance(remedy, Edit) else set()
        if unseen := edited - self.view.shown_files:
            return [
                f"you have not been shown the text of {name}; look it up" for name in sorted(unseen)
            ]
        if reasons := objections_to(proposal, self.view.facts):
            return reasons
        is_thin = len(proposal.tally.sessions) <= _FEW_SESSIONS
        if is_thin and advice.confidence < _LEAST_CONFIDENCE_ON_FEW:
            return []
        if any(
            _repeats(proposal, other) and type(remedy) is type(other.remedies[0]) for other in kept
        ):
            return []
        for name, other in self._current.items():
            is_reworded = other.source == "judged" and _repeats(proposal, other)
            if name == advice.replaces or (is_reworded and not advice.replaces):
                self._withdraw(other)
        self._add_up_from_now_on(diagnosis, proposal)
        diagnosis.sessions = proposal.tally.sessions[-9:]
        diagnoses.save(self.db, self.project, diagnosis)
        kept.append(proposal)
        return []

    def _diagnosis(self, advice: schema.Advice) -> Diagnosis:
        leads = [self.view.leads[name] for name in advice.leads if name in self.view.leads]
        events = {self.view.events[name] for name in advice.events if name in self.view.events}
        events |= {o.event for lead in leads for o in lead.occurrences[-200:]}
        matcher: dict[str, object] = {}
        if advice.probe and (command := plain(advice.probe.command, 100)):
            matcher["commands"] = [command]
        if advice.probe and (error := plain(advice.probe.error, 120)):
            matcher["error"] = error
        return Diagnosis(
            plain(advice.title, 400),
            plain(advice.why, 600),
            remedy_from(_made_inert(advice.remedy)).offer().fields,
            Probe([lead.key for lead in leads], sorted(events), matcher),
            advice.confidence * (2.5 if advice.stakes == "high" else 1.2),
            [],
        )

    def _add_up_from_now_on(self, diagnosis: Diagnosis, proposal: Proposal) -> None:
        """Turns that no topic holds become one, so that later readings count its new instances."""
        if proposal.is_of_turns and not any(lead.kind == TOPIC for lead in proposal.leads):
            topic = judging.add_topic(self.db, diagnosis.title)
            judging.tag(
                self.db, topic, record.events_by_id(self.db, diagnosis.probe.events).values()
            )
            diagnosis.probe.leads.append(f"{TOPIC}:{topic}")
            seen = [(f"{TOPIC}:{topic}", len(proposal.tally.sessions))]
            diagnoses.note_considered(self.db, self.project, seen)

    def _withdraw(self, proposal: Proposal) -> None:
        if proposal.source == "judged":
            diagnoses.delete(self.db, proposal.diagnosis)
        else:
            diagnoses.veto(self.db, self.project, proposal.leads[0].key)


def _repeats(one: Proposal, other: Proposal) -> bool:
    return overlap(one.probe.events, other.probe.events, of_both=True) >= _SAME_EVIDENCE


def _made_inert(node: object) -> object:
    if isinstance(node, dict):
        return {name: _made_inert(value) for name, value in node.items()}
    if isinstance(node, list):
        return [_made_inert(item) for item in node]
    return inert(redact(node)) if isinstance(node, str) else node
