"""Turning changes into edits of real files: previewed as a diff, then written all or none."""

import difflib
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from counsel.agents.fixes import every_fixes
from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.files import write_atomically
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.remedies.files import backups
from counsel.remedies.files.agent_settings import Hooks, JsonChange, ListItem, Permission, Variable
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Block, Change, Exclusion, OwnFile
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.inclusions import Inclusion
from counsel.remedies.files.lines import STRAY, body_of, decoded, encoded, lines_of, plain
from counsel.remedies.files.rematch import Rematch
from counsel.remedies.files.scripts import (
    GENERATED,
    ScriptEntry,
    ScriptFile,
    ScriptHook,
    ScriptSupport,
    fixes_in,
)
from counsel.remedies.files.servers import TomlServer
from counsel.remedies.live.copies import SCRIPT

AnyChange = (
    Block
    | Exclusion
    | Inclusion
    | Amendment
    | OwnFile
    | Permission
    | Variable
    | ListItem
    | Rematch
    | Hooks
    | ConfigValue
    | ScriptEntry
    | ScriptFile
    | ScriptHook
)
_LARGEST = 5_000_000


@dataclass
class FileEdit:
    path: Path
    root: str
    before: str | None
    after: str | None
    is_settings: bool = False

    @property
    def diff(self) -> str:
        name = shown(self.path)
        old, new = (lines_of(_folded(text or "")) for text in (self.before, self.after))
        was, now = (os.devnull if text is None else name for text in (self.before, self.after))
        rows = difflib.unified_diff(old, new, was, now, n=2, lineterm="")
        return redact("\n".join(row[0] + plain(body_of(row[1:])) for row in rows))


def _folded(text: str) -> str:
    """The library of a team's script is counsel's own code, and would bury the fix in a preview."""
    if not text.startswith(GENERATED):
        return text
    head, *code = lines_of(text)
    return f"{head}[{len(code):,} more lines, {key_of(plain(text)) & 0xFFFFFF:06x}]\n"


class Draft:
    """Files as they will be. A link and its target are one file."""

    def __init__(self) -> None:
        self._edits: dict[str, FileEdit] = {}

    @property
    def edits(self) -> list[FileEdit]:
        return [edit for edit in self._edits.values() if edit.after != edit.before]

    def of(self, change: Change) -> FileEdit:
        if (real := os.path.realpath(change.path)) not in self._edits:
            text = read(Path(change.path), change.root)
            is_settings = isinstance(change, JsonChange | ConfigValue | TomlServer)
            self._edits[real] = FileEdit(Path(change.path), change.root, text, text, is_settings)
        return self._edits[real]

    def take_back(self, folder: Path, changes: Sequence[Change]) -> None:
        for change in sorted(
            changes, key=lambda change: isinstance(change, Exclusion | ScriptSupport)
        ):
            if isinstance(change, Exclusion) and any(map(self._will_exist, change.files)):
                continue
            if isinstance(change, ScriptSupport):
                script = self.script_in(change.root)
                if change.serves(fixes_in(str(script.path), script.after)):
                    continue
            edit = self.of(change)
            edit.after = change.taken_back(edit.after)
        for edit in self.edits:
            if edit.is_settings:
                edit.after = backups.in_old_layout(folder, edit.path, edit.before, edit.after)

    def script_in(self, root: str) -> FileEdit:
        return self.of(Change(str(Path(root, SCRIPT)), root))

    def _will_exist(self, file: Path) -> bool:
        edit = self._edits.get(os.path.realpath(file))
        return edit.after is not None if edit else file.exists()


def edits_for(
    folder: Path, *, make: Sequence[Change] = (), take_back: Sequence[Change] = ()
) -> list[FileEdit]:
    """What to write so that some changes go and others come. `folder` has settings' backups."""
    draft = Draft()
    draft.take_back(folder, take_back)
    for change in make:
        edit = draft.of(change)
        edit.after = change.made(edit.after)
        if isinstance(change, ScriptFile) and draft.script_in(change.root) in draft.edits:
            edit.after = change.renewed(edit.after or "")
    return draft.edits


def read(path: Path, root: str) -> str | None:
    target = Path(os.path.realpath(path))
    escapes = root and not target.is_relative_to(os.path.realpath(root))
    if escapes or (".git" in target.parts and ".git" not in path.parts):
        raise CounselError(
            f"{shown(path)} is a link that leaves the project.", "Nothing was changed."
        )
    if not target.exists():
        return None
    if not target.is_file() or target.stat().st_size > _LARGEST:
        raise CounselError(f"{shown(path)} is not a text file under 5 MB.", "Nothing was changed.")
    text = decoded(data := target.read_bytes())
    is_data = path.suffix in (".json", ".jsonc", ".toml")
    if b"\0" in data or (STRAY.search(text) and (is_data or encoded(text) != data)):
        raise CounselError(f"{shown(path)} is not UTF-8.", "Save it as UTF-8 first.")
    return text


def check_writable(edits: Sequence[FileEdit]) -> None:
    """Writing replaces a file, which neither its mode nor a hard link would stop."""
    for path in (edit.path for edit in edits if edit.path.exists()):
        status = path.stat()
        if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            hint = "Nothing was changed. Make it writable, and try again."
            raise CounselError(f"{shown(path)} is read-only.", hint)
        if status.st_nlink > 1:
            raise CounselError(
                f"{shown(path)} has a hard link, and writing it would part the two.",
                "Nothing was changed. Use a symbolic link instead, or make the change by hand.",
            )


def write(edits: Sequence[FileEdit], folder: Path) -> None:
    check_writable(edits)
    for edit in edits:
        if read(edit.path, edit.root) != edit.before:
            raise CounselError(
                f"{shown(edit.path)} has changed since the preview.", "Run the command again."
            )
    done: list[FileEdit] = []
    try:
        for edit in edits:
            if edit.is_settings:
                backups.keep(folder, edit.path, edit.before)
            _put(edit, edit.after)
            done.append(edit)
    except OSError as error:
        for edit in done:
            _put(edit, edit.before)
        raise CounselError(f"Cannot write: {error}.", "Nothing was changed.") from error


def _put(edit: FileEdit, text: str | None) -> None:
    if text is not None:
        servers = (fixes.server() for fixes in every_fixes().values())
        is_private = any(each and each.is_private and each.file == edit.path for each in servers)
        write_atomically(edit.path, encoded(text), 0o600 if is_private else 0o644)
        return
    edit.path.resolve().unlink()
    # Folders made for the file go with it, but never the project or an agent's own folder.
    stop = Path(edit.root) if edit.root else Path.home()
    homes = [] if edit.root else [client.home() for client in CLIENTS.values()]
    with suppress(OSError):
        for parent in edit.path.parents:
            if (
                parent in (stop, *homes)
                or ".git" in parent.parts
                or (not edit.root and parent.parent == stop)
            ):
                break
            parent.rmdir()
