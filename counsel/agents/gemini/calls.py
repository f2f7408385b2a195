"""Gemini CLI's calls, and how they ended."""

import json
from typing import Any

from counsel.agents.codex.text import parsed
from counsel.agents.diffs import diff_of
from counsel.agents.gemini.log_format import Call, texts_in
from counsel.agents.intake import redacted_name
from counsel.agents.reader import Reader
from counsel.agents.tools import FOLDER, QUESTION, Tools
from counsel.core.events import SHELL, Event, Outcome
from counsel.core.patterns import regex

ENDED = ("success", "error", "cancelled")
_TOOLS = {
    "run_shell_command": SHELL,
    "read_file": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "grep_search": "Grep",
    "search_file_content": "Grep",
    "glob": "Glob",
    "list_directory": "LS",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "invoke_agent": "Agent",
    "activate_skill": "Skill",
    "ask_user": QUESTION,
    "enter_plan_mode": "EnterPlanMode",
    "exit_plan_mode": "ExitPlanMode",
}
_ARGUMENTS = {
    "absolute_path": "file_path",
    "dir_path": "path",
    "directory": FOLDER,
    "is_background": "run_in_background",
    "agent_name": "description",
    "name": "skill",
}
_SERVER = regex(r"(\S{1,100}) \((.{1,100}) MCP Server\)")
# The lines that follow a command's output.
_AFTER = regex(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_REJECTIONS = ("User denied", "User did not allow")


class Calls:
    def __init__(self, reader: Reader) -> None:
        self._reader, self.tools = reader, Tools(reader, _TOOLS, _ARGUMENTS)

    def start(self, identity: str, call: Call, request: int) -> None:
        tool, given = call.name, dict(call.args) if isinstance(call.args, dict) else {}
        if server := _SERVER.fullmatch(call.displayName or ""):
            tool = f"mcp__{server[2]}__{server[1]}"
        elif tool == "run_shell_command" and "dir_path" in given:
            given[FOLDER] = given.pop("dir_path")
        elif tool == "web_fetch" and "prompt" in given:
            given["url"] = given.pop("prompt")
        elif tool == "read_file":
            given |= _span(given)
        self.tools.start(identity, identity, tool, given, request)

    def end(self, identity: str, call: Call, *, follows_refusal: bool) -> None:
        if not (event := self.tools.waiting(identity)):
            return
        output, code = _response(call), None
        outcome = _outcome(call.status, output)
        if outcome == "stopped" and follows_refusal:
            outcome = "cancelled"
        elif outcome == "ok" and event.tool == SHELL:
            outcome, output, code = _shell_result(event, output)
        if call.agentId:
            event.subagent = redacted_name(call.agentId)[:64]
            output = output.partition("\nResult:\n")[2] or output
        if event.tool == "Write" and isinstance(call.resultDisplay, dict):
            _compare(event, call.resultDisplay)
        self.tools.end(identity, outcome, output, code)
        if event.tool == QUESTION and outcome == "ok" and (words := _answers(output)):
            self._reader.add("feedback", identity, words)


def is_refused(call: Call) -> bool:
    return call.status == "cancelled" and _outcome(call.status, _response(call)) == "rejected"


def report_in(call: Call) -> str:
    """A subagent gives its report by a call."""
    report: Any = call.args
    while isinstance(report, dict) and len(report) == 1:
        (report,) = report.values()
    return report if isinstance(report, str) else json.dumps(report, ensure_ascii=False)


def _span(given: dict[str, Any]) -> dict[str, Any]:
    first, last = given.get("start_line"), given.get("end_line")
    if isinstance(offset := given.get("offset"), int):  # Older versions count from 0.
        return {"offset": offset + 1}
    length = last - (first if isinstance(first, int) else 1) + 1 if isinstance(last, int) else None
    return {"offset": first, "limit": length or given.get("limit")}


def _response(call: Call) -> str:
    texts = texts_in(call.result)
    for part in call.result if isinstance(call.result, list) else ():
        match part:
            case {"functionResponse": {"response": dict(response)}}:
                texts += texts_in(response.get("error") or response.get("output"))
    text = "\n".join(texts).strip()
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _outcome(status: str, output: str) -> Outcome:
    start = output[:200]
    if status == "success":
        return "ok"
    if status == "cancelled":
        return "rejected" if any(words in start for words in _REJECTIONS) else "stopped"
    if start.startswith(("Tool execution blocked", "Agent execution stopped by hook")):
        return "blocked"
    is_ruled_out = "denied by policy" in start or "requires user confirmation" in start
    return "denied" if is_ruled_out or start.startswith("Path not in workspace") else "failed"


def _shell_result(call: Event, text: str) -> tuple[Outcome, str, int | None]:
    if text.startswith("Command was cancelled by user"):
        return "stopped", text, None
    if text.startswith("Command was automatically cancelled"):
        return "failed", text, None
    if text.startswith(("Command moved to background", "Command is running in background")):
        call.mark("background")
        return "ok", text, None
    lines, after = text.split("\n"), dict[str, str]()
    # A line of the command's own can look the same, but they come in a fixed order.
    for name in ("Process Group PGID", "Background PIDs", "Signal", "Exit Code", "Error"):
        if lines[1:] and (found := _AFTER.fullmatch(lines[-1])) and found[1] == name:
            if name == "Error" and found[2] != "(none)":
                break
            after[name] = lines.pop()[len(name) + 2 :]
    printed = "\n".join(lines)
    if printed.startswith("Command: "):  # Older versions repeat it.
        printed = printed.partition("\nOutput: ")[2]
    printed, code = printed.removeprefix("Output: "), after.get("Exit Code", "")
    number = int(code) if code.removeprefix("-").isdecimal() and len(code) < 11 else None
    is_killed = after.get("Signal", "0") not in ("0", "(none)")
    return "failed" if is_killed else "ok", "" if printed == "(empty)" else printed, number


def _compare(write: Event, shown: dict[str, Any]) -> None:
    old, new = shown.get("originalContent"), shown.get("newContent")
    if old and isinstance(old, str) and isinstance(new, str):
        write.diff = diff_of([(old, new)])
    elif not old:
        write.mark("created")


def _answers(output: str) -> str:
    match parsed(output):
        case {"answers": dict(answers)}:
            own = (a for a in answers.values() if isinstance(a, str))
            return "; ".join(answer for answer in own if not answer.endswith("(Recommended)"))
    return ""
