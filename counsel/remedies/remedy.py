"""What every kind of remedy has. A kind's docstring and fields are what the judge is told."""

from collections.abc import Iterable
from typing import ClassVar, Self

import msgspec

from counsel.core.suggestions import Backtest, Offer, Tier
from counsel.core.text import count
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.target import Target


class Remedy(msgspec.Struct, frozen=True, tag_field="kind", omit_defaults=True):
    label: ClassVar[str]
    tier: ClassVar[Tier] = "WRITE"
    # The field that the person may reword.
    wording: ClassVar[str] = "text"
    # It joins the setup, so each command in its words must have run well or be a task.
    is_strict: ClassVar[bool] = False

    @property
    def purpose(self) -> str:
        """That of the hooks which carry it out, if it needs any."""
        return ""

    def as_a_rule(self) -> str:
        """The nearest thing for an agent that runs no hooks, if any."""
        return ""

    def described(self) -> str:
        """All of it, as the person would read it."""
        return self.prose()

    def prose(self) -> str:
        """The new words that an agent will be given."""
        return str(getattr(self, self.wording, ""))

    def standing(self) -> str:
        """Those of its words that an agent acts on without the person starting anything."""
        return self.prose()

    def summary(self) -> str:
        return ""

    def lesson(self) -> str:
        return ""

    def objections(self, facts: Facts, tally: Tally) -> Iterable[str]:
        """Why the logs or the repository do not bear it out."""
        return ()

    def backtest(self, facts: Facts, tally: Tally) -> Backtest | None:
        times = len(tally.occurrences)
        seen = f"{count(times, 'occurrence')} in {count(len(tally.sessions), 'session')}"
        return Backtest(f"would have applied to {seen}", times) if times else None

    def changes(self, target: Target) -> Iterable[AnyChange]:
        return ()

    def about_wording(self) -> tuple[str, str]:
        """For whoever rewords it: what those words are, and what will be done with them."""
        raise NotImplementedError

    def reworded(self, text: str) -> Self:
        return msgspec.structs.replace(self, **{self.wording: text})

    def offer(self, backtest: Backtest | None = None) -> Offer:
        fields = msgspec.json.decode(msgspec.json.encode(self))
        described = (self.tier, self.described(), fields, self.summary(), self.lesson())
        return Offer(fields["kind"], self.label, *described, backtest)
