"""Which projects go to which judge, in what order, and with how much room."""

from collections.abc import Iterator
from functools import partial

from counsel.advice import ledger
from counsel.advice.gathering import facts_in
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE
from counsel.judge import budget
from counsel.judge.batches import Turns, in_batches, most_telling, size
from counsel.judge.budget import BYTES_A_TOKEN, Budget, Spent
from counsel.judge.choice import absence, is_unasked, note_consent, reads_files, seats
from counsel.judge.inquiry import Inquiry
from counsel.judge.runner import Runner
from counsel.judge.view import View
from counsel.llm.judge import JudgeError, Question
from counsel.setup.project import Setup
from counsel.store import signals
from counsel.store.connection import Store
from counsel.sweep.request import Backlog, Sending, Sweep, Watcher, settled, widens, work_for

_READING = 0.3  # of a report's room
_WORTH_STARTING = 90_000
_LEAST_BESIDES_READING = 400_000
_OF_FILES = ("read", "grep", "log")


class Schedule:
    def __init__(
        self, db: Store, settings: Settings, sweep: Sweep, works: list[Backlog], spent: Spent
    ) -> None:
        self._db, self._settings, self._sweep, self._works = db, settings, sweep, works
        self._spent, self._window = spent, clock.last_days(sweep.days)
        limits = [budget.REPORT] * sweep.one_pass
        limits += [] if sweep.allowance is None else [sweep.allowance * BYTES_A_TOKEN]
        self._room = min(limits, default=None)  # for all projects together
        self._batches_left = sweep.batches
        self._running: list[Inquiry] = []
        self.failure: JudgeError | None = None
        self._waiting = self._in_order()

    @property
    def uncovered(self) -> list[str]:
        return [project for project in self._waiting if project != EVERYWHERE]

    def _in_order(self) -> list[str]:
        """This project, then those with the most to read. What adds up across them is last."""
        projects = {project for work in self._works for project in work.projects}
        weights = dict.fromkeys(sorted(projects), 0)
        for turn in (turn for work in self._works for turn in work.turns):
            weights[turn.project] = weights.get(turn.project, 0) + turn.weight
        order = sorted(
            weights, key=lambda p: (p != self._sweep.first, p == EVERYWHERE, -weights[p])
        )
        may_pool = self._sweep.may_widen if self._sweep.project else len(order) > 1
        return [*order, EVERYWHERE] if may_pool and EVERYWHERE not in order else order

    def first_requests(self) -> Iterator[Question]:
        while inquiries := self._next():
            for inquiry in inquiries:
                yield from inquiry.first_requests()
            self._settle(inquiries)

    def look_ahead(self) -> None:
        """Note the projects that need no judge, up to the first that does. Nothing is sent."""
        self._next()

    def hear(self, watcher: Watcher) -> bool:
        """False when the person declined."""
        most = self._room or budget.SWEEP * sum(map(bool, self._waiting))
        turns = sum(len(work.turns) for work in self._works)
        if not (first := self._next()):
            return True
        db, settings = self._db, self._settings
        judges = [work.seat.judge for work in self._works if work.projects and work.visible]
        is_remote = not all(judge.is_local for judge in judges)
        if (
            is_remote
            and is_unasked(db, settings)
            and (answer := watcher.may_read_files()) is not None
        ):
            note_consent(db, is_given=answer)
            for inquiry in first:
                inquiry.view.reads_files = answer
        so_far = [s for s in ledger.pending(db, self._sweep.project) if s.current]
        names, tokens = (
            list(dict.fromkeys(j.name for j in judges)),
            (most or budget.SWEEP) // BYTES_A_TOKEN,
        )
        if not watcher.allows(
            Sending(names, turns, tokens, is_remote and reads_files(db, settings), so_far)
        ):
            return False
        self._running, runner, told = first, Runner(), {item.id: item.title for item in so_far}
        at_once = 1 if self._room else min(work.seat.judge.workers for work in self._works)

        def passed(project: str) -> None:
            ledger.bring_up_to_date(self._db, self._window, project)
            for item in ledger.pending(self._db, project):
                if item.current and item.source == "judged" and told.get(item.id) != item.title:
                    told[item.id] = item.title
                    watcher.passed(item)

        def go_on() -> None:
            while True:
                for inquiry in self._running:
                    inquiry.go_on(runner, partial(passed, inquiry.view.project))
                self._settle([each for each in self._running if each.is_over])
                self._running = [each for each in self._running if not each.is_over]
                busy = {each.view.project for each in self._running}
                is_held = busy and self._waiting[:1] == [EVERYWHERE]
                if runner.failures or len(busy) >= at_once or is_held or not (more := self._next()):
                    return
                self._running += more

        try:
            runner.run(go_on, watcher.begun)
        except JudgeError as error:
            self.failure = error
        else:
            self.failure = next(iter(runner.failures.values()), None)
        return True

    def _settle(self, inquiries: list[Inquiry]) -> None:
        """The room that they did not use goes to the next project."""
        if self._room is not None:
            self._room += sum(inquiry.budget.left for inquiry in inquiries)

    def _next(self) -> list[Inquiry]:
        """One for each judge that has work in the next project which has any."""
        while self._waiting:
            if self._room is not None and self._room < _WORTH_STARTING:
                return []
            if found := self._inquiries(self._waiting.pop(0)):
                if self._room is not None:
                    self._room -= sum(inquiry.budget.left for inquiry in found)
                return found
        return []

    def _inquiries(self, project: str) -> list[Inquiry]:
        db = self._db
        found: list[Inquiry] = []
        # Only now that the turns are read is it known what has lapsed, or shows in several.
        if project == EVERYWHERE and ledger.has_taken(db, EVERYWHERE):
            ledger.bring_up_to_date(db, self._window)
        if project == EVERYWHERE and self._sweep.project and not widens(db, self._sweep):
            return []
        # Taken first, so that what another sweep does meanwhile leaves them out of date.
        stamps = [settled(db, self._sweep, work, project) for work in self._works]
        views = [view_of(db, self._settings, self._sweep, work, project) for work in self._works]
        # A judge with few sessions still needs room for the setup.
        shares = [len(view.sessions) ** 0.5 for view in views]
        for work, view, share, stamp in zip(self._works, views, shares, stamps, strict=True):
            room = int(
                (budget.SWEEP if self._room is None else self._room) * share / (sum(shares) or 1)
            )
            batches = self._batches(work, project, room)
            if self._room is None:
                room = max(
                    room,
                    sum(map(size, batches)) + int(_LEAST_BESIDES_READING * room / budget.SWEEP),
                )
            own = Budget(db, room, self._spent, self._sweep.allowance is not None)
            inquiry = Inquiry(work.seat.judge, view, own, batches, is_quick=self._sweep.is_quick)
            if view.sessions and inquiry.has_work:
                found.append(inquiry)
            else:
                stamp.keep(db)
        return found

    def _batches(self, work: Backlog, project: str, room: int) -> list[Turns]:
        turns, most = [t for t in work.turns if t.project == project], work.seat.judge.batch_bytes
        if not turns:
            return []
        if self._room is not None:
            return [most_telling(turns, min(most, int(_READING * room)))]
        batches = in_batches(turns, most)[: self._batches_left]
        if self._batches_left is not None:
            self._batches_left -= len(batches)
        return sorted(batches, key=lambda batch: batch[0].at)


def view_of(db: Store, settings: Settings, sweep: Sweep, work: Backlog, project: str) -> View:
    facts = facts_in(db, Setup(db, project), clock.last_days(sweep.days))
    may_read = reads_files(db, settings) or (work.seat.judge.is_local and not settings.judge_files)
    return View(facts, work.visible, may_read, settings.language, work.seat.agent)


def payloads(db: Store, settings: Settings, sweep: Sweep) -> list[Question]:
    """What this sweep would send first. The rest depends on the judge's answers."""
    ledger.bring_up_to_date(db, clock.last_days(sweep.days), sweep.project)
    judges = seats(settings, db.folder, even_if_absent=True) if sweep.judged else []
    works = [work_for(db, settings, sweep, seat) for seat in judges]
    return list(Schedule(db, settings, sweep, works, Spent()).first_requests())


def tried(db: Store, settings: Settings, sweep: Sweep, tool: str, arguments: object) -> str:
    """What one call would give the judge that may see most of a project. Nothing is kept."""
    project = sweep.project or EVERYWHERE
    ledger.bring_up_to_date(db, clock.last_days(sweep.days), project)
    if not (judges := seats(settings, db.folder, even_if_absent=True)):
        raise CounselError(f"Nothing would be shown: {absence(settings)}.")
    own = signals.session_ids(db, project)
    works = (work_for(db, settings, sweep, seat) for seat in judges)
    work = max(works, key=lambda each: len(each.visible & own))
    view = view_of(db, settings, sweep, work, project)
    room = Budget(db, budget.SWEEP, Spent())
    investigator = Inquiry(work.seat.judge, view, room, [], is_quick=False).investigator
    with db.writing():
        if view.sessions and tool not in _OF_FILES:  # The others can name the leads in it.
            investigator.opening()
        said = investigator.call(tool, arguments)
        db.rollback()
    return said
