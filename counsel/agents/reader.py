"""What every reader shares: sessions, open calls, and carrying on where a sync stopped."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple

import msgspec

from counsel.agents.harness import own_words
from counsel.agents.intake import admit, settle
from counsel.agents.intake import redacted_name as _name
from counsel.agents.lines import Lines
from counsel.agents.names import Name
from counsel.core import clock
from counsel.core.events import (
    COUNTS,
    Batch,
    Clue,
    ClueKind,
    Event,
    Kind,
    LimitReading,
    Outcome,
    Request,
    Session,
    key_of,
)
from counsel.core.projects import project_of, root_of
from counsel.core.redaction import redact

_MOST_OPEN_CALLS = 200
_MOST_TOKENS = 2**40
_LONGEST_WINDOW = 31 * 24 * 60  # minutes
# Records are decoded in runs that fit the CPU's cache.
_RUN_BYTES = 256 * 1024
_SEAL_BYTES = 512


@lru_cache(maxsize=4096)
def _checkout(cwd: str) -> tuple[str, str]:
    return redact(project_of(cwd[:4096])), redact(root_of(cwd[:4096]))


class State(msgspec.Struct):
    """Saved with the cursor, so it holds only redacted text."""

    at: int = 0
    session: str = ""
    cwd: str = ""
    actor: str = ""
    sessions: dict[str, Session] = {}
    open_calls: list[tuple[str, Event]] = []
    memory: dict[str, Any] = {}  # the reader's own
    imported_from: str = ""  # the path of a log that no folder holds, to find it again by


class Reached(NamedTuple):
    """Where a read stopped."""

    offset: int  # at which the next one starts; from 0, it starts afresh
    more: bool = False
    oversized: int = 0  # lines that were too long to read
    size: int = 0  # bytes read, where the log's size does not tell


class Part(NamedTuple):
    """One session of a database, which is synced as a log of its own."""

    path: str
    size: int  # an estimate
    modified: int  # nanoseconds; with `size`, it changes whenever the session does


class Reader(ABC):
    """Turns the records of one log into a batch. An agent's is a subclass."""

    record_type: ClassVar[Any]

    def __init__(self, path: str, agent: str, user: str, saved: bytes, modified: int) -> None:
        self.path, self.agent, self.user = path, agent, user
        first = State(at=modified if modified <= clock.horizon() else clock.now())
        self.state = msgspec.msgpack.decode(saved, type=State) if saved else first
        self.events: list[Event] = []
        self.requests: dict[int, Request] = {}
        self.offset = 0
        self._clues: set[Clue] = set()
        self._touched: set[str] = set()
        self._source = key_of(path)
        self._retracted: set[int] = set()
        self._limits: list[LimitReading] = []
        self.skipped = 0  # records that could not be read, or made no sense
        self._latest = clock.horizon()

    @abstractmethod
    def read(self, record: Any) -> None:
        """Take in one decoded record."""

    @staticmethod
    def matters(record: dict[str, Any]) -> bool:
        """Whether a record that does not fit `record_type` is a loss worth counting."""
        return True

    @staticmethod
    def open(path: str) -> BinaryIO:
        if path.endswith(".zst"):
            from counsel.agents.compressed import open_compressed

            return open_compressed(path)
        return open(path, "rb", buffering=120 * 1024)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether a record shows that a file is this agent's."""
        return False

    @staticmethod
    def parts(database: str) -> list[Part]:
        """The sessions in one of this agent's databases. Trouble with it is an `OSError`."""
        return []

    @staticmethod
    def file_of(path: str) -> str:
        """The database of which a path names a part, or else the path."""
        return path

    @staticmethod
    def names(path: str) -> Iterable[Name]:
        """Those in one of this agent's `name_files`. A later one replaces an earlier one."""
        return ()

    @staticmethod
    def drop_copies(session: str, is_private: Callable[[Event], bool]) -> None:
        """Delete these calls from what counsel's hook keeps for this agent outside the store."""
        return

    @staticmethod
    def mend_copies(folder: Path, mended: Callable[[Event], Event], *, only_look: bool) -> None:
        """Redact those copies again. `folder` is the store's."""
        return

    @staticmethod
    def seal(path: str, offset: int) -> int:
        """A checksum of the first and last bytes already read, to notice a rewrite."""
        with open(path, "rb", buffering=0) as file:
            first = file.read(min(offset, _SEAL_BYTES))
            file.seek(max(0, offset - _SEAL_BYTES))
            return zlib.crc32(first + file.read(min(offset, _SEAL_BYTES)))

    def read_from(self, offset: int, most: int) -> Reached:
        """Take in about so many bytes of records. This is for a log that grows by lines."""
        with self.open(self.path) as file:
            file.seek(offset)
            lines = Lines(file, offset, self.record_type, self.matters)
            more, stop = True, offset + most
            while more and lines.offset < stop:
                records, more = lines.read(min(_RUN_BYTES, stop - lines.offset))
                for self.offset, record in records:
                    self.read(record)
        self.skipped += lines.skipped
        return Reached(lines.offset, more, lines.oversized)

    def skip_to(self, event: Event) -> Reached:
        """Make ready to read a stored event's record. The first record says whose the log is."""
        first = self.read_from(0, 1)
        self.state.cwd = event.cwd
        return Reached(max(first.offset, event.offset), first.more)

    def locate(self, session: str, stamp: str | float | None, cwd: str | None = None) -> Session:
        """Say whose the records that follow are, and when and where they happened."""
        state = self.state
        at = clock.parse(stamp) or state.at
        state.at = at = at if at <= self._latest else state.at
        if session != state.session:
            state.session = session = _name(session)
        if cwd and cwd != state.cwd:
            state.cwd = _name(cwd)
        known = state.sessions.get(session)
        if known is None:
            known = state.sessions[session] = Session(session, self.agent, at, at, user=self.user)
        if cwd and not known.cwd:
            known.cwd, (known.project, known.root) = state.cwd, _checkout(cwd)
        return known

    def label(self, session: Session, *, title: str = "", branch: str = "", rank: int = 0) -> None:
        if branch:
            session.branch = _name(branch)
        if title and rank >= session.title_rank:
            before = session.title, session.title_rank
            session.title, session.title_rank = _name(title)[:200], int(rank)
            if before != (session.title, rank):
                self._touched.add(session.id)

    def clue(self, kind: ClueKind, value: str) -> None:
        """Note what the log itself says about this session's repository."""
        if value:
            self._clues.add(Clue(self.state.session, kind, _name(value)))

    def add(self, kind: Kind, identity: str, text: str = "", **details: Any) -> Event:
        """Record an event. `identity` is the same wherever the agent copies it."""
        state = self.state
        event = Event(state.session, kind, state.at, text, **details)
        event.key = key_of(kind + identity)
        if kind == "prompt" and text:
            words = own_words(text)
            event.kind = "prompt" if words else "brief"
            event.text = text if words in ("", text) else words
        event.tool = event.tool and _name(event.tool)
        event.cwd, event.actor = state.cwd, state.actor
        event.source, event.offset = self._source, self.offset
        self.events.append(admit(event))
        return event

    def call(self, call_id: str, identity: str, tool: str, text: str, **details: Any) -> Event:
        event = self.add("call", identity, text, tool=tool, **details)
        self.state.open_calls.append((call_id, event))
        del self.state.open_calls[:-_MOST_OPEN_CALLS]
        return event

    def waiting(self, call_id: str) -> Event | None:
        """The call that `result` would complete."""
        for name, event in self.state.open_calls:
            if name == call_id:
                return event
        return None

    def result(self, call_id: str, outcome: Outcome, output: str) -> Event | None:
        """Complete the oldest open call with this id."""
        calls = self.state.open_calls
        for place, (name, event) in enumerate(calls):  # noqa: B007
            if name == call_id:
                break
        else:
            return None
        del calls[place]
        event.millis = max(0, self.state.at - event.at)
        if event.id:  # It was stored by an earlier sync.
            self.events.append(event)
        return settle(event, outcome, output)

    def await_report(self, call: Event) -> None:
        """The call gave its subagent a task. The next report answers this, and no earlier one."""
        name, calls = f"task {call.subagent}", self.state.open_calls
        calls[:] = [*(each for each in calls if each[0] != name), (name, call)]

    def report(self, subagent: str, outcome: Outcome, text: str) -> Event | None:
        """Make a subagent's report the result of the call that asked for it."""
        if call := self.result(f"task {subagent}", outcome, text):
            call.mark("reported")
        return call

    def usage(self, identity: str, model: str, tier: str, *counts: int, provider: str = "") -> int:
        """Record a request, keeping the largest of repeated `COUNTS`. Returns its key."""
        state, key = self.state, key_of(identity)
        if min(counts) < 0 or max(counts) >= _MOST_TOKENS:
            counts = tuple(number if 0 <= number < _MOST_TOKENS else 0 for number in counts)
        if request := self.requests.get(key):
            request.tier = tier or request.tier
            for name, number in zip(COUNTS, counts, strict=True):
                if getattr(request, name) < number:
                    setattr(request, name, number)
        else:
            row: tuple[Any, ...] = (*counts, state.actor, tier, provider and _name(provider))
            self.requests[key] = Request(key, state.session, state.at, _name(model), *row)
        return key

    def limit(self, name: str, minutes: int, used: float, resets: int | None) -> None:
        """Record the vendor's figure for one of the plan's limits."""
        at = self.state.at
        if resets and 0 <= used <= 1000 and 0 < minutes <= _LONGEST_WINDOW:
            reading = LimitReading(
                self.agent, self.user, _name(name)[:60], minutes, at, used, resets
            )
            self._limits.append(reading)

    def rename_request(self, identity: str, better: str) -> None:
        if request := self.requests.pop(old := key_of(identity), None):
            request.key = key_of(better)
            self.requests[request.key] = request
            self.retract_request(identity)
            for event in self.events:
                event.request = request.key if event.request == old else event.request

    def retract_request(self, identity: str) -> None:
        """Take back what an earlier version stored under this identity."""
        self._retracted.add(key_of(identity))

    def retract(self, kind: Kind, identity: str) -> None:
        """Take back an event that an earlier version stored."""
        self._retracted.add(key_of(kind + identity))

    def retract_all(self) -> None:
        """What has been read so far was a copy, which an earlier version may have stored."""
        self._retracted.update(self.requests, (event.key for event in self.events))
        self.discard_all()

    def discard_all(self) -> None:
        """What has been read so far is on record from another log, under the same keys."""
        self.events.clear()
        self.requests.clear()
        self.state.open_calls.clear()

    def finish(self) -> tuple[Batch, bytes]:
        """What was read, and the state from which to carry on."""
        sessions = self.state.sessions
        requests = list(self.requests.values())
        times: dict[str, list[int]] = {}
        items: list[Event | Request] = [*self.events, *requests]
        for item in items:
            times.setdefault(item.session, []).append(item.at)
        recorded = self.state.memory.setdefault("recorded", [])
        for name, moments in times.items():
            session = sessions[name]
            if name in recorded:
                moments += [session.started, session.ended]
            else:
                recorded.append(name)
            session.started, session.ended = min(moments), max(moments)
        for _, event in self.state.open_calls:
            event.id = -1
        # A log with a title and nothing else is not a session.
        changed = [sessions[name] for name in recorded if name in times or name in self._touched]
        # A log names its repository before its first event, which may come in a later sync.
        clues = self._clues.union(Clue(*clue) for clue in self.state.memory.get("clues", ()))
        self.state.memory["clues"] = [clue for clue in clues if clue.session not in recorded]
        batch = Batch(changed, self.events, requests, sorted(clues), sorted(self._retracted))
        batch.limits = self._limits
        return batch, msgspec.msgpack.encode(self.state)
