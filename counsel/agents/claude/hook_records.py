"""The records in which Claude Code tells of a hook that blocked, warned or failed."""

import re
from collections.abc import Iterator
from typing import Any

from counsel.agents.claude.log_format import Attachment, Record
from counsel.agents.claude.text import text_of
from counsel.agents.hook_feedback import Feedback
from counsel.core.patterns import regex
from counsel.core.text import without_escapes

_FAILURES = ("hook_non_blocking_error", "hook_error_during_execution", "async_hook_response")
_BLOCKS = ("hook_blocking_error", "hook_stopped_continuation")
_FAILED = "Failed with non-blocking status code: "
_STOPPED = "Operation stopped by hook"
_FEEDBACK = regex(
    r"((?:Subagent)?Stop|TeammateIdle|Task(?:Created|Completed)|PostToolUse\S*) hook feedback:"
)
_COMMAND = regex(r"\s*(?:- )?\[(.{1,2000}?)\]: ", re.DOTALL)
# Clients before 2.1 wrote a line of prose.
_OLD_LINE = regex(
    r"(\w+(?::\S+)?) \[(.{1,2000}?)\] failed with non-blocking status code (\d{1,3}):?", re.DOTALL
)


def is_news(report: Attachment) -> bool:
    """Nearly all are routine successes, and they can be a tenth of a log's lines."""
    kind = report.type
    if kind == "async_hook_response":
        return bool(report.exitCode)
    if kind == "hook_cancelled":  # Otherwise the person interrupted it.
        return report.timedOut is True
    if kind == "hook_system_message":  # It may be the only reason that is given for a block.
        return text_of(report.hookEvent) == "PreToolUse"
    if kind == "hook_blocking_error":  # These come again, as a result or as a message.
        return report.hookEvent not in ("PreToolUse", "Stop", "SubagentStop")
    return kind in _FAILURES or kind in _BLOCKS


def in_attachment(report: Attachment) -> Feedback:
    moment, command = text_of(report.hookName or report.hookEvent), text_of(report.command)
    if report.type in _BLOCKS:
        block = report.blockingError if isinstance(report.blockingError, dict) else {}
        words = text_of(block.get("blockingError") or report.blockingError or report.message)
        return _block(moment, words, text_of(block.get("command")))
    if report.type == "hook_cancelled":
        return Feedback(moment, "failed", "Timed out", command, waited=_number(report.durationMs))
    if report.type == "hook_system_message":
        return Feedback(moment, "ok", text_of(report.content))
    code = _number(report.exitCode) or None
    words = text_of(report.stderr or report.content).removeprefix(_FAILED).strip()
    return Feedback(moment, "failed", words or f"Exit code {code or 1}", command, code)


def in_message(text: str) -> Feedback | None:
    """A hook's words, which the client sends in the person's place."""
    if found := _FEEDBACK.match(text):
        return _block(found[1], text[found.end() :])
    if text.startswith(_STOPPED):
        return Feedback("UserPromptSubmit", "blocked", text)
    return None


def in_system_record(record: Record) -> Iterator[Feedback]:
    for error in map(text_of, record.hookErrors if isinstance(record.hookErrors, list) else ()):
        if error.startswith(_FAILED):  # Any other is a block, which came as a message.
            yield Feedback("Stop", "failed", error.removeprefix(_FAILED))
    if not record.subtype and "non-blocking" in (line := text_of(record.content)):
        line = without_escapes(line)
        if found := _OLD_LINE.match(line):
            yield Feedback(found[1], "failed", line[found.end() :], found[2], int(found[3]))


def _block(moment: str, words: str, command: str = "") -> Feedback:
    if found := _COMMAND.match(words):
        words, command = words[found.end() :], found[1]
    return Feedback(moment, "blocked", words, command)


def _number(value: Any) -> int:
    return value if type(value) is int and 0 < value < 2**31 else 0
