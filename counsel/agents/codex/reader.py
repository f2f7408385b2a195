"""The reader for Codex."""

import os
from typing import Any

from counsel.agents.claude.text import text_of
from counsel.agents.codex.calls import Calls
from counsel.agents.codex.limits import note_limits
from counsel.agents.codex.log_format import Item, Payload, Record, Tokens
from counsel.agents.codex.text import (
    bare_command,
    hook_feedback_in,
    instructions_in,
    parsed,
    spoken,
    typed,
)
from counsel.agents.codex.tiers import note_tier, tier_in
from counsel.agents.hook_feedback import note_feedback
from counsel.agents.intake import keep_instructions, settle
from counsel.agents.names import Name, records_in
from counsel.agents.reader import Reader
from counsel.core import clock
from counsel.core.events import SHELL, Event, Kind, Session, TitleRank, key_of
from counsel.core.redaction import redact
from counsel.core.remotes import normalised

# A fork's copy of its origin is written in one burst, with no pause this long.
_PAUSE = 500
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_ENDINGS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_COLLABORATION = ("collab_waiting_end", "collab_agent_interaction_end", "collab_close_end")
_ITEM_ENDINGS = ("CommandExecution", "FileChange", "McpToolCall")
_ACCOUNTS = frozenset(
    ["session_meta", "turn_context", "thread_settings_applied", "token_count", "token_usage_record"]
)
_IMPORTED_TURN, _IMPORT_ENDED = "external-import-turn-", "<EXTERNAL SESSION IMPORTED>"
_READ = _ACCOUNTS | {
    *(*_CALLS, *_OUTPUTS, *_ENDINGS, "item_completed", "compacted", "thread_name_updated"),
    *("message", "user_message", "agent_message", *_COLLABORATION),
    *("task_started", "task_complete", "turn_aborted"),
}


class CodexReader(Reader):
    record_type = Record

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._memory = self.state.memory
        self._calls = Calls(self)
        self._billed = 0  # events before this place know their request

    @staticmethod
    def matters(record: dict[str, Any]) -> bool:
        payload = record.get("payload")
        kind = payload.get("type") if isinstance(payload, dict) else None
        return str(kind or record.get("type")) in _READ

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        is_old = "record_type" in record or record.keys() >= {"id", "timestamp", "instructions"}
        return is_old or record.get("type") in ("session_meta", "response_item", "event_msg")

    @staticmethod
    def names(path: str) -> list[Name]:
        return [Name(r.get("id"), r.get("thread_name"), TitleRank.LATEST) for r in records_in(path)]

    def read(self, record: Record) -> None:
        """Codex can import another agent's session, which is on record from that agent's log."""
        payload, memory = record.payload or record, self._memory
        if payload.type == "task_started":
            memory["importing"] = (payload.turn_id or "").startswith(_IMPORTED_TURN)
        self._take(record)
        has_ended = bool(self.events) and self.events[-1].text == _IMPORT_ENDED
        if memory.get("importing") or (has_ended and self.events[-1].kind == "reply"):
            memory["importing"], self._billed = not has_ended, 0
            self.retract_all()

    def _take(self, record: Record) -> None:
        payload, memory = record.payload or record, self._memory
        kind = payload.type or record.type or ("session_meta" if record.id else "")
        # A guardian's words only repeat the session that it watches.
        if kind not in (_ACCOUNTS if "guardian" in memory else _READ):
            return
        if "thread" not in memory:
            self._start(record, payload if kind == "session_meta" else Payload())
        elif kind == "session_meta":
            if payload.id != memory["thread"] and "forked" in memory and "own_from" not in memory:
                memory["copying"] = "by time"
            return
        if (record.ordinal or 0) < memory.get("own_from", 0) or (
            "copying" in memory and self._is_copy(record, payload)
        ):
            memory["total"] = _total(payload) or memory.get("total")
        elif kind == "token_count":
            self._count(record, payload)
            if payload.rate_limits:
                self._locate(record)
                note_limits(self, payload.rate_limits)
        elif kind == "message":
            self._message(record, payload)
        else:
            self._calls.itemised = record.ordinal is not None
            self._read(kind, payload, self._locate(record, payload.cwd if not payload.type else ""))

    def _locate(self, record: Record, cwd: str | None = None) -> Session:
        return self.locate(self.state.session, record.timestamp, cwd)

    def _start(self, record: Record, meta: Payload) -> None:
        memory, source = self._memory, meta.source
        stem = os.path.basename(self.path).partition(".jsonl")[0]
        memory["thread"] = thread = redact((meta.id or stem[-36:])[:200])
        role = source.get("subagent") or source.get("internal") if isinstance(source, dict) else ""
        root = text_of(meta.session_id)
        parent = root if root and root != meta.id else meta.parent_thread_id or _spawner(role)
        session = self.locate(parent if role and parent else thread, record.timestamp, meta.cwd)
        if role:
            is_guardian = "guardian" in str(role)[:40]
            self.state.actor = f"guardian-{thread}"[:64] if is_guardian else thread[:64]
        elif git := meta.git:
            self.label(session, branch=git.branch or "")
            self.clue("origin", normalised(git.repository_url or ""))
            self.clue("commit", (git.commit_hash or "")[:7])
        note_tier(memory, meta.model_provider, None)
        facts = {
            "guardian": self.state.actor.startswith("guardian"),
            "headless": source in ("exec", "mcp"),
            "forked": bool(meta.forked_from_id or role),
            "own_from": min(max(meta.subagent_history_start_ordinal or 0, 0), 2**40),
        }
        memory.update({name: value for name, value in facts.items() if value})

    def _is_copy(self, record: Record, payload: Payload) -> bool:
        """Older forks start with their origin's history, and nothing marks where it ends."""
        memory, state = self._memory, self.state
        at, thread, turn = clock.parse(record.timestamp) or 0, memory["thread"], payload.turn_id
        if payload.type == "task_started" and turn and turn[14:15] == thread[14:15] == "7":
            memory["copying"] = "by id"  # Version 7 UUIDs sort by time.
            own = turn[:13] >= thread[:13]
        else:
            own = memory["copying"] == "by time" and at - state.at > _PAUSE
        state.at = max(at, state.at)
        if own:
            del memory["copying"]
        elif payload.model:
            memory["model"] = redact(payload.model[:200])
        return not own

    def _read(self, kind: str, payload: Payload, session: Session) -> None:
        memory = self._memory
        if kind in _CALLS:
            self._call(kind, payload)
        elif kind in _OUTPUTS:
            if words := self._calls.returned(payload.call_id or "", payload.output):
                self._say("feedback", words)
        elif kind in _ENDINGS:
            self._ended(payload)
        elif kind == "item_completed" and payload.item:
            self._item(payload.item)
        elif kind == "user_message":
            self._prompt(text_of(parsed(payload.message)))
        elif kind in _COLLABORATION:
            self._calls.reports.ended(payload)
        elif kind == "agent_message" and payload.author:
            self._calls.reports.letter(text_of(payload.author), text_of(parsed(payload.content)))
        elif kind == "agent_message":
            self._reply(text_of(parsed(payload.message)))
        elif kind == "token_usage_record" and payload.usage:
            memory["recorded_usage"] = True
            self._usage(payload.response_id or str(self.offset), payload.usage, payload.model)
        elif kind == "turn_context":
            if payload.model:
                memory["model"] = redact(payload.model[:200])
            memory["reviewed"] = payload.approvals_reviewer not in (None, "user")
            note_tier(memory, payload.model_provider, payload.service_tier)
        elif settings := payload.thread_settings:
            note_tier(memory, settings.model_provider_id, settings.service_tier or "default")
        elif kind == "task_started":
            memory["turn"] = "started"
        elif kind in ("task_complete", "turn_aborted"):
            self._turn_ended(payload)
        elif kind == "compacted":
            self._say("compaction", "")
        elif kind == "thread_name_updated" and not self.state.actor:
            self.label(session, title=payload.thread_name or "", rank=TitleRank.GIVEN)

    def _say(self, kind: Kind, text: str, **details: Any) -> Event:
        memory = self._memory
        # The earliest rollouts have one time for the whole file.
        moment = self.offset if "bare" in memory else self.state.at
        return self.add(kind, f"{memory['thread']}{moment}{text[:200]}", text, **details)

    def _message(self, record: Record, payload: Payload) -> None:
        """What the model was sent. Prompts and replies are also told as events, where any are."""
        if record.payload is None:
            self._memory["bare"] = True
            text = text_of(parsed(payload.content))
            self.locate(self.state.session, None, text.partition("<cwd>")[2].partition("</cwd>")[0])
            if payload.role in ("user", "assistant"):
                (self._prompt if payload.role == "user" else self._reply)(text)
        elif payload.role == "user":
            self._calls.reports.notice(text := text_of(parsed(payload.content)))
            for feedback in hook_feedback_in(text):
                self._locate(record)
                note_feedback(self, feedback)
            if not self.state.actor and (found := instructions_in(text)):
                self._locate(record)
                path, text = f"{found[0].rstrip('/')}/AGENTS.md", found[1]
                keep_instructions(self.add("note", f"{path}{key_of(text)}", path=path), text)

    def _prompt(self, text: str) -> None:
        if not (found := typed(text)):
            return
        memory = self._memory
        event = self._say("brief" if self.state.actor else found[0], found[1])
        if event.kind == "prompt" and "headless" in memory:
            event.mark("headless")
        if event.kind == "prompt" and memory.get("turn") == "prompted":
            event.mark("queued")
        if memory.get("turn"):
            memory["turn"] = "prompted"

    def _reply(self, text: str) -> None:
        if text := spoken(text):
            self._memory["spoke"] = True
            self._say("reply", text)

    def _turn_ended(self, payload: Payload) -> None:
        self._memory["turn"] = ""
        if payload.reason == "interrupted" and not self.state.actor:
            self._say("interrupt", "")
        elif error := payload.error:
            self._say("api_error", text_of(error.get("message") if type(error) is dict else error))

    def _call(self, kind: str, payload: Payload) -> None:
        self._memory["spoke"] = True
        call_id, tool = payload.call_id or payload.id or "", payload.name or kind[: -len("_call")]
        if (payload.namespace or "").startswith("mcp__"):
            tool = f"{(payload.namespace or '').rstrip('_')}__{tool.lstrip('_')}"
        arguments = payload.arguments
        given = parsed(arguments) if isinstance(arguments, str) else payload.input or payload.action
        self._calls.begin(call_id, tool, given)
        if kind == "web_search_call":  # The server runs it, and the results are not logged.
            self._calls.returned(call_id, "")

    def _item(self, item: Item) -> None:
        if item.type == "UserMessage":
            self._prompt(text_of(parsed(item.content)))
        elif item.type == "AgentMessage":
            self._reply(text_of(parsed(item.content)))
        elif item.type == "Plan":
            self._reply(text_of(item.text))
        elif item.type == "SubAgentActivity" and item.agent_thread_id:
            self._calls.started(item.id or "", item.agent_thread_id)
            self._calls.reports.named(text_of(item.agent_path), item.agent_thread_id)
        elif item.type == "CollabAgentToolCall":
            self._calls.reports.ended(item)
        elif item.type in _ITEM_ENDINGS:
            self._ended(item)

    def _ended(self, item: Item) -> None:
        if item.source != "user_shell":
            self._calls.finished(item, "denied" if self._memory.get("reviewed") else "rejected")
            return
        event = self._say("shell", bare_command(item.command), tool=SHELL)
        settle(event, "failed" if item.exit_code else "ok", item.aggregated_output or "")

    def _count(self, record: Record, payload: Payload) -> None:
        """A running total, often repeated. Newer clients also record each request by itself."""
        memory, total = self._memory, _total(payload)
        if not total or total == memory.get("total"):
            return
        memory["total"] = total
        inherited = "forked" in memory and "spoke" not in memory and "guardian" not in memory
        last = payload.info and payload.info.last_token_usage
        if last and not memory.pop("recorded_usage", False) and not inherited:
            self._locate(record)
            self._usage(total, last, None)

    def _usage(self, identity: str, tokens: Tokens, model: str | None) -> None:
        if not (tokens.input_tokens or tokens.output_tokens):
            return
        read, written = tokens.cached_input_tokens or 0, tokens.cache_write_input_tokens or 0
        key = self.usage(
            f"{self._memory['thread']}{identity}",
            model or self._memory.get("model") or "unknown",
            tier_in(self._memory),
            (tokens.input_tokens or 0) - read - written,
            tokens.output_tokens or 0,
            read,
            written,
            0,
        )
        for event in self.events[self._billed :]:
            if event.kind in ("call", "reply") and not event.request:
                event.request = key
        self._billed = len(self.events)


def _total(payload: Payload) -> str:
    total = payload.info and payload.info.total_token_usage
    return f"{total.input_tokens} {total.output_tokens}" if total else ""


def _spawner(role: Any) -> str:
    spawn = role.get("thread_spawn") if isinstance(role, dict) else None
    return text_of(spawn.get("parent_thread_id")) if isinstance(spawn, dict) else ""
