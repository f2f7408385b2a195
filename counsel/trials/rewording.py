"""After `no effect`: the judge rewords the fix, which is then tried on moments it has not seen."""

from pydantic import BaseModel

from counsel.advice import rewording
from counsel.advice.verify import objections_to_remedy
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.detect.leads import Tally, occurrence_of
from counsel.judge.answers import Clearances
from counsel.judge.messages import Record
from counsel.llm.judge import Judge
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.store.connection import Store
from counsel.trials.comparison import Taken
from counsel.trials.scoring import context_of, shown
from counsel.trials.spending import WITH, Payments, Person
from counsel.trials.trial import Bench, TrialResult, keep, name_of, try_fix

_MOST_SEEN = 2  # moments, so that even a small habit has others left
_KEPT = "Its words are as they were."


class Rewording(BaseModel):
    why: str
    words: str


def try_reworded(
    db: Store, settings: Settings, item: Suggestion, person: Person
) -> tuple[Rewording, TrialResult]:
    """The new words are kept only if they help. Raises DeclinedError."""
    old = remedy_from(item.remedy.fields)
    if not (item.tried and item.tried.verdict != "helps"):
        message = f"Suggestion {item.id} has no failed trial for the judge to learn from."
        raise CounselError(message, f"counsel try {item.id}")
    if isinstance(old, Edit) and item.fix.state in ("applied", "missing"):
        message = f"Suggestion {item.id} has already been written into your file."
        raise CounselError(message, f"First run counsel do {item.id} --undo")
    taken = try_fix(db, settings, item, person).friction.taken
    failed = [each for each in taken if each.arm == WITH and each.score.outcome != "right"]
    failed.sort(key=lambda each: each.score.outcome != "mistake")
    instances = list(dict.fromkeys(each.moment.instance.id for each in failed))
    pay = Payments(db, settings, key_of(f"reworded {name_of(item, old)}"), person)
    if not (failed and (judge := pay.judge_of(failed[0].moment))):
        raise CounselError("No judge is there, or no step went wrong with the fix.", _KEPT)
    most = _MOST_SEEN if len(item.probe.events) > 2 * _MOST_SEEN else 1
    agent = failed[0].moment.session.agent
    failed = [t for t in failed if t.moment.instance.id in instances[:most]]
    failed = [t for t in failed if t.moment.session.agent == agent]
    bench = Bench(db, pay, item, [*item.tried.seen, *instances[:most]])
    bench.plan(old)
    about: Record = {"mistake": item.title, "why": item.why, "words": rewording.wording_of(item)}
    records = [about | {"place": item.remedy.label}, *map(_record, failed)]
    if not (said := pay.ask(judge, "reword", records, Rewording)):
        raise pay.judge_failure or CounselError(_KEPT)
    new = old.reworded(words := said.words.strip())
    if refusal := _refusal(bench, pay, judge, old, new):
        raise CounselError(f"The judge's new words were refused: {refusal}.", _KEPT)
    result = bench.run(new)
    if result.trial.verdict == "helps":
        rewording.reword(db, item.id, words)
        keep(db, item.id, result.trial)
    return said, result


def _record(taken: Taken) -> Record:
    return context_of(taken.moment) | {"steps": [shown(event) for event in taken.step.events]}


def _refusal(bench: Bench, pay: Payments, judge: Judge, old: Remedy, new: Remedy) -> str:
    """They are held to all that any words of the judge's are."""
    if new == old or not new.prose().strip():
        return "they are no different"
    sessions = bench.facts.sessions
    cited = (event for event in bench.mistake.instances if event.session in sessions)
    tally = Tally(occurrence_of(event, sessions[event.session]) for event in cited)
    if objections := objections_to_remedy(new, tally, bench.facts, "judged"):
        return objections[0]
    said = pay.ask(judge, "safety", [{"remedy": "S1", **new.offer().fields}], Clearances)
    dangers = {each.danger for each in said.remedies} if said else set()
    return "" if dangers == {"none"} else "they were not found safe"
