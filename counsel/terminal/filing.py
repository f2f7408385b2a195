"""From what the terminal saw to what the store keeps: clean, redact, cut, summarise."""

import os
import re
import signal
import uuid
from typing import NamedTuple

from counsel.agents.intake import admit, settle
from counsel.agents.registry import CLIENTS
from counsel.core import clock
from counsel.core.events import SHELL, TERMINAL, Event, Outcome, Session, key_of
from counsel.core.exclusion import Exclusion
from counsel.core.matching.shell import steps
from counsel.core.projects import project_name
from counsel.core.redaction import redact
from counsel.core.redaction.printed import without_printed
from counsel.core.settings import Settings
from counsel.core.text import inert
from counsel.store.terminal import Details
from counsel.terminal.places import WorkPlace, branch_at, place_of
from counsel.terminal.runs import MARGIN, Run
from counsel.terminal.screen import plain_text
from counsel.terminal.shells import SHELLS
from counsel.terminal.summary import summary_of

# Windows has only the first, and imports this to read recordings.
_STOPS = ("SIGINT", "SIGTSTP", "SIGSTOP", "SIGHUP")
_STOPPED = {128 + getattr(signal, name) for name in _STOPS if hasattr(signal, name)}
_AGENTS = frozenset([*(client.program for client in CLIENTS.values()), "aider"])
# Before a prompt, zsh prints a sign and a row of spaces to find out if the last line was ended.
_ZSH_SIGN = re.compile(
    rb"\x1b\[1m\x1b\[7m[%#](?:\x1b\[\d*m|\x1b\(B|\x0f)*\Z|(?<=\n)[%#]\Z|\A[%#]\Z"
)
_LONGEST_COMMAND = 100_000


class Filed(NamedTuple):
    session: Session
    event: Event
    details: Details


class Filer:
    """Files the commands of one shell."""

    def __init__(self, shell: str) -> None:
        self._shell = shell
        self._running: dict[int, tuple[WorkPlace, Session, str]] = {}

    def file(self, run: Run, settings: Settings, exclusion: Exclusion) -> Filed | None:
        """None for a command that is not to be kept, or not yet."""
        command = inert(run.text[:_LONGEST_COMMAND].decode(errors="replace")).strip()
        cwd, last_cwd = (_folder(path) for path in (run.cwd, run.last_cwd))
        place = place_of(command, cwd or "/", last_cwd if run.running else last_cwd or cwd or "/")
        output = _output(
            _in_whole_lines(run) if run.running else run, settings.terminal_output_mb * 1_000_000
        )
        # Where its folder is not known, it may be an excluded one.
        is_excluded = bool(exclusion) and (
            not place.project
            or any(map(exclusion.covers, place.visited))
            or exclusion.touches(Event("", "shell", 0, command, SHELL, cwd=place.cwd), output)
        )
        if known := self._running.pop(run.number, None):
            place, session, branch = known
        elif is_excluded or (run.running and not place.project):
            return None
        else:
            session, branch = session_of(self._shell, place, run.at), redact(branch_at(place.cwd))
        if run.running:
            self._running[run.number] = (place, session, branch)
        output = "" if is_excluded or _echoes_typing(command) else without_printed(command, output)
        event = admit(Event(session.id, "shell", run.at, command, SHELL, cwd=redact(place.cwd)))
        event.key = key_of(f"{TERMINAL}{self._shell}/{run.number}")
        settle(event, _outcome(run.status) or "ok", output)
        event.exit_code, event.millis = run.status, run.millis
        if run.status is None:
            event.outcome, event.error, event.marks = "", "", ""
        elif event.outcome == "stopped":
            event.error = ""
        is_long = settings.summaries and len(output.encode()) > settings.summary_bytes
        summary = summary_of(output, failed=event.outcome == "failed") if is_long else ""
        session.ended, session.branch = max(session.ended, run.at + run.millis), branch
        places = redact("\n".join(sorted(filter(os.path.lexists, place.visited))))
        details = Details(self._shell, run.running, branch, summary, output, places)
        return Filed(session, event, details)


def session_of(shell: str, place: WorkPlace, at: int) -> Session:
    """A shell has a session for each project and day, so that scoping and pruning are exact."""
    cwd, project = redact(place.cwd), redact(place.project)
    name = uuid.uuid5(uuid.NAMESPACE_OID, f"{shell}/{clock.day(at)}/{key_of(project)}")
    title = f"Terminal in {project_name(project) or 'an unknown folder'}"
    return Session(str(name), TERMINAL, at, at, cwd, project, title=title, root=project)


def _folder(path: bytes) -> str:
    return path.decode(errors="replace") if path.startswith(b"/") and b"\0" not in path else ""


def _outcome(status: int | None) -> Outcome:
    return (
        "" if status is None else "stopped" if status in _STOPPED else "failed" if status else "ok"
    )


def _echoes_typing(command: str) -> bool:
    """Another shell or a coding agent: its output is what the person types to it."""
    # A start-up file that is read again can remove the hooks, and then no mark ends its output.
    if {step.program for step in steps(command)} in ({"source"}, {"."}):
        return True
    for step in steps(command):
        is_alone = all(word.startswith("-") and "c" not in word for word in step.words[1:])
        is_shell = step.program in (*SHELLS, "sh", "su") and is_alone and not step.is_filter
        is_recorder = step.program == "counsel" and step.words[1:2] == ["shell"]
        if is_shell or is_recorder or "exec" in step.lead or step.program in _AGENTS:
            return True
    return False


def _in_whole_lines(run: Run) -> Run:
    """Half a secret might not be known for one."""
    last = run.tail if run.cut else run.head
    last = last[: max(last.rfind(b"\n"), last.rfind(b"\r")) + 1]
    return run._replace(tail=last) if run.cut else run._replace(head=last)


def _output(run: Run, cap: int) -> str:
    if not run.cut:
        head, tail = redact(plain_text(_without_line_check(run.head))).strip("\n"), ""
        data = head.encode()
        if len(data) <= cap:
            return head.rstrip()
        first, last, cut = data, data, len(data)
    else:
        head = redact(plain_text(run.head))
        tail = redact(plain_text(_without_line_check(run.tail)))
        # What lies beside the cut may be part of a secret whose telling part is gone.
        first = head.encode()[: -_margin(run.head[-MARGIN:])].lstrip(b"\n")
        last = tail.encode()[_margin(run.tail[:MARGIN]) :]
        cut = run.cut + len(run.head) + len(run.tail)
    half = max(0, cap // 2 - 30)
    first, last = first[:half], last[max(0, len(last) - half) :]
    first, last = first[: first.rfind(b"\n") + 1] or first, last.partition(b"\n")[2] or last
    note = f"[… about {cut - len(first) - len(last):,} bytes cut …]"
    parts = (first.decode(errors="ignore").rstrip("\n"), note, last.decode(errors="ignore"))
    return "\n".join(parts).strip("\n").rstrip()


def _margin(raw: bytes) -> int:
    return max(1, len(plain_text(raw).encode()))


def _without_line_check(raw: bytes) -> bytes:
    end = raw.rfind(b"\r \r", -600)
    if end < 0 or b"\n" in raw[end:]:
        return raw
    before = raw[:end].rstrip(b" ")
    return before[:-60] + _ZSH_SIGN.sub(b"", before[-60:])
