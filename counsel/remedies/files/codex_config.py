"""Changes to Codex's `config.toml` that keep its comments and order."""

from contextlib import suppress
from typing import Any

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.toml import parsed_toml, toml_document
from counsel.remedies.files.changes import Change
from counsel.remedies.files.lines import differing, lines_of, plain
from counsel.remedies.files.merging import in_bytes_of


def written(path: str, document: Any, before: str | None) -> str | None:
    """Only what was changed in the document changes in the text."""
    if not (after := plain(document.as_string())).strip():
        return None
    # tomlkit gathers the scattered parts of a list of tables, so the change is found and carried.
    text = plain(before or "").removesuffix("\n") + "\n"
    as_read = plain(toml_document(path, text).as_string())
    if as_read != text:
        old, new = lines_of(as_read), lines_of(after.removesuffix("\n") + "\n")
        start, old_end, new_end = differing(old, new)
        for first in range(start, -1, -1):
            was, now = "".join(old[first:old_end]), "".join(new[first:new_end])
            with suppress(CounselError):
                carried = text.replace(was, now)
                if text.count(was) == 1 and parsed_toml(path, carried) == parsed_toml(path, after):
                    after = carried
                    break
    if before and not before.endswith("\n"):
        after = after.removesuffix("\n")
    return in_bytes_of(before or "", after)


class ConfigValue(Change, frozen=True):
    """A switch that is turned on, or an item that is added to a list."""

    table: str
    key: str
    item: str = ""

    def made(self, text: str | None) -> str | None:
        document = toml_document(self.path, text)
        table = document.setdefault(self.table, {})
        value = table.get(self.key) if isinstance(table, dict) else False
        if value is True or (isinstance(value, list) and self.item in value):
            return text
        if self.item and isinstance(value, list):
            value.append(self.item)
        elif value is None:
            document[self.table][self.key] = [self.item] if self.item else True
        else:
            message = f"Left {shown(self.path)} untouched: it already sets {self.key} otherwise."
            raise CounselError(message, "Change it by hand.")
        return written(self.path, document, text)

    def taken_back(self, text: str | None) -> str | None:
        document = toml_document(self.path, text)
        table = document.get(self.table)
        value = table.get(self.key) if isinstance(table, dict) else None
        if isinstance(value, list) and self.item in value:
            value.remove(self.item)
        elif value is not True:
            return text
        if value is True or not value:
            del table[self.key]
        if not table and "#" not in table.as_string():
            del document[self.table]
        return written(self.path, document, text)
