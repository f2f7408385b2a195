"""Redacting again what counsel, the judge and the person wrote about the record."""

import json
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from counsel.capture.excluded import set_aside
from counsel.core.errors import CounselError
from counsel.core.files import write_atomically
from counsel.core.guards import GUARDS
from counsel.store.connection import Store
from counsel.upkeep.upgrade import columns
from counsel.upkeep.upgrade.redaction import redact_again

# Where things are, and which they are. Undo needs these as they stand.
_ADDRESSES = ("path", "root", "files", "checkout", "session", "sessions", "session_ids")
_SHORTEST = 6
_LETTERS = r"[^\W\d_]{4,}"


def redact_written(db: Store, secrets: set[str]) -> None:
    """Call it once `secrets` have left the record."""
    editor = _Editor(db, secrets)
    columns.rewrite(db, columns.WRITTEN, editor.text)
    columns.rewrite(db, columns.AS_JSON, editor.encoded)
    columns.rewrite_changes(db, editor.change)
    for file in db.folder.glob(f"{GUARDS}/*.json"):
        with suppress(
            ValueError, TypeError, AttributeError, IsADirectoryError
        ):  # The hook leaves out a damaged one.
            if (new := editor.guard(old := file.read_text("utf-8"))) != old:
                write_atomically(file, new.encode())
    for file in db.folder.glob(f"{set_aside.FOLDER}/*.advice"):
        with suppress(CounselError):
            item, *rest = set_aside.read(file, list)
            if (mended := editor.node(item)) != item:
                set_aside.write(file, [mended, *rest])


class _Editor:
    def __init__(self, db: Store, secrets: set[str]) -> None:
        # A plain word may be meant as one.
        odd = [s for s in secrets if len(s) >= _SHORTEST and not (s.isalpha() and s.islower())]
        self._secrets = sorted(map(str.lower, odd), key=len, reverse=True)
        letters = {run.lower() for secret in secrets for run in re.findall(_LETTERS, secret)}
        self._letters = sorted(letters, key=len, reverse=True)
        self._is_recorded = cache(partial(columns.is_recorded, db))

    def text(self, text: str) -> str:
        """A title or a recap can repeat a secret without the words that reveal it."""
        return self._without(self._secrets, redact_again(text))

    def _lead(self, key: str) -> str:
        """Its subject has lost its digits and its punctuation, and so has any secret there."""
        family, colon, subject = self.text(key).partition(":")
        return family + colon + self._without(self._letters, subject)

    def _without(self, secrets: list[str], text: str) -> str:
        lower = text.lower()
        for secret in secrets:
            if secret in lower and not self._is_recorded(secret):
                text = re.sub(re.escape(secret), "[redacted:secret]", text, flags=re.IGNORECASE)
        return text

    def node(self, node: Any, name: str = "") -> Any:
        if name in _ADDRESSES:
            return node
        if name == "leads":
            return list(map(self._lead, node))
        if isinstance(node, dict):
            return {key: self.node(value, key) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(self.node, node))
        return self.text(node) if isinstance(node, str) else node

    def encoded(self, body: str | bytes) -> str | bytes:
        if (new := self.node(old := json.loads(body))) == old:
            return body
        return json.dumps(new) if isinstance(body, str) else json.dumps(new).encode()

    def guard(self, content: str) -> str:
        """Only what it tells the agent. What it matches and runs has to go on working."""
        entry = json.loads(content)
        if "message" not in entry or (said := self.text(entry["message"])) == entry["message"]:
            return content
        return json.dumps(entry | {"message": said}, indent=2, ensure_ascii=False) + "\n"

    def change(self, change: dict[str, Any], stands: bool) -> dict[str, Any]:
        """Undo looks for the very text that was written, but in an amendment a marker fits any."""
        path = Path(change["path"])
        if path.match(f"{GUARDS}/[0-9]*.json") and stands:
            return change | {"content": self.guard(change["content"])}
        is_needed = change["type"] == "Exclusion" or (stands and change["type"] != "Amendment")
        return change if is_needed else dict(self.node(change))
