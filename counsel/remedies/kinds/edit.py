"""An edit to the setup."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Self

from msgspec import Struct

from counsel.core.documents import data_in, front_matter
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.core.text import count, inert
from counsel.core.wrapping import clipped
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.edits import AnyChange, read
from counsel.remedies.files.lines import MARKER, masked, plain
from counsel.remedies.files.merging import in_bytes_of, merged
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target, is_tracked
from counsel.setup.outline import plain_text
from counsel.setup.project import PROSE, SetupFile

_LONGEST = 2500
# What a client acts on by itself: a command to run, a file to load, or text that is hidden.
_RUN_OR_HIDDEN = regex(r"!`[^`]*`?|```![^`]*|<!--")
_INJECTED = regex(r"[!@]\{[^}]*\}?")
_IMPORTED = regex(r"(?<![\w`])@[\w~./\\-]+")
_CODE = regex(r"^ *```.*?^ *```|`[^`\n]*`", re.M | re.S)


class Replacement(Struct, frozen=True):
    """`old` is copied exactly from the file, where it stands once. Empty, it appends `new`."""

    file: str
    old: str
    new: str

    @property
    def added(self) -> str:
        """The lines that are new or changed."""
        old, new = self.old.split("\n"), self.new.split("\n")
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        lines = [line for verb, _, _, a, b in blocks if verb != "equal" for line in new[a:b]]
        return "\n".join(lines)

    def made_in(self, text: str) -> str:
        if not self.old:
            return _appended(text, self.new)
        return _replaced(text, self.old, self.new) if self.old in text else text


class Edit(Remedy, frozen=True, tag="edit"):
    """Correct an instruction, command, skill, subagent or memory file."""

    label = "Edit the setup"
    is_strict = True

    edits: tuple[Replacement, ...]

    def described(self) -> str:
        return "\n\n".join(
            f"In {edit.file}, replace:\n{edit.old}\nwith:\n{edit.new or '(nothing)'}"
            if edit.old
            else f"At the end of {edit.file}, add:\n{edit.new}"
            for edit in self.edits
        )

    def summary(self) -> str:
        """One sentence for each file: its first new line, and how many follow."""
        sentences = []
        for file in dict.fromkeys(edit.file for edit in self.edits):
            own = [edit for edit in self.edits if edit.file == file]
            added = "\n".join(edit.added for edit in own).strip()
            text = added or "\n".join(Replacement(file, e.new, e.old).added for e in own)
            first, *rest = [row for row in text.split("\n") if row.strip()] or [""]
            more = f" and {count(len(rest), 'more line')}" if rest else ""
            verb = "write" if added else "take out"
            sentences.append(f"In {file}, {verb} “{clipped(first, 200)}”{more}.")
        return " ".join(sentences)

    def prose(self) -> str:
        return "\n".join(edit.added for edit in self.edits)

    def standing(self) -> str:
        """A command's steps wait for the person to start it."""
        return "\n".join(edit.added for edit in self.edits if "/commands/" not in edit.file)

    def lesson(self) -> str:
        return " ".join(self.standing().split())

    def about_wording(self) -> tuple[str, str]:
        first, *rest = self.edits
        where = f"replaces “{clipped(first.old, 200)}” in" if first.old else "goes at the end of"
        others = f" The {count(len(rest), 'other change')} will stay as proposed." if rest else ""
        return "The new text", f"It {where} {first.file}.{others}"

    def reworded(self, text: str) -> Self:
        first, *rest = self.edits
        return type(self)((Replacement(first.file, first.old, text), *rest))

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if not self.edits:
            yield "it changes nothing"
        for edit in self.edits:
            file = facts.setup.file(edit.file)
            if file is None or file.kind not in PROSE:
                yield f"{edit.file} is not an instruction, command, skill or memory file"
            else:
                yield from _objections(edit, file, facts)

    def left_to_make(self, root: str) -> Self:
        """Without what the files there have already. `root` holds only what is committed."""
        left = []
        for edit in self.edits:
            path = Path(root, os.path.expanduser(edit.file))
            if not is_within(str(path), root) or (text := read(path, root)) is None:
                raise CounselError(f"{edit.file} is not committed, so your team would not get it.")
            text, new = plain(masked(text)), edit.new.strip()
            if new in text and (new not in edit.old or edit.old not in text):
                continue
            if edit.old not in text:
                raise CounselError(
                    f"The lines that it corrects are not in the committed {edit.file}."
                )
            left.append(edit)
        return type(self)(tuple(left))

    def changes(self, target: Target) -> Iterator[AnyChange]:
        texts: dict[Path, str] = {}  # as the edits so far leave them
        for edit in self.edits:
            path = Path(target.project, os.path.expanduser(edit.file))
            root = target.project if target.project and is_within(str(path), target.project) else ""
            if target.team and (not root or path.name.endswith(".local.md")):
                message = f"{shown(path)} is your own file, so your team would not get it."
                raise CounselError(message, "Leave out --team.")
            new = plain(edit.new)
            if target.team or is_tracked(root, str(path)):
                shareable, kept = replace(target, team=True).shareable, edit.old.split("\n")
                new = "\n".join(row if row in kept else shareable(row) for row in new.split("\n"))
            text = masked(read(path, root) or "")
            view, before = plain(text), texts.get(path.resolve(), text)
            if not view.strip() or edit.old not in view:
                hint = "Run counsel report, which looks again."
                raise CounselError(f"That text is no longer in {shown(path)}.", hint)
            if edit.old:
                wanted = merged(view, plain(before), _replaced(view, edit.old, new))
            else:
                wanted = _appended(plain(before), new)
            if woken := [w for w in _woken(plain(before), wanted) if not w.endswith(".md")]:
                message = f"In {shown(path)} as it is now, the client would act on {woken[0]}."
                raise CounselError(message, "Nothing was changed.")
            after = texts[path.resolve()] = in_bytes_of(before, wanted, _visible)
            if after != before:
                yield Amendment.between(str(path), root, before, after)


def _visible(text: str) -> str:
    return inert(text).replace("\ufffd", "")


def _replaced(text: str, old: str, new: str) -> str:
    head, _, tail = text.rpartition(old)
    is_whole = head[-1:] in ("", "\n") and tail[:1] in ("", "\n") and not old.endswith("\n")
    if is_whole and not new.strip():  # The line goes, and not only its words.
        return head + tail[1:] if tail else head[:-1]
    return head + new + tail


def _appended(text: str, new: str) -> str:
    end = stop if (stop := text.find("\n", len(text.rstrip()))) >= 0 else len(text)
    return f"{text[:end]}\n\n{new.strip()}{text[end:]}"


def _objections(edit: Replacement, file: SetupFile, facts: Facts) -> Iterator[str]:
    times = file.text.count(edit.old) if edit.old else 1
    if edit.new.strip() and edit.new.strip() in file.text and edit.new not in edit.old:
        yield f"{edit.file} already says so"
    elif times != 1:
        yield f"the old text stands {times} times in {edit.file}, and has to stand exactly once"
    elif edit.old == edit.new or len(edit.added) > _LONGEST:
        yield f"an edit must change something, by at most {_LONGEST} characters"
    if MARKER.findall(edit.old) != MARKER.findall(edit.new):
        yield "it would move or remove a secret"
    # On the whole text, since one character can wake what stands beside it.
    changed = edit.made_in(file.text)
    for active in _woken(file.text, changed):
        if not (active.endswith(".md") and active[1:] in facts.setup.tracked):
            yield f"the client would act on {active} by itself"
    if edit.file.endswith(".toml"):
        yield from _of_a_template(file.text, changed)
    if front_matter(changed) != front_matter(file.text):
        yield "front matter grants tools, so it may not be edited"
    banned = (rule for rule in facts.setup.rules if rule.file == file.path and rule.can_be_broken)
    for rule in (rule for rule in banned if rule.probe and not rule.probe.needs):
        if rule.text in file.text and rule.text not in changed:
            yield f"it changes a prohibition (line {rule.line}), which only its owner may do"


def _of_a_template(before: str, after: str) -> Iterator[str]:
    """A command in TOML, whose escapes could hide what it holds."""
    old, new = data_in(".toml", before), data_in(".toml", after)
    added = Counter(_INJECTED.findall(repr(new))) - Counter(_INJECTED.findall(repr(old)))
    if old.keys() != new.keys():
        yield "it must stay valid TOML with the same keys, so replace words inside its text"
    yield from (f"the client would act on {active} by itself" for active in added)


def _woken(before: str, after: str) -> list[str]:
    """By two readings, since no client says how exactly it tells code from text."""
    readings = (lambda text: _CODE.sub(" ", text), plain_text)
    new = (
        _active_in(after, prose(after)) - _active_in(before, prose(before)) for prose in readings
    )
    return sorted({active for each in new for active in each})


def _active_in(text: str, prose: str) -> Counter[str]:
    """A name in code is not imported, though a command after `!` is run wherever it stands."""
    return Counter([*_RUN_OR_HIDDEN.findall(text), *_IMPORTED.findall(prose)])
