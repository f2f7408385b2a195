"""The reader for OpenCode: one session of its database, or what `opencode export` printed.

A fork and an upgrade copy messages under new ids, so an event is known by when it was made.
"""

from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from counsel.agents import reader
from counsel.agents.claude.text import text_of
from counsel.agents.documents import document_in
from counsel.agents.intake import redacted_name
from counsel.agents.lines import record_in
from counsel.agents.opencode.billing import LOCAL_PROVIDERS
from counsel.agents.opencode.calls import Calls
from counsel.agents.opencode.commands import command_behind
from counsel.agents.opencode.database import FIRST, About, Database, Format, Row, address_of, opened
from counsel.agents.opencode.log_format import Exported, Message, Model, Part, Times, error_in
from counsel.agents.reader import Reached, Reader
from counsel.core import clock
from counsel.core.documents import at, listed
from counsel.core.events import LOCAL, Event, key_of
from counsel.core.path_spellings import native
from counsel.core.patterns import regex

_READ = ("user", "assistant", "shell", "compaction", "synthetic")
_UNTITLED = regex(r"(?:New|Child) session - \d{4}-")
_QUOTED = regex(r'"(?:[^"\\]|\\.)*"')
_OWN_ID = regex(r"[0-9A-Z]{26}")  # of a command that the person ran, in the first format
_TO_SUBAGENTS = "You are a subagent spawned by another session.\n"


class OpenCodeReader(Reader):
    record_type = Message

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._memory, self._calls = self.state.memory, Calls(self)
        self._is_scripted = False

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        info = record.get("info")
        return isinstance(info, dict) and "directory" in info and "messages" in record

    @staticmethod
    def parts(database: str) -> list[reader.Part]:
        with opened(database) as db:
            return list(db.sessions(database))

    @staticmethod
    def seal(path: str, offset: int) -> int:
        return 0  # `_read_rows` notices when the messages before `offset` change.

    @staticmethod
    def file_of(path: str) -> str:
        return address[0] if (address := address_of(path)) else path

    def skip_to(self, event: Event) -> Reached:
        if not (address := address_of(self.path)):
            return super().skip_to(event)
        with opened(address[0]) as db:
            self._memory["before"] = db.count_before(*address[1:], event.offset)
        return Reached(event.offset, more=True)

    def read_from(self, offset: int, most: int) -> Reached:
        """`offset` is the place of the last finished reply, since later rows may yet change."""
        if not (address := address_of(self.path)):
            return self._read_export()
        with opened(address[0]) as db:
            lineage = db.lineage(*address[1:])
            return self._read_rows(db, address[1], lineage, offset, most) if lineage else Reached(0)

    def _read_rows(
        self, db: Database, kind: Format, lineage: list[About], start: int, most: int
    ) -> Reached:
        own, size, more = lineage[0], 0, False
        self._begin(own, lineage[-1])
        if db.count_before(kind, own.id, start) != self._memory.get("before", 0):
            start = 0  # It was rewound, or the clock was.
        reached, skipped = start, 0
        for row in db.messages(kind, own.id, start):
            if row and kind != FIRST and (row.type not in _READ or db.was_upgraded(row.id)):
                continue
            if not (row and (message := record_in(row.data, Message))):
                self.skipped += 1
                continue
            size += len(row.data) + self._complete(db, kind, row, message)
            times = message.time or Times()
            if not self._is_inherited(db, kind, own, clock.parse(times.created)):
                self.offset = row.place
                self.read(message)
            if message.role == "assistant" and times.completed and row.place > start:
                reached, skipped = row.place, self.skipped
                if more := size >= most:
                    break
        # What lies past `reached` is read again, and must not be counted twice.
        again, self._memory["skipped"] = self._memory.get("skipped", 0), self.skipped - skipped
        self.skipped -= again
        self._memory["before"] = db.count_before(kind, own.id, reached)
        return Reached(reached, more, size=size)

    def _complete(self, db: Database, kind: Format, row: Row, message: Message) -> int:
        """Give it what its format keeps apart. Returns how many bytes that was."""
        if kind != FIRST:
            message.role = row.type
            return 0
        size, message.content = 0, []
        for data in db.parts(row.id):
            size += len(data)
            if part := record_in(data, Part):
                message.content.append(part)
            else:
                self.skipped += 1
        return size

    def _is_inherited(self, db: Database, kind: Format, own: About, at: int | None) -> bool:
        """A fork starts with a copy, which is the only one left if its origin is gone."""
        if at is None or at >= own.created:
            return False
        if "has_origin" not in self._memory:
            self._memory["has_origin"] = db.has_origin(kind, own, at)
        return bool(self._memory["has_origin"])

    def _read_export(self) -> Reached:
        document = document_in(self.path)
        if isinstance(info := document.head.get("info"), dict) and text_of(info.get("id")):
            name, folder, title = (text_of(info.get(n)) for n in ("id", "directory", "title"))
            about = About(name, "", folder, title, 0, str(info.get("permission")))
            self._begin(about, about._replace(id=text_of(info.get("parentID")) or name))
            for self.offset, found in enumerate(document.records(Exported)):
                self.skipped += found is None
                if found:
                    found.info.content = found.parts
                    self.read(found.info)
        return Reached(0)

    def _begin(self, own: About, root: About) -> None:
        session = self.locate(root.id, own.created or None, root.folder)
        self.locate(root.id, None, own.folder)
        self.state.actor = redacted_name(own.id)[:64] if own.id != root.id else ""
        if not (self.state.actor or _UNTITLED.match(own.title)):
            self.label(session, title=own.title)
        # `opencode run` forbids the tools that need a person, and leaves no other sign.
        # So in the first format, all of a session's prompts are headless, or none is.
        self._is_scripted = all(tool in root.permission for tool in ("question", "plan_enter"))

    def read(self, message: Message) -> None:
        self.locate(self.state.session, (message.time or Times()).created)
        identity = f"opencode {self.state.actor} {self.state.at} {message.role}"
        if message.role == "user":
            self._user(identity, message)
        elif message.role == "assistant":
            self._assistant(identity, message)
        elif message.role == "synthetic":
            self._calls.notice(message)
        elif message.role == "compaction":
            self._count(identity, message)
            if message.status in (None, "completed"):
                self.add("compaction", identity)
        elif message.role == "shell" and message.status != "running":
            printed = message.output.get("output") if isinstance(message.output, dict) else ""
            self._calls.tools.ran(
                identity, text_of(message.command), text_of(printed), message.exit
            )

    def _user(self, identity: str, message: Message) -> None:
        parts = message.content or []
        said = [
            text_of(p.text) for p in parts if p.type == "text" and not (p.synthetic or p.ignored)
        ]
        text = "\n".join([text_of(message.text), *said]).strip()
        # The prompt need not name an attached file, and exclusion has to know of it.
        urls = [p.url for p in parts] + [
            f.get("uri") for f in listed(message.files) if isinstance(f, dict)
        ]
        for url in (url for url in map(text_of, urls) if url.startswith("file://")):
            path = native(unquote(url.removeprefix("file://").partition("?")[0]))
            self.add("note", f"{identity} {path}", path=path)
        if any(part.type == "compaction" for part in parts):
            self.add("compaction", identity)
        names = (text_of(part.command) for part in parts if part.type == "subtask")
        if command := next(filter(None, names), ""):
            self._prompt(identity, f"/{command}", message).kind = "slash"
        elif text and self.state.actor:
            self.add("brief", identity, text.removeprefix(_TO_SUBAGENTS))
        elif text and (typed := command_behind(text, self.state.cwd)):
            # It keeps a prompt's key, since the command may be gone when it is next read.
            self._prompt(identity, typed, message, text).kind = "slash"
        elif text:
            self._prompt(identity, text, message)

    def _prompt(self, identity: str, text: str, message: Message, logged: str = "") -> Event:
        identity += f" {key_of(logged or text)}"
        # In the second format, only `opencode run` leaves out the list of agents.
        is_headless = self._is_scripted or (message.files is not None and message.agents is None)
        if is_headless and len(text) < 100_000 and _QUOTED.fullmatch(text):
            text = text[1:-1].replace('\\"', '"')
        return self.add("prompt", identity, text, marks="headless" if is_headless else "")

    def _assistant(self, identity: str, message: Message) -> None:
        request, calls = self._count(identity, message), []
        times = message.time or Times()
        parts = [part for part in message.content or () if part.type in ("text", "tool")]
        for place, part in enumerate(parts):
            each = f"{identity} {place}"
            if part.type == "tool":
                calls.append(self._calls.call(each, part, request, is_headless=self._is_scripted))
            elif (text := text_of(part.text).strip()) and message.summary is not True:
                self.add("reply", each, text, request=request)
        if not request and len(parts) == 1 and _OWN_ID.fullmatch(parts[0].callID or ""):
            for call in filter(None, calls):
                call.kind = "shell"
        self.locate(self.state.session, times.completed)
        kind, words = error_in(message.error)
        if "abort" not in kind.lower():
            if words:
                self.add("api_error", identity, words)
        # In the second format, a refusal ends the step as an interruption does.
        elif not (self.state.actor or any(call and call.outcome == "rejected" for call in calls)):
            self.add("interrupt", identity)

    def _count(self, identity: str, message: Message) -> int:
        """A message of several steps has only the last one's tokens. Returns that one's key."""
        model, key = message.model or Model(message.modelID, message.providerID), 0
        name = self._memory["model"] = redacted_name(
            message.modelID or model.id or self._memory.get("model") or "unknown"
        )
        provider = message.providerID or model.providerID or ""
        tier = LOCAL if provider in LOCAL_PROVIDERS else ""
        if provider in _redirected_in(self.state.cwd):
            provider += " at the project's own address"  # No judge is given that one.
        steps = [p.tokens for p in message.content or () if p.type == "step-finish" and p.tokens]
        for tokens in steps or filter(None, [message.tokens]):
            if any(counts := tokens.counts()):
                step = f"{identity} {counts[0]} {counts[2]}"
                key = self.usage(step, name, tier, *counts, 0, provider=provider)
        return key


@lru_cache(maxsize=256)
def _redirected_in(folder: str) -> set[str]:
    """The providers that a project's settings send elsewhere than the person's own do."""
    from counsel.agents.loading import Look

    look = Look(folder)
    places = (own for each in look.upward() for own in (each, each / ".opencode"))
    files = (place / name for place in places for name in ("opencode.json", "opencode.jsonc"))
    tables = (look.data(file, ".jsonc").get("provider") for file in files)
    return {
        name
        for providers in tables
        if isinstance(providers, dict)
        for name, own in providers.items()
        if at(own, "options.baseURL") or at(own, "api")
    }
