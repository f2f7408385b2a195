"""Turning search by meaning on and off, in the settings file."""

import json
import re
import tomllib

from counsel.core.errors import CounselError
from counsel.core.files import write_atomically
from counsel.core.paths import settings_file

_LINE = re.compile(r"""^[ \t]*["']?semantic[_-]model["']?[ \t]*=.*\n?""", re.MULTILINE | re.I)


def save_model(model: str) -> None:
    """Change that one line, and leave the rest of the file as the user wrote it."""
    path = settings_file()
    before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    ending = "\r\n" if "\r\n" in before else "\n"
    line = f"semantic_model = {json.dumps(model, ensure_ascii=False)}{ending}" if model else ""
    # At the top, it cannot fall inside a table.
    after = _LINE.sub(lambda _: line, before, 1) if _LINE.search(before) else line + before
    try:
        tomllib.loads(after)
    except tomllib.TOMLDecodeError as error:
        raise CounselError(f"Cannot edit {path}.", "Change semantic_model there.") from error
    if after != before:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, after.encode(), 0o600)
