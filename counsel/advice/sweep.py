"""A report or a sweep, from the synced record to what the user is told."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from counsel.advice import ledger
from counsel.capture.privacy import judgeable
from counsel.core import clock
from counsel.core.events import TERMINAL
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, TAKEN, Suggestion
from counsel.llm.choice import chosen_judge
from counsel.llm.judge import Judge, JudgeError, Question
from counsel.store import judging, signals, sources
from counsel.store import ledger as stored
from counsel.store.connection import Store
from counsel.store.judging import WaitingTurn
from counsel.store.signals import Scope

if TYPE_CHECKING:
    from counsel.advice.digest import Digest
    from counsel.advice.judging import Spent

DEFAULT_BATCHES = 20
LAST_ERROR = "background_error"  # of a sweep that nobody watched, until one succeeds
_ONE_PASS = 1.5  # batches' worth


@dataclass(frozen=True)
class Sweep:
    days: int
    project: str | None = None
    batches: int | None = DEFAULT_BATCHES  # None for all
    one_pass: bool = False  # a report: only the most telling slice
    judged: bool = True
    allowance: int | None = None  # tokens; set only in the background


class Watcher(Protocol):
    """Someone to tell how a sweep is going."""

    def waiting(self) -> None: ...

    def allows(self, judge: str, batches: int, turns: int, tokens: int) -> bool: ...

    def progress(self, spent: "Spent") -> None: ...


@dataclass
class Outcome:
    days: int
    sessions: int = 0
    prompts: int = 0
    judged_prompts: int = 0
    skipped_lines: int = 0
    turns_left: int = 0  # that the judge may read, and has not
    local_because: str = ""  # why no judge took part
    failure: JudgeError | None = None
    suggestions: list[Suggestion] = field(default_factory=list)  # pending, the most costly first
    followed: list[Suggestion] = field(default_factory=list)  # accepted, with their verdicts

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        names = ("sessions", "prompts", "judged_prompts", "skipped_lines", "days")
        return {
            "coverage": {name: getattr(self, name) for name in names},
            "suggestions": [item.as_json() for item in self.suggestions[:most]],
            "verdicts": [item.as_json() for item in self.followed],
            "local_because": self.local_because or None,
            "judge_error": self.failure and self.failure.message,
        }


def run_sweep(db: Store, settings: Settings, sweep: Sweep, watcher: Watcher) -> Outcome:
    outcome, window = Outcome(sweep.days), clock.last_days(sweep.days)
    ledger.bring_up_to_date(db, window)
    judge = chosen_judge(settings, db.folder) if sweep.judged else None
    if judge:
        try:
            outcome.local_because = _in_turn(db, settings, sweep, judge, watcher)
        except JudgeError as error:
            outcome.failure = error
        if not outcome.local_because and (sweep.allowance is not None or not outcome.failure):
            db.put(LAST_ERROR, outcome.failure.message if outcome.failure else "")
        ledger.bring_up_to_date(db, window)
        outcome.turns_left = len(waiting_turns(db, settings, sweep, judge))
    elif sweep.judged and settings.judge != "off":
        outcome.local_because = "claude is not installed"
    else:
        outcome.local_because = "the judge is off"
    agents = [agent for agent in signals.agents_seen(db) if agent != TERMINAL]
    scope = Scope(sweep.project or EVERYWHERE, agents, window.since, window.until)
    outcome.sessions, outcome.prompts, outcome.judged_prompts = signals.coverage(db, scope)
    outcome.skipped_lines = sources.skipped_lines(db)
    outcome.suggestions = [s for s in ledger.pending(db, sweep.project) if s.current]
    taken = [s for s in stored.suggestions(db) if s.status in TAKEN and s.verdict]
    outcome.followed = [s for s in taken if sweep.project in (None, s.project) and _is_news(db, s)]
    return outcome


def _is_news(db: Store, item: Suggestion) -> bool:
    """A fix that has worked is mentioned for a week, and then left to the ledger."""
    if item.status != "adopted" or (item.verdict and item.verdict.relapsed):
        return True
    return clock.now() - stored.history(db, item.id)[-1].at < 7 * clock.DAY


def payloads(db: Store, settings: Settings, sweep: Sweep) -> list[Question]:
    """What this sweep would send first. Follow-up questions depend on the answers."""
    from counsel.advice.judging import question_for

    ledger.bring_up_to_date(db, clock.last_days(sweep.days))
    judge = chosen_judge(settings, db.folder, even_if_absent=True)
    if judge is None or not sweep.judged:
        return []
    return [question_for(digest) for digest in _digests(db, settings, sweep, judge)]


def waiting_turns(db: Store, settings: Settings, sweep: Sweep, judge: Judge) -> list[WaitingTurn]:
    scope = _judged_scope(db, settings, sweep, judge)
    allowed = judgeable(db, settings, is_local=judge.is_local, since=scope.since)
    return [turn for turn in judging.waiting_turns(db, scope) if turn.session in allowed]


def _judged_scope(db: Store, settings: Settings, sweep: Sweep, judge: Judge) -> Scope:
    """A judge sees only what its vendor already saw, unless the settings widen that."""
    window = clock.last_days(sweep.days)
    agents = signals.agents_seen(db) if judge.is_local else settings.judge_agents
    return Scope(sweep.project or EVERYWHERE, agents, window.since, window.until)


def _in_turn(db: Store, settings: Settings, sweep: Sweep, judge: Judge, watcher: Watcher) -> str:
    """Judge under the sweep lock, so that nothing is read twice. Says why not, if it did not."""
    with locked(db.folder, "sweep", wait=False) as held:
        if held:
            return _judge(db, settings, sweep, judge, watcher)
    if sweep.allowance is not None:
        return "another sweep is running"
    watcher.waiting()
    with locked(db.folder, "sweep"):
        return _judge(db, settings, sweep, judge, watcher)


def _judge(db: Store, settings: Settings, sweep: Sweep, judge: Judge, watcher: Watcher) -> str:
    digests = _digests(db, settings, sweep, judge)
    if not digests and all(topic.settled for topic in judging.topics(db).values()):
        return ""
    from counsel.advice.judging import Hearing, Spent, estimated_tokens, question_for

    tokens = sum(estimated_tokens(question_for(digest)) for digest in digests)
    turns = sum(len(digest.turns) for digest in digests)
    if digests and not watcher.allows(judge.name, len(digests), turns, tokens):
        return "you declined the spend"
    agents = _judged_scope(db, settings, sweep, judge).agents
    Hearing(db, judge, agents, Spent(), watcher.progress, sweep.allowance).hear(digests)
    return ""


def _digests(db: Store, settings: Settings, sweep: Sweep, judge: Judge) -> list["Digest"]:
    scope = _judged_scope(db, settings, sweep, judge)
    if not (waiting := waiting_turns(db, settings, sweep, judge)):
        return []
    from counsel.advice.digest import Digester
    from counsel.judge.batches import in_batches, most_telling

    if sweep.one_pass:
        batches = [most_telling(waiting, int(_ONE_PASS * judge.batch_bytes))]
    else:
        batches = in_batches(waiting, judge.batch_bytes)[: sweep.batches]
    digester = Digester(db, scope.agents, judge.batch_bytes, scope.since)
    return [digester.digest(batch) for batch in batches]
