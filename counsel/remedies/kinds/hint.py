"""A hint."""

from collections.abc import Iterator

from counsel.core.matching.commands import LOOKS
from counsel.core.matching.matcher import Matcher, clue_to
from counsel.core.suggestions import Backtest
from counsel.core.text import count
from counsel.detect.leads import Tally
from counsel.remedies import quotes
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target

_SHORTEST_ERROR = 6


class Hint(Remedy, frozen=True, tag="hint"):
    """When a call's output has the words `error`, tell the agent `text`. It costs nothing until
    then, and spares the search for the fix but not the failure. `command` narrows it."""

    label = "Add a hint"
    is_strict = True

    error: str
    text: str
    command: str = ""

    @property
    def matcher(self) -> Matcher:
        return Matcher(commands=[self.command] if self.command else [], error=self.error)

    @property
    def purpose(self) -> str:
        return "hint"

    def as_a_rule(self) -> str:
        return f"{self._when}: {self.text}"

    @property
    def _when(self) -> str:
        return f"When {f'`{self.command}`' if self.command else 'a call'} gives “{self.error}”"

    def described(self) -> str:
        return f"{self._when}, tell the agent: {self.text}"

    def lesson(self) -> str:
        return f"After “{self.error}”: {self.text}"

    def about_wording(self) -> tuple[str, str]:
        return "The hint", f"{self._when}, the agent is told this."

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        tested = self.backtest(facts, tally)
        if len(self.error.strip()) < _SHORTEST_ERROR or not tested.caught:
            yield f"no failed call's output has the words “{self.error}”"
        elif tested.good > tested.caught:
            yield f"it {tested.summary}"

    def backtest(self, facts: Facts, tally: Tally) -> Backtest:
        # The hook keeps quiet after a command that only shows text.
        calls = [c for c in facts.calls(self.matcher) if c.error or c.action not in LOOKS]
        good = [call for call in calls if not call.error]
        failures = count(len(calls) - len(good), "failure")
        summary = f"would have followed {failures} and {count(len(good), 'good call')}"
        return Backtest(summary, len(calls) - len(good), len(good), quotes.latest(good))

    def changes(self, target: Target) -> Iterator[AnyChange]:
        # The clue spares the hook from loading the matcher after every call.
        data = {"matcher": self.matcher.as_json(), "clue": clue_to(self.error)}
        about = f"{self._when}, give the message."
        return target.through_our_hook("hint", self.purpose, about, **data, message=self.text)
