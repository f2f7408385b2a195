"""What the store adds to a rule: its date, and a probe that the judge wrote."""

import os
from pathlib import Path

import msgspec

from counsel.core import clock
from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.places import raw_text
from counsel.setup.rules import RuleProbe, SetupRule
from counsel.store import rules as stored
from counsel.store.connection import Store


def add_judged_probes(db: Store, project: str, rules: list[SetupRule]) -> None:
    marks = (mark for mark in stored.marks(db, project) if mark.probe)
    judged = {(mark.file, mark.rule): mark.probe for mark in marks}
    earlier = stored.earlier_probes(db)
    for rule in (rule for rule in rules if not rule.can_be_broken):
        if fields := judged and judged.get((redact(rule.file), rule.key)):
            rule.probe, rule.is_judged = msgspec.convert(fields, RuleProbe), True
        elif rule.key in earlier:
            rule.probe = msgspec.json.decode(earlier[rule.key], type=RuleProbe)
            rule.is_judged = True


def dated(db: Store, file: Path, rules: list[SetupRule]) -> list[SetupRule]:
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
