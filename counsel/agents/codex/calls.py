"""Codex's tool calls, and the several ways in which it reports how they ended.

A call stays open under the id "CALL_ID SUBJECT". Items that report on the calls inside a script
have ids of their own, so they are matched by subject: a command, a file or a tool.
"""

import posixpath
from typing import Any

from counsel.agents.claude.calls import arguments
from counsel.agents.claude.text import text_of
from counsel.agents.codex.log_format import Change, Item
from counsel.agents.codex.reports import Reports, actor_of
from counsel.agents.codex.script import calls_in
from counsel.agents.codex.text import (
    Output,
    answers_in,
    bare_command,
    exit_outcome,
    output_of,
    parsed,
    patch_diff,
    patched_files,
    refusal_in,
)
from counsel.agents.cut_texts import continued
from counsel.agents.diffs import diff_of
from counsel.agents.intake import settle
from counsel.agents.reader import Reader
from counsel.core.events import SHELL, Event, Outcome, key_of
from counsel.core.matching.failures import masked_failure
from counsel.core.patterns import regex
from counsel.core.redaction import redact

_SHELL_TOOLS = frozenset(
    ["exec_command", "shell_command", "shell", "local_shell", "container.exec"]
)
_PATCH = "apply_patch"
_SCRIPT = "exec"
_SPAWN, _INPUT = "spawn_agent", "send_input"
_TASKS = (_SPAWN, _INPUT, "followup_task")  # These give a subagent one.
_FILE_TOOLS = {"view_image": "read", "read_file": "read", "list_dir": "discover"}
_ACTIONS = {"web__run": "web", "web_search": "web", "grep_files": "search"} | _FILE_TOOLS
_GIST = ("query", "q", "search_query", "url", "pattern", "task_name", "message", "input")
_MOST_POLLS = 50
_AGENT_ID = regex(r'"agent_id": ?"([\w-]{1,64})"')


class Calls:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._state = reader.state
        # The id of a poll, or the name of what is running, to the call that started it.
        self._started: dict[str, str] = reader.state.memory.setdefault("started", {})
        self.reports = Reports(reader)
        self.itemised = False  # whether this client reports each command of a script

    def begin(self, call_id: str, tool: str, given: Any) -> None:
        """The model called a tool."""
        call_id = _opaque(call_id)
        if tool != _SCRIPT or not isinstance(given, str):
            self._begin(call_id, tool, given if isinstance(given, dict) else {"input": given}, 0)
            return
        calls = calls_in(given)
        known = [self._begin(call_id, *call, place) for place, call in enumerate(calls)]
        if not any(known) and not (calls and self.itemised):
            self._open(call_id, _SCRIPT, 0, _SCRIPT, given)

    def _begin(self, call_id: str, tool: str, given: dict[str, Any], place: int) -> bool:
        """Returns whether it could be told what the call does."""
        if tool in _SHELL_TOOLS:
            command = bare_command(given.get("cmd") or given.get("command"))
            if command.startswith(_PATCH) and "*** Begin Patch" in command:
                return self._begin(
                    call_id, _PATCH, {"input": command.replace(" '***", "\n")}, place
                )
            if command:
                event = self._open(call_id, command, place, SHELL, command)
                asked = given.get("sandbox_permissions") or given.get("with_escalated_permissions")
                if asked in ("require_escalated", True):
                    event.mark("unconfined")
                if (folder := text_of(given.get("workdir"))) and folder != event.cwd:
                    event.cwd = redact(self._absolute(folder[:4096]))
            return bool(command)
        if tool == _PATCH:
            files = patched_files(text_of(given.get("input")))
            for name, is_new, added, diff in files:
                path = self._absolute(name)
                self._open(call_id, path, place, _PATCH, added, diff=diff, **_write(path, is_new))
            return bool(files)
        if tool == "write_stdin" or (tool == "wait" and "cell_id" in given):
            kind, name = ("cell", "cell_id") if tool == "wait" else ("process", "session_id")
            self._remember(call_id, self._started.get(f"{kind} {given.get(name)}", ""))
            return True
        path = text_of(given.get("path") or given.get("file_path")) if tool in _FILE_TOOLS else ""
        details = {"action": _ACTIONS.get(tool, ""), "path": path and self._absolute(path)}
        text = _gist(tool, given)
        if tool == _SPAWN and (task := text_of(given.get("message"))) not in text:
            text = f"{text}\n{task}"
        if tool == _INPUT:
            details["subagent"] = actor_of(text_of(given.get("target") or given.get("id")))
        self._open(call_id, tool, place, tool, text, **details)
        return True

    def started(self, call_id: str, thread: str) -> None:
        """The client says which subagent a call was for."""
        for _, event in self._waiting(_opaque(call_id)):
            if event.tool in _TASKS:
                event.subagent = actor_of(thread)

    def _open(
        self, call_id: str, subject: str, place: int, tool: str, text: str, **details: Any
    ) -> Event:
        name = f"{call_id} {key_of(subject)}"
        identity = f"{self._state.memory.get('thread')}{name}{place}{self._state.at}"
        return self._reader.call(name, identity, tool, text, **details)

    def _absolute(self, path: str) -> str:
        is_windows = path[1:2] == ":"
        return path if is_windows else posixpath.normpath(posixpath.join(self._state.cwd, path))

    def _remember(self, name: str, call_id: str) -> None:
        self._started[name] = call_id
        if len(self._started) > _MOST_POLLS:
            del self._started[next(iter(self._started))]

    def _waiting(self, call_id: str) -> list[tuple[str, Event]]:
        prefix = f"{call_id} "
        return [call for call in self._state.open_calls if call[0].startswith(prefix)]

    def _close(self, name: str, outcome: Outcome, text: str, code: int | None = None) -> None:
        earlier = self._event(name)
        text, earlier.output = continued(earlier.output, text), ""
        if event := self._reader.result(name, outcome, text):
            event.exit_code = code if code and outcome != "ok" and abs(code) < 2**33 else None
            if event.subagent and outcome == "ok":
                self._reader.await_report(event)
            elif event.tool == _INPUT:  # The task never arrived.
                event.subagent = ""

    def returned(self, call_id: str, output: Any) -> str:
        """A call's output went back to the model. Returns any words of the person's in it."""
        polled = self._started.pop(call_id := _opaque(call_id), None)
        if not (waiting := self._waiting(call_id) + (self._waiting(polled) if polled else [])):
            return ""
        blocks = [text_of([b]) for b in output] if isinstance(output, list) else [text_of(output)]
        first = output_of(blocks[0] if blocks else "")
        if not (blocks and blocks[0].startswith("Script ")):
            whole = first._replace(text="\n".join([first.text, *blocks[1:]]))
            if waiting[0][1].tool == _SPAWN and (thread := _AGENT_ID.search(whole.text)):
                waiting[0][1].subagent = redact(thread[1])  # as older clients give it
            if waiting[0][1].tool in ("wait_agent", "wait"):
                result = parsed(whole.text)
                self.reports.statuses(result.get("status") if isinstance(result, dict) else None)
            self._settle(waiting, whole, scripted=False)
            return answers_in(whole.text) if waiting[0][1].tool == "request_user_input" else ""
        printed = [output_of(block) for block in (first.text.strip(), *blocks[1:]) if block]
        if first.running:
            self._remember(first.running, polled or call_id)
        elif first.threw:
            error = printed[-1].text.removeprefix("Script error:\n") if printed else ""
            self._fail(waiting, refusal_in(error) or "failed", error)
        elif len(printed) == len(waiting):
            for call, each in zip(waiting, printed, strict=True):
                self._settle([call], each, scripted=True)
        else:
            # What a script prints for several calls cannot be told apart.
            text = "\n".join(each.text for each in printed) if len(waiting) == 1 else ""
            self._settle(waiting, Output(text), scripted=True)
        return ""

    def _settle(self, calls: list[tuple[str, Event]], output: Output, *, scripted: bool) -> None:
        text, code = output.text, output.code
        if output.running:
            name, event = calls[0]
            self._remember(output.running, name.rpartition(" ")[0])
            event.output = settle(Event("", "call", 0), "ok", continued(event.output, text)).output
            return
        if code is not None:
            outcome = exit_outcome(calls[0][1].command, code, text)
        else:
            outcome = "ok" if scripted else refusal_in(text) or "ok"
        if outcome != "ok":
            self._fail(calls, outcome, text, code)
            return
        for name, event in calls:
            if event.tool != SHELL or code is not None:
                self._close(name, "ok", text)
            elif masked_failure(f"{event.text}\ntrue", text):  # The script left out the exit code.
                self._close(name, "failed", text)
            elif not (scripted and self.itemised):  # Otherwise it is still running, or never ran.
                self._close(name, "ok", text)

    def _fail(
        self, calls: list[tuple[str, Event]], outcome: Outcome, text: str, code: int | None = None
    ) -> None:
        """One call is to blame: the file that the error names, or else the first."""
        blamed = next((call for call in calls if call[1].path and call[1].path in text), calls[0])
        for call in calls:
            if call is blamed:
                self._close(call[0], outcome, text, code)
            else:
                self._close(call[0], "cancelled", "")

    def finished(self, item: Item, refusal: Outcome) -> None:
        """The client reported the end of a command, a patch or an MCP call."""
        call_id, declined = _opaque(item.id or item.call_id or ""), item.status == "declined"
        if item.changes is not None:
            ok = item.success or item.status == "completed"
            outcome: Outcome = refusal if declined else "ok" if ok else "failed"
            for path, change in item.changes.items():
                if name := self._claim(
                    call_id, path, _PATCH, "", **_write(path, change.type == "add")
                ):
                    event = self._event(name)
                    event.diff = event.diff or _diff(change)
                    self._close(name, outcome, item.stderr or "")
        elif item.command is not None:
            command, text = bare_command(item.command), item.aggregated_output or ""
            name = self._claim(call_id, command, SHELL, command)
            if name and declined:
                self._close(name, refusal, text)
            elif name and item.exit_code is not None:  # Otherwise only its output says why.
                self._event(name).output = ""
                outcome = exit_outcome(command, item.exit_code, text)
                self._close(name, outcome, text, item.exit_code)
        else:
            tool, given, failed, text = _mcp_call(item)
            if name := self._claim(call_id, tool, tool, _gist(tool, given)):
                self._close(name, refusal if declined else "failed" if failed else "ok", text)

    def _event(self, name: str) -> Event:
        return next(event for each, event in self._state.open_calls if each == name)

    def _claim(self, call_id: str, subject: str, tool: str, text: str, **details: Any) -> str:
        """The open call that an item reports on. One that a script computed is opened here."""
        ending = f" {key_of(subject)}"
        if not call_id.startswith("exec-"):
            names = [name for name, _ in self._waiting(call_id)]
            exact = [name for name in names if name.endswith(ending)]
            return (exact or names or [""])[0]
        for name, _ in reversed(self._state.open_calls):
            if name.endswith(ending):
                return name
        self._open(call_id, subject, 0, tool, text, **details)
        return call_id + ending


def _opaque(call_id: str) -> str:
    """Ids are saved with the cursor, and a log can put any text in one."""
    return f"exec-{key_of(call_id)}" if call_id.startswith("exec-") else str(key_of(call_id))


def _write(path: str, is_new: bool) -> dict[str, str]:
    return {"action": "write", "path": path, "marks": "created" if is_new else ""}


def _diff(change: Change) -> str:
    if change.unified_diff:
        return patch_diff(change.unified_diff)
    text = change.content or ""
    return diff_of([(text, "") if change.type == "delete" else ("", text)])


def _gist(tool: str, given: dict[str, Any]) -> str:
    gist = next((given[name] for name in _GIST if isinstance(given.get(name), str)), None)
    return arguments(given) if gist is None or "mcp__" in tool else str(gist)


def _mcp_call(item: Item) -> tuple[str, dict[str, Any], bool, str]:
    """The tool, its arguments, whether it failed, and its output."""
    asked = item.invocation or {"server": item.server, "tool": item.tool}
    given = asked.get("arguments", item.arguments)
    given = parsed(given) if isinstance(given, str) else given
    result = item.result if isinstance(item.result, dict) else {}
    error = result.get("Err") or item.error
    result = result["Ok"] if isinstance(result.get("Ok"), dict) else result
    text = text_of(error.get("message") if isinstance(error, dict) else error)
    return (
        f"mcp__{asked.get('server')}__{asked.get('tool')}",
        given if isinstance(given, dict) else {},
        bool(error or result.get("isError") or item.status == "failed"),
        text or text_of(result.get("content")),
    )
