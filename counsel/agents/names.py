"""The names of sessions that agents keep outside their logs."""

import os
from io import BytesIO
from typing import Any, NamedTuple

from counsel.agents.lines import LINE_LIMIT, Lines
from counsel.core.events import TitleRank


class Name(NamedTuple):
    """The first two are as the file has them, and count only if they are text."""

    session: Any
    title: Any
    rank: TitleRank


def records_in(path: str) -> list[dict[str, Any]]:
    """Of a JSON Lines file, or the one of a JSON file."""
    with open(path, "rb") as file:
        is_lines = path.endswith(".jsonl")
        lines = file if is_lines else BytesIO(file.read(LINE_LIMIT).replace(b"\n", b" "))
        return [record for _, record in Lines(lines, 0, dict[str, Any], lambda _: False)]


def folder_name(path: str) -> str:
    return os.path.basename(os.path.dirname(path))
