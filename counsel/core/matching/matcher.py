"""The one matcher: probes, the audit, backtests, the hook and verdicts all count with it.

The hook imports this, so it is a plain class, and is stored as a JSON object.
"""

from fnmatch import fnmatchcase

from counsel.core.matching.commands import is_checked_by, is_source
from counsel.core.matching.failures import signature
from counsel.core.matching.shell import Step, steps
from counsel.core.matching.spellings import command_matches, matching_steps, runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, Protocol, TypeVar

    class Call(Protocol):
        """What is needed of an event, or of a hook's payload."""

        tool: str
        action: str
        path: str
        diff: str
        outcome: "Any"
        error: str
        output: str
        marks: str

        @property
        def command(self) -> str: ...

    AnyCall = TypeVar("AnyCall", bound=Call)

_PREPARING = ("source", ".", "export", "nvm", "conda", "pyenv", "eval", "workon", "fnm")
SCRATCH = ("tmp/", ".tmp/", "temp/", "scratch/", ".scratch/")
_COMMENTS = ("#", "//", "/*", "* ", "*/", "-- ", "<!--")


class Matcher:
    """Calls that have every trait that is given."""

    def __init__(
        self,
        *,
        commands: "Iterable[str]" = (),  # any of them
        unless: str = "",  # the working form, where it contains one of those
        as_typed: bool = False,  # it fails only as it stands, so a prepared shell may pass
        tool: str = "",
        path: str = "",  # a glob from the repository's root, for files that are changed
        more_paths: "Iterable[str]" = (),  # any of which will do as well
        names: str = "",  # a path that a call of any tool mentions
        added: str = "",  # text in the added lines, or in a command such as a commit
        error: str = "",  # words of the output, in which paths and numbers match any
        needs: str = "",  # a command that must have passed since source last changed
    ) -> None:
        self.commands, self.unless, self.as_typed = list(commands), unless, as_typed
        self.tool, self.path, self.more_paths, self.names = tool, path, list(more_paths), names
        self.added, self.error, self.needs = added, error, needs

    def as_json(self) -> "dict[str, Any]":
        return {name: value for name, value in vars(self).items() if value}

    def matches(self, call: "Call", root: str = "") -> bool:
        """Order apart. `root` is that of the checkout in which the call was made."""
        if self.tool and call.tool != self.tool and not call.tool.startswith(f"{self.tool}__"):
            return False
        if self.commands and not any(self._is_run(call.command, c) for c in self.commands):
            return False
        inside = (is_under(call.path, root, glob) for glob in (self.path, *self.more_paths))
        if self.path and not (call.action == "write" and any(inside)):
            return False
        if self.names and not _is_named(self.names, f"{call.command} {call.path}"):
            return False
        if self.added and self.added.lower() not in (call.command or _added(call.diff)).lower():
            return False
        if self.error and not says(f"{call.error}\n{call.output}", self.error):
            return False
        return any((self.tool, self.commands, self.path, self.names, self.added, self.error))

    def _is_run(self, command: str, pattern: str) -> bool:
        found = matching_steps(command, pattern, literal=self.as_typed)
        if self.as_typed:
            found = [step for step in found if not _is_prepared(command, step, pattern)]
        if found and self.unless and command_matches(self.unless, pattern):
            return not _words(self.unless) <= _words(command)
        return bool(found)

    def is_owed(self, was_owed: bool, call: "Call", root: str = "") -> bool:
        """Whether `needs` has yet to pass, after one more call."""
        if call.outcome != "ok":
            return was_owed
        if changes_source(call, root) and is_checked_by(call.path, self.needs):
            return True
        return was_owed and ("background" in call.marks or not runs(call.command, self.needs))

    def replay(
        self, calls: "Iterable[AnyCall]", root: str = ""
    ) -> "Iterator[tuple[AnyCall, bool]]":
        """Each matching call of a session, and whether what it needs had come first."""
        owed = changed = False
        for call in calls:
            if not self.needs:
                if self.matches(call, root):
                    yield call, False
                continue
            owed = self.is_owed(owed, call, root)
            changed = changed or owed
            if changed and self.matches(call, root):
                yield call, not owed
                owed = changed = False


def clue_to(words: str) -> str:
    """A word that every output which `says` these has, in lower case."""
    return max(signature(words).replace("#", " ").split(), key=len, default="")


def says(output: str, words: str) -> bool:
    wanted, longest = signature(words), clue_to(words)
    lines = (line for line in output.splitlines() if longest in line.lower())
    # "0 tests" is not "12 tests", though numbers are otherwise masked.
    if "0" in words.split():
        return any(f" {words.lower().strip()}" in f" {line.lower()}" for line in lines)
    return bool(longest) and any(
        words.lower() in line.lower() or wanted in signature(line) for line in lines
    )


def from_root(path: str, root: str) -> str:
    """A path within a checkout, from its root; "" for one outside it."""
    path, root = path.replace("\\", "/"), root.replace("\\", "/").rstrip("/")
    is_folded = root[1:2] == ":" and path.lower().startswith(f"{root.lower()}/")  # as on Windows
    if is_folded or (root and path.startswith(f"{root}/")):
        return path[len(root) + 1 :]
    is_absolute = path.startswith(("/", "~", "../")) or path[1:2] == ":"
    return "" if root and is_absolute else path


def is_under(path: str, root: str, glob: str) -> bool:
    inside, glob = from_root(path, root), glob.removeprefix("./").replace("**/", "*").rstrip("/")
    return bool(inside) and any(fnmatchcase(inside, each) for each in (glob, f"{glob}/*"))


def changes_source(call: "Call", root: str) -> bool:
    """Whether an edit could make the project's checks fail."""
    path = from_root(call.path, root)
    if call.action != "write" or not is_source(path) or path.startswith(SCRATCH):
        return False
    lines = [line[1:].strip() for line in call.diff.splitlines() if line[:1] in "+-"]
    return not lines or any(line and not _is_comment(line, call.path) for line in lines)


def _is_comment(line: str, path: str) -> bool:
    if line.startswith("#"):  # Elsewhere it starts an attribute, a directive or a private name.
        return path.endswith((".py", ".pyi", ".rb", ".ex", ".exs")) and "type:" not in line
    return line.startswith(_COMMENTS) and not any(w in line for w in ("go:", "@ts-", "eslint"))


def _added(diff: str) -> str:
    return "\n".join(line[1:] for line in diff.splitlines() if line.startswith("+"))


def _words(command: str) -> set[str]:
    return {word for step in steps(command) for word in step.lead + step.words}


def _is_prepared(command: str, step: Step, pattern: str) -> bool:
    """Whether the command changes the shell first, after which anything may work."""
    every = steps(command)
    earlier = every[: every.index(step)] if step in every else ()
    sets_path = any(word.startswith("PATH=") for word in step.lead if word not in pattern)
    return sets_path or any(other.program in _PREPARING for other in earlier)


def _is_named(name: str, text: str) -> bool:
    """Not as the start of a longer name, as `App` is of `App.Core`."""
    after = (rest[1:2] if rest[:1] in "._-" else rest[:1] for rest in text.split(name)[1:])
    return any(name.endswith("/") or not each.isalnum() for each in after)
