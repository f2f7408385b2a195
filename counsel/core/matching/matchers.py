"""The matchers that guards, backtests and the rule audit share. The hook imports this."""

from counsel.core.matching.commands import CHECKS, action_of, is_source
from counsel.core.matching.shell import Step, steps, unquoted


def command_matches(command: str, pattern: str, unless: str = "") -> bool:
    """Whether a step starts with the pattern's words and has its flags, wherever they stand.

    A command that has every word of `unless` is the working form, and does not match.
    """
    wanted = pattern.split()
    if not wanted or not all(word in command for word in wanted):
        return False
    found = steps(command)
    if not any(_step_matches(step, wanted) for step in found):
        return False
    return not (unless and _words(steps(unless)) <= _words(found))


def _step_matches(step: Step, wanted: list[str]) -> bool:
    fixed = next((n for n, word in enumerate(wanted) if n and word[0] == "-"), len(wanted))
    return any(
        _starts_with(words, wanted[:fixed]) and all(word in words for word in wanted[fixed:])
        for words in (step.words, step.lead + step.words)
    )


def _starts_with(words: list[str], start: list[str]) -> bool:
    """Flags, each with perhaps a value, may come between: `kubectl -n prod delete`."""
    matched, after_flag = 0, False
    for word in words:
        if unquoted(word) == start[matched]:
            if (matched := matched + 1) == len(start):
                return True
        elif not matched or not (after_flag or word[0] == "-"):
            return False
        after_flag = word[0] == "-" and "=" not in word and word != "--"
    return False


def _words(found: tuple[Step, ...]) -> set[str]:
    return {word for step in found for word in step.lead + step.words}


def runs_check(command: str, check: str) -> bool:
    """Whether a command runs the project's check, however it is wrapped."""
    if command_matches(command, check):
        return not command_matches(command, f"{check} --help")
    return action_of(check) in CHECKS and any(
        f" {check} " in f" {' '.join(step.words)} " and action_of(command) in CHECKS
        for step in steps(command)
    )


def needs_check(needed: bool, check: str, *, edited: str = "", passed: str = "") -> bool:
    """Whether source has changed since the check last passed, after one more good call."""
    return is_source(edited) or (needed and not runs_check(passed, check))
