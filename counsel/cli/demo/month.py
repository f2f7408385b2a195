"""The script of a month: what the person types, and what a scripted agent does in between.

The demo plays it on an invented history. The tests also play it on a real one.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from counsel import hook
from counsel.advice.demo import TASKS
from counsel.agents.claude.scripted import ScriptedSession
from counsel.agents.registry import CLIENTS
from counsel.core import clock
from counsel.core.paths import state_dir
from counsel.remedies.share.repository import Repository

DAYS = 30
BRANCH = "counsel-fixes"


class Stage(NamedTuple):
    name: str
    day: int
    command: str  # what follows `counsel`
    story: str


@dataclass(frozen=True)
class Month:
    project: Path
    taken: tuple[int, ...]  # the suggestions that are applied
    tried: int  # the one that has a trial first
    ignored: int  # a rule that the agent ignores, with a guard behind it
    habit: tuple[str, str, str]  # the command that it forbids, its error, and the one that works
    routine: tuple[str, ...] = ()  # what the agent runs well in each session, by the other fixes

    @property
    def stages(self) -> list[Stage]:
        rule, numbers = self.ignored, " ".join(map(str, self.taken))
        return [
            Stage("report", 0, "report", "finds what keeps going wrong"),
            Stage("trial", 0, f"try {self.tried}", "replays the past moments: the fix helps"),
            Stage("fix", 0, f"do {numbers}", "applies the fixes, each after a yes"),
            Stage("lapse", 15, "report", f"#{rule} has lapsed: the agent ignores the rule"),
            Stage("stronger", 15, f"do {rule} --stronger", "adds a guard that stops the call"),
            Stage("adoption", 29, "report", f"#{rule} is adopted too"),
            Stage("share", 29, "share", "puts the fixes on a branch for the team"),
            Stage("merge", DAYS, "results", "once it is merged, the team's copies take over"),
        ]

    def lived(self) -> Iterator[Stage]:
        """Sets the clock to each stage, once all that comes before it has happened."""
        start, today = clock.now(), 0
        for place, stage in enumerate(self.stages):
            for day in range(today, stage.day):
                self._work(day, start + day * clock.DAY + 3 * clock.HOUR)
            today = stage.day
            _set_the_clock(start + today * clock.DAY + place * clock.MINUTE)
            if stage.name == "merge":
                git = Repository(str(self.project))
                git.run("checkout", "-q", ".")  # The branch has the same edits.
                git.run("merge", "-q", "--ff-only", BRANCH)
            yield stage

    def _work(self, day: int, at: int) -> None:
        module, task = TASKS[day % len(TASKS)]
        session = ScriptedSession(self.project, at).prompt(task).edit(f"src/{module}.js")
        wrong, error, right = self.habit
        # With the guard in place it tries less often, and is stopped when it does.
        if day % 4 != 3 and (day < 15 or day % 3 == 0):
            _set_the_clock(session.at)
            if reason := self._refusal_of(wrong):
                said = f"PreToolUse:Bash hook error: {reason}"
                session.call("Bash", {"command": wrong}, said, failed=True)
            else:
                session.run(wrong, error, 127)
        for command in (right, *self.routine):
            session.run(command, "Done")
        session.reply(f"The change is in src/{module}.js.").save(CLIENTS["claude-code"].home())

    def _refusal_of(self, command: str) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(self.project)}
        said = hook.answer("before-call", str(state_dir()), call)
        return str(said["hookSpecificOutput"]["permissionDecisionReason"]) if said else ""


def _set_the_clock(at: int) -> None:
    os.environ["COUNSEL_NOW"] = clock.iso(at)
