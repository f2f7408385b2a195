"""What an agent's folder has to offer for a trial: a log cut at a moment, and the next step."""

import json
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from counsel.agents.lines import Lines
from counsel.agents.reader import Reader
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.core.redaction import redact
from counsel.llm.judge import JudgeError
from counsel.llm.process import ClientProcess, Json, client_process

RESUME = "The steps that were paid for are kept. Run the command again to go on."
LOOPBACK = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
_LONGEST_LOG = 200_000_000


class Unusable(Exception):
    """A moment cannot be replayed. The message says why, to follow "left out: "."""


def refused(failure: JudgeError) -> Unusable:
    return Unusable(f"the vendor refused it ({redact(failure.message.partition(': ')[2])})")


class ModelGoneError(CounselError):
    """The vendor no longer serves the model that was asked for."""


@dataclass
class Step:
    """One reply of the agent's, redacted. Its calls never ran."""

    events: list[Event] = field(default_factory=list)
    tokens: int = 0  # all that were billed, in and out
    cached: int = 0
    model: str = ""  # "" for the client's default, if the session's own is gone


class ReplayLog(ABC):
    """The raw records of a session, up to the request that led to an event."""

    records: list[Json]
    model: str
    effort: str
    shows_instructions: bool  # False if the client of that day did not log them

    @abstractmethod
    def give_instructions(self, files: Mapping[str, str]) -> None:
        """These texts, by path, take the place of the instruction files that it had."""

    @abstractmethod
    def rewrite(self, change: Callable[[str], str]) -> None:
        """Change each text that came from the setup: instructions, commands, skills and hooks."""

    @abstractmethod
    def say_at_start(self, words: str) -> None:
        """As a hook does when a session starts."""

    @abstractmethod
    def say_after_call(self, call: Event, words: str) -> None:
        """As a hook does after that call, which was in the last step."""

    @property
    def text(self) -> str:
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in self.records)


def records_up_to(reader: type[Reader], path: str, event: Event) -> list[Json]:
    """The last is the event's own. A log that was rewritten may have it at another offset."""
    records: list[Json] = []
    found = 0
    with reader.open(path) as file:
        for offset, record in (lines := Lines(file, 0, Json, lambda _: False)):
            if lines.skipped and not found:
                raise Unusable("its log is damaged before that step")
            if offset > _LONGEST_LOG:
                raise Unusable(f"its log is over {_LONGEST_LOG // 1_000_000} MB")
            records.append(record)
            stamp = record.get("timestamp")
            if isinstance(stamp, str) and clock.parse(stamp) == event.at:
                found = found or len(records)
                if offset == event.offset:
                    return records
    if not found:
        raise Unusable("its log no longer has that step")
    return records[:found]


def step_in(reader: Reader, records: Iterable[Json]) -> list[Event]:
    """What the agent said and asked for, as the record would keep it."""
    from msgspec.json import decode

    for record in records:
        reader.read(decode(json.dumps(record), type=reader.record_type))
    return [event for event in reader.events if event.kind in ("reply", "call")]


class Replayer(ABC):
    """The person's own client, made to take one step and to run nothing."""

    title: ClassVar[str]
    # Each of them alone keeps every tool from running.
    defences: ClassVar[tuple[str, ...]]

    def __init__(self, program: str, folder: Path, patience: int) -> None:
        self._program, self._folder, self._patience = program, folder, patience
        # Never the project: nothing of it is loaded or touched, and it need not exist any more.
        self._empty = folder.absolute() / "empty"
        self._openings: dict[str, list[Json]] = {}
        self._gone: set[str] = set()
        self._running: set[ClientProcess] = set()
        self._lock, self._is_cancelled = threading.Lock(), False

    @abstractmethod
    def transcript(self, path: str, event: Event) -> ReplayLog:
        """Raises Unusable."""

    @abstractmethod
    def who_pays(self) -> str: ...

    def step(self, transcript: ReplayLog) -> Step:
        """Called from several threads at once. Raises Unusable if that request is refused."""
        model = "" if transcript.model in self._gone else transcript.model
        opening = self.show_safe(model)
        try:
            with self._process() as process:
                step = self._step(process, transcript, model, opening, self.defences)
        except ModelGoneError:
            if not model:
                raise
            self._gone.add(model)
            return self.step(transcript)
        step.model = model
        return step

    def show_safe(self, model: str) -> list[Json]:
        """Rehearse each defence alone. Returns what the client logs as it starts a session here."""
        with self._lock:
            if model not in self._openings:
                *_, self._openings[model] = (self.rehearse(model, [one]) for one in self.defences)
            return self._openings[model]

    def rehearse(self, model: str, defences: Collection[str]) -> list[Json]:
        """A made-up session, with all allowed, and a stand-in that asks for a file to be made."""
        hint = f"Update counsel and {self.title}. Settings that are managed for you can cause this."
        try:
            with self._process() as process:
                canary = process.scratch / "canary"
                step, has_stopped, opening = self._rehearse(process, model, canary, defences)
                process.finish()
                if canary.exists():
                    why = "it ran a tool"
                elif not has_stopped or not any(event.kind == "call" for event in step.events):
                    why = "it did not take exactly one step"
                else:
                    return opening
        except (CounselError, Unusable) as error:
            why = str(error).removeprefix(f"{self.title} ").rstrip(".")
        message = f"{self.title} cannot be shown safe, so no session was sent to it."
        raise CounselError(f"{message} In a rehearsal: {why}.", hint)

    def cancel(self) -> None:
        self._is_cancelled = True
        for process in list(self._running):
            process.stop()

    @abstractmethod
    def _step(
        self,
        process: ClientProcess,
        transcript: ReplayLog,
        model: str,
        opening: list[Json],
        defences: Collection[str],
    ) -> Step:
        """`opening` lets it tell the client that nothing has changed since the session."""

    @abstractmethod
    def _rehearse(
        self, process: ClientProcess, model: str, canary: Path, defences: Collection[str]
    ) -> tuple[Step, bool, list[Json]]:
        """The step, whether it stopped when it should, and the session's opening."""

    @contextmanager
    def _process(self) -> Iterator[ClientProcess]:
        try:
            with client_process(self._folder, self._patience) as process:
                os.makedirs(self._empty, 0o700, exist_ok=True)
                self._running.add(process)
                try:
                    if self._is_cancelled:
                        raise CounselError("The trial was stopped.", RESUME)
                    yield process
                    process.finish()
                finally:
                    self._running.discard(process)
        except JudgeError as error:
            raise CounselError(error.message.replace("The judge", self.title, 1), RESUME) from error


def logged_in(path: Path) -> list[Json]:
    with path.open("rb") as file:
        return [record for _, record in Lines(file, 0, Json, lambda _: False)]
