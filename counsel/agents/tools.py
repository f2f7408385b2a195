"""Recording the calls of a client whose tools are Claude Code's under other names."""

from collections.abc import Mapping
from typing import Any

from counsel.agents.claude.calls import input_of
from counsel.agents.claude.text import text_of
from counsel.agents.codex.text import exit_outcome, patched_files
from counsel.agents.intake import redacted_name, settle
from counsel.agents.reader import Reader
from counsel.core.events import SHELL, Event, Outcome, key_of
from counsel.core.path_spellings import joined

PATCH = "apply_patch"
QUESTION = "AskUserQuestion"
FOLDER = "cwd"  # the argument that says where a command runs
_ON_FILES = ("Read", "Write", "Edit", "MultiEdit", "Grep", "Glob", "LS")


class Tools:
    """`tools` and `arguments` map the client's names to Claude Code's."""

    def __init__(
        self, reader: Reader, tools: Mapping[str, str], arguments: Mapping[str, str]
    ) -> None:
        self._reader, self._tools, self._arguments = reader, tools, arguments

    def start(self, call_id: str, identity: str, tool: str, given: Any, request: int) -> Event:
        """A patch is one call for each of its files, of which this returns the last."""
        reader, name = self._reader, _name(call_id)
        is_known, tool = tool in self._tools, self._tools.get(tool, tool or "unknown")
        if is_known and isinstance(given, dict):
            given = {self._arguments.get(key, key): value for key, value in given.items()}
        if tool == PATCH and (calls := self._patch(name, identity, given, request)):
            return calls[-1]
        tool, text, details, _ = input_of(tool, given)
        if tool in _ON_FILES and details.get("path"):
            details["path"] = self._whole(details["path"])
        call = reader.call(name, identity, tool, text, request=request, **details)
        if tool == SHELL and isinstance(given, dict) and (folder := text_of(given.get(FOLDER))):
            call.cwd = redacted_name(self._whole(folder))
        return call

    def _patch(self, name: str, identity: str, given: Any, request: int) -> list[Event]:
        patch = given.get("patch") or given.get("input") if isinstance(given, dict) else given
        calls = []
        for place, file in enumerate(patched_files(text_of(patch))):
            details = {"action": "write", "path": self._whole(file.path), "diff": file.diff}
            details["marks"] = "created" if file.is_new else ""
            each = f"{identity} {place}"
            calls.append(
                self._reader.call(name, each, PATCH, file.added, request=request, **details)
            )
        return calls

    def _whole(self, path: str) -> str:
        return joined(self._reader.state.cwd, path[:4096])

    def waiting(self, call_id: str) -> Event | None:
        return self._reader.waiting(_name(call_id))

    def end(self, call_id: str, outcome: Outcome, output: str, code: Any = None) -> Event | None:
        """These clients call a command a success whatever its exit code."""
        ended = None
        while call := self.waiting(call_id):
            outcome, call.exit_code = _by_exit_code(call, outcome, output, code)
            ended = self._reader.result(_name(call_id), outcome, output)
        return ended

    def forget(self, call_id: str) -> None:
        """No result will follow."""
        calls, name = self._reader.state.open_calls, _name(call_id)
        calls[:] = [each for each in calls if each[0] != name]

    def leave_running(self, call_id: str, job: str, output: str) -> None:
        """A command has outlived its call. If `end` is given the job's name, that completes it."""
        if call := self.end(call_id, "ok", output):
            call.mark("background")
            self.forget(job)
            self._reader.state.open_calls.append((_name(job), call))

    def ran(self, identity: str, command: str, output: str, code: Any) -> Event:
        """A command that the person ran."""
        event = self._reader.add("shell", identity, command, tool=SHELL)
        outcome, event.exit_code = _by_exit_code(event, "ok", output, code)
        return settle(event, outcome, output)


def _by_exit_code(call: Event, told: Outcome, output: str, code: Any) -> tuple[Outcome, int | None]:
    if told not in ("ok", "failed") or type(code) is not int or not 0 < abs(code) < 2**33:
        return told, None
    return ("ok", None) if exit_outcome(call.command, code, output) == "ok" else ("failed", code)


def _name(call_id: str) -> str:
    """It is saved with the cursor, which holds no text that was not redacted."""
    return str(key_of(call_id))
