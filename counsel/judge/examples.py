"""One event as the judge reads it, alone or with what surrounded it."""

from counsel.advice.turns import shortened
from counsel.agents.slash_commands import HOUSEKEEPING
from counsel.core import clock
from counsel.core.events import Event
from counsel.core.matching.failures import error_lines
from counsel.core.matching.matcher import from_root
from counsel.core.text import ends, one_line
from counsel.judge.messages import Record
from counsel.judge.view import View
from counsel.remedies.quotes import gist
from counsel.store import judging

_FOLLOWING_CALLS = 3
_REACH = 12


def example(view: View, event: Event) -> Record:
    head: Record = {"id": event.id, "at": clock.day(event.at)}
    return head | (
        _call_in_context(view, event) if event.kind == "call" else {"is": line(view, event, 150)}
    )


def turn_line(view: View, turn: Event, longest: int, context: int) -> str:
    """With the end of what the agent had just done."""
    _, before = judging.contexts(view.facts.db, [turn.id]).get(turn.id, ("", ""))
    words = ends(" ".join(shortened(turn.text).split()), longest * 3 // 4, longest // 4)
    after = f" [after: …{before[-context:]}]" if before and len(turn.text) < 80 else ""
    return f"{turn.id} {clock.day(turn.at)[5:]} {words}{after}"


def _call_in_context(view: View, call: Event) -> Record:
    thread = view.thread_of(call)
    place = next(n for n, event in enumerate(thread) if event.id == call.id)
    after = thread[place + 1 : place + 1 + _REACH]
    started = (e.text for e in reversed(thread[:place]) if e.kind == "slash" or e.tool == "Skill")
    told = error_lines(call.output, 3, or_last=False) if call.outcome == "failed" else []
    fields = {
        "in": from_root(call.cwd, view.facts.sessions[call.session].root),
        "after_command": next(
            (
                one_line(t, 40)
                for t in started
                if t.split()[:1] and t.split()[0] not in HOUSEKEEPING
            ),
            "",
        ),
        "call": line(view, call, 220),
        "also_printed": [_short(view, call, text, 150) for text in told if text != call.error],
        "next": [line(view, e, 110) for e in after if e.kind == "call"][:_FOLLOWING_CALLS],
        "agent_said": next((one_line(e.text, 200) for e in after[:4] if e.kind == "reply"), ""),
        "person_said": next((one_line(e.text, 200) for e in after[:5] if e.is_turn), ""),
    }
    return {name: value for name, value in fields.items() if value}


def line(view: View, event: Event, longest: int) -> str:
    """An event in one line, with how a call ended."""
    if event.kind != "call":
        who = "person" if event.is_turn or event.kind == "shell" else event.kind
        return f"{who}: {one_line(event.text, longest * 2)}"
    what = gist(event) if not event.path else f"{event.tool} {event.path}"
    ending: str = "ran no tests" if event.has("empty") else event.outcome or "no result"
    if event.size > 20_000 and event.command:
        ending += f", {event.size:,} characters"
    error = event.error if event.outcome not in ("rejected", "stopped") else ""
    said = f": {_short(view, event, error, longest)}" if error else ""
    return f"{_short(view, event, what, longest)} → {ending}{said}"


def _short(view: View, event: Event, text: str, longest: int) -> str:
    return one_line(view.short(text, event.session), longest)
