"""Reading from the agent's log what the record cut from an event.

An event says which log it came from, by the hash of its path, and where. The same reader reads
that place again. Only a text that is cut in the record is ever replaced, so what was withheld
or never kept stays so.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import msgspec

from counsel.agents import cut_texts
from counsel.agents.intake import cut_fields, in_full
from counsel.agents.reader import Reached, Reader, State
from counsel.agents.registry import AGENTS
from counsel.capture.excluded.reach import exclusion_in
from counsel.capture.logs import Log, find_logs, log_at, log_folders, parts_of
from counsel.capture.visibility import WITHHELD, Visibility
from counsel.core.events import Event, Session, key_of
from counsel.core.projects import root_of
from counsel.core.settings import Settings
from counsel.core.text import CUT_ENDING, ends
from counsel.store import record, sources, withheld
from counsel.store.connection import Store
from counsel.store.upkeep import is_pruned

MOST_CHARACTERS = 1_000_000
_FIRST_BYTES, _MOST_BYTES = 64 * 1024, 8 * 1024 * 1024  # read at a time
_NO_LOG = "It did not come from a log, so the record has all that is left of it."
_GONE = "The log that it came from is gone, so the record has all that is left of it."
_CHANGED = "The log has changed, and no longer has this text."
_NOT_LOGGED = "The log does not have the rest."
_PRIVATE = "The rest is not shown, since it may repeat something excluded, denied or pruned."
_TOO_LONG = f"It is over {MOST_CHARACTERS:,} characters long, so its middle is still cut."


@dataclass
class Whole:
    texts: dict[str, str] = field(default_factory=dict)  # by the event's field
    note: str = ""  # why some of it is still cut


def whole_texts(
    db: Store, settings: Settings, session: Session, events: Sequence[Event]
) -> dict[int, Whole]:
    """For each of a session's events that has something cut, by its id."""
    gate = Visibility(exclusion_in(db, settings.exclude), root_of(session.cwd), session.cwd)
    wanted = list(filter(cut_fields, events))
    if gate.exclusion.hides(session) or is_pruned(db, session.id):
        return {event.id: Whole(note=_PRIVATE) for event in wanted}
    # Once an agent has seen something private, all that it writes may repeat it. That can have
    # been in the part of any earlier event that was cut.
    last = max((event.at + event.millis for event in wanted), default=0)
    every = record.events_of(db, session.id) if gate.exclusion or gate.denials else []
    earlier = [event for event in every if event.at <= last]
    unseen = {event.id: event for event in filter(cut_fields, [*earlier, *wanted])}
    found = _read_again(db, settings, session, gate, unseen.values())
    private = [e for e in unseen.values() if found[e.id].note == _PRIVATE]
    private += [e for e in earlier if WITHHELD in (e.output, e.error) or gate.event(e) != e]
    known = withheld.since(db, session.id)
    since = min([*(e.at for e in private), math.inf if known is None else known])
    return {e.id: found[e.id] if e.at + e.millis < since else Whole(note=_PRIVATE) for e in wanted}


def _read_again(
    db: Store, settings: Settings, session: Session, gate: Visibility, events: Iterable[Event]
) -> dict[int, Whole]:
    found, by_source = {}, defaultdict(list)
    for event in events:
        if event.source and session.agent in AGENTS:
            by_source[event.source].append(event)
        else:
            found[event.id] = Whole(note=_NO_LOG)
    logs = _logs_of(db, settings, session) if by_source else {}
    for source, wanted in by_source.items():
        search = _Search(wanted)
        # A client may move a log, or compress it. The record then still names the old one.
        moved = [] if source in logs else sources.naming(db, session.id, wanted[0].actor)
        note = _CHANGED if source in logs else _GONE
        for log in (logs[key] for key in [source, *moved] if key in logs):
            try:
                search.through(log)
            except OSError as error:
                note = f"The log cannot be read: {error.strerror}."
        for event in wanted:
            lack = _NOT_LOGGED if event.id in search.met else note
            found[event.id] = _shown(gate, event, search.found[event.id], lack)
    return found


def _shown(gate: Visibility, event: Event, texts: dict[str, str], lack: str) -> Whole:
    """The gate saw only the ends when the event was recorded, so it is asked about the whole."""
    whole = replace(event, outcome="ok")  # The gate passes over a call that did not run.
    for name, text in texts.items():
        setattr(whole, name, text)
    # Any command may have searched a denied file, in the part that nobody has looked at.
    asked = whole, replace(whole, text="", action="search")
    is_excluded = gate.exclusion.touches(whole, f"{whole.output}\n{whole.diff}")
    if texts and (is_excluded or any(gate.event(each) != each for each in asked)):
        return Whole(note=_PRIVATE)
    tail = MOST_CHARACTERS // 5
    kept = {name: ends(text, MOST_CHARACTERS - tail, tail) for name, text in texts.items()}
    return Whole(kept, lack if len(texts) < len(cut_fields(event)) else _TOO_LONG * (kept != texts))


def _logs_of(db: Store, settings: Settings, session: Session) -> dict[int, Log]:
    """The agent's logs that are there now, by the key under which they were synced."""
    folders = [folder for folder in log_folders(settings) if folder.agent == session.agent]
    files, logs = list(find_logs(folders, [])), dict[int, Log]()
    for path in _imported(db, session) if session.imported else ():
        with suppress(OSError):
            files.append(log_at(path, session.agent, session.user))
    for file in files:
        with suppress(OSError):
            logs |= {
                key_of(log.path): log for log in (parts_of(file) if file.is_database else [file])
            }
    return logs


def _imported(db: Store, session: Session) -> Iterator[str]:
    for key in sources.naming(db, session.id):
        cursor = sources.cursor(db, key)
        if cursor and (path := msgspec.msgpack.decode(cursor.state, type=State).imported_from):
            yield AGENTS[session.agent].reader_class().file_of(path)


class _Search:
    """For the texts which, cut as the record cuts them, are the stored ones."""

    def __init__(self, wanted: Sequence[Event]) -> None:
        self.found: dict[int, dict[str, str]] = {event.id: {} for event in wanted}
        self.met: set[int] = set()  # events that the log still has
        self._left = list(wanted)

    def through(self, log: Log) -> None:
        """From where the events were. If that fails, the log was rewritten, or needs its start."""
        with cut_texts.remembering():
            for is_quick in (True, False):
                if self._left:
                    self._read(log, is_quick)

    def _read(self, log: Log, is_quick: bool) -> None:
        reader_class = AGENTS[log.agent].reader_class()
        reader = reader_class(log.path, log.agent, log.user, b"", log.modified // 1_000_000)
        first, last = min(self._left, key=_place), max(map(_place, self._left))
        offset, more, *_ = reader.skip_to(first) if is_quick else Reached(0, more=True)
        most, calls = _FIRST_BYTES, self._take(reader, [])
        while more and self._left and not (is_quick and offset > last and not calls):
            offset, more, *_ = reader.read_from(offset, most)
            most, calls = min(2 * most, _MOST_BYTES), self._take(reader, calls)

    def _take(self, reader: Reader, calls: list[tuple[Event, Event]]) -> list[tuple[Event, Event]]:
        """Returns the stored and the fresh form of each call whose result is still to come."""
        by_key = {event.key: event for event in reader.events}
        by_place = defaultdict(list)
        for event in reader.events:
            by_place[event.offset].append(event)
        pairs = calls + [
            (stored, fresh)
            for stored in self._left
            # A key may depend on the part of the log that was skipped.
            for fresh in ([by_key[stored.key]] if stored.key in by_key else by_place[stored.offset])
            if (fresh.tool, fresh.path, fresh.cwd) == (stored.tool, stored.path, stored.cwd)
            and _start(fresh.text) == _start(stored.text)
        ]
        reader.events.clear()
        reader.requests.clear()
        for stored, fresh in pairs:
            self._compare(stored, fresh)
        self._left = [e for e in self._left if len(self.found[e.id]) < len(cut_fields(e))]
        waiting = {id(call) for _, call in reader.state.open_calls}
        return [(stored, fresh) for stored, fresh in pairs if id(fresh) in waiting]

    def _compare(self, stored: Event, fresh: Event) -> None:
        texts = self.found[stored.id]
        for name in set(cut_fields(stored)) - texts.keys():
            kept, again = getattr(stored, name), getattr(fresh, name)
            if _start(kept) == _start(again) and (whole := in_full(fresh, name)) != kept:
                texts[name] = whole
            elif again in ("", kept):
                self.met.add(stored.id)
            else:
                self.met.discard(stored.id)


def _place(event: Event) -> int:
    return event.offset


def _start(text: str) -> str:
    """Up to the cut, with how much was cut. What follows it differs from version to version."""
    return text.partition(CUT_ENDING)[0]
