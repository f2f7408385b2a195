"""How a finding stands to the rules in force: caused by one, or already covered by one."""

import os
import re
from collections.abc import Mapping, Sequence

from counsel.advice.playbook import Entry, filled
from counsel.core.matching.matchers import command_matches
from counsel.core.paths import shown
from counsel.core.suggestions import Remedy
from counsel.core.text import likeness, one_line
from counsel.setup.rules import Rule, respelled

_SAME_RULE = 0.6


def cite(rule: Rule, project: str) -> str:
    name = rule.file.removeprefix(f"{project}/") if project else rule.file
    logged = "" if os.path.exists(rule.file) else " (as last seen in a log)"
    words = one_line(rule.meaning.replace("**", ""), 170)
    return f'{shown(name)} line {rule.line}{logged}: "{words}"'


def harmful_rule(rules: Sequence[Rule], facts: Mapping[str, str]) -> Rule | None:
    """The rule that tells the agent to run what fails."""
    wrong, right = facts.get("wrong", ""), facts.get("right", "")
    if (
        not right
        or "sometimes" in facts
        or any(f"`{wrong}`" in r.text and f"`{right}`" in r.text for r in rules)
    ):
        return None

    def leads_astray(rule: Rule) -> bool:
        told = rule.probe.prescribes if rule.probe else ""
        follows = command_matches(wrong, told) or command_matches(told, wrong)
        # A rule that also describes the working form is not to blame.
        return follows and not command_matches(right, told) and not command_matches(told, right)

    return min(filter(leads_astray, rules), key=lambda rule: rule.is_example, default=None)


def correction(rule: Rule, facts: Mapping[str, str]) -> Remedy:
    """Put the working form in place of the failing one, or else name the exception."""
    wrong, right = facts["wrong"], facts["right"]
    text = respelled(rule.text, wrong, right, rule.is_example)
    if text == rule.text:
        stop = "" if rule.text.endswith((".", "!", ":", ".**")) else "."
        comment = "  #" if rule.is_example else stop
        text = f"{rule.text}{comment} Exception: `{wrong}` fails here, so run `{right}` instead."
    return Remedy(
        "correction", text, command=wrong, working=right, file=rule.file, original=rule.text
    )


def covering_rule(
    rules: Sequence[Rule], entry: Entry, facts: Mapping[str, str], remedy: Remedy
) -> Rule | None:
    """The rule that already gives this advice."""
    escaped = {name: re.escape(value) for name, value in facts.items()}
    escaped["subject_words"] = "^" + "".join(
        f"(?=.*{re.escape(word)})" for word in facts["subject"].split()
    )
    patterns = [filled(pattern, escaped) for pattern in entry.covered_by]
    for rule in rules:
        if rule.is_example:
            continue
        forbids = rule.probe.forbids if rule.probe else ""
        if (
            (patterns and all(p and re.search(p, rule.text, re.IGNORECASE) for p in patterns))
            or command_matches(facts.get("wrong", ""), forbids)
            or (not patterns and likeness(rule.text, remedy.text) >= _SAME_RULE)
            or remedy.text in rule.text
        ):
            return rule
    return None
