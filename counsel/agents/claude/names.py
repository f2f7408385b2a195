"""The names that Claude Code and Claude Desktop give to sessions."""

import os
from collections.abc import Iterator

from counsel.agents.names import Name, folder_name, records_in
from counsel.core.events import TitleRank


def names_in(path: str) -> Iterator[Name]:
    file = os.path.basename(path)
    for record in records_in(path):
        if file == "custom-title.json":
            yield Name(folder_name(path), record.get("customTitle"), TitleRank.GIVEN)
        elif file == "sessions-index.json":  # Newer clients no longer keep it up to date.
            entries = record.get("entries")
            for entry in entries if isinstance(entries, list) else ():
                if isinstance(entry, dict):
                    title = entry.get("customTitle", "")
                    yield Name(entry.get("sessionId", ""), title, TitleRank.LISTED)
        else:  # Claude Desktop
            rank = TitleRank.LATEST if record.get("titleSource") == "user" else TitleRank.LISTED
            yield Name(record.get("cliSessionId"), record.get("title"), rank)
