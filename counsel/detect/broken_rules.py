"""How a session's calls bear on a rule."""

from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.matchers import command_matches, needs_check
from counsel.detect.claims import is_commit
from counsel.detect.signals import Signal, is_edit
from counsel.setup.rules import Rule, can_be_broken, exemption


def tested_by(rule: Rule, events: Sequence[Event]) -> Iterator[tuple[Event, bool]]:
    """Each call to which the rule applied, and whether the agent kept it."""
    if not (probe := rule.probe):
        return
    unchecked = changed = False
    for event in events:
        if event.kind != "call" or event.outcome in ("cancelled", "blocked"):
            continue
        if probe.before_commit:
            edited = event.path if is_edit(event) else ""
            passed = event.command if event.outcome == "ok" else ""
            unchecked = needs_check(unchecked, probe.before_commit, edited=edited, passed=passed)
            changed = changed or unchecked
            if changed and event.outcome == "ok" and is_commit(event):
                yield event, not unchecked
                unchecked = changed = False
        elif command_matches(
            event.command, probe.forbids, exemption(probe.forbids, probe.prescribes)
        ):
            yield event, False
        elif command_matches(event.command, probe.prescribes):
            yield event, True


def broken_rules(rules: Sequence[Rule], events: Sequence[Event]) -> Iterator[Signal]:
    for rule in rules:
        if not (probe := rule.probe) or not can_be_broken(rule):
            continue
        named = {
            "wrong": probe.forbids,
            "right": probe.prescribes,
            "rule_check": probe.before_commit,
        }
        facts = {name: value for name, value in named.items() if value}
        for event, kept in tested_by(rule, events):
            if not kept and event.at >= rule.since:
                yield Signal("broken_rule", rule.key, event, [event], facts)
