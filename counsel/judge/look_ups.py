"""Answering what the judge asks. It has no tools, so this is all that it can reach."""

import os
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatchcase

from counsel.core import clock
from counsel.core.events import Event
from counsel.core.text import one_line
from counsel.judge.cases import mentions
from counsel.judge.examples import line
from counsel.judge.questions import Record, line_of, plain
from counsel.judge.schema import LookUp
from counsel.judge.setup_records import file_record
from counsel.judge.view import View
from counsel.store import diagnoses, judging, record

_MOST_HITS = 14


def looked_up(view: View, asked: LookUp, room: int) -> Record:
    """The answer, which is also logged for the user."""
    about = plain(asked.about, 200)
    request = f"{asked.kind} {about}"
    found = _ANSWERS[asked.kind](view, about, room) if about else "nothing was asked"
    if len(line_of(found).encode()) > 2 * room:
        found = "there is no room left for this"
    diagnoses.log_look_up(view.facts.db, view.facts.setup.project, request, line_of(found))
    return {"looked_up": request, "found": found}


def _around(view: View, about: str, _room: int) -> object:
    event = record.events_by_id(view.facts.db, [view.events.get(about, 0)]).get(
        view.events.get(about, 0)
    )
    if event is None:
        return "no event with that id has been shown"
    thread = view.thread_of(event)
    place = thread.index(event)
    lines = [_dated(view, each) for each in thread[max(0, place - 6) : place + 10]]
    output = view.short(event.output, event.session) if event.command else ""
    return {"events": lines, "its_output": output}


def _search(view: View, about: str, _room: int) -> object:
    hits = judging.events_with(view.facts.db, view.sessions, about.lower().split()[:8])
    firsts = list({event.session: event for event in reversed(hits)}.values())
    step = len(firsts) // _MOST_HITS + 1
    return {
        "sessions": len(firsts),
        "one_from_each": [_dated(view, event, about) for event in firsts[::step][::-1]],
        "in_the_setup": list(mentions(view, [about]))[:6],
    }


def _dated(view: View, event: Event, about: str = "") -> str:
    text, word = line(view, event, 130), about.lower().partition(" ")[0]
    if word not in text.lower():
        whole = f"{event.text}\n{event.output}"
        at = whole.lower().find(word)
        text += f" … {one_line(view.short(whole[max(0, at - 80) : at + 120], event.session))}"
    return f"{view.cite(event)} {clock.day(event.at)} {text}"


def _file(view: View, about: str, room: int) -> object:
    file = next((file for file in view.files if about in (file.name, file.title)), None)
    return file_record(view, file, room) if file else "that is not a file of the setup"


def _path(view: View, about: str, _room: int) -> object:
    """Only the names of tracked files."""
    setup, glob = view.facts.setup, about.removeprefix("./").strip("/")
    patterns = (glob, f"{glob}/*", f"*/{glob}")
    names = sorted(n for n in setup.tracked if any(fnmatchcase(n, p) for p in patterns))
    names = [
        name for name in names if not setup.visibility.hides(os.path.join(setup.project, name))
    ]
    return {"tracked_files": len(names), "first": names[:25]}


def _count(view: View, about: str, _room: int) -> object:
    runs = [run for run in view.facts.runs_of(about) if run.session in view.visible]
    latest = {run.outcome: run for run in runs}
    return {
        "sessions": len({run.session for run in runs}),
        "outcomes": dict(Counter(run.outcome or "unknown" for run in runs)),
        "latest": [_dated(view, run) for run in latest.values()],
    }


_ANSWERS: dict[str, Callable[[View, str, int], object]] = {
    "around": _around,
    "search": _search,
    "file": _file,
    "path": _path,
    "count": _count,
}
