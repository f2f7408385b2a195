"""What is worked out from one session's events. It is stored, and shown as it is."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Phase:
    name: str  # explore, edit, verify, debug, run or ship
    started: str
    ended: str
    active_seconds: int
    first_event: int
    last_event: int
    calls: int
    failures: int
    files: list[str]  # those touched most


@dataclass
class File:
    path: str  # from the project's root, if it is inside
    first_event: int
    last_event: int
    reads: int = 0
    writes: int = 0
    labels: list[str] = field(default_factory=list)
    worked_with: list[str] = field(default_factory=list)


@dataclass
class Link:
    """Two files that were worked on together, and how often."""

    one: str
    other: str
    times: int


@dataclass
class Use:
    name: str
    uses: int
    failures: int
    first_event: int


@dataclass
class Friction:
    detector: str
    text: str
    event: int
    at: str
    wasted_calls: int


@dataclass
class Counts:
    events: int
    turns: int  # typed by the person: prompts, slash commands and feedback
    commands: int
    files_read: int
    files_changed: int
    checks_passed: int
    checks_failed: int
    commits: int
    interrupts: int
    rejections: int
    compactions: int
    subagents: int
    actions: dict[str, int]


@dataclass
class Story:
    counts: Counts
    phases: list[Phase]
    files: list[File]
    links: list[Link]
    skill_uses: list[Use]
    slash_commands: list[Use]
    mcp_tools: list[Use]
    tools: list[Use]
    friction: list[Friction]

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Story":
        """The reverse of `asdict`, without the start-up cost of a decoding library."""
        uses = ("skill_uses", "slash_commands", "mcp_tools", "tools")
        kinds: dict[str, Any] = {
            "phases": Phase,
            "files": File,
            "links": Link,
            "friction": Friction,
        }
        kinds |= dict.fromkeys(uses, Use)
        lists = {name: [kind(**item) for item in data[name]] for name, kind in kinds.items()}
        return Story(Counts(**data["counts"]), **lists)
