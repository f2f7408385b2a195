"""What is kept of a tool call's input."""

import json
from typing import Any, NamedTuple

import msgspec

from counsel.agents.claude.log_format import Record, Written
from counsel.agents.claude.text import text_of
from counsel.agents.diffs import Replacement, diff_of, sides_of
from counsel.core.events import SHELL

MESSAGE = "SendMessage"  # which resumes a subagent that has stopped
_SHELLS = ("Bash", "PowerShell")
_ACTIONS = {
    tool: action
    for action, tools in {
        "read": "Read NotebookRead",
        "write": "Edit MultiEdit Write NotebookEdit",
        "search": "Grep",
        "discover": "Glob LS",
        "web": "WebFetch WebSearch",
    }.items()
    for tool in tools.split()
}
_MAIN = ("pattern", "url", "query", "skill", "new_string", "content", "plan", "description")
# The argument that says the most after the main one.
_SECOND = {"Agent": "prompt", "Task": "prompt", "Skill": "args"}
_NEW = ("new_string", "new_source", "content", "contents")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_decode_written = msgspec.json.Decoder(Written).decode


class Input(NamedTuple):
    tool: str
    text: str
    details: dict[str, str]  # other fields of the event
    main: str  # part of the event's identity, so a change to it would store every call again


def input_of(tool: str, given: Any) -> Input:
    if not isinstance(given, dict):
        return Input(tool, text_of(given), {}, "")
    if tool in _SHELLS:
        command = text_of(given.get("command"))
        details = {"marks": "background"} if given.get("run_in_background") is True else {}
        if given.get("dangerouslyDisableSandbox") is True:
            details["marks"] = f"{details.get('marks', '')} unconfined".lstrip()
        if tool == SHELL:
            return Input(SHELL, command, details, command)
        return Input(SHELL, command, details | {"path": ""}, _main(tool, given))
    action = _ACTIONS.get(tool, "")
    path = text_of(given.get("file_path") or given.get("notebook_path") or given.get("path"))
    details = {"action": action, "path": path if action else ""}
    if action == "read":
        return Input(tool, "", details | {"span": _span(given)}, "")
    if action == "write":
        details["diff"] = diff_of(_replacements(given))
    main = _main(tool, given)
    if tool == MESSAGE and isinstance(words := given.get("message"), str):
        about = text_of(given.get("summary")) or words.partition("\n")[0][:80]
        return Input(tool, f"{about} (to {given.get('to')})\n{words}", details, main)
    if tool in _SECOND:
        return Input(tool, f"{main}\n{text_of(given.get(_SECOND[tool]))}".strip(), details, main)
    is_enough = action or len(given) == 1 or tool in ("ExitPlanMode", "ToolSearch")
    return Input(tool, main if is_enough else arguments(given), details, main)


def arguments(given: dict[str, Any]) -> str:
    """As JSON. Only the start is stored, so one long argument must not hide the others."""
    in_order = sorted(given.items(), key=lambda item: len(str(item[1])) > 80)
    return _as_json(dict(in_order))


def overwritten(record: Record) -> str:
    """The diff of a Write over an existing file, whose old lines only its result has."""
    try:
        hunks = _decode_written(record.toolUseResult).structuredPatch
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    return diff_of(sides_of(hunk.lines) for hunk in hunks)


def _main(tool: str, given: dict[str, Any]) -> str:
    for name in () if tool.startswith("mcp__") else _MAIN:
        if name in given and isinstance(main := given[name], str):
            return main
    return _as_json(given)


def _span(given: dict[str, Any]) -> str:
    first, length = given.get("offset"), given.get("limit")
    if not isinstance(first, int) and not isinstance(length, int):
        return ""
    first = first if isinstance(first, int) else 1
    return f"{first}-{first + length - 1 if isinstance(length, int) else ''}"


def _replacements(given: dict[str, Any]) -> list[Replacement]:
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    return [
        (
            text_of(edit.get("old_string")),
            next(filter(None, (text_of(edit.get(n)) for n in _NEW)), ""),
        )
        for edit in edits
        if isinstance(edit, dict)
    ]
