"""Turning changes into edits of real files: previewed as a diff, then written all or none."""

import difflib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.files import write_atomically
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.toml import parsed_toml
from counsel.remedies.files.agent_settings import (
    Hooks,
    JsonChange,
    Permission,
    Rematch,
    Variable,
    parsed,
    pruned,
)
from counsel.remedies.files.changes import Amendment, Block, Change, Exclusion, OwnFile
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.servers import TomlServer

AnyChange = (
    Block | Exclusion | Amendment | OwnFile | Permission | Variable | Rematch | Hooks | ConfigValue
)
_LARGEST = 5_000_000
_BACKUPS = "settings-backups"
_PRIVATE = ".claude.json"


@dataclass
class Edit:
    path: Path
    root: str
    before: str | None
    after: str | None
    is_settings: bool = False

    @property
    def diff(self) -> str:
        name = shown(self.path)
        old, new = (
            (text or "").replace("\r\n", "\n").splitlines() for text in (self.before, self.after)
        )
        was, now = (os.devnull if text is None else name for text in (self.before, self.after))
        return redact("\n".join(difflib.unified_diff(old, new, was, now, n=2, lineterm="")))


def edits_for(
    folder: Path, *, make: Sequence[Change] = (), take_back: Sequence[Change] = ()
) -> list[Edit]:
    """What to write so that some changes go and others come. `folder` has settings' backups."""
    edits: dict[str, Edit] = {}

    def edit_of(change: Change) -> Edit:
        if change.path not in edits:
            text = read(Path(change.path), change.root)
            is_settings = isinstance(change, JsonChange | ConfigValue | TomlServer)
            edits[change.path] = Edit(Path(change.path), change.root, text, text, is_settings)
        return edits[change.path]

    def will_exist(file: Path) -> bool:
        return edits[str(file)].after is not None if str(file) in edits else file.exists()

    for change in sorted(take_back, key=lambda change: isinstance(change, Exclusion)):
        if isinstance(change, Exclusion) and any(map(will_exist, change.files)):
            continue
        edit = edit_of(change)
        edit.after = change.taken_back(edit.after)
    for edit in edits.values():
        if edit.is_settings and edit.after != edit.before:
            edit.after = _in_its_old_layout(folder, edit)
    for change in make:
        edit = edit_of(change)
        edit.after = change.made(edit.after)
    return [edit for edit in edits.values() if edit.after != edit.before]


def _in_its_old_layout(folder: Path, edit: Edit) -> str | None:
    """Settings that are back to what they once were get their own layout back too."""
    if not (backup := _backup(folder, edit, edit.after)).exists():
        return edit.after
    old = backup.read_bytes().decode()
    then, now = (re.findall(r"#[^\r\n]*", text or "") for text in (old, edit.before))
    has_other_comments = edit.path.suffix == ".toml" and then != now
    return edit.after if has_other_comments else old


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
    try:
        return target.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise CounselError(f"{shown(path)} is not UTF-8.", "Save it as UTF-8 first.") from error


def write(edits: Sequence[Edit], folder: Path) -> None:
    for edit in edits:
        if read(edit.path, edit.root) != edit.before:
            raise CounselError(
                f"{shown(edit.path)} has changed since the preview.", "Run the command again."
            )
    done: list[Edit] = []
    try:
        for edit in edits:
            if edit.is_settings and edit.before is not None:
                write_atomically(_backup(folder, edit, edit.before), edit.before.encode(), 0o600)
            _put(edit, edit.after)
            done.append(edit)
    except OSError as error:
        for edit in done:
            _put(edit, edit.before)
        raise CounselError(f"Cannot write: {error}.", "Nothing was changed.") from error


def _put(edit: Edit, text: str | None) -> None:
    if text is not None:
        # Claude Code goes on to keep the login in this one.
        write_atomically(edit.path, text.encode(), 0o600 if edit.path.name == _PRIVATE else 0o644)
        return
    edit.path.resolve().unlink()
    # Folders made for the file go with it, but never the project or an agent's own folder.
    stop = Path(edit.root) if edit.root else Path.home()
    with suppress(OSError):
        for parent in edit.path.parents:
            if (
                parent == stop
                or ".git" in parent.parts
                or (not edit.root and parent.parent == stop)
            ):
                break
            parent.rmdir()


def _backup(folder: Path, edit: Edit, text: str | None) -> Path:
    parse = parsed_toml if edit.path.suffix == ".toml" else parsed
    meaning = json.dumps(pruned(parse(str(edit.path), text)), sort_keys=True, default=str)
    return (
        folder / _BACKUPS / f"{key_of(f'{edit.path}{meaning}') & 0xFFFFFFFFFFFF:x}-{edit.path.name}"
    )
