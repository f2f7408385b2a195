"""The judge moves a moment back to the step that went wrong, which can be long before its cost."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from pydantic import BaseModel

from counsel.core.events import Event
from counsel.core.matching.commands import READS
from counsel.judge.messages import Record
from counsel.trials.moments import Moment
from counsel.trials.scoring import Mistake, shown
from counsel.trials.spending import Payments

_MOST_STEPS = 40


class Pick(BaseModel):
    instance: str
    why: str
    step: str


class Picks(BaseModel):
    instances: list[Pick]


def picked(pay: Payments, mistake: Mistake, moments: Sequence[Moment]) -> list[Moment]:
    """With no answer from a judge, a moment stays where it is."""
    found = []
    by_agent = sorted(moments, key=lambda moment: moment.session.agent)
    for _, group in groupby(by_agent, lambda moment: moment.session.agent):
        own = {f"i{number}": moment for number, moment in enumerate(group, 1)}
        records: list[Record] = [{"mistake": mistake.title, "why": mistake.why}]
        records += [{"instance": name} | _record(moment) for name, moment in own.items()]
        picks = (judge := pay.judge_of(own["i1"])) and pay.ask(judge, "moments", records, Picks)
        chosen = {pick.instance: pick.step for pick in picks.instances} if picks else {}
        for name, moment in own.items():
            steps = _choices(moment)
            if name not in chosen:
                found.append(moment)
            elif step := steps.get(chosen[name]):
                found.append(pay.moments.at(moment, step, moment.instance))
            else:
                reason = "the judge found no step at which the agent went wrong"
                pay.moments.left_out[moment.instance.id] = reason
    return list({moment.recorded[0].id: moment for moment in found}.values())


def _choices(moment: Moment) -> dict[str, Event]:
    """The agent's steps since the person last spoke. In a long turn, its looks are left out."""
    earlier = reversed([event for event in moment.events if event.id <= moment.step.id])
    turn = list(takewhile(lambda event: event.kind not in ("prompt", "slash", "brief"), earlier))
    own = [event for event in reversed(turn) if event.kind in ("call", "reply")]
    if len(own) > _MOST_STEPS:
        own = [e for e in own[:-1] if e.kind == "call" and e.action not in READS] + own[-1:]
    half = _MOST_STEPS // 2
    return {f"e{event.id}": event for event in own[:half] + own[half:][-half:]}


def _record(moment: Moment) -> Record:
    asked = [e for e in moment.before if e.is_turn or e.kind == "brief"][-2:]
    return {
        "last_asked": [shown(turn, 300) for turn in asked],
        "steps": {
            name: shown(e, 300 if e == moment.step else 100) for name, e in _choices(moment).items()
        },
        "led_to": shown(moment.instance, 400),
    }
