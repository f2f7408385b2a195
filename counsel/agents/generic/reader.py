"""The reader for generic traces, which any agent can write. See docs/traces.md."""

import json
import os
import re
from functools import lru_cache
from typing import Any

from counsel.agents.intake import settle
from counsel.agents.reader import Reader
from counsel.core import clock
from counsel.core.events import SHELL, Kind, Outcome, key_of
from counsel.core.matching.commands import ACTIONS
from counsel.core.patterns import regex
from counsel.core.redaction import redact
from counsel.core.text import without_escapes

Fields = dict[str, Any]
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ACTIONS = {action: action for action in ACTIONS} | {
    word: action
    for action, words in {
        "read": "view open cat",
        "write": "edit create patch replace delete remove modify insert save move rename",
        "search": "grep rg ripgrep",
        "discover": "glob list ls find tree discovery",
        "web": "fetch browse browser http url",
        "check": "lint typecheck",
        "command": "bash shell exec execute run terminal",
    }.items()
    for word in words.split()
}
_SAID: dict[str, Kind] = {"prompt": "prompt", "reply": "reply", "note": "note"}
_SUBJECTS = ("toolname", "command", "path")
_CREATES = regex(r"create|write.?(?:to.?)?file", re.IGNORECASE)
_UNDER_WAY = ("", "running", "started", "pending", "in_progress")
_FAILED = ("false", "0", "no")


def fields_of(value: Any) -> Fields:
    """A JSON object's fields, by names that ignore case and separators."""
    given = value.items() if isinstance(value, dict) else ()
    return {_plain(name): field for name, field in given if field not in (None, "")}


@lru_cache(maxsize=256)
def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name[:100].lower())


def is_trace_line(record: Fields) -> bool:
    line = fields_of(record)
    if isinstance(line.get("run"), dict) or any(_text(line, n) for n in _SUBJECTS):
        return True
    return _text(line, "type").lower() in _SAID and "text" in line


class GenericReader(Reader):
    record_type = Fields
    _undated: int | None = None  # the place of the first event that awaits a time

    @staticmethod
    def recognises(record: Fields) -> bool:
        return is_trace_line(record)

    def read(self, record: Fields) -> None:
        line = fields_of(record)
        if isinstance(line.get("run"), dict):
            self._run(fields_of(line["run"]))
        elif is_trace_line(record):
            stamp = _stamp(line.get("timestamp"))
            self._locate(self.state.session or self._unnamed(line, stamp), stamp, line)
            self._event(line, self._identity(line, stamp))
        else:
            self.skipped += 1

    def _locate(self, session: str, stamp: int | None, line: Fields) -> None:
        is_new = session not in self.state.sessions
        cwd = _text(line, "cwd") or (os.path.dirname(self.path) if is_new else "")
        self.locate(session, stamp and str(stamp), cwd)
        if is_new:
            self._undated = len(self.events)
        if stamp and self._undated is not None:
            # A run with no start began at its first time, which is nearer than the file's.
            for event in self.events[self._undated :]:
                event.at = self.state.at
            self._undated = None

    def _unnamed(self, first: Fields, stamp: int | None) -> str:
        """A session id that a copy of the trace shares, where its first line can tell."""
        return f"trace-{key_of(repr(first) if stamp else self.path) % 2**48:012x}"

    def _run(self, run: Fields) -> None:
        stamp = _stamp(run.get("startedat"))
        name = _text(run, "id") or self._run_without_id(run, stamp)
        if name in self.state.sessions:
            stamp = _stamp(run.get("endedat"))
        self._locate(name, stamp, run)
        self.label(self.state.sessions[self.state.session], title=_text(run, "title"))
        about = " ".join(filter(None, [_text(run, "agenttype") or "run", _text(run, "status")]))
        self.add("note", f"{self.agent}{name}{about}", about)

    def _run_without_id(self, run: Fields, stamp: int | None) -> str:
        """Each starts a session, unless it only says how the current one ended."""
        memory, current = self.state.memory, self.state.session
        is_same = stamp == memory.get("run_started") if stamp else not _text(run, "title")
        has_ended = "endedat" in run or _text(run, "status").lower() not in _UNDER_WAY
        if current and is_same and has_ended:
            return current
        memory["run_started"], name = stamp, self._unnamed(run, stamp)
        return f"{name}-{len(self.state.sessions)}" if name in self.state.sessions else name

    def _identity(self, line: Fields, stamp: int | None) -> str:
        """Equal lines are separate events, told apart by their order within their moment."""
        memory, content = self.state.memory, str(key_of(repr(sorted(line.items()))))
        if stamp is None or memory.get("moment") != stamp:
            memory["moment"], memory["seen"] = stamp, {}
        counts = memory["seen"] if stamp else memory.setdefault("untimed", {})
        counted = content if stamp else self.state.session
        counts[counted] = counts.get(counted, 0) + 1
        return f"{self.agent}{self.state.session}{content}{counts[counted]}"

    def _event(self, line: Fields, identity: str) -> None:
        stated, tool = _text(line, "type"), _text(line, "toolname")
        command, path = _text(line, "command"), _text(line, "path")
        if stated.lower() in _SAID and not (tool or command or path):
            self.add(_SAID[stated.lower()], identity, _text(line, "text"))
            return
        action = tool_action(stated)
        if command:
            # Left empty, the action comes from the command itself.
            details = {"tool": SHELL, "action": "" if action == "command" else action}
        else:
            action = action or tool_action(tool) or ("read" if path else "")
            details = {"tool": tool or action, "action": action}
        if action == "write" and _CREATES.search(f"{stated} {tool}"):
            details["marks"] = "created"
        text = command or _text(line, "text") or _text(line, "query")
        event = self.add("call", identity, text, path=path, span=_span(line), **details)
        code, error = _signed(line.get("exitcode")), _error(line)
        output = "\n".join(dict.fromkeys(filter(None, [error, _text(line, "output")])))
        settle(event, _outcome(line, code), output)
        if error:
            event.error = redact(without_escapes(error[:100_000])).partition("\n")[0][:400]
        event.exit_code, event.millis = code or None, _number(line.get("durationms")) or 0


def _text(line: Fields, name: str) -> str:
    value = line.get(name)
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def _stamp(value: Any) -> int | None:
    if isinstance(value, str):
        return clock.parse(value.strip())
    return clock.parse(value) if type(value) in (int, float) and 0 < value < 2**53 else None


def _number(value: Any) -> int | None:
    digits = str(value).strip().partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 12 else None


def _signed(value: Any) -> int | None:
    number = _number(str(value).strip().removeprefix("-"))
    return -number if number and str(value).strip().startswith("-") else number


def _error(line: Fields) -> str:
    error = line.get("error")
    if isinstance(error, dict):
        return _text(fields_of(error), "message") or (json.dumps(error) if error else "")
    return "" if error is False else _text(line, "error")


def tool_action(name: str) -> str:
    """What `read_file`, `WebSearch` or `file.write` does."""
    found = {_ACTIONS.get(word.lower()) for word in _WORD.findall(name[:200])}
    # Any more telling word beats "run", as in `run_search`.
    telling = (action for action in ACTIONS if action in found and action != "command")
    return next(telling, "command" if "command" in found else "")


def _span(line: Fields) -> str:
    lines = fields_of(line.get("range"))
    first, last = _number(lines.get("startline")), _number(lines.get("endline"))
    return f"{first or 1}-{last or ''}" if first or last else ""


def _outcome(line: Fields, code: int | None) -> Outcome:
    if success := _text(line, "success").lower():
        return "failed" if success in _FAILED else "ok"
    return "failed" if code or _error(line) else "ok"
