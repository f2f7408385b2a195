"""What the logs and the repository show of one project. Every remedy is held against it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from counsel.core.events import SHELL, Event, Session
from counsel.core.matching.matcher import Matcher, clue_to
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.matching.spellings import command_matches
from counsel.detect.signals import interleaved
from counsel.setup.places import redacted_text
from counsel.setup.project import Setup
from counsel.store import record, signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

_MOST_REPLAYED = 200
_MOST_REMEMBERED = 15_000  # events, of about 2 KB each


class Facts:
    def __init__(self, db: Store, scope: Scope, setup: Setup | None = None) -> None:
        self.db, self.scope = db, scope
        self.setup = setup or Setup(db, scope.project)
        self._found: dict[str, list[Event]] = {}
        self._ids: dict[tuple[str, str], str] = {}
        self._mentions: dict[tuple[str, bool], bool] = {}

    @cached_property
    def sessions(self) -> dict[str, Session]:
        """The oldest first."""
        return {session.id: session for session in signals.sessions_in(self.db, self.scope)}

    @cached_property
    def turns(self) -> list[Event]:
        """What the person typed, their `!` commands included, the oldest first."""
        return list(self._own(signals.turns_in(self.db, self.scope)))

    def _own(self, events: Iterable[Event]) -> Iterator[Event]:
        """Sessions go on being recorded while a judge thinks."""
        return (event for event in events if event.session in self.sessions)

    @property
    def slash_commands(self) -> set[str]:
        return {turn.text.split()[0] for turn in self.turns if turn.kind == "slash" and turn.text}

    def calls(self, matcher: Matcher) -> list[Event]:
        """The calls in the window that match, and lack what they need. The oldest first."""
        return self._remembered(repr(matcher.as_json()), self._matching(matcher))

    def _remembered(self, question: str, answer: Iterator[Event]) -> list[Event]:
        """A remedy's checks repeat their questions. `answer` is read only for a new one."""
        if question not in self._found:
            if sum(map(len, self._found.values())) > _MOST_REMEMBERED:
                self._found.clear()
            self._found[question] = sorted(answer, key=lambda call: call.at)
        return list(self._found[question])

    def _matching(self, matcher: Matcher) -> Iterator[Event]:
        if matcher.needs:
            for session, events in self.transcripts():
                replay = matcher.replay(events, session.root)
                yield from (call for call, was_met in replay if not was_met)
            return
        yield from {
            call.id: call
            for call in self._near(matcher)
            if call.kind == "call" and matcher.matches(call, self.sessions[call.session].root)
        }.values()

    def calls_with(
        self, words: Sequence[str], tool: str = "", action: str = "", said: str = ""
    ) -> Iterator[Event]:
        """Calls and `!` commands. Each sort is listed once, since the checks ask many questions."""
        if (tool, action) not in self._ids:
            self._ids[tool, action] = signals.call_ids(self.db, self.scope, tool, action)
        return self._own(signals.calls_with(self.db, self._ids[tool, action], words, said))

    def _near(self, matcher: Matcher) -> Iterator[Event]:
        """What the store finds from its words alone. Most fall away, so none is kept."""
        tool = SHELL if matcher.commands else ""
        action = "write" if matcher.path else ""
        said = clue if (clue := clue_to(matcher.error)).isascii() else ""
        for words in _clues(matcher):
            yield from self.calls_with(words, tool, action, said)

    def runs_of(self, pattern: str, *, well: bool = False) -> list[Event]:
        """Commands that start so, whoever ran them. The person's own have no recorded outcome."""
        near = self._near(Matcher(commands=[pattern]))
        runs = (call for call in near if command_matches(call.command, pattern))
        return [
            call
            for call in self._remembered(f"runs of {pattern}", runs)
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
        if (text, well) not in self._mentions:
            near = self.calls_with((text,))
            calls = (call for call in near if call.outcome == "ok" or not well)
            self._mentions[text, well] = any(text in f"{c.command} {c.path}" for c in calls)
        return self._mentions[text, well]

    @cached_property
    def skill_calls(self) -> list[Event]:
        return sorted(self.calls_with((), "Skill"), key=lambda c: c.at)

    def used_skill(self, name: str) -> bool:
        return any(name in call.text and not call.error for call in self.skill_calls)

    def line_with(self, name: str, words: str) -> int:
        """The number of the first line of a setup file or a tracked one that has these words."""
        path = Path(self.setup.project, name)
        if file := self.setup.file(name):
            text = file.text
        elif (
            name in self.setup.tracked
            and path.is_file()
            and self.setup.visibility.files([str(path)])
        ):
            text = self.setup.visibility.text(name, redacted_text(path))
        else:
            return 0
        rows = enumerate(text.split("\n"), 1)
        return next((n for n, row in rows if words and words in " ".join(row.split())), 0)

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
    globs = (matcher.names or matcher.path, *matcher.more_paths)
    fixed = (max(glob.replace("?", "*").split("*"), key=len).strip("/") for glob in globs)
    return [(part,) if part else () for part in fixed] if matcher.as_json() else []
