"""A report or a sweep, from the synced record to what the user is told."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from counsel.advice import ledger
from counsel.capture.visibility import judgeable
from counsel.core import clock
from counsel.core.events import TERMINAL
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, TAKEN, Suggestion
from counsel.judge.choice import chosen_judge
from counsel.llm.judge import Judge, JudgeError, Question
from counsel.store import judging, signals, sources
from counsel.store import ledger as stored
from counsel.store.connection import Store
from counsel.store.judging import WaitingTurn
from counsel.store.signals import Scope
from counsel.store.stamps import Stamp

if TYPE_CHECKING:
    from counsel.judge.spend import Spent

DEFAULT_BATCHES = 20
LAST_ERROR = "background_error"  # of a sweep that nobody watched, until one succeeds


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

    def found_locally(self, items: list[Suggestion]) -> None: ...

    def allows(self, judge: str, turns: int, tokens: int) -> bool: ...

    def progress(self, spent: "Spent") -> None: ...


@dataclass
class Outcome:
    days: int
    sessions: int = 0
    prompts: int = 0
    judged_prompts: int = 0
    skipped_lines: int = 0
    turns_left: int = 0  # that the judge may read, and has not
    other_leads: int = 0  # that recur, and have no proven remedy
    local_because: str = ""  # why no judge took part
    failure: JudgeError | None = None
    suggestions: list[Suggestion] = field(default_factory=list)  # pending, the most costly first
    followed: list[Suggestion] = field(default_factory=list)  # accepted, with their verdicts
    warned: list[Suggestion] = field(default_factory=list)  # fixes that should not be in force

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        names = ("sessions", "prompts", "judged_prompts", "skipped_lines", "days", "other_leads")
        return {
            "coverage": {name: getattr(self, name) for name in names},
            "suggestions": [item.as_json() for item in self.suggestions[:most]],
            "verdicts": [item.as_json() for item in self.followed],
            "warnings": [item.as_json() for item in self.warned],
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
    outcome.other_leads = ledger.other_leads(db, _projects(db, sweep))
    own = [s for s in ledger.listed(db) if sweep.project in (None, s.project)]
    outcome.followed = [s for s in own if s.status in TAKEN and s.verdict and _is_news(db, s)]
    outcome.warned = [item for item in own if item.caution]
    return outcome


def _is_news(db: Store, item: Suggestion) -> bool:
    """A fix that has worked is mentioned for a week, and then left to the ledger."""
    if item.status != "adopted" or (item.verdict and item.verdict.relapsed):
        return True
    return clock.now() - stored.since_when(db, item) < 7 * clock.DAY


def payloads(db: Store, settings: Settings, sweep: Sweep) -> list[Question]:
    """What this sweep would send first. Follow-up questions depend on the answers."""
    from counsel.advice.docket import Docket

    ledger.bring_up_to_date(db, clock.last_days(sweep.days))
    judge = chosen_judge(settings, db.folder, even_if_absent=True)
    if judge is None or not sweep.judged:
        return []
    visible = _visible(db, settings, judge)
    return Docket(db, settings, sweep, judge, visible, _waiting(db, sweep, visible)).questions()


def waiting_turns(db: Store, settings: Settings, sweep: Sweep, judge: Judge) -> list[WaitingTurn]:
    return _waiting(db, sweep, _visible(db, settings, judge))


def _visible(db: Store, settings: Settings, judge: Judge) -> set[str]:
    return judgeable(db, settings, is_local=judge.is_local, since=0)


def _waiting(db: Store, sweep: Sweep, visible: Collection[str]) -> list[WaitingTurn]:
    window = clock.last_days(sweep.days)
    scope = Scope(sweep.project or EVERYWHERE, signals.agents_seen(db), window.since, window.until)
    return [turn for turn in judging.waiting_turns(db, scope) if turn.session in visible]


def _projects(db: Store, sweep: Sweep) -> list[str]:
    active = signals.activity(db, clock.last_days(sweep.days).since)
    return [sweep.project] if sweep.project else list(dict.fromkeys([*active, EVERYWHERE]))


def diagnosed(db: Store, project: str, visible: Collection[str]) -> Stamp:
    """Kept when nothing in a project needed the judge, as of its last review."""
    basis = (ledger.last_review(db, project), judging.answers(db), len(visible))
    return Stamp("diagnosed", basis, project=project)


def undiagnosed(db: Store, sweep: Sweep, visible: Collection[str]) -> list[str]:
    """The projects whose leads may have changed."""
    return [p for p in _projects(db, sweep) if not diagnosed(db, p, visible).holds(db)]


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
    visible = _visible(db, settings, judge)
    waiting = _waiting(db, sweep, visible)
    if not waiting and not undiagnosed(db, sweep, visible):
        return ""
    from counsel.advice.docket import Docket

    watcher.found_locally([s for s in ledger.pending(db, sweep.project) if s.current])
    was_allowed = Docket(db, settings, sweep, judge, visible, waiting).hear(watcher)
    return "" if was_allowed else "you declined the spend"
