"""Everything that a trial pays for: asked first, held to a cap, and kept so as to be paid once."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec
from pydantic import BaseModel

from counsel.agents.replay import Step, Unusable
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.text import compact, inert
from counsel.judge.answers import Form, checked, schema_of
from counsel.judge.budget import BYTES_A_TOKEN
from counsel.judge.choice import seats
from counsel.judge.messages import Record, question, size_of_question
from counsel.llm.judge import Judge, JudgeError
from counsel.store import trials
from counsel.store.connection import Store
from counsel.trials.moments import Moment, Moments

WITHOUT, WITH = 0, 1


class Estimate(NamedTuple):
    moments: int
    tokens: int
    cap: int
    accounts: list[str]
    more: int  # for each mistake that a first look finds


class Person(Protocol):
    """Whoever started the trial, and is there to see it."""

    def agrees(self, estimate: Estimate) -> bool: ...

    def sees(self, steps: int, tokens: int) -> None:
        """How far it has come."""


class DeclinedError(Exception):
    """The person said no."""


class CapError(CounselError):
    def __init__(self) -> None:
        super().__init__("The trial stopped at its cap of tokens.", "Run it again to go on.")


@dataclass
class RefusedError(Exception):
    """The vendor will not take this moment's request, though it may take others."""

    moment: Moment


class StepRequest(NamedTuple):
    moment: Moment
    arm: int
    repeat: int


@dataclass
class _Answer:
    answer: Any
    tokens: int
    cached: int


class Payments:
    def __init__(
        self, db: Store, settings: Settings, trial: int, person: Person, *, again: bool = False
    ) -> None:
        self._db, self._settings, self._trial, self._person = db, settings, trial, person
        self.moments = Moments(db, settings)
        self.paid = 0  # tokens, in this run
        self._used: dict[int, Step | _Answer] = {}
        self.judge_failure: JudgeError | None = None
        self._has_agreed, self._again = False, again
        self._overrun = 1.0  # the most that a step has taken, in times its estimate
        self._plan: tuple[Sequence[Moment], Estimate] | None = None
        self._seats = seats(settings, db.folder) if settings.judge != "off" else []

    @property
    def tokens(self) -> int:
        """Of the whole trial, whenever they were paid."""
        return sum(each.tokens for each in self._used.values())

    @property
    def cached(self) -> int:
        return sum(each.cached for each in self._used.values())

    def plan(self, moments: Sequence[Moment], named: int, tokens: int, more: int = 0) -> None:
        """What the person is asked about, once there is something to pay for."""
        agents = sorted({moment.session.agent for moment in moments})
        accounts = [self.moments.replayers[agent].who_pays() for agent in agents]
        self._plan = moments, Estimate(named, tokens, self._settings.trial_tokens, accounts, more)

    def judge_of(self, moment: Moment) -> Judge | None:
        own = (seat.judge for seat in self._seats if moment.session.agent in seat.reads)
        return None if self.judge_failure else next(own, None)

    def steps(self, orders: Sequence[StepRequest]) -> list[Step]:
        keys = [key_of(f"{self._trial} {o.moment.keys[o.arm]} {o.repeat}") for o in orders]
        known = {key: body for key in keys if (body := self._recalled(key))}
        found = {key: msgspec.json.decode(body, type=Step) for key, body in known.items()}
        due = {key: order for key, order in zip(keys, orders, strict=True) if key not in found}
        self._used |= found
        while due:  # What fits under the cap is paid for, so that a second run gets further.
            sizes = {key: int(order.moment.size * self._overrun) for key, order in due.items()}
            self._before_paying(next(iter(sizes.values())))
            room = self._settings.trial_tokens - self.paid
            # A repeat waits for the step before it, whose request the vendor then has cached.
            firsts = {o.moment.keys[o.arm]: key for key, o in reversed(due.items())}.values()
            fitting = [key for key in due if key in firsts and (room := room - sizes[key]) >= 0]
            found |= self._replay({k: due.pop(k) for k in fitting[: self._settings.judge_workers]})
        return [found[key] for key in keys]

    def _recalled(self, key: int) -> bytes | None:
        return None if self._again and not self._has_agreed else trials.answer(self._db, key)

    def _replay(self, due: dict[int, StepRequest]) -> dict[int, Step]:
        """All at once. Whatever was under way when one failed is still kept."""
        replayers, found = self.moments.replayers, {}
        with ThreadPoolExecutor(len(due)) as pool:
            running: dict[Future[Step], int] = {
                pool.submit(replayers[o.moment.session.agent].step, o.moment.arms[o.arm]): key
                for key, o in due.items()
            }
            try:
                for done in (each for each in as_completed(running) if not each.exception()):
                    key, step = running[done], done.result()
                    found[key] = step
                    self._overrun = max(self._overrun, step.tokens / due[key].moment.size)
                    self._keep(key, step)
            except BaseException:
                for replayer in replayers.values():
                    replayer.cancel()
                raise
        for done, key in running.items():
            try:
                done.result()
            except Unusable as reason:
                self.moments.left_out[due[key].moment.instance.id] = str(reason)
                raise RefusedError(due[key].moment) from reason
        return found

    def ask(self, judge: Judge, role: str, records: list[Record], form: type[Form]) -> Form | None:
        """None if the judge fails, after which it is asked no more."""
        asked = question(role, records, schema_of(form))
        key = key_of(f"{self._trial} {asked.system} {asked.prompt}")
        if body := self._recalled(key):
            self._used[key] = kept = msgspec.json.decode(body, type=_Answer)
            return checked(kept.answer, form)
        self._before_paying(size_of_question(asked) // BYTES_A_TOKEN)
        try:
            reply = judge.ask(asked)
            answer = _redacted(checked(reply.answer, form))
        except JudgeError as error:
            self.judge_failure = error
            return None
        self._keep(key, _Answer(answer, reply.tokens, reply.cached))
        return checked(answer, form)

    def _before_paying(self, tokens: int) -> None:
        assert self._plan
        moments, estimate = self._plan
        if not self._has_agreed:
            if tokens > estimate.cap:
                needs, cap = compact(tokens), compact(estimate.cap)
                message = f"One step takes about {needs} tokens, and a trial may take {cap}."
                raise CounselError(message, "Raise the setting trial_tokens.")
            if not self._person.agrees(estimate):
                raise DeclinedError
            self._has_agreed = True
            if self._again:
                trials.forget(self._db, self._trial)
            for moment in moments:
                self.moments.replayers[moment.session.agent].show_safe(moment.arms[0].model)
        self.moments.check_still_allowed()
        if self.paid + tokens > estimate.cap:
            raise CapError

    def _keep(self, key: int, paid: Step | _Answer) -> None:
        self.paid += paid.tokens
        self._used[key] = paid
        self._person.sees(sum(isinstance(e, Step) for e in self._used.values()), self.tokens)
        self.moments.check_still_allowed()
        trials.keep(self._db, key, self._trial, msgspec.json.encode(paid))


def _redacted(node: object) -> Any:
    if isinstance(node, BaseModel):
        return {name: _redacted(value) for name, value in node}
    if isinstance(node, list):
        return list(map(_redacted, node))
    return inert(redact(node)) if isinstance(node, str) else node
