"""Copies of settings files, by which an undo gives back what their values alone do not show."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.files import write_atomically
from counsel.core.toml import parsed_toml
from counsel.remedies.files.agent_settings import Json, parsed, pruned
from counsel.remedies.files.json_layout import blanked, comments_in, respelled, rewritten
from counsel.remedies.files.lines import plain

_BACKUPS = "settings-backups"


def keep(folder: Path, path: Path, text: str | None) -> None:
    if text is None:
        _backup(folder, path, None).unlink(missing_ok=True)
    else:
        write_atomically(_backup(folder, path, text), text.encode(), 0o600)


def past_settings(folder: Path, path: Path) -> Iterator[Json]:
    for backup in sorted((folder / _BACKUPS).glob(f"*-{path.name}")):
        with suppress(CounselError, UnicodeDecodeError):
            if backup == _backup(folder, path, text := backup.read_bytes().decode()):
                yield parsed(str(path), text)


def in_old_layout(folder: Path, path: Path, before: str | None, after: str | None) -> str | None:
    """Settings that are back to what they once were, unless the user has laid them out anew."""
    if not (backup := _backup(folder, path, after)).exists():
        return after
    old = backup.read_bytes().decode()
    if path.suffix == ".toml":
        comments = [re.findall(r"#[^\r\n]*", text or "") for text in (old, before)]
        # An item that came and went may have left its comma.
        then, was, now = (
            set(plain(t or "").replace(",", "").splitlines()) for t in (old, before, after)
        )
        is_same = comments[0] == comments[1] and was & now <= {"", *then}
    else:
        layouts = (_layout(path, text) for text in (old, _as_dumped(path, old, after)))
        is_same = after is None or (
            comments_in(old) == comments_in(after) and _layout(path, after) in layouts
        )
    return old if is_same else after


def _as_dumped(path: Path, old: str, now: str | None) -> str:
    """Up to 0.3.0, a change laid the whole file out again, with only its indent and line ends."""
    indent = re.search(r'\n([ \t]+)"', old)
    text = json.dumps(parsed(str(path), now), indent=indent[1] if indent else 2, ensure_ascii=False)
    return f"{text}\n".replace("\n", "\r\n" if "\r\n" in old else "\n")


def _layout(path: Path, text: str) -> str:
    settings = pruned(parsed(str(path), text))
    return respelled(rewritten(blanked(text), settings)) if settings else ""


def _backup(folder: Path, path: Path, text: str | None) -> Path:
    parse = parsed_toml if path.suffix == ".toml" else parsed
    meaning = json.dumps(pruned(parse(str(path), text)), sort_keys=True, default=str)
    return folder / _BACKUPS / f"{key_of(f'{path}{meaning}') & 0xFFFFFFFFFFFF:x}-{path.name}"
