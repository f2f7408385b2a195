"""The words of the advice that is in force, as Markdown for any agent's memory."""

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from counsel.advice import ledger
from counsel.core.patterns import regex
from counsel.core.suggestions import Offer, Suggestion
from counsel.core.text import inert, one_line
from counsel.remedies import applied
from counsel.remedies.files.changes import Block
from counsel.remedies.files.lines import plain
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.registry import remedy_from
from counsel.sessions.project_names import names_of
from counsel.setup.places import redacted_text
from counsel.store.connection import Store

_FENCE = regex(r"^ *```.*", re.M)


def lessons(db: Store, project: str | None = None) -> list[Suggestion]:
    """Each keeps only the remedies that it teaches. A project has those for everywhere too."""
    found = []
    for item in ledger.every(db):
        is_taken = item.status in ("accepted", "adopted") and not item.is_refused
        if is_taken and (offers := list(_taught(db, item, project))):
            found.append(replace(item, remedies=offers, step=0, fix=replace(item.fix, skipped=())))
    return sorted(found, key=lambda item: (_home(item), item.id))


def _taught(db: Store, item: Suggestion, project: str | None) -> Iterator[Offer]:
    """Until something is applied, what was accepted reaches an agent only as a lesson."""
    if item.fix.state in ("undone", "missing"):
        return
    steps = {attempt.step for attempt in applied.standing(db, item.id)} or {item.step}
    for step, offer in enumerate(item.remedies):
        is_here = project is None or item.project in (project, "") or offer.is_everywhere
        if step in steps and is_here and offer.lesson:
            remedy = remedy_from(offer.fields)
            if isinstance(remedy, Edit):
                offer = replace(offer, lesson="\n\n".join(_passages(remedy, item.project)))
            elif offer.is_reworded and offer.lesson != remedy.lesson():  # and not yet written
                offer = replace(offer, text=offer.lesson)
            if offer.lesson and not _was_changed_on_disk(db, item, step):
                yield offer


def _was_changed_on_disk(db: Store, item: Suggestion, step: int) -> bool:
    """A rule in a file is anyone's to reword."""
    writes = [write for write in applied.writes(db, item.id) if write.step == step]
    blocks = (c for c in applied.changes_of(writes, item.project) if isinstance(c, Block))
    files = ((block.body, Path(block.path)) for block in blocks)
    return any(file.is_file() and body not in plain(redacted_text(file)) for body, file in files)


def _passages(remedy: Edit, project: str) -> Iterator[str]:
    """What an edit wrote, as far as its files have it now. A command's steps are no lesson."""
    edits = (edit for edit in remedy.edits if Edit((edit,)).standing().strip())
    for name, own in groupby(edits, key=lambda edit: edit.file):
        file = Path(project, os.path.expanduser(name))
        text = plain(redacted_text(file)) if file.is_file() else ""
        if found := [passage for edit in own if (passage := _passage(edit, text, project))]:
            yield "\n\n".join([f"In {name}:", *dict.fromkeys(found)])


def _passage(edit: Replacement, text: str, project: str) -> str:
    """In whole lines, and with what is code in the file still marked as code."""
    new, old = edit.new.strip().split("\n"), edit.old.split("\n")
    while new[1:] and new[-1] in old:  # It only showed where the new words were to go.
        new.pop()
    words = "\n".join(new).strip()
    # A tracked file was given paths from the project's root.
    forms = (words, words.replace(project or ".", "."), edit.added.strip())
    if not (found := next((form for form in forms if form in text), "")):
        return ""
    before, _, after = text.partition(found)
    above, _, start = before.rpartition("\n")
    lines, fences = start + found + after.partition("\n")[0], _FENCE.findall(above)
    if len(fences) % 2:
        lines = f"{fences[-1]}\n{lines}"
    return lines + "\n```" * (len(_FENCE.findall(lines)) % 2)


def advice_of(lesson: Suggestion) -> str:
    """What an agent should know, of one that `lessons` gave."""
    return "\n\n".join(dict.fromkeys(offer.lesson for offer in lesson.remedies))


def _home(item: Suggestion) -> str:
    return "" if all(offer.is_everywhere for offer in item.remedies) else item.project


def as_markdown(items: list[Suggestion]) -> str:
    lines, names = ["# Lessons from past sessions"], names_of(map(_home, items))
    for project, group in groupby(items, key=_home):
        lines += ["", f"## {names[project] or 'Every project'}", ""]
        for item in group:
            proof = " It dropped after the fix." if item.status == "adopted" else ""
            if item.verdict and item.verdict.relapsed:
                proof += " It has since come back."
            seen = "The person added this rule." if item.source == "user" else f"Seen: {item.title}"
            advice = advice_of(item)
            gap = "\n\n" if "\n" in advice else "\n"
            # Inside its list item, an edit keeps its own headings, lists and code.
            body = textwrap.indent(f"{advice}{gap}{one_line(seen, 400)}{proof}", "  ")
            lines.append(f"- {body.lstrip()}")
    return inert("\n".join(lines)) + "\n"
