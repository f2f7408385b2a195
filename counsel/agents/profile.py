"""What counsel knows of an agent. Each agent's folder has a `profile.py` that fills this in."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from counsel.agents.reader import Reader


class Client(NamedTuple):
    """An agent's program on this machine."""

    title: str  # as its users call it
    program: str
    home: Callable[[], Path]
    fixes: str = ""  # "module:object". Without one, its fixes go in AGENTS.md and `.agents/`.
    task_options: tuple[str, ...] = ()  # before a task with which it starts a session for a person
    variables: tuple[str, ...] = ()  # that move its home or its logs
    plan_models: tuple[str, ...] = ()  # words in the names of models that its plan's limits cover
    has_status_line: bool = False  # which is told its plan's limits; other clients log them all
    login: tuple[str, str] = ("", "")  # its arguments to say who is logged in, and to log in
    judge: str = ""  # "module:class", imported only when it is to judge
    replay: str = ""  # likewise, for a trial


class Agent(NamedTuple):
    name: str
    reader: str  # "module:class", imported only when there is something to read
    version: int  # raise it to read every log of this agent again
    folders: Callable[[], list[Path]]  # that hold its logs; a database stands for itself
    resume: str = ""  # the command that resumes a session, given its id
    loading: str = ""  # "module:object". Without one, it is taken to load AGENTS.md.
    is_log: Callable[[str], bool] = lambda path: path.endswith(".jsonl")
    may_hold_logs: Callable[[str], bool] = lambda folder: True  # asked of each subfolder
    is_database: Callable[[str], bool] = lambda path: False  # SQLite, with many sessions in it
    name_files: tuple[str, ...] = ()  # patterns for the files in which it keeps sessions' names
    # Given its log folders, such files that lie outside them.
    other_name_files: Callable[[list[Path]], list[Path]] = lambda folders: []
    skill_folders: tuple[str, ...] = ()  # from which it reads a skill, for want of a tool
    has_sandbox: bool = False  # which stops commands with the system's own errors
    describes_calls: bool = False  # its log itself gives a call's action and error
    client: Client | None = None

    def reader_class(self) -> "type[Reader]":
        module, _, name = self.reader.partition(":")
        found: type[Reader] = getattr(import_module(module), name)
        return found
