"""Copilot CLI's calls, and how they ended."""

from typing import Any

from counsel.agents.claude.text import text_of
from counsel.agents.copilot.log_format import Data, Result, field
from counsel.agents.reader import Reader
from counsel.agents.tools import PATCH, QUESTION, Tools
from counsel.core.events import SHELL, Outcome, key_of
from counsel.core.patterns import regex

_TOOLS = {
    "bash": SHELL,
    "powershell": SHELL,
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "str_replace": "Edit",
    "apply_patch": PATCH,
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "task": "Agent",
    "skill": "Skill",
    "ask_user": QUESTION,
    "exit_plan_mode": "ExitPlanMode",
}
_ARGUMENTS = {"old_str": "old_string", "new_str": "new_string", "file_text": "content"}
# These tell of a command that is running, and add to its call.
_POLLS = ("read_bash", "read_powershell", "write_bash", "write_powershell")
_EXITED = regex(r"<(?:shellId: [^\n]{1,200} completed|exited) with exit code (-?\d{1,10})>")
_RUNNING = regex(r"<command [^\n]{0,80}?(?:shellId|sessionId): ([^\s>]{1,200})")
_ANSWERS = ("User responded: ", "User selected: ")
_NOBODY = "The user is not available to respond"


class Calls:
    def __init__(self, reader: Reader) -> None:
        self._reader, self.tools = reader, Tools(reader, _TOOLS, _ARGUMENTS)
        self._polls: dict[str, str] = reader.state.memory.setdefault("polls", {})

    def start(self, identity: str, data: Data, request: int) -> None:
        call_id, tool, given = data.toolCallId or "", data.toolName or "", data.arguments
        if tool in _POLLS and self.tools.waiting(job := _job(field(given, "shellId"))):
            self._polls[str(key_of(call_id))] = job
            return
        if data.mcpServerName and data.mcpToolName:
            tool = f"mcp__{data.mcpServerName}__{data.mcpToolName}"
        elif tool == "str_replace_editor":  # Older versions had one tool for three.
            tool = field(given, "command")
        given = _plain(given) if tool in _TOOLS and isinstance(given, dict) else given
        call = self.tools.start(call_id, identity, tool, given, request)
        if tool == "create":  # It refuses to write over a file.
            call.mark("created")

    def start_own(self, identity: str, data: Data) -> None:
        """The person ran a command."""
        given = {"command": field(data.arguments, "command")}
        self.tools.start(data.toolCallId or "", identity, "bash", given, 0).kind = "shell"

    def decided(self, identity: str, data: Data) -> None:
        result, call = data.result, self.tools.waiting(data.toolCallId or "")
        if not (call and isinstance(result, Result)):
            return
        if result.kind == "denied-interactively-by-user":
            self.tools.end(data.toolCallId or "", "rejected", "The user rejected this tool call.")
            if words := (result.feedback or "").strip():
                self._reader.add("feedback", identity, words)
        elif result.kind == "approved" and data.decisionSource in (None, "human_response"):
            call.mark("approved")

    def end(self, identity: str, data: Data) -> None:
        call_id, output = data.toolCallId or "", _output(data)
        job = self._polls.pop(str(key_of(call_id)), "")
        if not (call := self.tools.waiting(job or call_id)):
            return
        code = data.shellExecution.exitCode if data.shellExecution else None
        printed, _, last = output.rstrip().rpartition("\n")
        if call.command and (exited := _EXITED.fullmatch(last)):
            output, code = printed, int(exited[1])
        elif call.command and data.success and (running := _RUNNING.match(last)) and not job:
            self.tools.leave_running(call_id, _job(running[1]), printed)
            return
        if job and code is None:
            return
        self.tools.end(job or call_id, _outcome(data, output), output, code)
        if call.subagent and call.outcome == "ok" and output.startswith("Agent started in back"):
            call.mark("background")
            self._reader.await_report(call)
        if call.tool == QUESTION and output.startswith(_ANSWERS):
            words = output.partition(": ")[2].strip()
            if words and not (words.startswith(_NOBODY) or words.endswith("(Recommended)")):
                self._reader.add("feedback", identity, words)


def _job(shell: str) -> str:
    return f"shell {key_of(shell)}"


def _plain(given: dict[str, Any]) -> dict[str, Any]:
    match given.get("view_range"):
        case [int(first), int(last)]:
            given |= {"offset": first, "limit": last - first + 1 if last >= first else None}
    match given.get("paths"):
        case str(path) | [str(path)]:
            given["path"] = path
        case list(paths):  # An exclusion has to see each.
            given["pattern"] = " ".join([field(given, "pattern"), *map(str, paths)])
    return given


def _output(data: Data) -> str:
    if data.success is False:
        return field(data.error, "message") or text_of(data.error)
    return text_of(data.result.content if isinstance(data.result, Result) else data.result)


def _outcome(data: Data, output: str) -> Outcome:
    code = field(data.error, "code")
    if data.success is not False:
        return "ok"
    if code == "rejected" or output.startswith("The user rejected"):
        return "rejected"
    if code == "denied":
        return "blocked" if " hook" in output[:60] else "denied"
    return "failed"
