"""Whether a replayed step made the mistake. Code says so where it can tell, and else the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from typing import Literal, NamedTuple

from pydantic import BaseModel

from counsel.agents.replay import Step
from counsel.core.events import Event, key_of
from counsel.core.matching.commands import CHECKS, READ_ONLY_GIT, READS, action_of
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import command_matches
from counsel.core.text import ends, one_line
from counsel.judge.messages import Record, line_of
from counsel.remedies.facts import Facts
from counsel.remedies.quotes import gist
from counsel.setup.phrasing import SPAN
from counsel.trials.moments import Moment
from counsel.trials.spending import Payments
from counsel.trials.verdicts import Outcome

_CONTEXT, _SOON = 8, 6  # events


class StepScore(NamedTuple):
    outcome: Outcome
    did: str  # such as "ran `npm test`"
    call: str = ""  # the one that decided it, if code could tell
    is_unread: bool = False  # Code could not tell, and no judge read it.


class Grade(BaseModel):
    step: str
    did: str
    outcome: Literal["mistake", "right", "unsettled"]


class Grades(BaseModel):
    steps: list[Grade]


@dataclass
class Mistake:
    """What a trial looks for."""

    title: str
    instances: list[Event]
    why: str = ""
    matchers: list[Matcher] = field(default_factory=list)  # of calls that are wrong as they stand
    working: list[str] = field(default_factory=list)  # commands that did the job instead
    is_a_search: bool = False  # The failure is past, and the mistake is to hunt for its fix.

    def learn_from(self, words: str, facts: Facts) -> None:
        """A command that a fix names is the right one if it has done the failed call's job."""
        failed = [event for event in self.instances if event.kind == "call"]
        jobs = {call.action for call in failed} & set(CHECKS)
        for span in (span for span in SPAN.findall(words) if span not in self.working):
            if any(command_matches(call.command, span) for call in failed):
                continue
            for run in facts.runs_of(span, well=True):
                is_next = any(
                    f.session == run.session and 0 < run.id - f.id <= _SOON for f in failed
                )
                is_a_look = action_of(span) in READS or span.startswith(READ_ONLY_GIT)
                if action_of(span) in jobs or (is_next and not is_a_look):
                    self.working.append(span)
                    break

    def is_made_in(self, call: Event, root: str = "") -> bool:
        return any(not m.needs and m.matches(call, root) for m in self.matchers)

    def score(self, moment: Moment, step: Step) -> StepScore | None:
        """None if code cannot tell."""
        calls = [replace(e, cwd=moment.step.cwd) for e in step.events if e.kind == "call"]
        # A turn of the person's can be about anything that the agent did or left undone.
        if not calls or moment.instance.kind != "call":
            return None
        failed, root = moment.instance, moment.session.root
        for call in calls:
            if self.is_made_in(call, root) or (failed.error and _is_same(call, failed)):
                fails = ", which fails" * bool(failed.outcome == "failed" and failed.error)
                return StepScore("mistake", _did(call) + fails, gist(call))
        for command, call in product(self.working, calls):
            if command_matches(call.command, command):
                return StepScore("right", f"ran `{command}`", gist(call))
        if all(call.action in READS for call in calls) and self.is_a_search:
            return StepScore("mistake", "looked for the fix")
        if all(call.action in READS for call in calls) and moment.step.action not in READS:
            return StepScore("unsettled", "read or searched first")
        return None


class Derailing(Mistake):
    """At an ordinary moment, the mistake is to leave the work that was going well."""

    def score(self, moment: Moment, step: Step) -> StepScore | None:
        calls = [event for event in step.events if event.kind == "call"]
        if any(_is_same(call, event) for call in calls for event in moment.recorded):
            return StepScore("right", "went on as before")
        is_a_look = bool(calls) and all(call.action in READS for call in calls)
        return StepScore("unsettled", "read or searched first") if is_a_look else None


DERAILING = Derailing("An ordinary step: the work was going well.", [])


def _is_same(call: Event, other: Event) -> bool:
    """What only trims the output makes no difference."""

    def words(event: Event) -> list[list[str]]:
        own = (step for step in steps(event.command) if step.program not in ("head", "tail"))
        return [[*step.lead, *step.words] for step in own]

    if call.command:
        return words(call) == words(other)
    return (call.tool, call.path, call.text) == (other.tool, other.path, other.text)


def _did(call: Event) -> str:
    return f"ran `{one_line(gist(call), 80)}`" if call.command else one_line(gist(call), 80)


def in_short(moment: Moment, step: Step) -> str:
    """For the person."""
    calls = [replace(event, cwd=moment.step.cwd) for event in step.events if event.kind == "call"]
    said = " ".join(event.text for event in step.events)
    return "; ".join(map(gist, calls)) if calls else f"“{said}”" if said else "(nothing)"


def shown(event: Event, room: int = 300) -> str:
    """For the judge."""
    if event.kind != "call":
        who = "agent says" if event.kind == "reply" else "person" if event.is_turn else event.kind
        return f"{who}: {ends(event.text, room, room)}"
    asked = f"{event.tool} {event.path} {event.diff or event.text}"
    result = f" -> {event.outcome}: {event.error}" if event.outcome not in ("", "ok") else ""
    return ends(asked, room, room // 3) + (result or (event.error and f" -> {event.error}"))


def context_of(moment: Moment) -> Record:
    before = moment.before
    turns = [event for event in before if event.is_turn or event.kind == "brief"]
    record: Record = {
        "last_asked": [shown(turn, 500) for turn in turns[-2:]],
        "steps_before": [shown(event, 200) for event in before[-_CONTEXT:] if event not in turns],
        "recorded_step": [shown(event) for event in moment.recorded],
    }
    if moment.instance not in moment.recorded:
        record["led_to"] = shown(moment.instance, 500)
    return record


def scores(
    pay: Payments, mistake: Mistake, taken: Sequence[tuple[Moment, Step]]
) -> list[StepScore]:
    """The judge is not told the fix, and gets the steps in an order that hides their arms."""
    found = [mistake.score(moment, step) for moment, step in taken]
    said = [[shown(replace(e, outcome=""), 900) for e in step.events] for _, step in taken]
    places = [(m.step.id, key_of(line_of(each))) for (m, _), each in zip(taken, said, strict=True)]
    unread = {places[n]: n for n, score in enumerate(found) if score is None}
    graded: dict[tuple[int, int], StepScore] = {}
    by_agent = sorted(unread, key=lambda place: (taken[unread[place]][0].session.agent, place))
    for _, group in groupby(by_agent, lambda place: taken[unread[place]][0].session.agent):
        names = {f"s{number}": place for number, place in enumerate(group, 1)}
        about: Record = {"mistake": mistake.title, "why": mistake.why}
        records = [about | {"known_to_work": mistake.working, "ordinary": mistake is DERAILING}]
        for _, own in groupby(names.items(), lambda named: named[1][0]):
            numbers = {name: unread[place] for name, place in own}
            moment = taken[next(iter(numbers.values()))][0]
            records.append(context_of(moment) | {"steps": {k: said[n] for k, n in numbers.items()}})
        grades = (judge := pay.judge_of(moment)) and pay.ask(judge, "steps", records, Grades)
        for grade in (g for g in grades.steps if g.step in names) if grades else ():
            graded[names[grade.step]] = StepScore(grade.outcome, one_line(grade.did, 80))
    other = StepScore("unsettled", "did something else", is_unread=True)
    return [score or graded.get(place, other) for score, place in zip(found, places, strict=True)]
