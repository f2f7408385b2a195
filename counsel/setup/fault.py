"""One thing that is wrong with a setup."""

from typing import Literal, NamedTuple

Kind = Literal[
    "gone",  # a path
    "gone task",
    "gone skill",
    "gone dependency",
    "one machine",  # a path in somebody's home folder
    "dead hook",  # its matcher is a permission rule
    "broken hook",
    "misplaced",
    "not loaded",
    "cut",
    "stray import",  # written from another folder than its file's
    "idle import",  # the client refuses it
    "frail import",  # what stands beside it keeps it from loading, or does in an older client
    "heavy",
]


class Fault(NamedTuple):
    kind: Kind
    file: str
    subject: str  # the path or task that is gone, or the hook's matcher
    now: str = ""  # what that became, or the command that the hook is meant for
    since: int = 0
    line: int = 0  # 0 for the file as a whole
    why: str = ""
    also_on: tuple[int, ...] = ()  # the other lines of its file that have the same fault
    agent: str = ""  # the only one that it is a fault for


def line_of(text: str, words: str) -> int:
    return text.count("\n", 0, max(text.find(words), 0)) + 1
