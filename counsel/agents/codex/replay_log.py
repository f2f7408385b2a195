"""A Codex rollout as a trial needs it. Its `response_item` records are what the model is sent."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from uuid import NAMESPACE_OID, UUID, uuid5

from counsel.agents.codex.reader import CodexReader
from counsel.agents.replay import ReplayLog, Unusable, records_up_to
from counsel.core.events import Event
from counsel.llm.process import Json, table

_INSTRUCTIONS = "# AGENTS.md instructions"
_FROM_THE_SETUP = (_INSTRUCTIONS, "<skill>", "<user_instructions>")


class CodexTranscript(ReplayLog):
    shows_instructions = True

    def __init__(self, path: str, event: Event) -> None:
        records = records_up_to(CodexReader, path, event)
        meta = table(records[0].get("payload"))
        if records[0].get("type") != "session_meta" or meta.get("history_base"):
            raise Unusable("its log is a fork's, or too old, and lacks the whole conversation")
        try:  # It goes into the name of a file.
            self.thread = str(UUID(str(meta.get("id"))))
        except ValueError:
            self.thread = meta["id"] = meta["session_id"] = str(uuid5(NAMESPACE_OID, path))
        contexts = [table(r.get("payload")) for r in records if r.get("type") == "turn_context"]
        context = contexts[-1] if contexts else {}
        mode = table(table(context.get("collaboration_mode")).get("settings"))
        self.model = str(context.get("model") or "")
        self.effort = str(context.get("effort") or mode.get("reasoning_effort") or "")
        self.provider = str(context.get("model_provider") or meta.get("model_provider") or "")
        self._cwd = str(meta.get("cwd"))
        # A command of a script is reported only after the script's own record.
        while event.kind == "call" and records and not _kind(records[-1]).endswith("_call"):
            records.pop()
        while records and not _is_input(records[-1]):
            records.pop()
        if not records:
            raise Unusable("its log lacks what came before that step")
        self.records = records

    def give_instructions(self, files: Mapping[str, str]) -> None:
        text = "\n\n".join(files.values())
        text = f"{_INSTRUCTIONS} for {self._cwd}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"
        if parts := [part for _, part in self._parts() if part["text"].startswith(_INSTRUCTIONS)]:
            for part in parts:
                part["text"] = text
        elif files:
            self._before_first_prompt(_message("user", text))

    def rewrite(self, change: Callable[[str], str]) -> None:
        for role, part in self._parts():
            if role == "developer" or part["text"].startswith(_FROM_THE_SETUP):
                part["text"] = change(part["text"])

    def say_at_start(self, words: str) -> None:
        self._before_first_prompt(_message("developer", words))

    def say_after_call(self, call: Event, words: str) -> None:
        is_scripts = _kind(self.records[-1]) == "custom_tool_call_output"  # which was still running
        self._insert(len(self.records) - is_scripts, _message("developer", words))

    def as_if_unchanged(self, opening: list[Json], provider: str) -> "CodexTranscript":
        """Codex compares its last `world_state` with today, and tells the model any difference."""
        copy = deepcopy(self)
        copy.records = [r for r in copy.records if r.get("type") != "world_state"]
        copy.records += [dict(record) for record in opening]
        is_numbered = "ordinal" in copy.records[0]
        for place, record in enumerate(copy.records):
            record.pop("ordinal", None)
            record |= {"ordinal": place} if is_numbered else {}
        copy.records[0]["payload"] |= {"model_provider": provider}
        return copy

    def _since_compaction(self) -> int:
        return max(n for n, r in enumerate(self.records) if not n or r.get("type") == "compacted")

    def _parts(self) -> Iterator[tuple[object, Json]]:
        """Each text that the model is sent in a message, with the message's role."""
        for record in self.records[self._since_compaction() :]:
            for item in map(table, _items(record)):
                content = item.get("content") if item.get("type") == "message" else None
                for part in map(table, content if isinstance(content, list) else ()):
                    if item.get("role") != "assistant" and isinstance(part.get("text"), str):
                        yield item.get("role"), part

    def _before_first_prompt(self, item: Json) -> None:
        start = self._since_compaction()
        if isinstance(kept := self.records[start]["payload"].get("replacement_history"), list):
            kept.insert(0, item)
            return
        later = list(enumerate(self.records))[start + 1 :]
        context = next((n for n, r in later if r.get("type") == "turn_context"), start)
        prompts = (n for n, r in later if n > context and _kind(r) == "message")
        self._insert(next(prompts, len(self.records)), item)

    def _insert(self, place: int, item: Json) -> None:
        at = self.records[place - 1].get("timestamp")
        self.records.insert(place, {"timestamp": at, "type": "response_item", "payload": item})


def _items(record: Json) -> list[object]:
    payload = table(record.get("payload"))
    if isinstance(kept := payload.get("replacement_history"), list):
        return kept
    return [payload] if record.get("type") == "response_item" else []


def _kind(record: Json) -> str:
    is_sent = record.get("type") == "response_item"
    return str(table(record.get("payload")).get("type")) if is_sent else ""


def _is_input(record: Json) -> bool:
    """Whether the model was given it, and did not say it."""
    is_told = _kind(record) == "message" and record["payload"].get("role") != "assistant"
    return is_told or _kind(record).endswith("_output") or record.get("type") == "compacted"


def _message(role: str, text: str) -> Json:
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
