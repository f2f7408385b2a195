"""Lines of a setup that go against each other."""

import re
from collections.abc import Iterator

from counsel.core.events import SHELL, Event
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.setup.fault import Fault
from counsel.setup.phrasing import SPAN, commands_told, is_command, sentences
from counsel.setup.project import Setup, SetupFile
from counsel.setup.rules import Rule

_DOES_NOT_WORK = regex(
    r"`([^`]+)`(?: \w+)? (?:does not|doesn't|no longer) works?\b(?! (?:on|with|for|when|if))"
)
_EXCEPTION = regex(r"\b(?:except\w*|unless|only|if|when)\b", re.I)
_MOST_BANS = 200
Placed = list[tuple[SetupFile, Rule]]


def faults(setup: Setup) -> Iterator[Fault]:
    files = [*setup.of_kind("instructions", "memory", "skill", "command"), *setup.guides]
    placed = [(file, rule) for file in files for rule in setup.rules_of(file)]
    yield from _against_bans(placed)
    yield from _said_not_to_work(placed)
    yield from _drifted(placed)


def _against_bans(placed: Placed) -> Iterator[Fault]:
    """A skill or a command may be the one proper place for what is otherwise forbidden."""
    standing = [
        (f, r) for f, r in placed if f.kind in ("instructions", "memory") and not r.only_under
    ]
    bans = [(f, r) for f, r in standing if f.kind == "instructions" and r.probe and r.probe.forbids]
    told = [(f, r, c) for f, r in standing if bans and f.readers for c in _told(f, r)]
    for source, ban in bans[:_MOST_BANS]:
        breach = ban.breach or Matcher()
        programs = {command.split()[0] for command in breach.commands}
        for file, rule, command in (each for each in told if any(p in each[2] for p in programs)):
            # A project's own rule is meant to win over one for every project.
            is_override = file.kind != "memory" and file.is_the_projects != source.is_the_projects
            if (
                rule is not ban
                and not is_override
                and breach.matches(Event("", "call", 0, command, SHELL))
            ):
                why = f"It says to run `{command}`, which {source.name} line {ban.line} forbids."
                yield Fault("conflict", file.name, command, ban.key, rule.since, rule.line, why)


def _told(file: SetupFile, rule: Rule) -> list[str]:
    if rule.negated or (file.kind != "memory" and _EXCEPTION.search(rule.text)):
        return []
    if rule.is_example:
        return [rule.probe.prescribes] if rule.probe else []
    return list(dict.fromkeys(commands_told(rule.text)))


def _said_not_to_work(placed: Placed) -> Iterator[Fault]:
    """The later of the two lines is taken to know better."""
    for source, later in [each for each in placed if _DOES_NOT_WORK.search(each[1].text)][:50]:
        for command in filter(is_command, _DOES_NOT_WORK.findall(later.text)):
            for file, rule in placed:
                told = rule.probe.prescribes if rule.probe else ""
                is_same = command_matches(told, command) and command_matches(command, told)
                if (
                    is_same
                    and file.kind == "instructions"
                    and file.readers
                    and rule.since < later.since
                ):
                    why = f"{source.name} line {later.line} says that `{command}` does not work."
                    yield Fault("outdated", file.name, command, line=rule.line, why=why)


def _drifted(placed: Placed) -> Iterator[Fault]:
    """In an AGENTS.md that began as a copy of CLAUDE.md, a line that gives another value."""
    own, copy = ([r for f, r in placed if f.name == name] for name in ("CLAUDE.md", "AGENTS.md"))
    texts = {rule.text for rule in own}
    if 2 * sum(rule.text in texts for rule in copy) <= len(copy):
        return
    by_start = {spans[0]: rule for rule in own if len(spans := SPAN.findall(rule.text)) > 1}
    for rule in (rule for rule in copy if rule.text not in texts):
        spans = SPAN.findall(rule.text)
        twin = by_start.get(spans[0]) if spans else None
        theirs = SPAN.findall(twin.text) if twin else []
        if (
            twin
            and len(theirs) == len(spans)
            and theirs != spans
            and len(sentences(rule.text)) == 1
        ):
            here, there = next((a, b) for a, b in zip(spans, theirs, strict=True) if a != b)
            why = f"This copy has `{here}` where CLAUDE.md line {twin.line} has `{there}`."
            yield Fault("outdated", "AGENTS.md", here, line=rule.line, why=why)
