"""What followed a call that went wrong, until the same job worked."""

import posixpath
from collections.abc import Sequence
from typing import Literal, NamedTuple

from counsel.core.checks import runs_on
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, LOOKS, READ_ONLY_GIT, stem, step_action
from counsel.core.matching.failures import (
    check_ran,
    is_about_a_missing_path,
    is_misuse,
    is_outside_the_code,
    signature,
)
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.detect.command_forms import could_replace, forms
from counsel.detect.signals import is_edit

Way = Literal[
    "form",  # the command was spelled another way
    "step",  # something else had to be run first
    "folder",  # it was run somewhere else
    "path",  # it was given another path or argument
    "edit",
    "retry",
    "none",
]
_SHELL_SETUP = ("source", ".", "export", "nvm")
_PREPARES = regex(
    r"\b(?:install|ci|sync|build|up|start|generate|migrate|bootstrap|setup|restore|fetch|prepare)\b"
    r"|^(?:npm|pnpm|bun) i$|^yarn$"
)
_FIXES = regex(r"(?:[ :-]|--)(?:fix|write|fmt|format)(?!\S)")
_FILTERS = {"--filter", "--grep", "--package", "--workspace", "--deselect", "-k", "-run", "-t"}
# A different command stands in for the failed one only if it comes soon.
_VARIANT_REACH = 8


class Recovery(NamedTuple):
    way: Way
    worked: Event
    wrong: str = ""
    right: str = ""  # the form, the step, the folder or the path


def got_going(event: Event) -> bool:
    """A run that reports failing tests, even from a commit hook, was still invoked correctly."""
    if event.outcome == "failed":
        ran = event.action in (*CHECKS, "git") and check_ran(event.output)
        return ran and not is_misuse(event.error)
    return event.outcome == "ok" and not event.has("empty")


def is_verdict(call: Event) -> bool:
    """Whether it failed because it judged the code, which is ordinary work."""
    return call.outcome == "failed" and got_going(call) and not is_outside_the_code(call.error)


def recovery(failed: Event, step: Step | None, later: Sequence[Event]) -> Recovery | None:
    """`step` is the one to blame, or None for a call that is no command."""
    if step is None:
        return _tool_again(failed, later)
    prepared, edited, commands = "", False, 0
    for call in later:
        edited = edited or (is_edit(call) and not call.command)
        commands += bool(call.command)
        if not call.command or not _is_past(failed, call) or _misleads(failed, step, call):
            continue
        for other in steps(call.command):
            is_same = other.words == step.words or _covers(step, other)
            is_akin = step_action(other) == step_action(step) and step_action(step) in CHECKS
            if prepared and not edited and (is_same or is_akin):
                return Recovery("step", call, stem(step), prepared)
            if is_verdict(failed) and not edited and _is_fixer(" ".join(other.words)):
                if call.outcome == "ok" and step_action(step) == "check" and not is_same:
                    return Recovery("step", call, stem(step), _as_typed(other))
            elif found := _changed(failed, step, call, other, commands <= _VARIANT_REACH):
                return Recovery("edit", call) if edited and found.way != "folder" else found
            if is_same:
                return Recovery("edit" if edited else "retry", call)
            if not prepared and call.outcome == "ok" and _prepares(other, step):
                prepared = _as_typed(other)
    return None


def _as_typed(step: Step) -> str:
    return " ".join(step.words) if len(step.words) < 6 else stem(step)


def _is_fixer(command: str) -> bool:
    """Whether it mends what a linter would report."""
    return bool(_FIXES.search(command)) and "check" not in command.replace("check --fix", "")


def _is_past(failed: Event, call: Event) -> bool:
    """A check that could not start is mended once it runs; one that ran, once it passes."""
    if not got_going(call) or "background" in call.marks:
        return False
    if call.outcome == "ok":
        return not (failed.error and failed.error in call.output) and not _only_compiles(call)
    is_new = signature(call.error) != signature(failed.error)
    return is_new and not is_verdict(failed) and failed.error not in call.output


def _misleads(failed: Event, step: Step, call: Event) -> bool:
    """Whether it would pass for the failed command working, without showing that it does."""
    # Another failure shows progress only where the command could not even start before.
    if call.outcome == "failed" and not is_misuse(failed.error):
        return True
    others = steps(call.command)
    if all(map(only_looks, others)):
        return not all(map(only_looks, steps(failed.command)))
    same = [other for other in others if stem(other) == stem(step)]
    if step_action(step) not in CHECKS or not same or is_misuse(failed.error):
        return False
    if all(_filters(other) - _filters(step) for other in same):
        return True
    has_moved = any(other.program == "cd" for other in (*others, *steps(failed.command)))
    is_narrower = not has_moved and not any(runs_on(o, step) for o in same)
    return is_narrower and not is_about_a_missing_path(failed.error)


def _filters(step: Step) -> set[str]:
    return {word.partition("=")[0] for word in step.words} & _FILTERS


def only_looks(step: Step) -> bool:
    return step_action(step) in (*LOOKS, "web") or stem(step) in READ_ONLY_GIT


def _only_compiles(call: Event) -> bool:
    flags = {"-c", "--no-run", "--collect-only", "--co", "--list", "--listTests", "-exec=true"}
    tests = [step for step in steps(call.command) if step_action(step) == "test"]
    return bool(tests) and all(flags & set(step.words[1:]) for step in tests)


def _covers(step: Step, other: Step) -> bool:
    """The whole suite covers one test, but one test says nothing about another."""
    if stem(step) != stem(other):
        return False
    if step_action(step) in CHECKS:
        return set(other.words) <= set(step.words)
    return stem(step) in ("git commit", "git push", "git add")


def _prepares(other: Step, step: Step) -> bool:
    name = stem(other)
    is_tooling = step_action(other) in ("command", "build") or name == "git fetch"
    return is_tooling and name != stem(step) and bool(_PREPARES.search(name))


def _changed(failed: Event, step: Step, call: Event, other: Step, is_soon: bool) -> Recovery | None:
    if not is_soon or not could_replace(step, other):
        return None
    was, now = _lead(failed, step), _lead(call, other)
    if stem(other) == stem(step):
        if (there := folder_of(call, other)) != folder_of(failed, step):
            return Recovery("folder", call, stem(step), there)
        if now and was != now:
            return Recovery("form", call, stem(step), now + stem(other))
    if other.words == step.words:
        return None
    if found := forms(step, other, failed.error):
        return Recovery("form", call, found[0], (now if now != was else "") + found[1])
    if stem(other) == stem(step) and step_action(step) not in CHECKS:
        return Recovery("path", call)
    return None


def _before(call: Event, step: Step) -> tuple[Step, ...]:
    every = steps(call.command)
    return every[: next((n for n, other in enumerate(every) if other.words == step.words), 0)]


def _lead(call: Event, step: Step) -> str:
    """What prepares the shell for a step: `nvm use && CI=1 `."""
    setup = (s for s in _before(call, step) if s.program in _SHELL_SETUP)
    words = (word for word in step.lead if word != "env")
    return "".join(" ".join(s.words) + " && " for s in setup) + "".join(f"{w} " for w in words)


def folder_of(call: Event, step: Step) -> str:
    """Where a step ran."""
    folder = call.cwd
    for earlier in _before(call, step):
        if earlier.program == "cd" and earlier.words[1:]:
            folder = posixpath.normpath(posixpath.join(folder, unquoted(earlier.words[-1])))
    return folder


def _tool_again(failed: Event, later: Sequence[Event]) -> Recovery | None:
    name = project_name(failed.path)
    for call in later:
        if call.tool != failed.tool or call.outcome != "ok":
            continue
        if call.path == failed.path:
            is_same = (call.text, call.span) == (failed.text, failed.span)
            return Recovery("retry" if is_same else "path", call)
        if name and project_name(call.path) == name:
            return Recovery("path", call, failed.path, call.path)
    return None
