"""A hook that runs one of the project's own commands."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median
from typing import Literal

from counsel.core.clock import MINUTE
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, stem, step_action
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import Step, steps
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.redaction import redact
from counsel.core.suggestions import Backtest
from counsel.core.text import count, one_line
from counsel.detect.command_forms import is_shortcut
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup.task_steps import behind, hazard_in

_BEFORE = {"before_commit": ["git commit"], "before_push": ["git push", "gh pr create"]}
_BEFORE["before_commit_or_push"] = [*_BEFORE["before_commit"], *_BEFORE["before_push"]]
_WHEN = {
    "after_edit": "After each edit to {files}, run `{command}`.",
    "new_worktree": "When a session starts in a checkout with no {absent}, run `{command}`.",
    "before_stop": "Before the agent stops",
    "before_commit": "Before the agent commits",
    "before_push": "Before the agent pushes or opens a pull request",
    "before_commit_or_push": "Before the agent commits, pushes or opens a pull request",
}
_IF_IT_FAILS = (
    "A failure goes back to the agent once.",
    "While it fails, the agent is stopped, and told to fix it or ask you.",
)
_PLAIN_COMMAND = regex(r"(?:[\w ./:=@,+'\"*-]|&&|\{file\})+")
_INSTALLS = regex(r"\w+ (?:install|i|ci|sync|restore|mod download|deps\.get)(?: -\S+)*|yarn")
_SETS_UP = regex(r"\b(?:setup|bootstrap|prepare|generate|codegen)\b")
_SLOWEST = {"after_edit": 10_000, "before_stop": MINUTE}


class Hook(Remedy, frozen=True, tag="hook"):
    """Run a command by itself: steps joined by &&, each one that ran well exactly so or is a task
    of the project's. `after_edit`: a formatter, on `files` (globs), where {file} is the edited one.
    `new_worktree`: an install or build, when the path `absent` is missing. `before_...`: a check,
    only if files changed since it last passed; it interrupts the agent only if it fails."""

    label = "Add a hook"
    wording = "command"

    when: Literal[
        "after_edit",
        "new_worktree",
        "before_stop",
        "before_commit",
        "before_push",
        "before_commit_or_push",
    ]
    command: str
    files: tuple[str, ...] = ()
    absent: str = ""

    @property
    def purpose(self) -> str:
        return "before_command" if self.when in _BEFORE else self.when

    def as_a_rule(self) -> str:
        """A check is proposed where a rule that asks for it has failed."""
        rule = f"In a checkout that has no `{self.absent}`, run `{self.command}` first."
        return rule if self.when == "new_worktree" else ""

    def prose(self) -> str:
        return ""

    def described(self) -> str:
        text = _WHEN[self.when]
        if self.when.startswith("before"):
            text += ", run `{command}` if files have changed since it passed. "
            text += _IF_IT_FAILS[self.when in _BEFORE]
        files = ", ".join(f"`{glob}`" for glob in self.files)
        return text.format(files=files, absent=f"`{self.absent}`", command=self.command)

    def about_wording(self) -> tuple[str, str]:
        when = self.reworded("COMMAND").described().replace("`COMMAND`", "this")
        return "The shell command to run", f"It is no message to the agent. {when}"

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if not _PLAIN_COMMAND.fullmatch(self.command) or not steps(self.command):
            yield "a hook's command may only be plain steps joined by &&"
            return
        if not facts.setup.project:
            yield "a hook belongs to one project"
        if self.when == "after_edit" and not self.files:
            yield "it does not say which files it is for"
        if self.when == "new_worktree" and not re.fullmatch(r"\.?\w[\w/-]*(?:\.\w+)?", self.absent):
            yield "it does not say which path is missing until it has run"
        for step in steps(self.command.replace("{file}", "")):
            if fault := self._fault(step, facts):
                yield f"`{' '.join(step.lead + step.words)}` {fault}"
        if facts.setup.is_here and (hazard := hazard_in(self.command, facts.setup.project)):
            yield hazard
        if (took := self._usual_millis(facts)) > _SLOWEST.get(self.when, 5 * MINUTE):
            yield f"it usually takes {took / 1000:.0f} s, which is too slow for that moment"

    def _fault(self, step: Step, facts: Facts) -> str:
        if step.program == "cd":
            is_inside = len(step.words) == 2 and not re.match(r"[/~]|.*\.\.", step.words[1])
            return "" if is_inside and facts.setup.has_path(step.words[1]) else "leaves the project"
        words = " ".join(step.words)
        is_task = facts.is_task(step) and not step.lead
        if not (is_task or facts.ran_well(step, on_files="{file}" in self.command)):
            return "never ran well in these logs, and is no task of the project's"
        if is_shortcut(" ".join(step.lead + step.words)) or "://" in words:
            return "is not safe to run unasked"
        prepares = _INSTALLS.fullmatch(words) or (is_task and _SETS_UP.search(stem(step)))
        body = next((steps(t.body) for t in facts.setup.tasks if t.command == words), (step,))
        checks = step_action(step) in CHECKS or set() < {*map(step_action, body)} <= {*CHECKS}
        if checks or (self.when == "new_worktree" and prepares):
            return ""
        return "is not a check, a formatter, a build or an install of the project's dependencies"

    def past_runs(self, facts: Facts) -> list[Event]:
        own = (step for step in steps(self.command.replace("{file}", "")) if step.program != "cd")
        return [run for step in own for run in facts.runs_of(" ".join(step.words), well=True)]

    def what_it_runs(self, project: str, clones: Sequence[str], team: bool = False) -> str:
        """For the preview. It is read from the disk each time, and never stored."""
        where = ", ".join(map(shown, (project, *clones)))
        where = "a checkout that has the script," if team else where
        alike: dict[str, list[str]] = {}  # A monorepo has the same task in each package.
        for name, body in behind(self.command, project).tasks.items():
            alike.setdefault(one_line(redact(body), 400), []).append(name)
        lines = [
            f"  {first}{f' and {len(rest)} more' * bool(rest)} = {body}"
            for body, (first, *rest) in alike.items()
            if body
        ]
        heading = [f"Today `{self.command}` leads to:"] if lines else []
        return "\n".join(
            [f"It runs only in {where} and in git worktrees of that.", *heading, *lines]
        )

    def _usual_millis(self, facts: Facts) -> float:
        total = 0.0
        for step in steps(self.command.replace("{file}", "")):
            runs = facts.runs_of(" ".join(step.words), well=True) if step.program != "cd" else []
            alone = [run.millis for run in runs if "&&" not in run.command]
            total += median(alone) if alone else 0
        return total

    def backtest(self, facts: Facts, tally: Tally) -> Backtest:
        if self.when == "new_worktree":
            roots = {facts.sessions[s].root for s in tally.sessions if s in facts.sessions}
            return Backtest(f"would have prepared {count(len(roots), 'checkout')}", len(roots))
        if self.when == "after_edit":
            edits = {call.id for glob in self.files for call in facts.calls(Matcher(path=glob))}
            return Backtest(f"would have run after {count(len(edits), 'edit')}", len(edits))
        ran = sum(self._runs_in(events, session.root) for session, events in facts.transcripts())
        took = self._usual_millis(facts) / 1000
        each = f", for about {took:.0f} s each" if took >= 1 else ""
        return Backtest(f"would have run {count(ran, 'time')}{each}", ran)

    @property
    def matcher(self) -> Matcher:
        return Matcher(commands=_BEFORE.get(self.when, []), needs=self.command)

    def _runs_in(self, events: list[Event], root: str) -> int:
        if self.when in _BEFORE:
            return sum(not kept for _, kept in self.matcher.replay(events, root))
        runs, owed = 0, False
        for event in events:
            if event.kind in ("prompt", "slash"):  # The agent had stopped.
                runs, owed = runs + owed, False
            owed = self.matcher.is_owed(owed, event, root)
        return runs + owed

    def changes(self, target: Target) -> Iterator[AnyChange]:
        written = partial(target.through_our_hook, about=self.described(), run=self.command)
        if self.when == "after_edit":
            return written("format", self.when, files=self.files)
        if self.when == "new_worktree":
            return written("prepare", self.when, absent=self.absent)
        return written("check", self.purpose, matcher=self.matcher.as_json())
