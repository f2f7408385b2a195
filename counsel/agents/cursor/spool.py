"""How Cursor's calls ended. Its transcripts do not say, so our hook keeps one file a session."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import encode

from counsel.agents.claude.calls import input_of
from counsel.agents.claude.text import text_of
from counsel.agents.codex.text import patched_files
from counsel.agents.lines import Lines
from counsel.agents.registry import cursor_spool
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


def drop_endings(conversation: str, is_private: Callable[[Event], bool]) -> None:
    if not (path := spool_file(conversation)).exists():
        return
    with open(path, "rb") as file:
        endings: list[Ending] = [found for _, found in Lines(file, 0, Ending, lambda _: False)]
    kept = [encode(ending) + b"\n" for ending in endings if not is_private(_call(ending))]
    if kept:
        write_atomically(path, b"".join(kept))
    else:
        path.unlink()


def _call(ending: Ending) -> Event:
    call = Event("", "call", ending.at, ending.text, ending.tool, output=ending.output)
    call.cwd, call.path = ending.cwd, ending.details.get("path", "")
    return call
