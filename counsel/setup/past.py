"""Rules that were in force for part of a period, and have since been taken out."""

import os
from collections.abc import Iterator
from itertools import chain

from counsel.agents.loading import loading_of
from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.places import imports_in
from counsel.setup.project import Setup
from counsel.setup.rules import RuleProbe, SetupRule


def past_rules(setup: Setup, since: int) -> Iterator[SetupRule]:
    """Only those that can be broken. A rule that was reworded is the same rule."""
    present = {rule.probe for rule in setup.rules}
    names = {agent: loading_of(agent).names for agent in setup.agents}
    for name in sorted({*chain(*names.values())} & (setup.tracked | setup.removed)):
        readers = {agent for agent in names if name in names[agent]}
        if setup.visibility.hides(os.path.join(setup.project, name)):
            continue
        standing: dict[RuleProbe | None, SetupRule] = {}
        for at, text in git.versions(setup.project, name, since):
            shown = setup.visibility.text(name, redact(text))
            rules = parse_rules(os.path.join(setup.project, name), shown, at)
            found = {rule.probe: rule for rule in rules if rule.can_be_broken}
            for probe in [probe for probe in standing if probe not in found]:
                rule = standing.pop(probe)
                rule.until, rule.readers = at, readers
                if probe not in present:
                    yield rule
            for probe, rule in found.items():
                rule.since = standing.get(probe, rule).since
                standing[probe] = rule


def hidden_until(setup: Setup, name: str, by: str, since: int) -> int:
    """When a file was deleted that another had hidden all along; 0 if it was not."""
    if name not in setup.removed or not (fate := git.fate_of(setup.project, name)):
        return 0
    hiding = [text for at, text in git.versions(setup.project, by, since) if at < fate.at]
    is_hidden = all(text and text != name and name not in imports_in(text) for text in hiding)
    return fate.at if fate.at > since and hiding and is_hidden else 0
