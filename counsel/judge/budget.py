"""What the judge may be shown, and what it has cost. Sizes are in bytes."""

from dataclasses import dataclass

from counsel.llm.judge import JudgeError, Reply
from counsel.store import judging
from counsel.store.connection import Store

BYTES_A_TOKEN = 3
REPORT = 100_000 * BYTES_A_TOKEN  # for all projects together
SWEEP = 300_000 * BYTES_A_TOKEN  # for each project


class SpentError(JudgeError):
    """A conversation has had all that it may be shown. The next run goes on from there."""


@dataclass
class Spent:
    shown: int = 0  # tokens, each counted once however often the cache serves it
    billed: int = 0  # in and out, with what the cache served
    cached: int = 0
    usd: float = 0.0


@dataclass
class Budget:
    db: Store
    left: int
    spent: Spent
    is_background: bool = False

    def show(self, size: int) -> None:
        """Booked before it is sent, so that no crash can dodge the daily cap."""
        self.left -= size
        self.spent.shown += size // BYTES_A_TOKEN
        judging.record_spend(self.db, size // BYTES_A_TOKEN, 0, background=self.is_background)

    def pay(self, reply: Reply, shown: int) -> None:
        """The daily cap counts the judge's own words too, and nothing that the cache served."""
        extra = max(0, reply.tokens - reply.cached - shown // BYTES_A_TOKEN)
        judging.record_spend(self.db, extra, reply.usd, background=self.is_background)
        self.left -= extra * BYTES_A_TOKEN * self.is_background
        self.spent.billed += reply.tokens
        self.spent.cached += reply.cached
        self.spent.usd += reply.usd
