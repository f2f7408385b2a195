"""Telling a person's words, and a call's outcome, from the text that Claude Code writes."""

import json
import re
from typing import Any

from counsel.agents.claude.log_format import Block, Record
from counsel.core.events import Event, Kind, Outcome
from counsel.core.patterns import regex

_INJECTED = regex(r"<(system-reminder|ide_\w+|local-command-caveat)>.*?(?:</\1>|\Z)", re.S)
_NOT_TYPED = (
    "<local-command-",
    "<bash-std",
    "<task-notification",
    "<teammate-message",
    "<user-prompt-submit-hook",
    "<agent-notification",
    "<bash-notification",
    '{"task_id"',
    "Caveat: The messages below",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "Unknown slash command",
    "Unknown skill:",
    "This session is being continued from",
    "Base directory for this skill:",
)
_REFUSALS = ("The user doesn't want to", "User chose to stay in plan mode", "User rejected")
_DENIALS = regex(
    r"requires? approval|^Permission (?:to use|for this)|requested permissions to|was blocked\b"
    r"|^Blocked: "
)
_TEAMMATE = regex(r"</?teammate-message[^\n]{0,400}>")
_ANSWER = regex(r'"="(.*?)"(?=, "|\. You can now|\.?$)', re.S)


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    texts = []
    for part in content:
        text = part.get("text") if isinstance(part, dict) else getattr(part, "text", "")
        if text and isinstance(text, str):
            texts.append(text)
    return "\n".join(texts)


def typed(text: str) -> tuple[Kind, str] | None:
    """What a user-role text is, and its words; None when the client wrote it for itself."""
    if "<" in text:
        text = _INJECTED.sub("", text)
    text = text.strip()
    if not text or text.startswith(_NOT_TYPED):
        return None
    if text.startswith("[Request interrupted by user"):
        return "interrupt", ""
    if text.startswith("<command-"):
        name = _tagged(text, "command-name") or _tagged(text, "command-message")
        return "slash", f"/{name.lstrip('/')} {_tagged(text, 'command-args')}".strip()
    if text.startswith("<bash-input>"):
        return "shell", _tagged(text, "bash-input")
    if text.startswith("<user-memory-input>"):
        return "slash", f"# {_tagged(text, 'user-memory-input')}"
    return ("brief" if text.startswith("Implement the following plan:") else "prompt"), text


def handed_over(text: str, origin: str | None) -> str:
    """A later task for a subagent, from its parent or a teammate, without the client's wrapping."""
    if origin == "coordinator":
        words = text.removeprefix("The coordinator sent a message while you were working:")
        return words.removesuffix("Address this before completing your current task.").strip()
    if text.startswith("<teammate-message"):
        return _TEAMMATE.sub("", text).strip()
    return ""


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def whole_file(record: Record, call: Event) -> str:
    """The text of the file that a call read to its end, wrote, or edited."""
    if call.outcome != "ok" or call.span or call.action not in ("read", "write"):
        return ""
    result = json.loads(bytes(record.toolUseResult).decode(errors="replace") or "null")
    if not isinstance(result, dict):
        return ""
    result = result["file"] if isinstance(result.get("file"), dict) else result
    original = text_of(result.get("originalFile") or result.get("originalFileContents"))
    old, new = text_of(result.get("oldString")), text_of(result.get("newString"))
    return text_of(result.get("content")) or (original.replace(old, new, 1) if old else original)


def outcome_of(record: Record, block: Block, output: str) -> Outcome:
    if not block.is_error:
        return "ok"
    source = record.permissionDecision.source if record.permissionDecision else None
    if output.startswith("Exit code "):
        return "stopped" if "[Request interrupted by user" in output[:120] else "failed"
    if record.toolCallEnded == "stopped_during_run" or output.startswith("[Request interrupted"):
        return "stopped"
    if record.toolDenialByPerson or source == "user_reject" or output.startswith(_REFUSALS):
        return "rejected"
    if source == "hook" or output.startswith("PreToolUse:") or "blocked by hook" in output[:80]:
        return "blocked"
    if record.toolDenialKind or _DENIALS.search(output[:300]):
        return "denied"
    if output.startswith(("Sibling tool call errored", "Cancelled: parallel tool call")):
        return "cancelled"
    return "failed"


def feedback_in(record: Record, tool: str, outcome: Outcome, output: str) -> str:
    """Words that the person typed into a rejection or in answer to a question."""
    if record.userFeedback:
        return record.userFeedback
    if outcome == "rejected":
        said = output.partition("the user said:")[2].partition("\n\nNote: The user's next")[0]
        return "" if said.lstrip().startswith("The user wants to clarify") else said.strip()
    if tool == "AskUserQuestion" and outcome == "ok":
        answers = _ANSWER.findall(output[:8000])
        return "; ".join(answer for answer in answers if not answer.endswith("(Recommended)"))
    return ""
