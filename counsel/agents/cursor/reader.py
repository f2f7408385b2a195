"""The reader for Cursor: its transcripts, joined with the endings that our hook spooled.

The nth call on a subject in a transcript has the identity of the nth in the spool, so each is
stored once, whichever file is read first.
"""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from counsel.agents.claude.log_format import Block, Message
from counsel.agents.claude.text import text_of
from counsel.agents.cursor.profile import cursor_home, cursor_spool
from counsel.agents.cursor.spool import (
    Call,
    Ending,
    call_of,
    drop_endings,
    mend_endings,
    spool_file,
)
from counsel.agents.intake import settle
from counsel.agents.lines import Lines
from counsel.agents.names import Name, folder_name, records_in
from counsel.agents.reader import Reader, State
from counsel.core import clock
from counsel.core.events import Batch, Event, Kind, TitleRank, key_of
from counsel.core.patterns import regex
from counsel.core.redaction import redact

_TRANSCRIPTS = "agent-transcripts"
_NOTICE = "<system_notification"
_STAMP = regex(r"<timestamp>\w+, ([^<(]{10,40}) \(UTC(?:([+-]\d\d?)(?::(\d\d))?)?\)")


class Record(Struct, gc=False):
    role: str | None = None
    message: Message | None = None
    type: str | None = None
    status: str | None = None
    error: Any = None


class CursorReader(Reader):
    record_type = Record
    drop_copies = staticmethod(drop_endings)
    mend_copies = staticmethod(mend_endings)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        path = Path(self.path)
        self._conversation = path.stem
        self._is_spool = path.parent == cursor_spool()
        self._turn: list[tuple[Event, str]] = []  # calls yet to be joined, with their subjects
        self._endings = _spooled(self._conversation)
        self._by_subject: dict[str, list[Ending]] = {}
        for ending in self._endings:
            self._by_subject.setdefault(str(ending.subject), []).append(ending)
        if not self._is_spool:
            self._start(path)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "role" in record and isinstance(record.get("message"), dict)

    @staticmethod
    def names(path: str) -> Iterator[Name]:
        for record in records_in(path):
            yield Name(
                folder_name(path), record.get("title") or record.get("name"), TitleRank.LATEST
            )

    def _start(self, transcript: Path) -> None:
        is_child = transcript.parent.name == "subagents"
        self.state.actor = redact(transcript.stem[:64]) if is_child else ""
        self._slug = next((p.parent.name for p in transcript.parents if p.name == _TRANSCRIPTS), "")
        if not self.state.session:
            first = self._endings[0] if self._endings else None
            name = transcript.parent.parent.name if is_child else transcript.stem
            cwd = (first and first.cwd) or _folder_called(self._slug)
            self.locate(name, first.at - first.millis if first else None, cwd)

    def read(self, record: Record) -> None:
        if not self._is_spool:
            self._read(record)

    def _read(self, record: Record) -> None:
        content = record.message.content if record.message else None
        if record.role == "user":
            self._prompt(text_of(content))
        elif record.role == "assistant":
            for block in [Block("text", content)] if isinstance(content, str) else content or []:
                if block.type == "tool_use":
                    call = call_of(block.name or "unknown", block.input)
                    self._turn.append((self._call(call), str(call.subject)))
                elif text := (block.text or "").replace("[REDACTED]", "").strip():
                    self._say("reply", text)
        elif record.type == "turn_ended" and record.status == "aborted":
            self._say("interrupt", "")
        elif record.type == "turn_ended" and record.status == "error":
            self._say("api_error", text_of(record.error))

    def _identity(self, subject: int) -> str:
        seen = self.state.memory.setdefault("seen", {})
        seen[str(subject)] = seen.get(str(subject), 0) + 1
        return f"{self._conversation} {subject} {seen[str(subject)]}"

    def _say(self, kind: Kind, text: str) -> Event:
        return self.add(kind, self._identity(key_of(f"{kind}{text}")), text)

    def _prompt(self, text: str) -> None:
        before, tagged, query = text.partition("<user_query>")
        if not tagged and text.lstrip().startswith("<"):
            return
        at = _time_in(before) if tagged else None
        self._join(until=at and self._end_of_turn(at))
        self.state.memory["turn_began"] = at or 0
        if at:
            # Events of one minute keep their order.
            is_same_minute = 0 <= self.state.at - at < clock.MINUTE
            self.locate(self.state.session, None if is_same_minute else at)
        if words := (query.rpartition("</user_query>")[0] or query or text).strip():
            said = self._say("brief" if self.state.actor else "prompt", words)
            # Cursor follows its notice with a query of its own, whose wording varies.
            if (tagged and _NOTICE in before) or words.startswith(_NOTICE):
                said.kind = "brief"  # It keeps a prompt's key, under which it may be on record.

    def _end_of_turn(self, next_began: int) -> int:
        """Stamps are cut to the minute, which both turns may share if the hook saw both."""
        is_brief = next_began - self.state.memory.get("turn_began", 0) < clock.MINUTE
        was_hooked = any(ending.at < next_began for ending in self._endings[:1])
        return next_began + clock.MINUTE if is_brief or was_hooked else next_began

    def _call(self, call: Call) -> Event:
        if not self.state.cwd and (cwd := _folder_above(call.details.get("path", ""), self._slug)):
            self.locate(self.state.session, None, cwd)
        identity = self._identity(call.subject)
        return self.add("call", identity, call.text, tool=call.tool, **call.details)

    def _join(self, until: int | None = None) -> None:
        """Give this turn's calls their endings. Calls from before the hook was added have none."""
        memory = self.state.memory
        taken, began = memory.setdefault("taken", {}), memory.get("turn_began", 0)
        for event, subject in self._turn:
            endings, place = self._by_subject.get(subject, []), taken.get(subject, 0)
            while place < len(endings) and endings[place].at < began:
                place += 1
            if place < len(endings) and not (until and endings[place].at >= until):
                self._end(event, endings[place])
                place += 1
            taken[subject] = place
        self._turn.clear()

    def _end(self, event: Event, ending: Ending) -> None:
        settle(event, ending.outcome, ending.output)
        event.leaks = " ".join(sorted({*event.leaks.split(), *ending.leaks.split()}))
        event.exit_code, event.millis = ending.exit_code, ending.millis
        event.at = self.state.at = max(event.at, ending.at - ending.millis)

    def finish(self) -> tuple[Batch, bytes]:
        if self._is_spool:
            self._replay()
        self._join()
        for session in self.state.sessions.values():
            session.project = session.project or redact(self._slug) or "cursor"
        return super().finish()

    def _replay(self) -> None:
        """New endings belong to calls in the transcript, which alone knows their order."""
        transcript = _transcript_of(self._conversation)
        self.state, self._slug = State(at=self.state.at), ""
        if transcript is None:
            for ending in self._endings:
                self.locate(self._conversation, ending.at - ending.millis, ending.cwd)
                call = Call(ending.subject, ending.tool, ending.text, ending.details)
                self._end(self._call(call), ending)
            return
        self._start(transcript)
        self._source = key_of(str(transcript))
        for self.offset, record in _records(transcript, Record):
            self._read(record)


def _records(path: Path, record_type: Any) -> Iterator[tuple[int, Any]]:
    with Reader.open(str(path)) as file:
        yield from Lines(file, 0, record_type, Reader.matters)


def _spooled(conversation: str) -> list[Ending]:
    path = spool_file(conversation)
    lines = _records(path, Ending) if path.exists() else ()
    return list({ending.hook_id or offset: ending for offset, ending in lines}.values())


def _transcript_of(conversation: str) -> Path | None:
    name = spool_file(conversation).name
    places = (f"{name[: -len('.jsonl')]}/{name}", name, f"*/subagents/{name}")
    projects = cursor_home() / "projects"
    return next((f for place in places for f in projects.glob(f"*/{_TRANSCRIPTS}/{place}")), None)


def _time_in(text: str) -> int | None:
    if not (found := _STAMP.search(text)):
        return None
    try:
        wall = datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=UTC)
    except ValueError:
        return None
    hours = found[2] or "+0"
    ahead = int(hours) * clock.HOUR + int(hours[0] + (found[3] or "0")) * clock.MINUTE
    return clock.parse(wall.timestamp() * 1000 - ahead)


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")


def _folder_above(path: str, slug: str) -> str:
    """A slug cannot be reversed, but it can be recognised in the path of a file."""
    folders = map(str, Path(path[:4096]).parents) if slug and path else ()
    return next((folder for folder in folders if _slug(folder) == _slug(slug)), "")


def _folder_called(slug: str, within: str = os.sep) -> str:
    """The folder on this machine that has this slug."""
    try:
        folders = sorted(os.path.join(within, name) for name in os.listdir(within)) if slug else []
    except OSError:
        return ""
    for folder in folders:
        if _slug(folder) == _slug(within) or not f"{_slug(slug)}-".startswith(f"{_slug(folder)}-"):
            continue
        if _slug(folder) == _slug(slug) and os.path.isdir(folder):
            return folder
        if found := _folder_called(slug, folder):
            return found
    return ""
