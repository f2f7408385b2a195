"""The same thing, looked for in session after session: an outside folder, a symbol or a path."""

import posixpath
from collections.abc import Iterator
from itertools import pairwise

from counsel.agents.registry import CLIENTS
from counsel.core.events import Event, Session
from counsel.core.matching.commands import READS, step_action
from counsel.core.matching.failures import is_about_a_missing_path
from counsel.core.matching.shell import steps, unquoted
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.detect.leads import Family, History, Lead
from counsel.detect.signals import Signal, Transcript, is_edit

HUNT = "hunt"
_HOME = regex(r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+|/root\b")
# Scratch space, and what the agent's client keeps for itself.
_CLIENTS = "|".join(client.program.partition("-")[0] for client in CLIENTS.values())
_NO_PLACE = regex(
    r"(?:/private)?/(?:tmp|var|dev|proc|etc|bin|usr/bin)\b"
    rf"|~/\.(?:config/|local/share/)?(?:{_CLIENTS}|agents)\b|.*[$`*?]"
)
# One name from a program, as against a word.
_SYMBOL = regex(r"(?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))\w{6,60}")
_FILE = regex(r"[\w-][\w.-]*\.\w{1,8}")
_FINDS_A_NAME = ("-name", "-iname")
_DEPTH = 3  # of a folder that is not beside the project, as in ~/.cargo/registry/src
_MOST_LEADS = 3


def signals(transcript: Transcript) -> Iterator[Signal]:
    """A session's first look for each. To look is work, so none is counted as waste."""
    calls = transcript.calls
    # What the session changes is its task, and not something that it had to find out.
    edits = [call for call in calls if is_edit(call)]
    changed = "\n".join(f"{call.path}\n{call.diff}" for call in edits)
    seen, inside = set(), f"{transcript.session.root}/"
    for call in calls:
        # Most calls read a file of the project's own.
        is_plain = call.action == "read" and call.path.startswith(inside) and not call.command
        if call.action in READS and not is_plain:
            for subject, name in _sought(call, transcript.session):
                if subject not in seen:
                    seen.add(subject)
                    if not name or name not in changed:
                        yield Signal(HUNT, subject, call)


def _sought(call: Event, session: Session) -> Iterator[tuple[str, str]]:
    """Each subject, with the name that an edit of that very thing would hold."""
    paths = [call.path]
    patterns: list[str] = []
    names: list[str] = []
    if call.command:
        for step in steps(call.command):
            action, words = step_action(step), [unquoted(word) for word in step.words[1:]]
            operands = [word for word in words if word and word[0] != "-"]
            if action == "search":
                patterns, operands = patterns + operands[:1], operands[1:]
            if action in READS or step.program == "cd":
                paths += operands
            names += [name for flag, name in pairwise(words) if flag in _FINDS_A_NAME]
        if is_about_a_missing_path(call.error):
            missing = (path for path in paths if path and f" {path}:" in call.error)
            yield from ((f"looks for {path[:100]}, which is not there", path) for path in missing)
    elif call.action == "search":
        patterns = [call.text]
    elif call.action == "discover":
        names = [call.text.removeprefix("**/")]
    yield from ((f"searches for {name}", name) for name in patterns if _SYMBOL.fullmatch(name))
    yield from ((f"searches for the file {name}", name) for name in names if _FILE.fullmatch(name))
    for path in paths:
        if folder := _outside(path, call.cwd, session):
            yield f"looks in {folder}, outside the project", ""


def _outside(path: str, cwd: str, session: Session) -> str:
    """The folder that stands for a path which is in no checkout of the project."""
    if not path.startswith(("/", "~/", "../")) or path.startswith(f"{session.root}/"):
        return ""
    path = _from_home(posixpath.normpath(path if path[0] == "~" else posixpath.join(cwd, path)))
    own = [_from_home(folder) for folder in (session.root, session.project) if folder]
    if not own or _NO_PLACE.match(path):
        return ""
    if any(is_within(path, folder) or is_within(folder, path) for folder in own):
        return ""
    parts = path.split("/")
    inner = ("/".join(parts[: n + 1]) for n in range(len(parts)))
    shared = sum(any(f"{folder}/".startswith(f"{each}/") for folder in own) for each in inner)
    if shared < 2 and len(parts) < 3:  # This may be a script for `sed`, or a route.
        return ""
    return "/".join(parts[: shared + 1 if shared > 1 else _DEPTH + 1])[:100]


def _from_home(path: str) -> str:
    """The log may come from another machine, with another home."""
    path = shown(path)
    return f"~{path[found.end() :]}" if (found := _HOME.match(path)) else path


def leads(history: History) -> list[Lead]:
    found = (lead for lead in history.by_subject(HUNT) if lead.recurs)
    return sorted(found, key=lambda lead: (-len(lead.sessions), lead.subject))[:_MOST_LEADS]


FAMILY = Family(
    leads,
    {
        HUNT: "the same outside folder, symbol or missing path, which the agent has to look for in "
        "session after session; each occurrence is a session's first look"
    },
    signals,
)
