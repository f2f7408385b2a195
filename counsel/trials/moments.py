"""Finding the points in the record just before the friction, and those that may be replayed."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name

from counsel.agents.registry import CLIENTS, agent_name
from counsel.agents.replay import Replayer, ReplayLog, Unusable
from counsel.capture.excluded.reach import exclusion_in
from counsel.capture.judgeable import judgeable
from counsel.capture.logs import find_logs, log_folders
from counsel.capture.visibility import WITHHELD, Visibility
from counsel.core.errors import CounselError
from counsel.core.events import SHELL, Event, Session, key_of
from counsel.core.matching.commands import LOOKS
from counsel.core.patterns import regex
from counsel.core.settings import Settings, load_settings
from counsel.core.shells import on_path
from counsel.setup.project import Setup
from counsel.store import record, withheld
from counsel.store.connection import Store
from counsel.store.scratch import TRIALS

_MOST_SESSIONS = 100
_BYTES_A_TOKEN, _CLIENTS_OWN = 4, 15_000  # for a request whose tokens were not recorded
# What a command or skill has the client run or attach. The log has only what came of it.
_INLINED = regex(r"!`([^`]+)`|(?<![\w`])@([\w~./-]+)")
_PRIVATE = "part of its session is now excluded or denied"


@dataclass
class Moment:
    """Just before the request that made `step`."""

    session: Session
    events: list[Event]  # of the session's main conversation
    step: Event
    instance: Event  # of the friction: that step, or what came of it
    size: int  # of its request, in tokens
    arms: tuple[ReplayLog, ...] = field(default=(), repr=False)  # without the fix, and with it

    @cached_property
    def keys(self) -> list[int]:
        return [key_of(arm.text) for arm in self.arms]

    @property
    def recorded(self) -> list[Event]:
        """All that the agent said and called in that step."""
        request = self.step.request
        return [e for e in self.events if e.request == request] if request else [self.step]

    @property
    def before(self) -> list[Event]:
        return self.events[: self.events.index(self.recorded[0])]


# Makes a moment's two arms from its transcript. Raises Unusable.
Arms = Callable[[Moment, ReplayLog], tuple[ReplayLog, ReplayLog]]


class Moments:
    def __init__(self, db: Store, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self.left_out: dict[int, str] = {}  # instances, each with the reason
        self.replayers: dict[str, Replayer] = {}
        self._events: dict[str, list[Event]] = {}
        self._sizes: dict[int, int] = {}
        self._barred: dict[str, str] = {}
        self._gates: dict[tuple[str, str], Visibility] = {}

    @property
    def reasons(self) -> dict[str, int]:
        return dict(Counter(self.left_out.values()).most_common())

    def before(self, instances: Iterable[Event], *, is_after: bool = False) -> list[Moment]:
        """The best first. With `is_after`, they are the steps that followed a failed call."""
        ordered = sorted(instances, key=lambda event: event.at)
        latest = list(dict.fromkeys(event.session for event in ordered))[-_MOST_SESSIONS:]
        found: dict[int, Moment] = {}
        for instance in (event for event in ordered if event.session in latest):
            try:
                moment = self._moment(instance, is_after)
                found.setdefault(moment.step.request or moment.step.id, moment)
            except Unusable as reason:
                self.left_out[instance.id] = str(reason)
        return _spread(found.values())

    def ordinary(
        self, near: Sequence[Moment], is_friction: Callable[[Event], bool]
    ) -> list[Moment]:
        """In the same sessions, steps that did some work and went well."""
        found = []
        for other in {moment.session.id: moment for moment in near}.values():
            calls = (e for e in other.events if e.kind == "call" and e.action not in LOOKS)
            moments = (self.at(other, call, call) for call in calls)
            good = (
                moment
                for moment in moments
                if all(e.outcome in ("", "ok") and not is_friction(e) for e in moment.recorded)
                and not any(moment.step in each.recorded for each in near)
            )
            found += [moment for moment in [next(good, None)] if moment]
        return _spread(found)

    def at(self, other: Moment, step: Event, instance: Event) -> Moment:
        """Another point in the same session."""
        return Moment(other.session, other.events, step, instance, self._sizes.get(step.request, 0))

    def usable(self, moments: Iterable[Moment], arms: Arms, most: int) -> list[Moment]:
        """So many of them, each with its arms."""
        found: list[Moment] = []
        for moment in moments:
            try:
                moment.arms = arms(moment, self._transcript(moment))
            except Unusable as reason:
                self.left_out[moment.instance.id] = str(reason)
                continue
            moment.size = moment.size or len(moment.arms[1].text) // _BYTES_A_TOKEN + _CLIENTS_OWN
            if len(found := [*found, moment]) == most:
                break
        return found

    def _moment(self, instance: Event, is_after: bool) -> Moment:
        session = record.session(self._db, instance.session)
        if session is None or instance.actor:
            raise Unusable("it was a subagent's, which cannot be replayed by itself")
        if session.id not in self._barred:
            self._barred[session.id] = self._bar_to(session)
        if self._barred[session.id]:
            raise Unusable(self._barred[session.id])
        events = self._events[session.id]
        steps = [event for event in events if event.kind in ("call", "reply")]
        if is_after:
            later = (e for e in steps if e.id > instance.id and e.request != instance.request)
            step = next(later, None)
            if step and any(e.is_turn and instance.id < e.id < step.id for e in events):
                step = None
        else:
            step = next((e for e in reversed(steps) if e.id <= instance.id), None)
        if step is None:
            raise Unusable(f"the agent took no step {'after' if is_after else 'before'} it")
        return Moment(session, events, step, instance, self._sizes.get(step.request, 0))

    def _bar_to(self, session: Session) -> str:
        """Why none of this session may be sent again."""
        client, name = CLIENTS.get(session.agent), agent_name(session.agent)
        if not (client and client.replay):
            return f"{name} cannot replay a session"
        if not (program := on_path(client.program)):
            return f"{name} is not installed"
        if session.id not in self._own:
            return "its session is someone else's, or a model of another vendor took part"
        events = record.events_of(self._db, session.id)
        is_partly_hidden = any(WITHHELD in (e.output, e.error) for e in events)
        is_partly_hidden = is_partly_hidden or self._inlines_what_is_denied(session, events)
        if is_partly_hidden or withheld.since(self._db, session.id) is not None:
            return _PRIVATE
        if session.agent not in self.replayers:
            folder, patience = self._db.folder / TRIALS, self._settings.judge_timeout
            make = resolve_name(client.replay)
            self.replayers[session.agent] = make(os.path.abspath(program), folder, patience)
        self._events[session.id] = [event for event in events if not event.actor]
        for request in record.requests_of(self._db, session.id):
            self._sizes[request.key] = request.input + request.cache_read + request.cache_write
        return ""

    def _gate(self, session: Session) -> Visibility:
        if (place := (session.root or session.project, session.cwd)) not in self._gates:
            self._gates[place] = Visibility(exclusion_in(self._db, self._settings.exclude), *place)
        return self._gates[place]

    def _inlines_what_is_denied(self, session: Session, events: list[Event]) -> bool:
        starts = (e for e in events if e.kind == "slash" or e.tool == "Skill")
        used = {word.lstrip("/").rpartition(":")[2] for e in starts for word in e.text.split()[:1]}
        if not (used and (gate := self._gate(session)).denials):
            return False
        files = Setup(self._db, session.project).of_kind("command", "skill")
        inlined = (each for f in files if f.title in used for each in _INLINED.findall(f.text))
        calls = (
            Event("", "call", 0, command or f"cat {path}", SHELL, output="?", cwd=session.cwd)
            for command, path in inlined
        )
        return any(gate.event(call) != call for call in calls)

    def check_still_allowed(self) -> None:
        """The person may have excluded something while they were asked, or since."""
        is_same = load_settings().exclude == self._settings.exclude and all(
            Visibility(gate.exclusion, *place).denials.globs == gate.denials.globs
            for place, gate in self._gates.items()
        )
        if not is_same:
            message = "What is excluded or denied has changed, so the trial stopped."
            raise CounselError(message, "Run the command again.")

    @cached_property
    def _own(self) -> set[str]:
        """What the settings allow a judge to see redacted is not thereby allowed raw."""
        return judgeable(self._db, replace(self._settings, judge_also=()), CLIENTS)

    @cached_property
    def _logs(self) -> dict[int, str]:
        return {key_of(log.path): log.path for log in find_logs(log_folders(self._settings), [])}

    def _transcript(self, moment: Moment) -> ReplayLog:
        session, step = moment.session, moment.recorded[0]
        if not (path := self._logs.get(step.source)):
            raise Unusable("its log is gone")
        try:
            transcript = self.replayers[session.agent].transcript(path, step)
        except OSError as error:
            raise Unusable(f"its log cannot be read ({error.strerror})") from error
        # The record holds only the ends of an output, so the raw text has to be asked too.
        gate = self._gate(session)
        for text in _texts_in(transcript.records) if gate.exclusion or gate.denials else ():
            is_a_path = len(text) < 1024 and "\n" not in text and os.path.isabs(text)
            # A wildcard in prose reads nothing, and the record has dealt with those in commands.
            if gate.names_excluded(text.replace("*", "x").replace("?", " ")) or (
                is_a_path and gate.denials.covers(text)
            ):
                raise Unusable(_PRIVATE)
        return transcript


def _spread(moments: Iterable[Moment]) -> list[Moment]:
    """Each session's shortest comes before any session's second."""
    taken = Counter[str]()

    def turn(moment: Moment) -> int:
        taken[moment.session.id] += 1
        return taken[moment.session.id]

    return sorted(sorted(moments, key=lambda moment: moment.size), key=turn)


def _texts_in(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            yield each
        elif isinstance(each, list | dict):
            waiting += each.values() if isinstance(each, dict) else each
