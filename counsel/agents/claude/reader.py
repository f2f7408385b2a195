"""The reader for Claude Code."""

import os
from functools import lru_cache
from typing import Any

from counsel.agents.claude import hook_records
from counsel.agents.claude.calls import MESSAGE, input_of, overwritten
from counsel.agents.claude.desktop import shared_folders
from counsel.agents.claude.log_format import Block, Fork, Quota, Record, Relayed, Worktree
from counsel.agents.claude.names import names_in
from counsel.agents.claude.requests import Requests
from counsel.agents.claude.results import details_of, notice_in, with_announcements
from counsel.agents.claude.text import (
    feedback_in,
    handed_over,
    outcome_of,
    text_of,
    typed,
    whole_file,
)
from counsel.agents.cut_texts import cut_from
from counsel.agents.hook_feedback import note_feedback
from counsel.agents.intake import keep_instructions, redacted_name
from counsel.agents.reader import Reader
from counsel.core import clock
from counsel.core.events import DELEGATES, SHELL, Event, Kind, TitleRank, key_of
from counsel.core.limit_log import WINDOWS
from counsel.core.patterns import regex
from counsel.core.redaction import redact
from counsel.core.text import ends

_READ = frozenset(
    ["user", "assistant", "system", "attachment", "queue-operation", "ai-title", "custom-title"]
)
_SETUP_FILE = regex(
    r"(?:CLAUDE|AGENTS|CLAUDE\.local)\.md$|\.claude/(?:settings\.json|commands/.*\.md|.*/memory/.*\.md)$"
)
_ERROR_TAGS = ("<tool_use_error>", "</tool_use_error>")


class ClaudeReader(Reader):
    record_type = Record
    names = staticmethod(names_in)
    _own_events = 0  # events before this place belong to the session that was forked

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._requests = Requests(self)
        self._shared = shared_folders(self.path)

    @staticmethod
    def matters(record: dict[str, Any]) -> bool:
        return record.get("type") in ("user", "assistant")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return ClaudeReader.matters(record) and isinstance(record.get("message"), dict)

    def read(self, record: Record) -> None:
        kind, state = record.type, self.state
        if (tree := record.worktreeSession) and state.session:
            self._entered(tree)
        if kind == "progress":
            if not _relays_usage(record):
                return
        elif kind not in _READ or (kind == "attachment" and self._says_nothing(record)):
            return
        stem = "" if record.sessionId else os.path.basename(self.path).removesuffix(".jsonl")
        # A fork starts with a copy of its origin's history, which stays the origin's.
        origin = record.forkedFrom.sessionId if isinstance(record.forkedFrom, Fork) else None
        name = origin or record.sessionId or state.session or stem
        session = self.locate(name, record.timestamp, record.cwd)
        for folder in self._shared:
            self.clue("granted", folder)
        state.actor = _actor(record.agentId) if record.isSidechain else ""
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            if record.gitBranch and record.gitBranch != session.branch:
                self.label(session, branch=record.gitBranch)
            self._user(record)
        elif kind == "progress":
            self._progress(record)
        elif kind == "system":
            self._system(record)
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "queue-operation":
            self._queue(record)
        elif record.customTitle:
            self.label(session, title=record.customTitle, rank=TitleRank.GIVEN)
        else:
            self.label(session, title=record.aiTitle or "")

    def _says_nothing(self, record: Record) -> bool:
        """Most attachments are hooks' reports, which can be a tenth of all lines."""
        found, state = record.attachment, self.state
        if found and (found.type == "queued_command" or hook_records.is_news(found)):
            return False
        return record.sessionId == state.session and record.cwd == state.cwd

    def _entered(self, tree: Worktree) -> None:
        started_in = self.state.sessions[self.state.session].cwd
        if started_in == tree.worktreePath:
            self.clue("main", tree.originalCwd or "")
        elif started_in == tree.originalCwd:
            self.clue("worktree", tree.worktreePath or "")

    def _say(self, kind: Kind, record: Record, text: str, **details: Any) -> Event:
        identity, echo = self._identities(kind, record, text)
        return self.add(kind, identity, text, echo=key_of(echo), **details)

    def _identities(self, kind: Kind, record: Record, text: str) -> tuple[str, str]:
        state = self.state
        echo = f"{state.session}{state.actor}{state.at}{kind}{text[:2000]}"
        return f"{record.uuid}{state.at}{text[:80]}" if record.uuid else echo, echo

    def _assistant(self, record: Record) -> None:
        message = record.message
        if message is None:
            return
        if message.model == "<synthetic>":
            if (text := text_of(message.content)) != "No response requested.":
                self._say("api_error", record, text)
            if record.quotaLimits and record.apiError == "usage_limit_reached":
                self._limit_reached(record.quotaLimits)
            return
        origin = record.requestSessionId
        if origin and origin != self.state.session:
            self._copied_from(origin, record)
        request = self._requests.count(message, record)
        content = message.content
        for block in [Block("text", content)] if isinstance(content, str) else content or []:
            if block.type == "text" and block.text and (text := block.text.strip()):
                self._say("reply", record, text, request=request)
            elif block.type == "tool_use":
                self._call(block, request)

    def _limit_reached(self, quota: Quota) -> None:
        kind = quota.rateLimitType or ""
        for window, minutes in WINDOWS.items():
            if kind.startswith(window):  # One model's own limit is "seven_day_opus".
                self.limit(kind[len(window) + 1 :], minutes, 100, clock.parse(quota.resetsAt))

    def _call(self, block: Block, request: int) -> None:
        call_id = block.id or ""
        tool, text, details, main = input_of(block.name or "unknown", block.input)
        # Some exports blank their ids, so the time and input take part.
        identity = f"{call_id}{self.state.at}{main[:80]}{details.get('path')}"
        self.call(str(key_of(call_id)), identity, tool, text, request=request, **details)

    def _copied_from(self, origin: str, record: Record) -> None:
        """A fork starts with a copy of its origin's history, which stays the origin's."""
        name = self.locate(origin, record.timestamp, record.cwd).id
        for event in self.events[self._own_events :]:
            event.session = name
        self._own_events = len(self.events)

    def _progress(self, record: Record) -> None:
        relayed = record.data and record.data.message
        if record.data and isinstance(relayed, Relayed) and relayed.message:
            self.state.actor = _actor(record.data.agentId)
            self._requests.count(relayed.message, relayed)

    def _user(self, record: Record) -> None:
        content = record.message.content if record.message else None
        if isinstance(content, list):
            for block in content:
                if block.type == "tool_result":
                    self._result(record, block)
        if not (said := text_of(content)):
            return
        self._notice(said)
        if feedback := hook_records.in_message(said):
            self.retract("prompt", self._identities("prompt", record, said.strip())[0])
            note_feedback(self, feedback)
            return
        origin = record.origin.kind if record.origin else None
        if record.isSidechain and (task := handed_over(said, origin)):
            self._say("brief", record, task)
            return
        if record.isMeta or record.isCompactSummary or origin not in (None, "human"):
            return
        if not (found := typed(said)):
            return
        kind, text = found
        if kind == "prompt" and _is_about_a_result(content):
            self.retract(kind, self._identities(kind, record, text)[0])
            return
        self._requests.prompted()
        if record.isSidechain:
            if kind == "prompt" and text != "Warmup":
                self._say("brief", record, text)
            return
        event = self._say(kind, record, text, tool=SHELL if kind == "shell" else "")
        if origin is None and (record.entrypoint or "").startswith("sdk"):
            event.mark("headless")

    def _result(self, record: Record, block: Block) -> None:
        output = text_of(block.content)
        if block.is_error:
            output = output.removeprefix(_ERROR_TAGS[0]).removesuffix(_ERROR_TAGS[1])
        outcome, code = outcome_of(record, block, output), ""
        if block.is_error and output.startswith("Exit code "):
            first, _, output = output.partition("\n")
            code = first.removeprefix("Exit code ")
        call_id = str(key_of(block.tool_use_id or ""))
        if (call := self.waiting(call_id)) and call.command:
            output = with_announcements(record, call.command, output)
        elif call and call.tool in (*DELEGATES, MESSAGE):
            self._link(call, record)
        event = self.result(call_id, outcome, output)
        if event and code.isdecimal() and len(code) < 10:
            event.exit_code = int(code)
        if event and event.tool == "Write" and outcome == "ok":
            event.diff = overwritten(record) or event.diff
        decision = record.permissionDecision
        if event and decision and decision.source == "user_temporary":
            event.mark("approved")
        if event and _is_of_the_setup(event.path) and (text := whole_file(record, event)):
            keep_instructions(event, text)
        if words := feedback_in(record, event.tool if event else "", outcome, output):
            self._say("feedback", record, words)

    def _link(self, call: Event, record: Record) -> None:
        details = details_of(record)
        # What is said to a subagent that is still at work is part of the task that it has.
        is_queued = details.status == "queued_to_running"
        name = None if is_queued else details.resumedAgentId or details.agentId
        call.subagent = _actor(name) if name else ""
        if name and (details.isAsync or details.resumedAgentId):
            call.mark("background")  # Its real result comes later, as a notice.
            self.await_report(call)

    def _notice(self, content: Any) -> None:
        if notice := notice_in(text_of(content)):
            self.report(_actor(notice.subagent), notice.outcome, notice.report)

    def _system(self, record: Record) -> None:
        if record.subtype == "compact_boundary":
            self._say("compaction", record, "")
        elif record.subtype == "local_command":
            found = typed(text_of(record.content))
            if found and found[0] == "slash":
                self._say("slash", record, found[1])
        for feedback in hook_records.in_system_record(record):
            note_feedback(self, feedback)

    def _attachment(self, record: Record) -> None:
        queued = record.attachment
        if queued and hook_records.is_news(queued):
            note_feedback(self, hook_records.in_attachment(queued))
        if not queued or queued.type != "queued_command" or record.isSidechain:
            return
        origin = queued.origin.kind if queued.origin else "human"
        if origin != "human" or queued.commandMode not in (None, "prompt"):
            return
        if not (text := _queued_prompt(queued.prompt)):
            return
        memory = self.state.memory
        if text in memory.get("absorbed", ()):
            memory["absorbed"].remove(text)
            return
        memory["queue"] = ["" if entry == text else entry for entry in memory.get("queue", ())]
        self._say("prompt", record, text).mark("queued")

    def _queue(self, record: Record) -> None:
        """Text typed mid-turn. Older clients leave no other trace of it."""
        memory = self.state.memory
        queue: list[str] = memory.setdefault("queue", [])
        if record.operation == "enqueue":
            self._notice(record.content)
            queue.append(_queued_prompt(record.content))
            del queue[:-50]
        elif record.operation == "popAll":
            queue.clear()
        elif queue:
            named = _queued_prompt(record.content)
            text = queue.pop(queue.index(named) if record.content and named in queue else 0)
            # What is dequeued arrives as a prompt; what has an id arrives as an attachment.
            if text and record.operation == "remove" and not record.commandUuid:
                memory["absorbed"] = [*memory.get("absorbed", ())[-9:], text]
                self._say("prompt", record, text).mark("queued")


def _relays_usage(record: Record) -> bool:
    relayed = record.data and record.data.message
    return isinstance(relayed, Relayed) and bool(relayed.message and relayed.message.usage)


def _is_about_a_result(content: str | list[Block] | None) -> bool:
    """The client follows a result that is only references to tools with a few words of its own."""
    parts = (block.content for block in content) if isinstance(content, list) else ()
    return any(
        isinstance(part, dict) and part.get("type") == "tool_reference"
        for result in parts
        if isinstance(result, list)
        for part in result
    )


def _is_of_the_setup(path: str) -> bool:
    return path.endswith((".md", ".json")) and bool(_SETUP_FILE.search(path))


@lru_cache(maxsize=256)
def _actor(agent: str | None) -> str:
    return redacted_name(agent or "subagent")[:64]


def _queued_prompt(content: Any) -> str:
    found = typed(text_of(content))
    text = found[1] if found and found[0] == "prompt" else ""
    return cut_from(text, ends(redact(text), 11_000, 4_000))
