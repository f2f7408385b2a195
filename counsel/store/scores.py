"""What is kept for each fix beside its verdict. It is figures alone, so it quotes no log."""

from typing import TypeVar

import msgspec
from msgspec import Struct

from counsel.core.suggestions import Cost
from counsel.store.connection import Store
from counsel.store.stamps import PREFIX


class Savings(Struct, frozen=True):
    """An estimate, and all that it was worked out from."""

    since: int  # when the fix began
    expected: float  # instances that were due at the old rate, while the fix was in force
    observed: int
    baseline: int  # instances before the fix
    cost: Cost  # of all those
    catches: int  # times that counsel stepped in, each of which took a call
    starts: int  # of its command, each of which took a turn
    days_out: int  # on which it was not known to be in force

    @property
    def avoided(self) -> float:
        return max(0.0, self.expected - self.observed)

    @property
    def net(self) -> Cost:
        share, cost = self.avoided / (self.baseline or 1), self.cost
        calls = max(0.0, share * cost.calls - self.catches)
        millis = calls * cost.millis / cost.calls if cost.calls else share * cost.millis
        return Cost(round(max(0.0, share * cost.turns - self.starts)), round(calls), round(millis))


class Idle(Struct, frozen=True):
    """A stretch of work in which a rule had no occasion, or a command no use."""

    days: int
    sessions: int


class Score(Struct, frozen=True):
    tokens: int = 0  # that its words add to every request
    savings: Savings | None = None
    idle: Idle | None = None


class Presence(Struct):
    """When a fix was in force, as far as reviews have seen. It cannot be worked out again."""

    since: int = 0
    seen: int = 0  # when it was last found in force
    is_out: bool = False
    gaps: list[tuple[int, int]] = []


class Told(Struct):
    """What a report has said of a fix, so that it is not said again."""

    verdict: str = ""
    offered_at: int = 0  # its removal


Kept = TypeVar("Kept", Score, Presence, Told)
_FACTS = {Score: f"{PREFIX}score", Presence: "presence", Told: "told"}


def kept(db: Store, kind: type[Kept], number: int) -> Kept:
    return msgspec.json.decode(db.get(f"{_FACTS[kind]}:{number}", "{}"), type=kind)


def keep(db: Store, number: int, value: Score | Presence | Told) -> None:
    db.put(f"{_FACTS[type(value)]}:{number}", msgspec.json.encode(value).decode())
