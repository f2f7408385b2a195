"""Where each step of a command runs, and the paths that a command or a text names."""

import os
from collections.abc import Iterator
from itertools import pairwise

from counsel.core.matching.shell import Step, steps, unescaped, unquoted
from counsel.core.path_spellings import has_drive, joined
from counsel.core.patterns import regex

_MOVES = frozenset(["cd", "pushd", "popd", "z", "j", "chdir", "Set-Location", "Push-Location"])
_SHELLS = frozenset(["bash", "sh", "zsh", "fish", "eval"])
# The options with which a program works in another folder.
_ELSEWHERE = {
    "git": ("-C", "--git-dir", "--work-tree", "GIT_DIR", "GIT_WORK_TREE"),
    "make": ("-C", "--directory"),
    "go": ("-C",),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory",),
}
_VARIABLE = regex(r"\$(?:env:)?(\w+)|\$\{(\w+)\}")
_ASSIGNED = regex(r"""(?:^|[\s;&(])(\w+)=("[^"\n]*"|'[^'\n]*'|[^\s;&|()]+)""")
_CHUNK = regex(r"""(?:\b[A-Za-z]:(?=[\\/]))?[^\s'"`=:;|&<>(),@\[\]]+""")
_LONGEST = 1024


class Stop:
    """A step that does some work. The hook imports this, so it is a plain class."""

    def __init__(
        self, step: Step, folders: tuple[str, ...], paths: tuple[str, ...], acts_in: tuple[str, ...]
    ) -> None:
        self.step = step
        self.folders = folders  # where it ran, or none if that is not known
        self.paths = paths  # its arguments, as they would read if they were paths
        self.acts_in = acts_in  # its folders, unless an option such as `git -C` names another


def route(command: str, cwd: str, ended_in: str = "") -> tuple[list[Stop], set[str]]:
    """The stops, and every folder entered. `ended_in` is where the shell was afterwards."""
    known = {"HOME": os.path.expanduser("~"), "USERPROFILE": os.path.expanduser("~")}
    for name, value in _ASSIGNED.findall(command) if "=" in command else ():
        known[name] = _expanded(value, known)
    found = steps(command)
    last_move = next((step for step in reversed(found) if step.program in _MOVES), None)
    stops: list[Stop] = []
    here: tuple[str, ...] = (cwd,)
    left: list[tuple[str, ...]] = []
    outer: list[tuple[str, ...]] = []  # where each open subshell started
    entered = {cwd}
    for step in found:
        while len(outer) > step.depth:
            here = outer.pop()
        outer += [here] * (step.depth - len(outer))
        words = [
            _expanded(word, known | {"PWD": here[0]} if here else known) for word in step.words
        ]
        if step.program in _MOVES:
            back = left.pop() if left else ()
            left += [back, here] if back and step.program != "popd" else [here]
            here = _destination(step, words, here, back)
            # The shell's own word settles only its last move, and only if that left a trace.
            if not here and step is last_move and ended_in not in ("", *left[-1]):
                here = (ended_in,)
            entered.update(here)
        elif _is_script(step) and here:
            inner, inside = route(unquoted(step.words[-1]), here[0])
            stops += inner
            entered |= inside
        else:
            given = [word.rpartition("=")[2] for word in words[1:]]
            given += [_expanded(word, known) for word in step.writes]
            paths = [joined(folder, word) for folder in here for word in given if _is_path(word)]
            lead = [_expanded(word, known) for word in step.lead]
            stops.append(Stop(step, here, tuple(paths), _acts_in(step, lead + words, here)))
        if step.after == ")" and outer:
            here = outer.pop()
    return stops, entered


def paths_in(text: str, folder: str) -> Iterator[str]:
    """Whatever has a slash in it, as a path from this folder."""
    if "/" not in text and "\\" not in text:
        return
    home = {"HOME": os.path.expanduser("~")}
    for chunk in set(_CHUNK.findall(text)):
        if ("/" in chunk or "\\" in chunk) and len(chunk) < _LONGEST:
            path = _expanded(chunk.rstrip(".!?*"), home)
            yield joined(folder, path)
            if path.startswith(("a/", "b/")):  # as in a diff
                yield joined(folder, path[2:])


def _acts_in(step: Step, words: list[str], here: tuple[str, ...]) -> tuple[str, ...]:
    options = _ELSEWHERE.get(step.program, ())
    if step.program == "git":  # After its verb, the same letters mean something else.
        own = (n for n in range(len(step.lead) + 1, len(words)) if words[n - 1] not in options)
        words = words[
            : next((n for n in own if words[n][:1] != "-" and words[n - 1] != "-c"), None)
        ]
    for before, word in pairwise(["", *words]):
        name, _, value = word.partition("=")
        if target := word if before in options else value if name in options else "":
            rooted = ("",) if target.startswith(("/", "~")) or has_drive(target) else here
            here = () if "$" in target else tuple(joined(folder, target) for folder in rooted)
    return here


def _destination(
    step: Step, words: list[str], here: tuple[str, ...], back: tuple[str, ...]
) -> tuple[str, ...]:
    named = [word for word in words[1:] if word == "-" or not word.startswith("-")]
    if step.program == "popd" or named == ["-"]:
        return back
    target = named[-1] if named else "~"
    if (
        step.program in ("z", "j")
        or any(c in target for c in "$`*?")
        or target[:1] == "("
        or step.after == "("
    ):
        return ()
    is_rooted = target.startswith(("/", "~")) or has_drive(target)
    return tuple(joined(folder, target) for folder in (("",) if is_rooted else here))


def _is_script(step: Step) -> bool:
    is_given = step.program == "eval" or step.words[1:2] in (["-c"], ["-lc"])
    return step.program in _SHELLS and is_given and step.words[-1][0] in "'\""


def _is_path(word: str) -> bool:
    return 0 < len(word) < _LONGEST and word[0] != "-" and "\n" not in word and "://" not in word


def _expanded(word: str, known: dict[str, str]) -> str:
    word = unescaped(word.replace('"', "").replace("'", ""))
    if "$" not in word:
        return word
    return _VARIABLE.sub(lambda found: known.get(found[1] or found[2], found[0]), word)
