"""What only the client's own copy of a result says, and the notices of background subagents."""

import re
from typing import Any, NamedTuple

import msgspec

from counsel.agents.claude.log_format import Record
from counsel.core.commits_made import announcements
from counsel.core.events import Outcome
from counsel.core.patterns import regex

_ENDINGS: dict[str, Outcome] = {"completed": "ok", "failed": "failed", "killed": "stopped"}
_NOTICE = regex(
    r"\s*<task-notification>\s*<task-id>([^<]{1,200})</task-id>.*?<status>(\w+)</status>", re.DOTALL
)


class Details(msgspec.Struct):
    stdout: str | None = None
    agentId: str | None = None
    resumedAgentId: str | None = None
    status: Any = None
    isAsync: bool | None = None


class Notice(NamedTuple):
    subagent: str
    outcome: Outcome
    report: str


_decode = msgspec.json.Decoder(Details).decode


def details_of(record: Record) -> Details:
    try:
        return _decode(record.toolUseResult)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Details()


def with_announcements(record: Record, command: str, output: str) -> str:
    """The model may be given only a preview of the output, without the line that names a commit."""
    if "commit" not in command and " create" not in command:
        return output
    lines = announcements(command, details_of(record).stdout or "")
    return "\n".join([output, *(line for line in lines if line not in output)])


def notice_in(text: str) -> Notice | None:
    if not (found := _NOTICE.match(text)) or found[2] not in _ENDINGS:
        return None
    report = text.partition("<result>")[2].rpartition("</result>")[0]
    summary = text.partition("<summary>")[2].partition("</summary>")[0]
    return Notice(found[1], _ENDINGS[found[2]], report or summary)
