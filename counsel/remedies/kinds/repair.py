"""A repair."""

import re
from collections.abc import Iterator

from counsel.core.suggestions import Backtest
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.remedy import Remedy


class Repair(Remedy, frozen=True, tag="repair"):
    """A change to the project's own code, scripts, git hooks or configuration, as a precise task
    to hand to the agent once: which file, what to change in it, and how to check the result."""

    label = "Hand over this task"
    tier = "COPY"  # at the least. Where an agent can be given it, that is a RUN.

    text: str

    def standing(self) -> str:
        return ""

    def about_wording(self) -> tuple[str, str]:
        return "The task", "It is handed to your agent once, to carry out."

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if not re.search(r"`[^`]+`|\w[/.]\w", self.text):
            yield "it is homework: it names no file or command"

    def backtest(self, facts: Facts, tally: Tally) -> Backtest | None:
        return None
