"""The reader for Copilot CLI."""

import os
from collections.abc import Iterator
from typing import Any

from counsel.agents.claude.text import text_of
from counsel.agents.copilot.calls import Calls
from counsel.agents.copilot.log_format import Context, Data, Record, field
from counsel.agents.copilot.profile import LOG
from counsel.agents.copilot.requests import Requests
from counsel.agents.hook_feedback import Feedback, note_feedback
from counsel.agents.intake import redacted_name
from counsel.agents.names import Name, folder_name
from counsel.agents.reader import Reader
from counsel.agents.slash_commands import kind_of
from counsel.core.events import Event, TitleRank, key_of
from counsel.core.patterns import regex
from counsel.core.remotes import normalised

_READ = ("user.", "assistant.message", "tool.execution_", "session.usage_record", "abort")
_ORIGIN = regex(r"Forked from [^\n]{0,300}?\(([0-9a-f-]{36})\)")
_HEADLESS = "running in non-interactive mode"
_UNANSWERED = "prompt"  # among the open calls


class CopilotReader(Reader):
    record_type = Record

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._memory, self._calls, self._requests = self.state.memory, Calls(self), Requests(self)

    @staticmethod
    def matters(record: dict[str, Any]) -> bool:
        return field(record, "type").startswith(_READ)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        is_ours = record.get("type") in ("session.start", "user.message", "assistant.message")
        return is_ours and isinstance(record.get("data"), dict)

    @staticmethod
    def names(path: str) -> Iterator[Name]:
        import yaml

        with open(path, "rb") as file:
            try:
                about = yaml.load(file.read(100_000), yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError):
                return
        rank = TitleRank.LATEST if field(about, "user_named") == "true" else TitleRank.LISTED
        title = field(about, "name") or field(about, "summary")
        # Its first name is the start of the first prompt, where a secret may be cut in half.
        if title and (rank == TitleRank.LATEST or not title.endswith(("...", "…"))):
            yield Name(folder_name(path), title.encode(errors="replace").decode(), rank)

    def read(self, record: Record) -> None:
        kind, data, state = record.type, record.data, self.state
        place = data if kind == "session.context_changed" else data.context
        self.locate(state.session or self._name(data), record.timestamp, place.cwd if place else "")
        actor = record.agentId or (data.parentToolCallId if kind != "hook.end" else "")
        state.actor = redacted_name(actor)[:64] if actor else ""
        # A fork keeps the ids of what it copies.
        identity = f"copilot {key_of(record.id or f'{state.session} {self.offset}')} {state.at}"
        if place:
            self._repository(place)
        if kind.startswith(("tool.", "permission.", "subagent.")):
            self._work(kind, identity, data)
        elif kind.startswith("session."):
            self._session(kind, identity, data)
        elif kind == "user.message":
            self._prompt(identity, data)
        elif kind == "system.message" and not actor:
            self._instructed(text_of(data.content))
        elif kind == "assistant.message":
            self._reply(identity, data)
        elif kind == "abort":
            self._abort(identity, data)
        elif kind == "hook.end" and data.success is False:
            moment = data.hookType or "hook"
            said = Feedback(moment[0].upper() + moment[1:], "failed", field(data.error, "message"))
            note_feedback(self, said)

    def _name(self, data: Data) -> str:
        stem = os.path.basename(self.path)
        return data.sessionId or (folder_name(self.path) if stem == LOG else stem.split(".")[0])

    def _repository(self, place: Context) -> None:
        session = self.state.sessions[self.state.session]
        if place.cwd == session.cwd:
            self.label(session, branch=place.branch or "")
            self.clue("commit", (place.headCommit or "")[:7])
            if place.repository and place.repositoryHost:
                self.clue(
                    "origin", normalised(f"https://{place.repositoryHost}/{place.repository}")
                )

    def _prompt(self, identity: str, data: Data) -> None:
        if not (text := text_of(data.content).strip()) or data.isAutopilotContinuation:
            return
        source = text_of(data.source)
        if self.state.actor:
            if not source or source.startswith("agent"):
                self.add("brief", identity, text)
        elif source in ("", "user"):
            prompt = self.add(kind_of(text), identity, text)
            if data.delivery in ("steering", "queued"):
                prompt.mark("queued")
            if self._memory.get("headless"):
                prompt.mark("headless")
            self._unanswered()
            self.state.open_calls.append((_UNANSWERED, prompt))

    def _unanswered(self) -> Event | None:
        """Take the latest prompt out of the open calls."""
        prompt, calls = self.waiting(_UNANSWERED), self.state.open_calls
        if prompt:
            calls[:] = [each for each in calls if each[0] != _UNANSWERED]
        return prompt

    def _instructed(self, text: str) -> None:
        """Only the system prompt tells of `copilot -p`. It is logged after the first prompt."""
        self._memory["headless"] = is_headless = _HEADLESS in text[:400]
        if (prompt := self._unanswered()) and prompt.has("headless") != is_headless:
            prompt.marks = "headless" if is_headless else ""
            if prompt.id:  # It was stored by an earlier sync.
                self.events.append(prompt)

    def _reply(self, identity: str, data: Data) -> None:
        self._unanswered()
        self._requests.replied(identity, data)
        if text := text_of(data.content).strip():
            self.add("reply", identity, text, request=self._requests.latest)

    def _work(self, kind: str, identity: str, data: Data) -> None:
        actor = self.state.actor
        if kind == "tool.execution_start":
            self._calls.start(identity, data, self._requests.latest)
        elif kind == "tool.execution_complete":
            self._calls.end(identity, data)
        elif kind == "tool.user_requested":
            self._calls.start_own(identity, data)
        elif kind == "permission.completed":
            self._calls.decided(identity, data)
        elif kind == "subagent.started":
            if call := self._calls.tools.waiting(data.toolCallId or ""):
                call.subagent = actor or redacted_name(data.toolCallId or "")[:64]
        elif kind == "subagent.completed":  # Its last reply is its report.
            self.report(actor, "ok", "")
        elif kind == "subagent.failed":
            self.report(actor, "failed", text_of(data.error))

    def _abort(self, identity: str, data: Data) -> None:
        """The calls that it cuts short get no result of their own."""
        if self.state.actor or "user" not in (text_of(data.reason) or "user"):
            return
        self._unanswered()
        for name, call in list(self.state.open_calls):
            if not (call.outcome or call.actor):
                self.result(name, "stopped", "")
        self.add("interrupt", identity)

    def _session(self, kind: str, identity: str, data: Data) -> None:
        if kind == "session.usage_record" and data.usage:
            self._requests.logged(identity, data.usage)
        elif kind == "session.shutdown":
            self._requests.ended(data)
        elif kind == "session.error":
            self._unanswered()
            self.add("api_error", identity, text_of(data.message))
        elif kind == "session.task_complete" and (text := text_of(data.summary).strip()):
            self.add("reply", identity, text, request=self._requests.latest)
        elif kind == "session.compaction_complete":
            if data.compactionTokensUsed:
                self._requests.compacted(identity, data.compactionTokensUsed, data.model)
            if data.success:
                self.add("compaction", identity)
        elif data.infoType == "fork" and (origin := _ORIGIN.match(text_of(data.message))):
            # All before this is a copy, which is the only one left if its origin is gone.
            sessions = os.path.dirname(os.path.dirname(self.path))
            if os.path.exists(os.path.join(sessions, origin[1], LOG)):
                self.discard_all()
                self._memory.pop("lacking", None)
