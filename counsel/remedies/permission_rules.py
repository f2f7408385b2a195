"""Claude Code's permission rules: writing one for a command, and what one matches."""

import re

from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import flag_spellings

PLAIN = re.compile(r"[\w./:=@+ -]+")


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


def is_matched(rules: list[str], command: str) -> bool:
    """Whether any step is covered, as the client reads these rules."""
    inner = (rule.removeprefix("Bash(").removesuffix(")") for rule in rules)
    patterns = [re.escape(rule).replace(r"\*", ".*") for rule in inner]
    pattern = "|".join(re.sub(r"\\ \.\*$", "(?: .*)?", each) for each in patterns)
    return any(re.fullmatch(pattern, " ".join(step.words), re.S) for step in steps(command))


def is_loose(rule: str) -> bool:
    """A `*` that is glued to a flag matches other words, and `./` only holds from the root."""
    return " *-" in rule or rule.startswith("Read(./")
