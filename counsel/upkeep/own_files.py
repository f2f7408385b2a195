"""The files that counsel makes in its folder. COUNSEL_HOME may hold the user's own as well."""

from pathlib import Path

from counsel.core.downloads import downloaded_files
from counsel.store.connection import FILE_NAME

_LOCKS = "actions background migrate sweep sync mirror pet play serve summaries trials"
_PATTERNS = (
    *(f"{FILE_NAME}{suffix}" for suffix in ("", "-wal", "-shm")),
    *("catches.log", "limits.log", "notices.json", "pending.json", "server.json", "settings.cache"),
    "limits.seen",
    "mood.cache",
    "server.traces",
    *(f"{name}.lock" for name in _LOCKS.split()),
    *(".*.counsel", "*/.*.counsel"),  # what a killed write left
    f"settings-backups/{'[0-9a-f]' * 6}*-*",
    *("cursor/*.jsonl", "excluded/*.aside", "excluded/[0-9]*.advice"),
    *("guards/[0-9]*.json", "unchecked/[0-9]*.*", "edited/*"),
    *("checked/*.passed", "checked/*.failed", "checked/*.ran", "checked/*.settled"),
    *("play/output", "shells/*.lock", "shells/*.problem"),
)
_FOLDERS = (
    "settings-backups cursor excluded guards unchecked checked edited shells judge play trials"
)
_MODELS = ("llm/*/*", "models/*--*")


def own_files(folder: Path) -> list[Path]:
    """Files, and then folders that are ours if that empties them."""
    files = [file for pattern in _PATTERNS for file in folder.glob(pattern)]
    models = [model for pattern in _MODELS for model in folder.glob(pattern)]
    files += [file for model in models for file in downloaded_files(model)]
    made = (folder / name for name in _FOLDERS.split())
    return files + [path for path in made if path.is_dir() and not path.is_symlink()]
