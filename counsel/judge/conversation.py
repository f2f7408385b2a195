"""What every conversation shares: its tools, its room, and the log of what it was shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from counsel.core.redaction import redact
from counsel.core.text import inert
from counsel.judge.budget import BYTES_A_TOKEN, Budget, SpentError
from counsel.judge.file_tools import GrepTool, LogTool, ReadTool
from counsel.judge.messages import Record, bytes_in, lean, line_of, question, size_of_question
from counsel.judge.record_tools import QueryTool, ShowTool
from counsel.judge.tools import LONGEST_RESULT, LookUpTool, RefusalError
from counsel.judge.view import View
from counsel.llm.judge import Question, Tool
from counsel.store import judged_proposals

_LOW, _WRAP_UP = 30_000, 3_000


class NotYetError(Exception):
    """A call has to wait for other work, and is made again after each step of that."""


class NextTool(msgspec.Struct):
    """Call it when you have dealt with all that you were given. It gives what is left."""


class Role(ABC):
    """One conversation. Each tool is named for the struct that holds its arguments."""

    name: str

    def __init__(self, view: View, budget: Budget, window: int) -> None:
        self.view, self.budget = view, budget
        self.shown = self.looked = 0  # in all, and in answer to its own looks
        self.is_over = False
        self._window, self._reminders = window, 2

    @property
    @abstractmethod
    def acts(self) -> Mapping[type[Any], Callable[[Any], str]]: ...

    @abstractmethod
    def briefing(self) -> Iterable[Record]: ...

    @abstractmethod
    def has_work(self) -> bool:
        """Whether `next` would give anything. Raises NotYetError while that is not known."""

    @property
    def reserved(self) -> int:
        """Of the budget, for the work that comes after this."""
        return 0

    def end(self, *, is_finished: bool) -> None:
        self.is_over = True

    @property
    def room(self) -> int:
        return min(self.budget.left - self.reserved, self._window - self.shown)

    @property
    @abstractmethod
    def room_to_look(self) -> int:
        """Less than its room, so that what comes first does not starve the rest."""

    @cached_property
    def _forms(self) -> dict[str, type[Any]]:
        looks: list[type[Any]] = [
            QueryTool,
            ShowTool,
            ReadTool,
            GrepTool,
            *[LogTool] * self.view.reads_files,
        ]
        return {form.__name__.removesuffix("Tool").lower(): form for form in (*looks, *self.acts)}

    @cached_property
    def offered(self) -> list[Tool]:
        return [_tool(name, form) for name, form in self._forms.items()]

    @property
    def room_to_brief(self) -> int:
        return max(0, self.room - size_of_question(question(self.name, [], self._schemas)))

    @property
    def _schemas(self) -> dict[str, Any]:
        return {tool.name: {"description": tool.description} | tool.schema for tool in self.offered}

    def opening(self) -> Question:
        """Its schema holds the tools, so that it can be sized and printed like any question."""
        return question(self.name, self.briefing(), self._schemas)

    def show(self, size: int) -> None:
        self.shown += size
        self.budget.show(size)

    def call(self, tool: str, arguments: object) -> str:
        said = inert(redact(self.answer(tool, arguments)))
        if issubclass(self._forms.get(tool, NextTool), LookUpTool):
            self.looked += bytes_in(said)
        if _WRAP_UP < (left := self.room_to_look) < _LOW:
            said += (
                f"\n[For what you have now, about {left // BYTES_A_TOKEN:,} tokens of look-ups.]"
            )
        if bytes_in(said) > min(self.budget.left, self._window - self.shown):
            raise SpentError("The judge has been shown all that it may be.")
        self.show(bytes_in(said))
        view = self.view
        asked = inert(redact(f"{tool} {line_of(arguments)}"))
        judged_proposals.log_look_up(view.facts.db, view.project, asked[:4000], line_of(said))
        return said

    def answer(self, tool: str, arguments: object) -> str:
        if (form := self._forms.get(tool)) is None:
            return f"There is no such tool. There are: {', '.join(self._forms)}."
        try:
            given = msgspec.convert(arguments or {}, form, strict=False)
            if not isinstance(given, LookUpTool):
                with self.view.facts.db.writing():
                    return self.acts[form](given)
            if (room := self.room_to_look) < _WRAP_UP:
                return "No more can be shown for now. Answer from what you have seen; call `next`."
            return given.answer(self.view, min(room - _WRAP_UP // 2, LONGEST_RESULT))
        except msgspec.ValidationError as error:
            return f"Refused: the arguments do not fit: {error}"
        except RefusalError as refusal:
            return "Refused:\n" + "\n".join(f"- {reason}" for reason in refusal.args)

    def reminder(self) -> str:
        if not self._reminders or self.room < _WRAP_UP or not self.has_work():
            return ""
        self._reminders -= 1
        return "There is more to do. Call `next`, and go on until it says that you have finished."


def _tool(name: str, form: type[Any]) -> Tool:
    whole = msgspec.json.schema(form)
    schema = whole["$defs"].pop(form.__name__)
    description = " ".join(schema.pop("description").split())
    return Tool(
        name, description, lean(schema | ({"$defs": whole["$defs"]} if whole["$defs"] else {}))
    )
