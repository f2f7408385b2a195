"""Long sections that are paid for in every request, and are about one folder."""

import re
from collections import Counter
from collections.abc import Iterator

from counsel.agents.loading import loading_of
from counsel.audit.inspection import Inspection, offer
from counsel.audit.marks import Mark
from counsel.remedies.kinds.move import Move
from counsel.setup.outline import Section, sections
from counsel.setup.places import places
from counsel.setup.project import SetupFile
from counsel.setup.token_counts import tokens_in

_LONG = 1500  # tokens
_LEAST_PATHS = 5
_MOSTLY = 0.8


def marks(seen: Inspection) -> Iterator[Mark]:
    for file in seen.setup.of_kind("instructions"):
        if not (sent := _movable_text(file)):
            continue
        # A rule about commands has to be known before any file is read.
        rules = [rule.line for f, rule in seen.rules if f is file and rule.can_be_broken]
        for section in sections(sent):
            tokens = tokens_in(section.text)
            has_rules = any(section.line <= line <= section.last_line for line in rules)
            folder = _folder_of(seen, section) if tokens >= _LONG and not has_rules else ""
            if folder and not _is_read_by_others(seen, file):
                mark = seen.mark("heavy", file.name, section.line)
                mark.kind, mark.last_line = "section", section.last_line
                mark.summary = f"About {tokens:,} tokens in every request, mostly on `{folder}/`."
                move = Move(file.name, section.title, folder)
                mark.todo = f"Move it to {move.destination}, to load only with that folder."
                title = f"“{section.title}” in {file.name} puts {tokens:,} tokens in every request."
                offer(mark, title, move)
                yield mark


def _movable_text(file: SetupFile) -> str:
    """What is sent of it, if each agent that reads it could load a section with one folder."""
    if not all(file.name in loading_of(agent).movable for agent in file.readers):
        return ""
    return next((text for agent in file.readers for text in file.sent_by(agent)), "")


def _is_read_by_others(seen: Inspection, file: SetupFile) -> bool:
    """A teammate's agent leaves no session here."""
    return any(
        str(p.path) == file.path and p.readers - file.readers for p in places(seen.setup.project)
    )


def _folder_of(seen: Inspection, section: Section) -> str:
    named = set(re.findall(r"(?<![\w./-])\w[\w.-]*(?:/[\w.-]*\w)+", section.text))
    tops = seen.setup.folders
    folders: Counter[str] = Counter(
        top for path in named if (top := path.partition("/")[0]) in tops
    )
    for folder, times in folders.most_common(1):
        if times >= max(_LEAST_PATHS, _MOSTLY * folders.total()):
            return folder
    return ""
