"""The files that a call reads or changes, whether through a tool or through the shell."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from counsel.core.events import Event
from counsel.core.matching.shell import Step, steps, unescaped, unquoted
from counsel.core.patterns import regex

# "create" puts a whole file in place, and so needs no reading first.
Verb = Literal["read", "edit", "create", "delete"]
END = 10**9
WHOLE = (1, END)
_UNKNOWN_PART = (0, 0)

_LINES = regex(r"(\d{1,9})(?:[-,](\d{0,9}|\$))?")
_HEAD = regex(r" (?:-n ?|--lines[= ]|-)(\d{1,9})\b")
# Only the shell knows what these stand for, and a redacted path names no file.
_NOT_LITERAL = regex(r"[$`*?{}\n]|^[-&]|^/dev/|/$|^\.{0,2}$|\[redacted|…")
_READERS = frozenset(["cat", "head", "tail", "less", "more", "bat", "nl", "xxd", "od", "hexdump"])
_SCRIPTED = frozenset(["sed", "awk", "jq", "perl"])
# Options whose value is the next word.
_VALUED = {
    "head": "-n -c",
    "tail": "-n -c",
    "nl": "-b -w -s -v",
    "bat": "-r -l --line-range",
    "xxd": "-l -s -c -g",
    "od": "-t -N -j -A",
    "hexdump": "-n -s",
    "sed": "-e -f",
    "perl": "-e -pe",
    "awk": "-F -v -f",
    "touch": "-t -d -r",
}
_SHELLS = ("bash", "sh", "zsh")


class Touch(NamedTuple):
    path: str
    verb: Verb
    lines: tuple[int, int] = WHOLE


def touches(event: Event) -> list[Touch]:
    """What a call did to files. Paths are absolute wherever its folder is known."""
    if event.kind not in ("call", "shell") or event.outcome not in ("ok", "failed", ""):
        return []
    if event.command:
        # When a test fails, the steps before it have still run.
        if event.outcome == "failed" and event.action in ("read", "write"):
            return []
        return list(dict.fromkeys(_of_command(event.command, event.cwd)))
    if event.outcome == "failed" or event.action not in ("read", "write"):
        return []
    if not event.path:
        return []
    path = _resolved(event.path, event.cwd)
    if event.action == "read":
        return [Touch(path, "read", _lines(event.span))]
    return [Touch(path, "create" if event.tool == "Write" or "created" in event.marks else "edit")]


def _resolved(path: str, cwd: str) -> str:
    path, cwd = path.replace("\\", "/"), cwd.replace("\\", "/")
    is_rooted = path.startswith("~") or path[1:3] == ":/"
    return posixpath.normpath(path if is_rooted else posixpath.join(cwd, path))


def _lines(text: str) -> tuple[int, int]:
    if not (found := _LINES.match(text)):
        return _UNKNOWN_PART if text else WHOLE
    first, last = int(found[1]), found[2]
    return first, first if last is None else int(last) if last.isdecimal() else END


def _of_command(command: str, cwd: str, nested: bool = False) -> Iterator[Touch]:
    found = steps(command)
    for step, following in zip(found, [*found[1:], None], strict=False):
        program = step.program
        if program == "cd":
            cwd = _resolved(unquoted(step.words[-1]), cwd) if step.words[1:] else "~"
        elif program in _SHELLS and step.words[1:2] in (["-c"], ["-lc"]) and not nested:
            yield from _of_command(unquoted(step.words[-1]), cwd, nested=True)
        pipe = following if following and following.is_filter else None
        for name, verb, lines in _of_step(step, pipe, command):
            path = _resolved(unescaped(name), cwd)
            if not _NOT_LITERAL.search(name) and "$" not in path:
                yield Touch(path, verb, lines)


def _of_step(step: Step, pipe: Step | None, command: str) -> Iterator[Touch]:
    program = step.program
    if program in _READERS:
        lines = _part(step) or (pipe and _part(pipe)) or WHOLE
        yield from (Touch(name, "read", lines) for name in _operands(step))
    elif program in _SCRIPTED:
        yield from _of_script(step)
    elif program in ("tee", "touch"):
        verb: Verb = "edit" if "-a" in step.words else "create"
        yield from (Touch(name, verb) for name in _operands(step))
    elif program == "rm" and not any(re.match(r"-\w*[rR]|--recursive", w) for w in step.words):
        yield from (Touch(name, "delete") for name in _operands(step))
    elif program in ("cp", "mv"):
        names = _operands(step)
        # A name with no extension may be a folder.
        if len(names) == 2 and all(posixpath.splitext(name)[1] for name in names):
            if program == "mv":
                yield Touch(names[0], "delete")
            yield Touch(names[1], "create")
    for name in step.writes:
        appends = re.search(rf">>\s*['\"]?{re.escape(name)}", command)
        yield Touch(name, "edit" if appends else "create")


def _of_script(step: Step) -> Iterator[Touch]:
    """`sed`, `awk`, `jq` and `perl` take a script, then files."""
    program, names = step.program, _operands(step)
    if program == "jq":
        names = names[1:][-1:] if not step.is_filter and "-n" not in step.words else []
    elif not any(word in ("-e", "-pe", "-f") for word in step.words):
        names = names[1:]
    if program in ("sed", "perl") and any(re.match(r"-[0Enpr]*i|--in-p", w) for w in step.words):
        yield from (Touch(name, "edit") for name in names)
    elif program != "perl":
        yield from (Touch(name, "read", _part(step) or _UNKNOWN_PART) for name in names)


def _operands(step: Step) -> list[str]:
    valued, words = _VALUED.get(step.program, "").split(), step.words
    return [
        name
        for before, word in pairwise(words)
        if word[0] not in "-+" and before not in valued and (name := unquoted(word)).strip("'\"")
    ]


def _part(step: Step) -> tuple[int, int] | None:
    """The lines that a step lets through, or None for all of them."""
    if step.program == "head":
        found = _HEAD.search(" ".join(step.words))
        return _UNKNOWN_PART if "-c" in step.words else (1, int(found[1]) if found else 10)
    if step.program == "sed" and "-n" in step.words:
        scripts = [unquoted(word) for word in step.words[1:] if word[0] != "-"]
        return _lines(scripts[0]) if scripts else _UNKNOWN_PART
    return _UNKNOWN_PART if step.program in ("tail", "grep", "rg", "wc", "jq", "awk") else None
