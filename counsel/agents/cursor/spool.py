"""How Cursor's calls ended. Its transcripts do not say, so our hook keeps one file a session."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import Encoder
from msgspec.structs import replace

from counsel.agents.claude.calls import input_of
from counsel.agents.claude.text import text_of
from counsel.agents.codex.text import patched_files
from counsel.agents.cursor.profile import SPOOL, cursor_spool
from counsel.agents.lines import Lines
from counsel.core.events import SHELL, Event, Outcome, key_of
from counsel.core.files import write_atomically

# Cursor's tools under the names that Claude Code gives to the same ones.
_AS_CLAUDE = {
    "Shell": SHELL,
    "ReadFile": "Read",
    "StrReplace": "Edit",
    "Delete": "Write",
    "EditNotebook": "NotebookEdit",
    "SemanticSearch": "Grep",
    "rg": "Grep",
}
_ON_FILES = ("read", "write")


class Call(NamedTuple):
    subject: int  # the same in the transcript and in the hook, which share no call id
    tool: str
    text: str
    details: dict[str, str]


class Ending(Struct):
    """One line of the spool. Its text is redacted."""

    subject: int
    at: int
    cwd: str
    tool: str
    text: str
    details: dict[str, str]
    outcome: Outcome
    output: str
    exit_code: int | None
    millis: int
    leaks: str
    hook_id: int  # the user's and the project's hooks can both report one call


def call_of(tool: str, given: Any) -> Call:
    known_as = _AS_CLAUDE.get(tool, tool)
    _, text, details, _ = input_of(known_as, given)
    if isinstance(given, dict) and tool == "Write":
        text = text_of(given.get("contents")) or text
    action, path = details.get("action"), details.get("path")
    # A hook calls every edit "Write", and may spell a search's arguments differently.
    subject = text if known_as == SHELL else f"{action} {path}" if action in _ON_FILES else tool
    if tool == "ApplyPatch":
        patch = given.get("patch") or given.get("input") if isinstance(given, dict) else given
        if files := patched_files(text_of(patch)):
            details = {"action": "write", "path": files[0].path, "diff": files[0].diff}
    return Call(key_of(subject), SHELL if known_as == SHELL else tool, text, details)


def spool_file(conversation: str) -> Path:
    plain = re.sub(r"[^\w-]", "_", conversation[:100], flags=re.ASCII)
    return cursor_spool() / f"{plain}.jsonl"


def drop_endings(session: str, is_private: Callable[[Event], bool]) -> None:
    if not (path := spool_file(session)).exists():
        return
    if kept := [ending for ending in _endings_in(path) if not is_private(_call(ending))]:
        write_atomically(path, Encoder().encode_lines(kept))
    else:
        path.unlink()


def mend_endings(folder: Path, mended: Callable[[Event], Event], *, only_look: bool) -> None:
    for path in folder.glob(f"{SPOOL}/*.jsonl"):
        with suppress(FileNotFoundError):
            old = _endings_in(path)
            new = [_with_call(ending, mended(_call(ending))) for ending in old]
            if new != old and not only_look:
                write_atomically(path, Encoder().encode_lines(new))


def _endings_in(path: Path) -> list[Ending]:
    with open(path, "rb") as file:
        return [found for _, found in Lines(file, 0, Ending, lambda _: False)]


def _call(ending: Ending) -> Event:
    call = Event("", "call", ending.at, ending.text, ending.tool, output=ending.output)
    for name, value in (ending.details | {"cwd": ending.cwd}).items():
        setattr(call, name, value)
    return call


def _with_call(ending: Ending, call: Event) -> Ending:
    details = {name: getattr(call, name) for name in ending.details}
    return replace(ending, cwd=call.cwd, text=call.text, details=details, output=call.output)
