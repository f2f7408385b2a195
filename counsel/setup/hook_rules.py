"""Permission rules where a hook cannot use them, and the rules that its `if` would understand."""

import re

from counsel.core.patterns import regex

_RULE = regex(r"(\w+)\((.*)\)")
_CHOICE = regex(r"\(([^()]*\|[^()]*)\)|\{([^{}]*,[^{}]*)\}")
_WITH_ARGUMENTS = ("Bash", "Edit", "Write", "MultiEdit", "Read")
_MOST_RULES = 24


def parts_of(text: str, separators: str = "|, ") -> list[str]:
    """Split outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "({") - (letter in ")}")
        if letter in separators and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [part for part in parts if part]


def dead_in_matcher(matcher: str) -> list[str]:
    """A matcher sees only the tool's name, so a permission rule there matches nothing."""
    rules = (found for part in parts_of(matcher) if (found := _RULE.fullmatch(part)))
    return [
        rule[0]
        for rule in rules
        if re.search(r"[\s:/]|\*\.", rule[2])
        or (rule[1] in _WITH_ARGUMENTS and re.match(r"[a-z*]|\.[a-z]|\.\*[\\\w]", rule[2]))
    ]


def is_dead_condition(condition: str) -> bool:
    """`if` takes one rule."""
    return len(parts_of(condition)) > 1


def conditions_for(text: str) -> list[str]:
    """One `if` for each thing that the text names. Empty if one of them cannot be said so."""
    rules = [_conditions_for(part) for part in parts_of(text)]
    every = list(dict.fromkeys(rule for each in rules for rule in each))
    return every if all(rules) and len(every) <= _MOST_RULES else []


def mended(matcher: str, condition: str) -> list[str]:
    """The `if` of each copy that a handler needs to fire as meant. Empty if none would do."""
    if dead_in_matcher(matcher) and not conditions_for(matcher):
        return []
    if is_dead_condition(condition):
        return conditions_for(condition)
    if condition or not dead_in_matcher(matcher):
        return [condition]
    return conditions_for(matcher)


def _conditions_for(part: str) -> list[str]:
    if not (found := _RULE.fullmatch(part)):
        return [part] if re.fullmatch(r"[A-Z]\w*|mcp__[\w-]+", part) else []
    tool, inner = found.groups()
    is_shell = tool == "Bash"
    if is_shell or "\\." in inner:  # People write these as regular expressions too.
        inner = re.sub(r"(?<![*\\])\.\*", "*", inner).replace("\\.", ".")
    # Steps are matched one by one, so no rule has a pipe. Nor has one the name of a field.
    if not tool[0].isupper() or re.search(r"\s\||\|\s|&&|;|[\\^$]", inner):
        return []
    if tool in _WITH_ARGUMENTS and re.match(r"\w+:[^*]", inner):
        return []
    spelled = parts_of(inner, "|")
    while len(spelled) <= _MOST_RULES and any(map(_CHOICE.search, spelled)):
        spelled = [each for rule in spelled for each in _chosen(rule)]
    if any(re.search(r"[(){}]", rule) for rule in spelled):
        return []
    # With no star, a rule would miss the command as soon as it had an argument.
    return [f"{tool}({rule}{' *' * (is_shell and '*' not in rule)})" for rule in spelled]


def _chosen(rule: str) -> list[str]:
    if not (found := _CHOICE.search(rule)):
        return [rule]
    choices = found[1].split("|") if found[1] else found[2].split(",")
    return [rule[: found.start()] + choice + rule[found.end() :] for choice in choices]
