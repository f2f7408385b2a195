"""Model files from the Hugging Face hub, told apart from any that the user put beside them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from counsel.core.errors import CounselError


@contextmanager
def downloading(model: str, hint: str) -> Iterator[None]:
    """Import the hub's client inside this, since it reads its environment only then."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        yield
    except Exception as error:  # Its HTTP library, and so its errors, change between releases.
        reason = str(error).strip().partition("\n")[0]
        raise CounselError(f"Cannot download {model}: {reason}", hint) from error


def download_file(repository: str, name: str, folder: Path) -> None:
    """The hub's client checks the size, and moves the file into place only when it is whole."""
    from huggingface_hub import hf_hub_download

    hf_hub_download(repository, name, local_dir=folder)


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
