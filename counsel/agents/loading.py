"""What a client loads when it starts in a project. Each agent's folder fills this shape in."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from counsel.agents.registry import AGENTS
from counsel.core.documents import data_in, front_matter, texts
from counsel.core.globs import files_in
from counsel.core.path_spellings import relative
from counsel.core.projects import is_here, is_within

# "imported" is a file that is sent with the instructions and is no prose, such as package.json.
# "listed" is a plugin's skill, command or subagent, which is not the user's to mend.
Kind = Literal[
    "instructions",
    "imported",
    "command",
    "skill",
    "subagent",
    "listed",
    "memory",
    "settings",
    "hook",
    "tasks",
    "ci",
]
LARGEST_FILE = 1_000_000
MOST_OF_A_KIND = 200
PROSE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".text", ".rst", ".adoc", "rules")
# For each name after an `@`: what is amiss with it, or "". None if it is left out on purpose.
Imports = dict[str, str | None]


class Cut(NamedTuple):
    """Where a client stops reading a file."""

    line: int  # from 1
    column: int
    why: str


class HookForm(NamedTuple):
    """How a client reads the hooks in a settings file."""

    events: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()  # the names that a matcher is held against, where case counts
    project_variable: str = ""
    has_conditions: bool = False  # it heeds a handler's `if`
    has_arguments: bool = False  # it heeds a handler's `args`, and then starts no shell
    is_flat: bool = False  # a handler may stand straight under its event


class Loaded(NamedTuple):
    """One file, as one client takes it."""

    path: Path
    kind: Kind = "instructions"
    scope: tuple[str, ...] = ()  # it waits until one of these paths is touched
    trimmed: Callable[[str], str] = str  # blanks what is not sent; every line keeps its number
    cut: Cut | None = None
    is_index: bool = False  # a memory note that is sent at the start
    imports: Imports | None = None  # None where `@` means nothing
    is_skipped: bool = False  # the client passes it over, though people expect it to be read
    why: str = ""  # it is skipped, if that is a fault whichever other agent reads it
    doubt: str = ""  # why it may not load on every machine
    hidden_by: Path | None = None  # the file in which an import would bring it back
    rank: int = 0  # of those that share a name, the lowest is offered
    hooks: HookForm | None = None  # None if no hook in it runs
    has_comments: bool = False  # in its JSON
    has_servers: bool = True  # the MCP servers that it names are started
    is_plugins: bool = False

    @property
    def is_text(self) -> bool:
        """Whether it is sent whole, as against named in a list or acted on."""
        return self.is_index or self.kind in ("instructions", "imported")

    def sent(self, text: str) -> str:
        text = self.trimmed(text)
        if not self.cut:
            return text
        lines = text.split("\n")[: self.cut.line]
        if len(lines) == self.cut.line:
            lines[-1] = lines[-1][: self.cut.column]
        return "\n".join(lines)


class Look:
    """One look at the disk, for a client that starts in `project`. It is "" for none."""

    def __init__(self, project: str, *, is_quick: bool = False, is_alone: bool = False) -> None:
        self.project, self.root, self.is_here = project, Path(project), is_here(project)
        self.is_quick = is_quick  # It parses no Markdown or YAML, and so may find too much.
        self.is_alone = is_alone  # It sees only the checkout, as a team's build does.
        self._found: dict[tuple[str, str], list[Path]] = {}
        self._data: dict[Path, dict[str, Any]] = {}

    def holds(self, path: Path) -> bool:
        """Whether it is in the project, once links are followed."""
        return self.is_here and is_within(os.path.realpath(path), os.path.realpath(self.root))

    def resolved(self, path: Path) -> Path:
        """With its links followed, but not those on the way to the project."""
        real = os.path.realpath(path)
        if self.holds(path):
            return self.root / relative(real, os.path.realpath(self.root))
        return Path(real)

    def sees(self, path: Path) -> bool:
        is_in_view = not self.is_alone or is_within(str(path), self.project)
        return is_in_view and path.is_absolute() and os.path.isfile(path)

    def files(self, folder: Path, glob: str) -> list[Path]:
        if (key := (str(folder), glob)) not in self._found:  # Agents share some folders.
            found = files_in(folder, glob) if os.path.isabs(key[0]) else ()
            own = {path for path in found if not self.is_alone or self.sees(path)}
            self._found[key] = sorted(own)[:MOST_OF_A_KIND]
        return self._found[key]

    def each(self, folder: Path, kinds: Mapping[str, Kind], **how: Any) -> Iterator[Loaded]:
        for glob, kind in kinds.items():
            yield from (Loaded(path, kind, **how) for path in self.files(folder, glob))

    def text(self, path: Path) -> str:
        return raw_text(path) if self.sees(path) and is_what_it_seems(path) else ""

    def data(self, path: Path, form: str = "") -> dict[str, Any]:
        """`form` is an ending, for a file whose own would mislead."""
        if path not in self._data:
            text = raw_text(path, 50 * LARGEST_FILE) if self.sees(path) else ""
            self._data[path] = data_in(form or path.name, text) if text else {}
        return self._data[path]

    def head(self, text: str) -> dict[str, Any]:
        return {} if self.is_quick else front_matter(text)

    def upward(self, markers: Iterable[str] = (".git",), *, or_all: bool = False) -> list[Path]:
        """The project and its parents, as far as the first that has one of the markers."""
        if not self.is_here:
            return []
        folders = [self.root, *(() if self.is_alone else self.root.parents)]
        for place, folder in enumerate(folders):
            if any(os.path.exists(os.path.join(folder, marker)) for marker in markers):
                return folders[: place + 1]
        return folders if or_all else folders[:1]


class Loading:
    """As it stands, this is an agent of which we know only that it keeps to AGENTS.md."""

    # The names of its instruction files in a project. They tell a log's copy, and git's past.
    names: tuple[str, ...] = ("AGENTS.md",)
    nested: tuple[str, ...] = ()  # those that it loads from a subfolder, once it works there
    hides: Mapping[str, str] = {}  # a file, and one that it passes over while that is there
    signs: tuple[str, ...] = ()  # files that show its use, where no session does
    is_assumed = False  # where no session shows which agents are in use
    movable: tuple[str, ...] = ()  # files whose sections could load with one folder only
    # Where its settings give "env", "servers", "sandbox", "allow", "ask" and "deny".
    keys: Mapping[str, str] = {}

    def files(self, look: Look) -> Iterator[Loaded]:
        """A file that is sent twice comes twice."""
        yield from map(Loaded, look.files(look.root, "AGENTS.md"))
        yield from look.each(look.root, {".agents/skills/*/SKILL.md": "skill"})

    def copy(self, name: str, path: Path, text: str) -> Loaded | None:
        """How it takes a file that only a log still shows."""
        is_known = name in (*self.names, "AGENTS.md", "CLAUDE.md")
        return Loaded(path, is_skipped=name not in self.names) if is_known else None

    def fallbacks(self, look: Look) -> list[str]:
        """The names of files that its settings have it read where its own are missing."""
        return []

    def why_unread(self, look: Look, file: Path, more: int) -> str:
        """Why it would not get so many more bytes at the end of an instruction file, or ""."""
        return next((each.why for each in self.files(look) if each.path == file), "")

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        """The name under which a skill, command or subagent is offered, and what is said of it."""
        return None

    def private_servers(self, look: Look) -> Iterator[tuple[str, Path]]:
        """The MCP servers for this project alone that a file outside its setup names."""
        return iter(())

    def servers_off(self, look: Look) -> set[str]:
        return set()

    def mistakes(self, file: Loaded, text: str) -> Iterator[tuple[str, str]]:
        """What does nothing in one of its files: the words, or "" for all of it, and why."""
        return iter(())

    def place_for(self, name: str) -> str:
        """Where a file's contents belong, if it is in this client's folder and is never read."""
        return ""


_PLAIN = Loading()


def loading_of(agent: str) -> Loading:
    return _named(AGENTS[agent].loading) if agent in AGENTS and AGENTS[agent].loading else _PLAIN


def known_agents() -> list[str]:
    """Those whose folder says what they load."""
    return [name for name, agent in AGENTS.items() if agent.loading]


@cache
def _named(name: str) -> Loading:
    found: Loading = resolve_name(name)
    return found


def raw_text(file: Path, most: int = LARGEST_FILE) -> str:
    if not os.access(file, os.R_OK):
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as handle:
        return handle.read(most)


def opening(file: Path) -> bytes:
    """Reading a file as text loses its byte order mark and the form of its line ends."""
    if not os.access(file, os.R_OK):
        return b""
    with file.open("rb") as handle:
        return handle.read(4096)


def has_bom(file: Path) -> bool:
    return opening(file).startswith(BOM_UTF8)


def is_what_it_seems(path: Path) -> bool:
    """A repository could give a link to a key file the name of an instruction file."""
    return not os.path.islink(path) or Path(os.path.realpath(path)).suffix == path.suffix


def kind_of(path: Path) -> Kind:
    """Of a file that a client was told to send."""
    return "instructions" if path.name.lower().endswith(PROSE_ENDINGS) else "imported"


def beside(file: Path, name: str) -> Path:
    """What a name in a file stands for."""
    named = os.path.expanduser(name) if name.startswith("~/") else name
    folder = os.path.dirname(os.path.realpath(file) if os.path.islink(file) else file)
    return Path(os.path.normpath(os.path.join(folder, named)))


def unsent(text: str) -> str:
    """For a file whose words the client has already sent from another."""
    return "\n" * text.count("\n")


def globs_in(value: object) -> tuple[str, ...]:
    """From a list, or from text with commas."""
    globs = (glob.strip() for each in texts(value) for glob in re.split(r",(?![^{]*\})", each))
    return tuple(filter(None, globs))


def name_of(file: Loaded) -> str:
    """What a command, skill or subagent is called, if it does not say."""
    return file.path.parent.name if file.path.name == "SKILL.md" else file.path.stem


def described(text: str, name: str = "") -> tuple[str, str] | None:
    """The usual entry in a list. It needs a description, and a name if none is given."""
    head = front_matter(text)
    name, about = str(head.get("name") or name), head.get("description")
    return (name, f"{name} {about}") if name and about else None


def first_line(text: str) -> str:
    """What a client says of a skill that has no description."""
    return text.strip().partition("\n")[0].lstrip("# ")[:100]
