"""Turning search by meaning on and off, in the settings file."""

import re

from counsel.core.files import write_atomically
from counsel.core.paths import settings_file
from counsel.core.patterns import regex
from counsel.core.toml import toml_document, toml_text, with_first

_KEY = regex(r"semantic[_-]model", re.IGNORECASE)


def save_model(model: str) -> None:
    """Change that one setting, and leave the rest of the file as the user wrote it."""
    path = settings_file()
    before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document = toml_document(str(path), before)
    key = next(filter(_KEY.fullmatch, document), "semantic_model")
    if document.get(key) == (model or None):
        return
    if not model:
        del document[key]
    elif key in document:
        document[key] = model
    else:
        document = with_first(document, key, model)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, toml_text(document, before).encode(), 0o600)
