"""The lines that a suggestion edits or names as its cause, so that the audit agrees with it."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from counsel.audit.inspection import Inspection
from counsel.audit.lines import Lines, with_words
from counsel.audit.marks import Mark
from counsel.core.patterns import regex
from counsel.core.suggestions import Suggestion
from counsel.detect.broken_rules import BROKEN_RULE
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.registry import remedy_from
from counsel.setup.project import SetupFile

# As `setup.rules.cited` writes it.
_CITED = regex(r'(\S+) line (\d+)(?: \(as last seen in a log\))?: "(.*?)…?"(?=$|[\s.,;])')


def added_to(found: list[Mark], seen: Inspection) -> list[Mark]:
    """Each such line points to its suggestion, and none is said to be followed."""
    marks = list(found)
    for item, file, lines in lines_of_suggestions(seen):
        own = seen.mark("to mend", file.name, lines.first)
        own.last_line, own.summary, own.suggestion = lines.last, item.title, item.id
        there = [mark for mark in marks if mark.kind != "section" and mark.meets(own)]
        for mark in there:
            mark.suggestion = mark.suggestion or item.id
            if mark.status == "followed":
                mark.status, mark.summary = "not checkable", f"Suggestion {item.id} is about it."
        is_open = item.status in ("pending", "accepted") and not item.applied
        # One mark in a file is enough to lead to it.
        told = [*there, *(m for m in marks if (m.file, m.suggestion) == (own.file, item.id))]
        if is_open and not any(mark.needs_attention for mark in told):
            marks.append(own)
    return marks


def lines_of_suggestions(seen: Inspection) -> Iterator[tuple[Suggestion, SetupFile, Lines]]:
    # A fix that was measured and works has ended the quarrel with its line.
    for item in (item for item in seen.suggestions if item.status not in ("adopted", "expired")):
        for file, lines in (*_edited(seen, item), *_named(seen, item)):
            yield item, file, lines


def _edited(seen: Inspection, item: Suggestion) -> Iterator[tuple[SetupFile, Lines]]:
    """Not the lines that an edit quotes only to find its place, or only adds to."""
    remedies = (remedy_from(offer.fields) for offer in item.remedies if offer.kind == "edit")
    for edit in (edit for each in remedies if isinstance(each, Edit) for edit in each.edits):
        file = seen.file(edit.file)
        if file and edit.old and (start := file.text.find(edit.old)) >= 0:
            first = file.text.count("\n", 0, start) + 1
            rows = edit.old.split("\n"), edit.new.split("\n")
            for _, a, b, c, d in SequenceMatcher(None, *rows, autojunk=False).get_opcodes():
                if not _only_gains("\n".join(rows[0][a:b]), "\n".join(rows[1][c:d])):
                    yield file, Lines(first + a, first + b - 1)


def _only_gains(old: str, new: str) -> bool:
    """More words after a sentence leave it as true as it was. After a command, they change it."""
    kept = old.strip()
    return not kept or old == new or (kept[-1] in ".!。" and kept in new)


def _named(seen: Inspection, item: Suggestion) -> Iterator[tuple[SetupFile, Lines]]:
    for file, rule in seen.rules:
        is_named = rule.key == item.cause_rule or f"{BROKEN_RULE}:{rule.key}" in item.probe.leads
        if is_named and file.kind == "instructions" and not rule.until:
            yield file, Lines(rule.line, rule.last_line)
    for name, number, words in _CITED.findall(item.cause):
        # The words outlast the number.
        if (named := seen.file(name)) and (places := with_words(named, words)):
            yield named, min((abs(lines.first - int(number)), lines) for lines in places)[1]
