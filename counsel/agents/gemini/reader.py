"""The reader for Gemini CLI.

It logs a message again whenever that grows. It also logs orders to rewind and to remove, which
are not obeyed: they follow every refusal, and what they remove did happen.
"""

import os
from typing import Any, cast

from msgspec import ValidationError, convert

from counsel.agents.documents import document_in, is_document
from counsel.agents.gemini.billing import GOOGLE
from counsel.agents.gemini.calls import ENDED, Calls, is_refused, report_in
from counsel.agents.gemini.log_format import Call, Record, texts_in
from counsel.agents.gemini.profile import CHATS
from counsel.agents.gemini.project import Project, folder_above
from counsel.agents.intake import redacted_name
from counsel.agents.names import folder_name
from counsel.agents.reader import Reached, Reader
from counsel.agents.slash_commands import kind_of
from counsel.core.events import Batch, Kind, key_of
from counsel.core.patterns import regex

_NOT_TYPED = (
    "<session_context>",
    "<hook_context>",
    "[System: ",
    "System: Potential loop detected",
    "System: Please continue.",
    "This is the Gemini CLI. We are setting up",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_ATTACHED = "--- Content from referenced files ---"
_OWN_COMMAND = "I ran the following shell command:\n```sh\n"
_OWN_RESULT = "\n```\n\nThis produced the following result:\n```\n"
_OWN_CODE = regex(r"Command exited with code (\d{1,9})\.\n?")
_WORKSPACE = regex(r"\n  - (.{1,1024})")
_NUDGE = "Please continue."
_THANKS = "Got it. Thanks for the additional context!"
_BURST = 1000  # milliseconds in which history is copied
_MOST_REMEMBERED = 300


class GeminiReader(Reader):
    record_type = Record

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._memory, self._calls, self._project = (
            self.state.memory,
            Calls(self),
            Project(self.path),
        )

    @staticmethod
    def matters(record: dict[str, Any]) -> bool:
        return record.get("type") in ("user", "gemini")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.keys() >= {"sessionId", "projectHash"}

    def read_from(self, offset: int, most: int) -> Reached:
        if not is_document(self.path):
            return super().read_from(offset, most)
        document = document_in(self.path)  # Older versions write the whole session each time.
        try:
            self.read(convert(document.head, Record))
        except ValidationError:
            self.skipped += 1
        for self.offset, record in enumerate(document.records(Record)):
            self.skipped += record is None
            if record:
                self.read(record)
        return Reached(0)

    def read(self, record: Record) -> None:
        if not self.state.session and (record.sessionId or record.type):
            self._begin(record)
        if not self.state.session:
            return
        before, session = self.state.at, self.locate(self.state.session, record.timestamp)
        if (title := (record.changes or record).summary) and not self.state.actor:
            self.label(session, title=title)
        latest = self._memory.pop("latest", "")
        identity = f"gemini {key_of(record.id or f'{session.id} {self.offset}')} {self.state.at}"
        if not record.type:
            self._memory.pop("copying", None)
        elif record.type == "user":
            self._user(identity, record)
        elif record.type == "gemini" and not (record.model or record.tokens or record.toolCalls):
            self._made_up(identity, record, latest if self.state.at - before < _BURST else "")
        elif record.type == "gemini":
            self._reply(identity, record)
        elif record.type == "error":
            self.add("api_error", identity, "\n".join(texts_in(record.content)))
        elif record.content == "Request cancelled." and not self._memory.pop("refused", False):
            self.add("interrupt", identity)

    def _begin(self, header: Record) -> None:
        """If the header is damaged, the file's name stands in."""
        name = header.sessionId or os.path.basename(self.path).split(".")[0]
        if folder_name(os.path.dirname(self.path)) == CHATS:
            self.state.actor, name = redacted_name(name)[:64], folder_name(self.path)
        elif header.kind == "subagent":
            self.state.actor = redacted_name(name)[:64]
        self._memory["hash"] = digest = redacted_name(header.projectHash or "")
        self.locate(name, header.startTime, self._project.folder(digest))

    def _place(self, paths: list[Any]) -> None:
        for path in () if self.state.cwd else paths:
            if isinstance(path, str) and (folder := folder_above(path, self._memory["hash"])):
                self.locate(self.state.session, None, folder)
                for event in self.events:
                    event.cwd = self.state.cwd
                return

    def _user(self, identity: str, record: Record) -> None:
        if abs(self.state.at - self._memory.get("copying", 0)) < _BURST:
            return
        texts = [text.strip() for text in texts_in(record.displayContent or record.content)]
        if texts and texts[0].startswith(_NOT_TYPED[0]):
            self._place(_WORKSPACE.findall(texts[0][:5000]))
        text = "\n".join(text for text in texts if not text.startswith(_NOT_TYPED))
        text = text.partition(_ATTACHED)[0].strip()
        self._memory.pop("refused", None)
        is_nudge = text == _NUDGE and not self._project.was_typed(self.state.session, self.state.at)
        is_summary = "<state_snapshot>" in text and text.endswith("</state_snapshot>")
        if not text or is_nudge or is_summary or _is_a_result(record):
            self._memory["latest"] = "-"
        elif text.startswith(_OWN_COMMAND):
            command, _, printed = text.removeprefix(_OWN_COMMAND).partition(_OWN_RESULT)
            code = _OWN_CODE.match(printed)
            printed = printed[code.end() if code else 0 :].removesuffix("```")
            self._calls.tools.ran(identity, command, printed, int(code[1]) if code else None)
            self._memory["latest"] = f"shell {identity}"
        else:
            kind: Kind = "brief" if self.state.actor else kind_of(text)
            prompt = self.add(kind, identity, text)
            state = self.state
            if not state.actor and self._project.was_typed(state.session, state.at, text) is False:
                prompt.mark("headless")
            self._memory["latest"] = f"{kind} {identity}"

    def _made_up(self, identity: str, record: Record, latest: str) -> None:
        """No model wrote it. Straight after a user's message, both are part of a copy of history.

        A compaction makes such a copy, under new ids. A message that is not a copy is followed
        by a line that gives the time.
        """
        if not latest:
            return
        self._memory["copying"] = self.state.at
        kind, _, earlier = latest.partition(" ")
        if earlier:
            self.retract(cast(Kind, kind), earlier)
            self.events[:] = [e for e in self.events if e.key != key_of(kind + earlier)]
        if texts_in(record.content) == [_THANKS]:
            self.add("compaction", identity)

    def _reply(self, identity: str, record: Record) -> None:
        request, used = 0, record.tokens
        if used:
            counts = max(0, used.input - used.cached) + used.tool, used.output + used.thoughts
            model = record.model or "unknown"
            request = self.usage(identity, model, "", *counts, used.cached, 0, 0, provider=GOOGLE)
        if (text := "".join(texts_in(record.content)).strip()) and self._is_new(identity + text):
            self.add("reply", identity, text, request=request)
        calls, began = record.toolCalls or [], self.state.at
        if has_refusal := any(map(is_refused, calls)):
            self._memory["refused"] = True
        for place, call in enumerate(calls):
            self.state.at = began
            self._call(f"{identity} {place}", call, request, has_refusal=has_refusal)

    def _call(self, identity: str, call: Call, request: int, *, has_refusal: bool) -> None:
        if self._is_new(identity):
            self._place(list(call.args.values()) if isinstance(call.args, dict) else [])
            if call.name == "complete_task" and self.state.actor:
                self.add("reply", identity, report_in(call), request=request)
            else:
                self._calls.start(identity, call, request)
        if call.status in ENDED:
            self.locate(self.state.session, call.timestamp)
            self._calls.end(identity, call, follows_refusal=has_refusal)

    def _is_new(self, identity: str) -> bool:
        seen = self._memory.setdefault("seen", [])
        if (key := key_of(identity)) in seen:
            return False
        seen[:] = [*seen[1 - _MOST_REMEMBERED :], key]
        return True

    def finish(self) -> tuple[Batch, bytes]:
        for session in self.state.sessions.values():
            session.project = session.project or f"gemini-{self._memory['hash'][:8]}"
        return super().finish()


def _is_a_result(record: Record) -> bool:
    parts = record.content if isinstance(record.content, list) else ()
    return any(isinstance(part, dict) and "functionResponse" in part for part in parts)
