"""What a judge is, whichever model stands behind it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from counsel.core.errors import CounselError


class JudgeError(CounselError):
    """The judge gave no usable answer. What it was asked stays queued."""


class TransientJudgeError(JudgeError):
    """Worth another try: an overloaded server or a dropped connection."""


class Question(NamedTuple):
    """One request, with no tools, whose answer has to fit a schema."""

    system: str
    prompt: str
    schema: dict[str, Any]
    role: str = ""  # what the judge is doing, for people


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class Conversation(NamedTuple):
    """Many requests, each of which extends the last, with counsel's tools and no others."""

    system: str
    prompt: str
    tools: Sequence[Tool]
    # Gives a tool's result for its name and arguments, whatever those are. It can take minutes.
    # If it raises JudgeError, the conversation ends at once with that error.
    call: Callable[[str, object], str]
    # Asked when the judge stops by itself: what to tell it next, or "" if it is done.
    reminder: Callable[[], str]
    most_turns: int
    role: str = ""


class Reply(NamedTuple):
    answer: object  # decoded JSON, not yet checked; None after a conversation
    tokens: int = 0  # all that were billed, in and out
    usd: float = 0.0
    cached: int = 0  # of those, the ones that were read from the cache


class Judge(Protocol):
    name: str  # for people, with who pays
    is_local: bool  # nothing leaves the machine, so it may read every agent's sessions
    batch_bytes: int  # of turns, in one question
    window_bytes: int  # the most that one conversation can be shown
    workers: int

    def ask(self, question: Question) -> Reply:
        """Called from several threads at once. Raises JudgeError."""

    def converse(self, conversation: Conversation) -> Reply:
        """Likewise. It is an error if the judge was not given the tools, or ran out of turns."""

    def metered_account(self) -> str:
        """The account that is billed by the token, for people; "" if none is. It can be slow."""

    def is_logged_out(self) -> bool:
        """Whether that is known without sending anything."""

    def cancel(self) -> None:
        """End every call in progress, and refuse new ones."""
