"""What the logs and the repository show of one project. Every remedy is held against it."""

from collections.abc import Iterator
from functools import cached_property

from counsel.core.events import Event, Session
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.matching.spellings import command_matches
from counsel.detect.signals import interleaved
from counsel.setup.project import Setup
from counsel.store import record, signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

_MOST_REPLAYED = 200


class Known:
    def __init__(self, db: Store, scope: Scope, setup: Setup | None = None) -> None:
        self.db, self.scope = db, scope
        self.setup = setup or Setup(db, scope.project)
        self._with: dict[tuple[str, ...], list[Event]] = {}
        self._runs: dict[str, list[Event]] = {}

    @cached_property
    def sessions(self) -> dict[str, Session]:
        """The oldest first."""
        return {session.id: session for session in signals.sessions_in(self.db, self.scope)}

    @cached_property
    def turns(self) -> list[Event]:
        """What the person typed, their `!` commands included, the oldest first."""
        return signals.turns_in(self.db, self.scope)

    @property
    def slash_commands(self) -> set[str]:
        return {turn.text.split()[0] for turn in self.turns if turn.kind == "slash" and turn.text}

    def calls(self, matcher: Matcher) -> list[Event]:
        """The calls in the window that match, and lack what they need. The oldest first."""
        if matcher.needs:
            replays = (
                matcher.replay(events, session.root) for session, events in self.transcripts()
            )
            return [call for replay in replays for call, was_met in replay if not was_met]
        found = {
            call.id: call
            for words in _clues(matcher)
            for call in self._containing(words)
            if call.kind == "call" and matcher.matches(call, self.sessions[call.session].root)
        }
        return sorted(found.values(), key=lambda call: call.at)

    def _containing(self, words: tuple[str, ...]) -> list[Event]:
        if words not in self._with:
            self._with[words] = signals.calls_with(self.db, self.scope, words)
        return self._with[words]

    def runs_of(self, pattern: str, *, well: bool = False) -> list[Event]:
        """Commands that start so, whoever ran them. The person's own have no recorded outcome."""
        if pattern not in self._runs:
            near = (c for w in _clues(Matcher(commands=[pattern])) for c in self._containing(w))
            self._runs[pattern] = [c for c in near if command_matches(c.command, pattern)]
        return [
            call
            for call in self._runs[pattern]
            if not well or call.outcome == "ok" or (call.kind, call.outcome) == ("shell", "")
        ]

    def is_task(self, step: Step) -> bool:
        """Whether it starts a task that the project defines, or is a check of its CI."""
        typed = " ".join(step.words)
        defined = [task.command for task in self.setup.tasks]
        defined += [
            " ".join(each.words)
            for checks in self.setup.ci.values()
            for check in checks
            for each in steps(check)
        ]
        return any(command_matches(typed, d) and command_matches(d, typed) for d in defined)

    def ran_well(self, step: Step, *, on_files: bool = False) -> bool:
        """Whether these very words once worked. With `on_files`, paths may have followed them."""
        wanted = [*step.lead, *map(unquoted, step.words)]
        for call in self.runs_of(" ".join(step.words), well=True):
            for other in steps(call.command):
                words = [*other.lead, *map(unquoted, other.words)]
                rest = words[len(wanted) :]
                are_files = on_files and all(word[0] != "-" for word in rest if word)
                if words[: len(wanted)] == wanted and (not rest or are_files):
                    return True
        return False

    def mentions(self, text: str, *, well: bool = False) -> bool:
        """Whether a call named it. What a tool printed does not count."""
        calls = (call for call in self._containing((text,)) if call.outcome == "ok" or not well)
        return any(text in f"{call.command} {call.path}" for call in calls)

    @cached_property
    def skill_calls(self) -> list[Event]:
        return signals.calls_with(self.db, self.scope, (), "Skill")

    def used_skill(self, name: str) -> bool:
        return any(name in call.text and not call.error for call in self.skill_calls)

    def transcripts(self) -> Iterator[tuple[Session, list[Event]]]:
        for session in list(self.sessions.values())[-_MOST_REPLAYED:]:
            yield session, list(interleaved(record.events_of(self.db, session.id)))


def _clues(matcher: Matcher) -> list[tuple[str, ...]]:
    """Words that the store can look for, so that few calls have to be read."""
    if matcher.commands:
        starts = (pattern.split() for pattern in matcher.commands if pattern.strip())
        spelled_apart = ("run", "install", "test")
        return [
            (
                words[0].rpartition("/")[2],
                *(w for w in words[1:2] if w.isalpha() and w not in spelled_apart),
            )
            for words in starts
        ]
    fixed = max((matcher.names or matcher.path).replace("?", "*").split("*"), key=len).strip("/")
    return [(fixed,) if fixed else ()] if matcher.as_json() else []
