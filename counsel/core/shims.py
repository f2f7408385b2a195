"""Starting a program that on Windows may be a batch file, as npm installs its commands.

cmd.exe ends a batch file's arguments at a newline, takes 8,191 characters, and acts on `&` and `%`.
"""

import errno
import os
from collections.abc import Sequence

from counsel.core.patterns import regex
from counsel.core.shells import CMD, command_prompt, in_shell, on_path, quoted

_LONGEST_LINE = 8000
_MOST_SHIMS = 4  # yarn's calls npm's
# All that the shims of npm, pnpm and yarn do besides starting their program.
_ROUTINE = regex(
    r"(?i)|echo off|(?:rem |:).*|goto :?\w+|call :find_dp0|(?:set|end)local|exit /b.*"
    r"|\)(?: else \()?"
    r'|if (?:exist "%~?dp0%?\\node\.exe"|not defined node_path) \('
    r'|set "?(?:dp0|_prog|pathext|node_path)=.*'
)
_NPM_PRELUDE = regex(r"(?i)endlocal & goto #_undefined_# .*& ")
_OWN_FOLDER = regex(r"(?i)%(?:~dp0|dp0%)\\?")
_WORD = regex(r'"([^"]*)"|(\S+)')


def startable(command: Sequence[str]) -> list[str] | str:
    """What to give `subprocess`, so that the program gets exactly these words."""
    if os.name != "nt":
        return list(command)
    return past_shims([on_path(command[0]) or command[0], *command[1:]])


def past_shims(words: list[str]) -> list[str] | str:
    for _ in range(_MOST_SHIMS):
        if not _is_batch(words[0]) or not (behind := _behind(words[0])):
            break
        words = [*behind, *words[1:]]
    if not _is_batch(words[0]):
        return words
    line = " ".join(quoted(word, CMD) for word in words)
    if len(line) > _LONGEST_LINE or "\n" in line or "\r" in line:
        raise OSError(errno.E2BIG, f"{words[0]} is a batch file, which cannot take so much text")
    return in_shell(CMD, command_prompt(), line)


def _is_batch(path: str) -> bool:
    return path.lower().endswith((".cmd", ".bat"))


def _behind(shim: str) -> list[str]:
    """What it starts. Empty if it does more, since someone's own wrapper may choose an account."""
    with open(shim, encoding="utf-8", errors="replace") as file:
        lines = [line.strip().removeprefix("@") for line in file]
    starts = [line.removesuffix("%*") for line in lines if line.endswith("%*")]
    if not starts or not all(line.endswith("%*") or _ROUTINE.fullmatch(line) for line in lines):
        return []
    # With two, the first is for a node.exe beside it.
    start, folder = _NPM_PRELUDE.sub("", starts[-1]), os.path.dirname(shim) + os.sep
    bare = _OWN_FOLDER.sub("", start).replace("%_prog%", "")
    if "%" in bare or set("&|<>^") & set("".join(bare.split('"')[::2])):
        return []
    found = ((inside or plain).replace("\\", os.sep) for inside, plain in _WORD.findall(start))
    words = [_in_folder(word, folder) for word in found]
    if words[:1] == ["%_prog%"]:
        named = [line for line in lines if line.lower().startswith('set "_prog=')]
        words[0] = "".join(named[-1:]).partition("=")[2].rstrip('"')
    if words and not os.path.isabs(words[0]):
        beside = f"{folder}{words[0]}.exe"
        words[0] = beside if os.path.isfile(beside) else on_path(words[0])
    return words if words and os.path.isfile(words[0]) else []


def _in_folder(word: str, folder: str) -> str:
    rest = _OWN_FOLDER.sub("", word)
    return word if rest == word else os.path.normpath(folder + rest)
