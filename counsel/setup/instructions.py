"""The rules in force for a project, each with its date."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from counsel.core import clock
from counsel.core.projects import is_here
from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.markdown_rules import parse_rules, plain_probe
from counsel.setup.places import CLAUDE_FILES, instruction_files, raw_text, redacted_text
from counsel.setup.rules import CLAUDE, OTHERS, Readers, Rule, RuleProbe
from counsel.store import rules as stored
from counsel.store.connection import Store


def rules_in_force(db: Store, project: str, agents: Sequence[str] | None = None) -> list[Rule]:
    """Redacted rules, each with its probe and date. None stands for every agent."""
    found = list(_logged_rules(db, project)) if project and not is_here(project) else []
    for file, readers in instruction_files(project).items():
        found.append((_dated(db, file, parse_rules(str(file), redacted_text(file))), readers))
    judged, rules = stored.judged_probes(db), []
    for in_file, readers in found:
        for rule in in_file:
            rule.readers, rule.probe = readers, rule.probe or plain_probe(rule.meaning)
            if not rule.probe and any(answer := judged.get(rule.key, ())):
                rule.probe = RuleProbe(*answer)
            rules.append(rule)
    return [rule for rule in rules if agents is None or rule.is_read_by(agents)]


def _logged_rules(db: Store, project: str) -> Iterator[tuple[list[Rule], set[Readers]]]:
    """From the copies that each agent's own logs showed."""
    wanted = [*((name, CLAUDE) for name in CLAUDE_FILES), ("AGENTS.md", OTHERS)]
    for name, readers in wanted:
        if copy := stored.logged_copy(db, f"{project}/{name}", by_claude=readers == CLAUDE):
            yield parse_rules(f"{project}/{name}", *copy), {readers}


def _dated(db: Store, file: Path, rules: list[Rule]) -> list[Rule]:
    """A rule dates from its commit, or else from the file's last change when first seen."""
    name = redact(str(file))
    seen = stored.first_seen(db, name)
    if new := [rule for rule in rules if rule.key not in seen]:
        latest = min(int(file.stat().st_mtime * 1000), clock.now())
        committed, lines = git.line_dates(Path(os.path.realpath(file))), raw_text(file).split("\n")
        dates = {r.key: min(committed.get(lines[r.line - 1], latest), latest) for r in new}
        stored.note_seen(db, name, dates)
        seen |= dates
    for rule in rules:
        rule.since = seen[rule.key]
    return rules
