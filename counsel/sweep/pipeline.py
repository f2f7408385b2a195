"""The whole pipeline: `run_sweep` takes the synced record to what the person is told.

    record -> gather -> investigate -> verify -> ledger -> act -> measure

`counsel.capture` records, and only the person acts, through `counsel.remedies`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from counsel.advice import ledger, news
from counsel.advice.lead_lists import OpenLead, open_leads
from counsel.advice.results import Result, result_of
from counsel.core import clock
from counsel.core.events import TERMINAL
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, TAKEN, Suggestion
from counsel.judge.budget import Spent
from counsel.judge.choice import Seat, absence, seats, unagreed_billing
from counsel.llm.judge import JudgeError
from counsel.store import ledger as stored
from counsel.store import signals, sources
from counsel.store.connection import Store
from counsel.store.signals import Scope
from counsel.sweep.request import Sweep, Watcher, projects_in, work_for
from counsel.sweep.unjudged import way_to_a_judge

LAST_ERROR = "background_error"  # of a sweep that nobody watched, until one succeeds


@dataclass
class Outcome:
    days: int
    sessions: int = 0
    prompts: int = 0
    judged_prompts: int = 0
    skipped_lines: int = 0
    turns_left: int = 0  # that a judge may read, and has not
    local_because: str = ""  # why no judge took part
    logged_out: list[str] = field(default_factory=list)  # agents whose judge took no part
    way_to_a_judge: str = ""  # for the sessions of agents that have none
    failure: JudgeError | None = None
    spent: Spent = field(default_factory=Spent)
    covered: list[str] = field(default_factory=list)  # projects with nothing left for a judge
    uncovered: list[str] = field(default_factory=list)  # those that it had no room for
    suggestions: list[Suggestion] = field(default_factory=list)  # pending, the most costly first
    elsewhere: int = 0  # pending in other projects
    leads: list[OpenLead] = field(default_factory=list)
    followed: list[Suggestion] = field(default_factory=list)  # accepted, with their verdicts
    warned: list[Suggestion] = field(default_factory=list)  # fixes that should not be in force
    results: list[Result] = field(default_factory=list)  # of every fix
    new_verdicts: list[Result] = field(default_factory=list)  # that no report has led with
    removal: Result | None = None  # a fix that no longer serves, if it is time to say so

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        names = ("sessions", "prompts", "judged_prompts", "skipped_lines", "days")
        more = {"other_leads": len(self.leads), "judged_projects": self.covered}
        return {
            "coverage": {name: getattr(self, name) for name in names} | more,
            "suggestions": [item.as_json() for item in self.suggestions[:most]],
            "leads": [lead.as_json() for lead in self.leads],
            "verdicts": [item.as_json() for item in self.followed],
            "new_verdicts": [row.as_json() for row in self.new_verdicts],
            "warnings": [item.as_json() for item in self.warned],
            "tokens": vars(self.spent),
            "local_because": self.local_because or None,
            "way_to_a_judge": self.way_to_a_judge or None,
            "judge_error": self.failure and self.failure.message,
        }


def run_sweep(db: Store, settings: Settings, sweep: Sweep, watcher: Watcher) -> Outcome:
    outcome, window = Outcome(sweep.days), clock.last_days(sweep.days)
    # A fix for every project is measured in them all.
    only = None if sweep.may_widen and ledger.has_taken(db, EVERYWHERE) else sweep.project
    # Gather leads, prove what code can, verify it into the ledger, and measure the fixes.
    ledger.bring_up_to_date(db, window, only)
    writes = db.total_changes, db.data_version()
    judges = seats(settings, db.folder) if sweep.judged else []
    if sweep.allowance is not None:
        judges = [seat for seat in judges if not unagreed_billing(settings, seat)]
    if judges:
        # Read, investigate, doubt and clear. What passes is verified into the ledger too.
        _judge(db, settings, sweep, judges, watcher, outcome)
    else:
        outcome.local_because = absence(settings) if sweep.judged else "the judge is off"
        if sweep.judged and sweep.allowance is None:
            outcome.way_to_a_judge = way_to_a_judge(db, settings, sweep, [], {})
    watcher.ended()
    if (db.total_changes, db.data_version()) != writes:
        ledger.bring_up_to_date(db, window, only)
    if outcome.spent.shown and not (outcome.failure or outcome.turns_left or outcome.uncovered):
        _spare_the_next_run(db, settings, sweep, judges)
    _sum_up(db, sweep, outcome)
    return outcome


@contextmanager
def _turn(db: Store, sweep: Sweep, watcher: Watcher) -> Iterator[bool]:
    """The sweep lock, so that nothing is sent twice. A background sweep gives way."""
    with locked(db.folder, "sweep", wait=False) as held:
        if held or sweep.allowance is not None:
            yield held
            return
    watcher.waiting()
    with locked(db.folder, "sweep"):
        yield True


def _judge(
    db: Store,
    settings: Settings,
    sweep: Sweep,
    judges: list[Seat],
    watcher: Watcher,
    outcome: Outcome,
) -> None:
    version = db.data_version()
    works = [work_for(db, settings, sweep, seat) for seat in judges]
    used = set(signals.agents_seen(db))
    asked = (seat for seat in judges if used.intersection(seat.reads))
    obstacles = {seat.agent: why for seat in asked if (why := seat.obstacle())}
    works = [work for work in works if work.seat.agent not in obstacles]
    # An agent that the person no longer uses must not fail the one that they do.
    if sum(bool(work.visible) for work in works) > 1 and any(work.projects for work in works):
        absent = [w.seat for w in works if w.visible and w.seat.judge.is_logged_out()]
        outcome.logged_out = [seat.agent for seat in absent]
        works = [work for work in works if work.seat not in absent]
    judges = [work.seat for work in works]
    if sweep.allowance is None:
        outcome.way_to_a_judge = way_to_a_judge(db, settings, sweep, works, obstacles)
    seen = {session for work in works for session in work.visible}
    own = [p for p in projects_in(db, sweep) if p and seen & signals.session_ids(db, p)]
    if not own and (agents := signals.agents_seen(db)) and agents != [TERMINAL]:
        outcome.local_because = "no judge that is installed may see these sessions"
        return
    if any(work.projects for work in works):
        from counsel.sweep.schedule import Schedule

        with _turn(db, sweep, watcher) as is_ours:
            if not is_ours:
                outcome.local_because = "another sweep is running"
                return
            if db.data_version() != version:  # Another sweep may have read the same turns.
                works = [work_for(db, settings, sweep, seat) for seat in judges]
            schedule = Schedule(db, settings, sweep, works, outcome.spent)
            if not schedule.hear(watcher):
                outcome.local_because = "you declined the spend"
                return
        outcome.failure, outcome.uncovered = schedule.failure, schedule.uncovered
        works = [work_for(db, settings, sweep, seat) for seat in judges]
    error = outcome.failure.message if outcome.failure else ""
    if (sweep.allowance is not None or not error) and error != db.get(LAST_ERROR):
        db.put(LAST_ERROR, error)
    outcome.covered = [project for project in own if project not in outcome.uncovered]
    outcome.turns_left = sum(len(work.turns) for work in works)


def _spare_the_next_run(db: Store, settings: Settings, sweep: Sweep, judges: list[Seat]) -> None:
    """It would load the judge's code, which this run has, only to find nothing to send."""
    from counsel.sweep.schedule import Schedule

    works = [work_for(db, settings, sweep, seat) for seat in judges]
    Schedule(db, settings, sweep, works, Spent()).look_ahead()


def _sum_up(db: Store, sweep: Sweep, outcome: Outcome) -> None:
    window = clock.last_days(sweep.days)
    agents = [agent for agent in signals.agents_seen(db) if agent != TERMINAL]
    scope = Scope(sweep.project or EVERYWHERE, agents, window.since, window.until)
    outcome.sessions, outcome.prompts, outcome.judged_prompts = signals.coverage(db, scope)
    outcome.skipped_lines = sources.skipped_lines(db)

    def is_here(item: Suggestion) -> bool:
        """What is for every project is for the one that the person is in."""
        is_shared = item.project == EVERYWHERE and sweep.project == sweep.first
        return sweep.project in (None, item.project) or is_shared

    pending = [item for item in ledger.pending(db) if item.current]
    outcome.suggestions = list(filter(is_here, pending))
    outcome.elsewhere = len(pending) - len(outcome.suggestions)
    outcome.leads = open_leads(db, projects_in(db, sweep))
    own = list(filter(is_here, ledger.listed(db)))
    outcome.followed = [s for s in own if s.status in TAKEN and s.verdict and _is_news(db, s)]
    outcome.warned = [item for item in own if item.caution]
    outcome.results = [result_of(db, item) for item in own if item.status in TAKEN or item.applied]
    outcome.new_verdicts = news.new_verdicts(db, outcome.results)
    outcome.removal = news.removal_to_offer(db, outcome.results)


def _is_news(db: Store, item: Suggestion) -> bool:
    """A fix that has worked is mentioned for a week, and then left to the ledger."""
    if item.status != "adopted" or (item.verdict and item.verdict.relapsed):
        return True
    return clock.now() - stored.since_when(db, item) < 7 * clock.DAY
