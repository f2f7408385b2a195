"""Telling a slash command from a prompt. OpenCode logs only the text that a command stands for.

If a command has changed on disk since, its text counts as the person's own.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from counsel.agents.lines import record_in
from counsel.agents.opencode.profile import opencode_home
from counsel.core.patterns import regex
from counsel.core.projects import root_of

_FRONT = regex(r"(?s)\A---\n.*?\n---\n")
_GAP = regex(r"(\$ARGUMENTS|\$\d+|!`[^`]*`)")
_ANYTHING = "!``"  # a gap that holds no arguments
_BUILT_IN = {"init": "Create or update `AGENTS.md` for this repository." + _ANYTHING}
_LEAST = 20  # characters; a person may well type a shorter text
_FRESH_SECONDS = 10
_LONGEST = 200_000


def command_behind(text: str, folder: str) -> str:
    """The command of today that expands to this text, with its arguments; "" if there is none."""
    for name, pieces in _commands(folder, opencode_home(), time.time() // _FRESH_SECONDS):
        if (words := _gaps(pieces, text)) is not None:
            return " ".join([f"/{name}", *words])
    return ""


@lru_cache(maxsize=32)
def _commands(folder: str, home: Path, _: float) -> list[tuple[str, list[str]]]:
    texts = [*_BUILT_IN.items(), *_templates(folder, home)]
    found = ((name, _GAP.split(text.strip())) for name, text in texts)
    return [(name, pieces) for name, pieces in found if sum(map(len, pieces[::2])) >= _LEAST]


def _gaps(pieces: list[str], text: str) -> list[str] | None:
    """What stands for the arguments. Texts and gaps alternate in `pieces`."""
    if not text.startswith(pieces[0].rstrip()):
        return None
    rest, words = text[len(pieces[0].rstrip()) :], []
    for gap, piece in zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True):
        filled, found, rest = rest.partition(piece) if piece else (rest, "", "")
        if found != piece:
            return None
        words += [filled.strip()] * gap.startswith("$")
    # Arguments with no place of their own go at the end.
    return list(dict.fromkeys(filter(None, [*words, rest.strip()])))


def _templates(folder: str, own: Path) -> Iterator[tuple[str, str]]:
    is_here = "\0" not in folder and os.path.isdir(folder)
    roots = [Path(each) for each in dict.fromkeys([folder, root_of(folder)])] if is_here else []
    homes = [*(root / ".opencode" for root in roots), own]
    for place in (home / name for home in homes for name in ("commands", "command")):
        for file in sorted(place.rglob("*.md")) if os.path.isdir(place) else ():
            yield file.relative_to(place).with_suffix("").as_posix(), _body(file)
    shared = [root / name for root in (*roots, Path.home()) for name in (".agents", ".claude")]
    for place in (*homes, *shared):  # A skill is a command too.
        for file in sorted(place.glob("skills/*/SKILL.md")) if os.path.isdir(place) else ():
            yield file.parent.name, f"{_body(file).strip()}{_ANYTHING}"
    for place in (*roots, *homes):
        settings = record_in(_read(place / "opencode.json"), dict[str, Any]) or {}
        listed = settings.get("command")
        for name, command in listed.items() if isinstance(listed, dict) else ():
            if isinstance(command, dict) and isinstance(command.get("template"), str):
                yield name, command["template"]


def _body(file: Path) -> str:
    return _FRONT.sub("", _read(file).decode(errors="replace").replace("\r\n", "\n"))


def _read(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size < _LONGEST:
            return file.read_bytes()
    return b""
