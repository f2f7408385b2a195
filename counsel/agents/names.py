"""The names of sessions that agents keep outside their logs."""

import os
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

from counsel.agents.lines import LINE_LIMIT, Lines
from counsel.core.events import TitleRank


class Name(NamedTuple):
    session: str
    title: str
    rank: TitleRank


def names_in(path: str) -> list[Name]:
    """A later name for a session replaces an earlier one."""
    with open(path, "rb") as file:
        records = _records(file, path)
    found = (name for record in records for name in _names(path, record))
    return [name for name in found if type(name.session) is type(name.title) is str]


def _records(file: Any, path: str) -> list[dict[str, Any]]:
    if not path.endswith(".jsonl"):
        file = BytesIO(file.read(LINE_LIMIT).replace(b"\n", b" "))
    return [record for _, record in Lines(file, 0, dict[str, Any], lambda _: False)]


def _names(path: str, record: Any) -> Iterator[Name]:
    folder, file = os.path.basename(os.path.dirname(path)), os.path.basename(path)
    if file == "session_index.jsonl":  # Codex
        yield Name(record.get("id"), record.get("thread_name"), TitleRank.LATEST)
    elif file == "meta.json":  # Cursor
        yield Name(folder, record.get("title") or record.get("name"), TitleRank.LATEST)
    elif file == "custom-title.json":
        yield Name(folder, record.get("customTitle"), TitleRank.GIVEN)
    elif file == "sessions-index.json":  # Newer clients no longer keep it up to date.
        entries = record.get("entries")
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                yield Name(
                    entry.get("sessionId", ""), entry.get("customTitle", ""), TitleRank.LISTED
                )
    else:  # Claude Desktop
        rank = TitleRank.LATEST if record.get("titleSource") == "user" else TitleRank.LISTED
        yield Name(record.get("cliSessionId"), record.get("title"), rank)
