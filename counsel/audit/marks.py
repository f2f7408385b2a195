"""What an audit says: one mark for each rule, and for each other part of a setup."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from msgspec import to_builtins

from counsel.core import clock
from counsel.core.files import stamp_of
from counsel.core.suggestions import Evidence
from counsel.core.text import count

Standing = Literal[
    "harmful",
    "dead",
    "broken",
    "stale",
    "not loaded",
    "conflict",
    "to mend",
    "heavy",
    "unused",
    "followed",
    "used",
    "never relevant",
    "not checkable",
]
STANDINGS: tuple[Standing, ...] = get_args(Standing)
TROUBLES = STANDINGS[: STANDINGS.index("followed")]


@dataclass
class Mark:
    status: Standing
    kind: str  # rule, file, section, memory, command, skill, subagent, hook, setting or server
    file: str  # its whole path
    name: str  # from the project's root, or from ~
    line: int  # 0 for the file as a whole
    text: str
    last_line: int = 0
    summary: str = ""
    todo: str = ""
    followed: int = 0
    broken: int = 0
    can_count_broken: bool = False
    broken_before_it_existed: int = 0
    failures: int = 0  # that come from following it
    looks: int = 0  # failed calls that went looking for what is gone
    likely: str = ""  # its new name
    sessions: int = 0  # in which it did harm or was broken
    removed: int = 0  # when it was taken out, if it was
    is_logged: bool = False  # only a log shows its file
    is_covered: bool = False  # the mark of its whole file says it all
    fails_check: bool = False
    is_judged: bool = False  # the judge gave it, or wrote its probe
    suggestion: int | None = None
    fix: str = ""  # its suggestion's: the state of the fix, or "dismissed"
    is_mended: bool = False  # it rests on past sessions, and its fix is in force and has not failed
    can_fix: bool = False  # `--fix` has something to offer for it
    evidence: list[Evidence] = field(default_factory=list)
    # What `--fix` would put into the ledger: a remedy's fields, a title, and the lead that it ends.
    remedy: dict[str, Any] | None = None
    title: str = ""
    lead: str = ""

    @property
    def needs_attention(self) -> bool:
        return self.status in TROUBLES and not (self.removed or self.is_covered or self.is_mended)

    @property
    def place(self) -> str:
        where = f"{self.name} line {self.line}" if self.line else self.name
        if self.removed:
            return f"{where} (taken out on {clock.day(self.removed)})"
        return f"{where} (as last seen in a log)" if self.is_logged else where

    def meets(self, other: "Mark") -> bool:
        """Whether the two are on the same line."""
        is_same_file = (self.file, self.removed) == (other.file, other.removed)
        return is_same_file and self.line <= other.last_line and other.line <= self.last_line

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = to_builtins(self)
        for private in ("name", "remedy", "title", "lead", "is_logged", "is_covered"):
            del shown[private]
        return shown | {
            "place": self.place,
            "needs_attention": self.needs_attention,
            "removed": clock.iso(self.removed) if self.removed else None,
            "evidence": [item.as_json() for item in self.evidence],
        }


@dataclass
class ContextCost:
    """Of a file or a section. It is `counsel.setup.token_counts.Weight`, priced."""

    name: str
    tokens: int
    line: int
    is_always_loaded: bool
    usd_a_month: float | None
    tokens_before: int | None
    before: str | None
    sections: list["ContextCost"]


@dataclass
class Audit:
    marks: list[Mark]  # the worst first
    costs: list[ContextCost] = field(default_factory=list)
    sessions: int = 0
    first: int = 0  # with `last`, the period that those sessions span
    last: int = 0
    is_here: bool = True  # the project's folder is on this machine
    is_judged: bool = True  # the judge has audited it, or there is nothing for it to read
    # Files that no stamp covers, as they were: guides that load later, and paths that were gone.
    watched: dict[str, tuple[int, int] | None] = field(default_factory=dict)

    @property
    def has_changed_files(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self.watched.items())

    @property
    def awaits_judge(self) -> bool:
        """A judge is shown only a project in which its own agent has worked."""
        return not self.is_judged and self.sessions > 0

    @property
    def basis(self) -> str:
        """What the marks rest on, in words that every surface uses."""
        if not self.sessions:
            return "No session ran here in this period, so only the files were checked."
        days = dict.fromkeys(map(clock.day, (self.first, self.last)))
        when = f"from {' to '.join(days)}" if len(days) > 1 else f"on {clock.day(self.first)}"
        return f"Checked against {count(self.sessions, 'session')} {when}."

    @property
    def caveat(self) -> str:
        if not self.is_here:
            return (
                "This project's folder is not on this machine, so counsel sees only the setup "
                "files that its logs showed."
            )
        return "" if self.marks else "Found no instruction file, command, skill or hook here."
