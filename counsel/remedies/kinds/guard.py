"""A guard."""

from collections.abc import Iterator

from counsel.core.events import Event
from counsel.core.matching.matcher import Matcher
from counsel.core.suggestions import Backtest
from counsel.core.text import count
from counsel.detect.leads import Tally
from counsel.detect.recoveries import got_going
from counsel.remedies import quotes
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target


class Guard(Remedy, frozen=True, tag="guard"):
    """Stop a call before it runs, and tell the agent `text`. Give the start of the `command` with
    the flags that matter, or a `path` glob that must not be edited. `fails` is true for a command
    that is known to fail, false for one that is forbidden. `instead` is the working form.
    `also` has any further commands, or further globs, so that a rule is guarded whole.
    `not_installed` is true if it fails only because this machine lacks the program."""

    label = "Add a guard"
    is_strict = True

    text: str
    command: str = ""
    instead: str = ""
    path: str = ""
    fails: bool = False
    also: tuple[str, ...] = ()
    not_installed: bool = False

    @property
    def matcher(self) -> Matcher:
        if self.path:
            return Matcher(path=self.path, more_paths=self.also)
        commands = [self.command, *self.also]
        return Matcher(commands=commands, unless=self.instead, as_typed=self.fails)

    @property
    def purpose(self) -> str:
        return "edit_guard" if self.path else "guard"

    @property
    def _stop(self) -> str:
        what = " and ".join(f"`{each}`" for each in (self.path or self.command, *self.also))
        return f"Stop {'edits to ' if self.path else ''}{what}"

    def described(self) -> str:
        return f"{self._stop}, and tell the agent: {self.text}"

    def about_wording(self) -> tuple[str, str]:
        return "The message to the agent", f"{self._stop}, and tell the agent this."

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if bool(self.command) == bool(self.path) or not all(map(str.strip, self.also)):
            yield "a guard is for commands or for paths, of which none may be blank"
            return
        tested, calls = self.backtest(facts, tally), self._calls(facts)
        since = [call for call in calls if call.at >= tally.occurrences[0].at]
        if tested.good or not tested.caught:
            yield f"it {tested.summary}"
        elif not self.fails and 2 * sum(call.id in tally.events for call in since) < len(since):
            yield "most of the calls that it would stop are not among those that it cites"
        if self.instead and not facts.runs_of(self.instead, well=True) and self.fails:
            yield f"`{self.instead}` never ran well in these logs"

    def _calls(self, facts: Facts) -> list[Event]:
        return [call for call in facts.calls(self.matcher) if call.outcome not in ("", "cancelled")]

    def backtest(self, facts: Facts, tally: Tally) -> Backtest:
        calls = self._calls(facts)
        # A call that is forbidden is bad even when it works, unless the person let it through.
        good = [c for c in calls if (got_going(c) if self.fails else c.has("approved"))]
        stopped = count(len(calls) - len(good), "failing call" if self.fails else "such call")
        summary = f"would have stopped {stopped} and {count(len(good), 'good one')}"
        return Backtest(summary, len(calls) - len(good), len(good), quotes.latest(good))

    def changes(self, target: Target) -> Iterator[AnyChange]:
        data = {"matcher": self.matcher.as_json(), "message": self.text}
        if self.not_installed and target.team:  # A teammate may well have it.
            data["unless_installed"] = self.command.split()[0]
        return target.through_our_hook("guard", self.purpose, f"{self._stop}.", **data)
