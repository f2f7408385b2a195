"""The shared model: everything is a session made of events. Times are epoch milliseconds."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from xxhash import xxh3_64_intdigest

Kind = Literal[
    "prompt",  # a plain prompt, also one queued mid-turn
    "slash",  # a slash command, with its arguments
    "feedback",  # the reason given with a rejection, or an answer to the agent's question
    "shell",  # a command that the person ran: `!ls`, or one in a recorded terminal
    "interrupt",
    "brief",  # a task that the person did not type: a plan hand-off or a subagent's prompt
    "reply",
    "call",  # a tool call together with its result
    "hook",  # what a hook said, as "[its command]: words". Its `tool` is when it ran, as "Stop".
    "compaction",
    "api_error",
    "note",
]
Outcome = Literal[
    "",  # not a call, or no result yet
    "ok",
    "failed",
    "rejected",  # the person said no
    "stopped",  # the person stopped it while it ran
    "denied",  # a permission rule, the sandbox, or nobody to ask
    "blocked",  # a hook
    "cancelled",  # a sibling call failed
]
Mark = Literal[
    "headless",  # a prompt from a script: counted, but not the person's words
    "queued",  # typed while the agent was working
    "background",  # a command that was started and not waited for
    "reported",  # its output is a subagent's report, which took the place of a receipt
    "approved",  # the person approved this call by hand
    "masked",  # failed, though a pipe or a later command hid the exit code
    "empty",  # a test command that passed with no test run
    "unconfined",  # a command that was run outside the sandbox
    "created",  # a write that makes a new file
    "instructions",  # its output is the whole of a file of the setup
]
ClueKind = Literal[
    "folder",  # where it started
    "root",  # of its checkout, as seen on the disk
    "main",  # the checkout that its own is a worktree of
    "worktree",  # another checkout of the same repository
    "origin",  # its remote
    "pulls",  # the remote that its pull requests went to, which for a fork is not its own
    "moved",  # "OLD NEW": the server said that a remote has a new address
    "commit",  # the start of a hash in its history
    "granted",  # a folder that was shared with the sandbox in which it ran
    "traced",  # the checkout that the weaker evidence led to
]
TURN_KINDS: tuple[Kind, ...] = ("prompt", "slash", "feedback")

# Readers give every agent's shell tool this name, and put the command in `text`.
SHELL = "Bash"
DELEGATES = ("Agent", "Task")  # Claude Code's tools that start a subagent
TERMINAL = "terminal"  # the "agent" of a recorded shell
API_PREFIX = "api-"  # starts the id of a session that was sent to the API
LOCAL = "local"  # the tier of a request that the user's own machine answered


@dataclass(slots=True)
class Event:
    session: str
    kind: Kind
    at: int
    text: str = ""  # the words, the command, or the gist of a call's input
    tool: str = ""
    action: str = ""  # one of `core.commands.ACTIONS`, or "" for a tool that fits none
    path: str = ""
    span: str = ""  # the lines read, as "10-40"; "" for a whole file
    outcome: Outcome = ""
    exit_code: int | None = None
    error: str = ""  # the line of the output that says what went wrong
    output: str = ""  # a bounded head and tail, with the error lines between them
    diff: str = ""  # an edit's changed lines, as `agents.diffs.diff_of` gives them
    size: int = 0  # characters of the whole output, or of the whole text
    millis: int = 0
    marks: str = ""  # `Mark` words and the prints of leaked keys, separated by spaces
    leaks: str = ""  # kinds of key found in it, separated by spaces
    cwd: str = ""
    actor: str = ""  # a subagent's id; "" in the main conversation
    subagent: str = ""  # the `actor` that this call gave a task
    request: int = 0  # the key of the request that produced it
    key: int = 0  # the same wherever this event is copied, so that it is stored once
    echo: int = 0  # a second identity, for history replayed under new ids
    source: int = 0  # with `offset`, the raw record
    offset: int = 0
    id: int = 0  # given by the store; ascends in the order of the file

    def mark(self, mark: Mark) -> None:
        if not self.has(mark):
            self.marks = f"{self.marks} {mark}".lstrip()

    def has(self, mark: Mark) -> bool:
        return mark in self.marks

    @property
    def command(self) -> str:
        return self.text if self.tool == SHELL else ""

    @property
    def hook_command(self) -> str:
        """Of the hook whose words these are, if its client named it."""
        command, found, _ = self.text.partition("]: ")
        return command[1:] if self.kind == "hook" and found and command[:1] == "[" else ""

    @property
    def is_turn(self) -> bool:
        """Whether these are the person's own words."""
        return self.kind in TURN_KINDS and "headless" not in self.marks


COUNTS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")  # a request's tokens


@dataclass(slots=True)
class Request:
    """One model request. `input` excludes cached tokens; `cache_write` includes 1-hour writes."""

    key: int
    session: str
    at: int
    model: str
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    actor: str = ""
    tier: str = ""  # "fast", "priority", "flex" or `LOCAL`; "" for the standard one
    provider: str = ""  # whom it was sent to, if the log says


@dataclass(slots=True)
class Session:
    id: str
    agent: str
    started: int
    ended: int
    cwd: str = ""
    project: str = ""  # the one folder that stands for its repository
    user: str = ""
    branch: str = ""
    title: str = ""
    root: str = ""  # of the checkout in which it ran, which for a worktree is not `project`
    title_rank: int = 0  # a `TitleRank`: a title gives way only to one as high
    imported: bool = False  # its log was handed to `counsel import`, and so may be anyone's
    revision: int = 0  # given by the store; grows whenever the session does


class TitleRank(IntEnum):
    AUTOMATIC = 0
    LISTED = 1  # in a list of the agent's, which may be its own work or out of date
    GIVEN = 2  # by the person
    LATEST = 3  # where the agent keeps the name that it shows now


class Clue(NamedTuple):
    """Something that tells which repository a session ran in."""

    session: str
    kind: ClueKind
    value: str


class LimitReading(NamedTuple):
    """How much of one of a plan's limits the vendor said was used."""

    agent: str
    user: str
    name: str  # of a limit on some models only; "" for the plan's own
    minutes: int  # the length of its window
    at: int
    used: float  # percent
    resets: int


@dataclass(slots=True)
class Batch:
    """Redacted records on their way to the store."""

    sessions: list[Session] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    retracted: list[int] = field(default_factory=list)  # keys of what was stored by mistake
    limits: list[LimitReading] = field(default_factory=list)


def key_of(text: str) -> int:
    """A stable identity that fits an SQLite integer."""
    return xxh3_64_intdigest(text.encode("utf-8", "replace")) >> 1
