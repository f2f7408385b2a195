"""The conversation in which the judge closes every lead, by a proposal or by a reason."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import msgspec

from counsel.advice import everywhere, worth
from counsel.advice.gathering import leads_in_view
from counsel.advice.proofs.registry import proven
from counsel.advice.proposals import Proposal, overlap
from counsel.advice.verify import objections_to
from counsel.audit import judged
from counsel.core.paths import bundled
from counsel.core.suggestions import EVERYWHERE, UNDECIDED, Probe
from counsel.core.text import one_line
from counsel.detect.leads import Lead
from counsel.judge import cases, drafts, setup_records
from counsel.judge.budget import BYTES_A_TOKEN, Budget
from counsel.judge.cases import Case
from counsel.judge.conversation import NextTool, NotYetError, Role
from counsel.judge.drafts import AnyRemedy, Quote
from counsel.judge.failed_fixes import FailedFixes
from counsel.judge.file_tools import LogTool, commits, listing
from counsel.judge.messages import Record, lines_of, plain, size_of
from counsel.judge.tools import LONGEST_RESULT, RefusalError, fitted
from counsel.judge.view import View
from counsel.search.past_friction import PastFriction
from counsel.store import judged_proposals, ledger
from counsel.store.judged_proposals import JudgedProposal
from counsel.store.signals import TOPIC

_SAME_EVIDENCE = 0.8
# Kept for the doubter and the safety check: to begin at all, and for each proposal.
_TO_DOUBT, _FOR_EACH = 26_000, 5_000
_FOR_TOPICS = 120_000
_MOST_AT_ONCE = 40
_NO_REASON = "The judge gave no reason."


# By these, two judges' advice is joined without either seeing the other's.
Request = Literal[
    "branches and commits",
    "opening a pull request",
    "a pull request's description",
    "a review before it is done",
    "handling review comments",
    "checking CI",
    "lint or formatting",
    "more tests",
    "trying it for real",
    "documentation",
    "a release",
    "going on without asking",
    "where things are",
    "other",
]


class Matching(msgspec.Struct):
    """For calls only: how code can know a later instance. The start of its `command`, and words
    of its `error`."""

    command: str = ""
    error: str = ""


class ProposeTool(msgspec.Struct, kw_only=True):
    """One suggestion. Code answers at once with its true counts, or with every reason to refuse
    it. `closes`: the leads that it answers. Its instances are the `events` that you list, and those
    whose ids `sql` selects. `quotes`: two or three, from different sessions, that show the friction
    to someone who reads nothing else, and the line of a file that causes it, if one does.
    `replaces`: the id of a standing suggestion that it improves on. `asks_for`: what the person
    keeps asking for or supplying, if one of these fits it well."""

    closes: list[str] = []
    events: list[int] = []
    sql: str = ""
    quotes: list[Quote]
    title: str
    why: str
    remedy: AnyRemedy
    probe: Matching | None = None
    replaces: str = ""
    asks_for: Request = "other"


class Dropped(msgspec.Struct):
    ids: list[str]
    reason: str


class DropTool(msgspec.Struct):
    """Close leads that deserve no advice, or withdraw standing suggestions. The person can read
    each reason, so give one short sentence."""

    drops: list[Dropped]


class MarkTool(msgspec.Struct):
    """Mark lines of the setup for the audit. `next` says when and how."""

    marks: list[judged.Marking]


class Investigator(Role):
    name = "investigator"

    def __init__(self, view: View, budget: Budget, window: int, *, is_quick: bool) -> None:
        super().__init__(view, budget, window)
        self.is_reading = False  # Topics are still to come.
        self.to_be_read = 0
        self.is_doubted = False  # The doubter has been briefed.
        self._db, self._is_quick = view.facts.db, is_quick
        # A quick pass has little room to look, so a sweep thinks again about what it dropped.
        self._dropper = f"{view.judge}, quickly" if is_quick else view.judge
        self._audits = not is_quick and judged.is_due(view.facts, view.markable)
        self._has_audited = self._has_looked_around = self._has_had_topics = False
        self._whole = min(budget.left, window)
        self._given: dict[str, Case] = {}
        self._open: set[str] = set()
        self._failed = FailedFixes(view)
        self.gather()

    def gather(self) -> None:
        self.every_lead = leads_in_view(self.view.facts)
        self._leads = cases.visible_leads(self.view, self.every_lead)
        if self.view.project == EVERYWHERE:  # That it shows in several has to be visible too.
            self._leads = everywhere.across_projects(
                self._db, self._leads, apart=not self._is_quick
            )
        self._failed.gather()
        wider = everywhere.preferences(self._db, self.view.project)
        # The leads of a fix that has failed, in work or in a trial, are looked into with that fix.
        own = (item for item in ledger.suggestions(self._db) if item.project == self.view.project)
        spoken_for = [
            *wider,
            *(s for s in own if s.has_failed or judged_proposals.answer_to(self._db, s)),
        ]
        self._answered = {key for item in spoken_for for key in item.probe.leads}

    @property
    def acts(self) -> Mapping[type[Any], Callable[[Any], str]]:
        return {
            ProposeTool: self._propose,
            DropTool: self._drop,
            MarkTool: self._mark,
            NextTool: self._next,
        }

    @property
    def reserved(self) -> int:
        waiting = judged_proposals.at_stage(self._db, self.view.project, "proposed")
        expected = len(waiting) + max(2, min(len(self._open) // 3, 6))
        return self.to_be_read + _TO_DOUBT * (not self.is_doubted) + _FOR_EACH * expected

    @property
    def room_to_look(self) -> int:
        is_more_to_come = self.is_reading or not self._has_had_topics
        return self.room - is_more_to_come * min(_FOR_TOPICS, self._whole // 5)

    def waiting(self) -> list[Case]:
        """Those that are new, or have gone on since they were closed, and are not yet given."""
        given = {lead.key for case in self._given.values() for lead in case.leads} | self._answered
        due = [lead for lead in self._leads if lead.key not in given and self._is_due(lead)]
        return [
            case for case in cases.merged(due) if not (self.is_reading and case.lead.is_of_turns)
        ]

    def _is_due(self, lead: Lead) -> bool:
        # Two topics that were named apart may be one.
        is_nearly = lead.kind == TOPIC and len(lead.sessions) > 1
        judges, project = {self.view.judge, self._dropper}, self.view.project
        closings = (
            judged_proposals.closing_of(self._db, project, lead.key, each) for each in judges
        )
        then = max(closings, key=lambda closing: closing.at)
        later = {o.session for o in lead.occurrences if o.at > then.at}
        return (lead.needs_a_judge or is_nearly) and len(later) >= max(2, then.sessions / 2)

    @property
    def urgency(self) -> float:
        own = (case.lead for case in self.waiting())
        burden = sum(lead.burden for lead in own if lead.recurs and lead.kind != "started")
        return self._audits + len(self._failed.waiting) + burden

    def briefing(self) -> Iterator[Record]:
        view, room = self.view, self.room_to_brief
        records = [setup_records.heading(view), *setup_records.instructions(view, room * 2 // 5)]
        records += setup_records.index(view, min(room // 9, 20_000))
        if names := listing(view.tracked, 45):
            records.append({"tracked_files": fitted(names, room // 80)[0]})
        if view.reads_files and (
            log := [c.rpartition(" [")[0][8:] for c in commits(view, LogTool())]
        ):
            records.append({"latest_commits": fitted(log, room // 80)[0]})
        records += self._advice()
        records += self._give(min((room - size_of(records)) // 4, 70_000))
        records += cases.scattered(view, self._leads, min(room // 30, 14_000))
        left = room - size_of(records) - (self.room - self.room_to_look)
        yield from records
        yield {"tokens_of_look_ups_for_these_leads": max(0, left) // BYTES_A_TOKEN}

    def _advice(self) -> Iterator[Record]:
        view = self.view
        for item in ledger.suggestions(self._db):
            is_near = item.project in (view.project, EVERYWHERE) and item.status not in UNDECIDED
            if is_near and all(session in view.visible for session in item.session_ids):
                said: Record = {"their_reason": item.reason} if item.reason else {}
                remedy = one_line(item.remedy.text, 240)
                yield {"decided": item.status, "title": item.title, "remedy": remedy} | said
        for name, each in self._standing().items():
            remedy = one_line(str(each.remedy), 400)
            yield {"standing": name, "title": each.title, "remedy": remedy}

    def _standing(self) -> dict[str, JudgedProposal]:
        own = judged_proposals.advice(self._db, self.view.project)
        seen = (d for d in own if all(session in self.view.visible for session in d.sessions))
        return {f"S{each.id}": each for each in seen if each.stage != "refused"}

    def _give(self, room: int) -> list[Record]:
        waiting, self._has_had_topics = self.waiting()[:_MOST_AT_ONCE], not self.is_reading
        records = cases.within(self.view, waiting, room)
        for case, record in zip(waiting, records, strict=False):
            self._given[case.name] = case
            self._open.add(case.name)
            self.view.copy.add_lead(case.name, (e for lead in case.leads for e in lead.events))
            if drafted := next(self._proofs(case), None):
                record["code_suggests"] = one_line(drafted.remedies[0].described(), 300)
        return [*records, *self._background([case.lead for case in waiting[: len(records)]])]

    def _proofs(self, case: Case) -> Iterator[Proposal]:
        """A proof quotes its evidence, so all of that has to be the judge's to see."""
        keys = {lead.key for lead in case.leads}
        for proposal in proven(self.every_lead, self.view.facts, keys):
            is_visible = all(session in self.view.visible for session in proposal.tally.sessions)
            named = (e["file"] for e in proposal.remedies[0].offer().fields.get("edits", ()))
            if is_visible and all(map(self.view.file, named)):
                yield from [] if objections_to(proposal, self.view.facts) else [proposal]

    def _background(self, leads: list[Lead]) -> list[Record]:
        """Like friction from before the window. It has no ids, so it cannot be cited."""
        view = self.view
        past = PastFriction(self._db, view.project, view.facts.scope.since, view.visible)
        events = view.events(lead.occurrences[-1].event for lead in leads)
        lines = past.similar(event.error or event.text for event in events.values())
        return [{"before_the_window": lines}] if lines else []

    @property
    def _unclosed(self) -> str:
        return " ".join(sorted([*self._open, *self._failed.owed]))

    def has_work(self) -> bool:
        if self.is_reading:  # It must not end before it has had the topics.
            raise NotYetError
        is_audit_due = self._audits and not self._has_audited
        return bool(self._unclosed or self._failed.waiting or self.waiting() or is_audit_due)

    def _next(self, _: NextTool) -> str:
        if self._unclosed:
            return f"Still open: {self._unclosed}. Close each with `propose` or `drop`."
        if records := self._failed.give(min(self.room // 2, LONGEST_RESULT)):
            return bundled("prompts", "failed_fix.md") + lines_of(records)
        if self.is_reading and not self.waiting():
            raise NotYetError
        if records := self._give(min(self.room // 2, LONGEST_RESULT)):
            return f"More leads. Close each, and then call `next`.\n{lines_of(records)}"
        if self._given and not self._has_looked_around and self.room > 2 * _FOR_EACH:
            self._has_looked_around = True
            return bundled("prompts", "look_around.md")
        if self._audits and not self._has_audited and self.room > 2 * _FOR_EACH:
            self._has_audited = True
            return judged.task(self.view.facts, self.view.markable)
        return "You have finished. Say “done”, and nothing else."

    def _propose(self, given: ProposeTool) -> str:
        view, standing, owed = self.view, self._standing(), self._failed.owed
        if unknown := [name for name in given.closes if name not in {*self._given, *owed}]:
            raise RefusalError(f"no lead has the id {unknown[0]}")
        failed = next((owed[name] for name in given.closes if name in owed), None)
        if failed and (given.replaces or len(set(given.closes)) > 1):
            raise RefusalError(f"a remedy for {failed.name} closes and replaces nothing else")
        if given.replaces and given.replaces not in standing:
            raise RefusalError(f"no standing suggestion has the id {given.replaces}")
        probe = given.probe or Matching()
        matcher: dict[str, object] = (
            {"commands": [plain(probe.command, 100)]} if probe.command else {}
        )
        matcher |= {"error": plain(probe.error, 120)} if probe.error else {}
        title, why = plain(given.title, 400), plain(given.why, 700)
        proposed = JudgedProposal(title, why, {}, Probe(matcher=matcher), 1, [], stage="proposed")
        proposed.judge, proposed.asks_for = view.judge, given.asks_for.removeprefix("other")
        if failed:
            proposed.id, proposed.setback, standing = failed.asked.id, failed.asked.setback, {}
        else:
            proposed.closes = [each.key for n in given.closes for each in self._given[n].leads]
        proposed.replaces = standing[given.replaces].id if given.replaces else 0
        drafts.set_remedy(proposed, given.remedy)
        drafts.set_quotes(view, proposed, given.quotes)
        drafts.rest_on(proposed, drafts.instances(view, given.events, given.sql), self._leads)
        proposal = drafts.verified(view, proposed, self.every_lead)
        for name, other in standing.items():
            is_same = overlap(proposed.probe.events, other.probe.events, of_both=True)
            is_same_kind = (
                other.remedy["kind"] == proposed.remedy["kind"] or not proposal.is_of_turns
            )
            if is_same >= _SAME_EVIDENCE and is_same_kind and name != given.replaces:
                raise RefusalError(f"{name} rests on the same events; give it as `replaces`")
        if (old := standing.get(given.replaces)) and not old.is_shown:
            proposed.replaces, proposed.closes = old.replaces, [*old.closes, *proposed.closes]
            judged_proposals.delete(self._db, old.id)
        judged_proposals.save(self._db, view.project, proposed)
        if failed:
            del self._failed.owed[failed.name]
        else:
            self._close(given.closes, "", view.judge)
        small = worth.shortfall(proposal)
        warning = (
            f" It is shown only if it lets broken work through, since {small}." if small else ""
        )
        return f"S{proposed.id} goes to the doubter. {drafts.figures(view, proposal)}{warning}"

    def _drop(self, given: DropTool) -> str:
        standing, unknown, owed = self._standing(), [], self._failed.owed
        for each in given.drops:
            reason = plain(each.reason, 300) or _NO_REASON
            unknown += [n for n in each.ids if n not in {*standing, *self._given, *owed}]
            self._failed.drop(each.ids, reason)
            self._close([name for name in each.ids if name in self._given], reason, self._dropper)
            for name in (name for name in each.ids if name in standing):
                judged_proposals.refuse(self._db, self.view.project, standing[name], reason)
        wrong = f"Nothing has the id {', '.join(unknown[:5])}. " if unknown else ""
        return wrong + (f"Still open: {self._unclosed}." if self._unclosed else "Call `next`.")

    def _close(self, names: list[str], reason: str, judge: str) -> None:
        for name in names:
            self._open.discard(name)
            for lead in self._given[name].leads:
                closing = judged_proposals.Closing(
                    len(lead.sessions), lead.occurrences[-1].at, reason
                )
                judged_proposals.close(self._db, self.view.project, lead.key, judge, closing)

    def _mark(self, given: MarkTool) -> str:
        view = self.view
        cited = view.events(event for mark in given.marks for event in mark.events)
        return judged.keep(view.facts, view.markable, cited, given.marks)

    def end(self, *, is_finished: bool) -> None:
        """What a judge passed over stays a lead. It is not sent again until it has grown."""
        super().end(is_finished=is_finished)
        if not is_finished or self.room <= 2 * _FOR_EACH:
            return
        with self._db.writing():
            self._failed.drop_the_rest(_NO_REASON)
            rest = {case.name: case for case in self.waiting()}
            self._given |= rest
            self._close([*self._open, *rest], "", self._dropper)
            if self._audits:
                judged.note_done(self.view.facts, self.view.markable)
