"""What a report or a sweep is asked to do, and what may be waiting for each judge."""

from typing import NamedTuple

from counsel.advice import ledger
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.judge.choice import Seat
from counsel.store import judged_proposals, judging, signals
from counsel.store.connection import Store
from counsel.store.judging import WaitingTurn
from counsel.store.signals import Scope
from counsel.store.stamps import Stamp

DEFAULT_BATCHES, MOST_SHOWN = 20, 3


class Sweep(NamedTuple):
    days: int
    project: str | None = None
    batches: int | None = DEFAULT_BATCHES  # None for all
    one_pass: bool = False  # a report: only the most telling slice
    judged: bool = True
    allowance: int | None = None  # tokens; set only in the background
    first: str | None = None  # the project that the command was typed in
    may_widen: bool = False  # from that project, to what is for every project

    @property
    def is_quick(self) -> bool:
        return self.one_pass or self.allowance is not None


class Sending(NamedTuple):
    judges: list[str]
    turns: int  # at most, since a report has room for only the most telling
    tokens: int  # at most
    reads_files: bool
    so_far: list[Suggestion]


class Watcher:
    """Someone to tell how a sweep is going. In the background nobody listens."""

    def waiting(self) -> None:
        """Another sweep is running."""

    def may_read_files(self) -> bool | None:
        """For the owner of an older store. None if there is nobody to ask."""
        return None

    def allows(self, sending: Sending) -> bool:
        return True

    def begun(self) -> None:
        """The first requests have left."""

    def passed(self, item: Suggestion) -> None:
        """It has passed every check, and more may follow."""

    def ended(self) -> None:
        """The judge has finished. The record has to be whole once this returns."""


class Backlog(NamedTuple):
    """What may be waiting for one judge."""

    seat: Seat
    visible: set[str]  # sessions
    turns: list[WaitingTurn]
    projects: list[str]  # in which something has changed since it last had nothing to do


def work_for(db: Store, settings: Settings, sweep: Sweep, seat: Seat) -> Backlog:
    from counsel.capture.judgeable import judgeable

    vendor = None if seat.judge.is_local else seat.reads
    visible = judgeable(db, settings, vendor, seat.provider, seat.named)
    window = clock.last_days(sweep.days)
    scope = Scope(sweep.project or EVERYWHERE, signals.agents_seen(db), window.since, window.until)
    turns = [turn for turn in judging.waiting_turns(db, scope) if turn.session in visible]
    work, unread = Backlog(seat, visible, turns, []), {turn.project for turn in turns}
    changed = (
        p
        for p in [*projects_in(db, sweep), *[EVERYWHERE] * widens(db, sweep)]
        if p in unread or not settled(db, sweep, work, p).holds(db)
    )
    return work._replace(projects=list(changed))


def widens(db: Store, sweep: Sweep) -> bool:
    """Whether one project's report has reason to put what is for every project to the judge."""
    if not (sweep.may_widen and sweep.project):
        return False
    own = signals.session_ids(db, sweep.project)
    personal = (set(topic.sessions) for topic in judging.topics(db) if topic.is_personal)
    is_waiting = judged_proposals.at_stage(db, EVERYWHERE, "asked", "proposed", "doubted")
    return bool(is_waiting) or any(each & own and each - own for each in personal)


def settled(db: Store, sweep: Sweep, work: Backlog, project: str) -> Stamp:
    """Kept when nothing in a project needed that judge, as of its last review."""
    basis = (ledger.last_review(db, project), judging.answers(db), len(work.visible))
    return Stamp(f"settled/{work.seat.agent}/{sweep.is_quick}", basis, project=project)


def projects_in(db: Store, sweep: Sweep) -> list[str]:
    active = signals.activity(db, clock.last_days(sweep.days).since)
    return [sweep.project] if sweep.project else list(dict.fromkeys([*active, EVERYWHERE]))
