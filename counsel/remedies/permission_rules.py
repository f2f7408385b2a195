"""Claude Code's permission rules: writing one for a command, and what one matches."""

import re

from counsel.core.matching.shell import Step, steps
from counsel.core.matching.spellings import flag_spellings
from counsel.core.patterns import regex

PLAIN = regex(r"[\w./:=@+ -]+")
# The client runs these unasked beside a command that is allowed.
_HARMLESS = ("cd", "echo", "head", "tail", "grep", "wc", "cat")


def rules_for(kind: str, value: str) -> list[str]:
    if kind == "deny_read":
        # Only a rule from the filesystem's root holds in a subfolder and in every worktree.
        return [f"Read(//**/{value.rpartition('/')[2]})"]
    start, _, flags = value.partition(" -")
    # A `*` spans words, so an allow rule has one only at its end.
    if kind == "allow" or not flags or " " in flags:
        return [f"Bash({value} *)"]
    forms = ("{} {} *", "{} * {}", "{} * {} *")
    return [
        f"Bash({form.format(start, f)})"
        for f in flag_spellings(start, f"-{flags}")
        for form in forms
    ]


def holds_back(rules: list[str], command: str) -> bool:
    """An ask rule needs to cover only one step."""
    return any(_covers(rules, step) for step in steps(command))


def allows(rules: list[str], command: str) -> bool:
    """An allow rule has to cover them all, and looks past no wrapper but `timeout`."""
    doing = [step for step in steps(command) if step.program not in _HARMLESS or step.writes]
    return bool(doing) and all(
        _covers(rules, step) and step.lead[:1] in ([], ["timeout"]) and not step.writes
        for step in doing
    )


def _covers(rules: list[str], step: Step) -> bool:
    inner = (rule.removeprefix("Bash(").removesuffix(")") for rule in rules)
    patterns = [re.escape(rule).replace(r"\*", ".*") for rule in inner]
    pattern = "|".join(re.sub(r"\\ \.\*$", "(?: .*)?", each) for each in patterns)
    return bool(re.fullmatch(pattern, " ".join(step.words), re.S))
