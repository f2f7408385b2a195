"""Changes to Codex's `config.toml` that keep its comments and order."""

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.toml import toml_document, toml_text
from counsel.remedies.files.changes import Change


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
        return toml_text(document, text)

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
        return toml_text(document, text) if document.as_string().strip() else None
