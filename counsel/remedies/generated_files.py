"""Keeping a fix out of files that would not hold it: generated ones, and links held as text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Block, Exclusion, OwnFile
from counsel.remedies.files.edits import AnyChange, Draft
from counsel.remedies.files.lines import cores, differing, lines_of, masked, plain
from counsel.remedies.files.merging import carried
from counsel.remedies.files.scripts import ScriptFile
from counsel.setup import git
from counsel.setup.generated import source_of, why_generated
from counsel.setup.places import imports_in

LINK_HINT = "Run git config core.symlinks true, then delete the link and check it out again."


def made_to_last(changes: Sequence[AnyChange]) -> tuple[list[AnyChange], list[str]]:
    """With the same change to the source of each generated file, and what to say of that."""
    sources: list[AnyChange] = []
    notes, draft = [], Draft()
    is_move = any(isinstance(change, OwnFile) for change in changes)
    for change in changes:
        if isinstance(change, Exclusion):
            continue
        _check_for_links(change)
        if isinstance(change, OwnFile | ScriptFile) or not (why := _why_generated(change)):
            continue
        said = f"{shown(change.path)} is generated ({why})"
        if is_move or not (twin := _in_source(draft, change)):
            raise CounselError(
                f"{said}, so this change would not last.",
                "Make it in that file's source, and generate the file again.",
            )
        if twin not in sources and all(twin.path != each.path for each in changes):
            sources.append(twin)
        notes.append(f"{said}, so its source, {shown(twin.path)}, changes too.")
    return [*sources, *changes], list(dict.fromkeys(notes))


def _check_for_links(change: AnyChange) -> None:
    for path in _and_parents(change):
        if target := git.link_held_as_text(change.root, str(path)):
            raise CounselError(
                f"{shown(path)} is a link to {shown(target)} that git checked out as text, and "
                "writing to it would break the link for your team.",
                LINK_HINT,
            )


def _and_parents(change: AnyChange) -> Iterator[Path]:
    paths = (Path(change.path), *Path(change.path).parents) if change.root else ()
    return (path for path in paths if path.is_file())


def _why_generated(change: AnyChange) -> str:
    line = 0
    if isinstance(change, Amendment):
        line = change.line + differing(lines_of(change.original), lines_of(change.corrected)).start
    return why_generated(change.root, change.path, line)


def _in_source(draft: Draft, change: AnyChange) -> AnyChange | None:
    if isinstance(change, Block):
        source = source_of(change.root, change.path, "")
        return replace(change, path=source) if source else None
    if not isinstance(change, Amendment):
        return None
    # A source may feed other files, in which an import would mean something else.
    if imports_in(change.corrected) != imports_in(change.original):
        return None
    words = cores(plain(change.original), plain(change.corrected))[0].strip() or change.original
    if not (source := source_of(change.root, change.path, plain(words))):
        return None
    edit = draft.of(replace(change, path=source))
    before = masked(edit.after or "")
    if not (after := carried(change.original, change.corrected, before)):
        return None
    twin = Amendment.between(source, change.root, before, after)
    edit.after = twin.made(edit.after)
    return twin
