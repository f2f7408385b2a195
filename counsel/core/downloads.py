"""Telling the files that counsel downloaded from any that the user put beside them."""

from collections.abc import Iterable
from pathlib import Path


def downloaded_files(folder: Path) -> list[Path]:
    """What the hub's client put in a model's folder. It keeps a note of each file."""
    cache = folder / ".cache/huggingface"
    notes = cache / "download"
    noted = (folder / n.relative_to(notes).with_suffix("") for n in notes.rglob("*.metadata"))
    return [*filter(Path.is_file, noted), *sorted(cache.rglob("*"), reverse=True)]


def erase(files: Iterable[Path], top: Path) -> None:
    """Delete files, and the folders below `top` that this leaves empty."""
    for file in files:
        if not file.is_dir() or file.is_symlink():
            file.unlink(missing_ok=True)
        for folder in (file, *file.parents):
            if folder == top or folder.is_symlink() or (folder.is_dir() and any(folder.iterdir())):
                break
            if folder.is_dir():
                folder.rmdir()
