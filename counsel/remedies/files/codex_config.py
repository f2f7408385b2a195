"""Changes to Codex's `config.toml` that keep its comments and order."""

from contextlib import suppress
from typing import Any

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.toml import parsed_toml, toml_document
from counsel.remedies.files.changes import Change
from counsel.remedies.files.lines import plain
from counsel.remedies.files.merging import carried, in_bytes_of


def written(path: str, document: Any, before: str | None) -> str | None:
    """Only what was changed in the document changes in the text."""
    if not (after := plain(document.as_string())).strip():
        return None
    # tomlkit gathers the scattered parts of a list of tables, so the change is found and carried.
    as_read = plain(toml_document(path, before).as_string())
    if before and as_read != plain(before) and (in_order := carried(as_read, after, before)):
        with suppress(CounselError):
            if parsed_toml(path, in_order) == parsed_toml(path, after):
                return in_order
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
