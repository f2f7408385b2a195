"""Each turn that the person typed, with what the agent had just done."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counsel.agents.slash_commands import HOUSEKEEPING
from counsel.core.events import DELEGATES, Event
from counsel.core.matching.commands import CHECKS, main_step, stem
from counsel.core.matching.failures import check_ran, error_lines
from counsel.core.matching.shell import hides_exit_code
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.core.text import count, ends, one_line
from counsel.detect.signals import is_commit, is_edit
from counsel.usage.titles import IMAGE

_WHOLE = 1100
_SENTENCE = regex(r"[^\W\d_][^\W_]*(?:[ ,'’-]+[^\W_]+){4,}[.?!:]?|.*\?")


class Turn(NamedTuple):
    event: int
    at: int
    weight: int  # how likely it is to be telling; it orders batches, and excludes nothing
    words: str
    before: str


def turns_of(events: Sequence[Event]) -> Iterator[Turn]:
    since: list[Event] = []
    for event in events:
        if event.actor or event.kind == "hook":
            continue
        if not event.is_turn:
            since.append(event)
            continue
        before = [_work(since)] if since else []
        if event.has("queued"):
            before.append("typed while it worked")
        if images := len(IMAGE.findall(event.text)):
            before.append(f"comes with {count(images, 'image')}")
        words = shortened(IMAGE.sub("", event.text).strip())
        yield Turn(
            event.id, event.at, _weight(event, since), words, "; ".join(filter(None, before))
        )
        since = []


def shortened(text: str) -> str:
    """Cut a long paste, keeping both ends, and any errors and sentences between them."""
    if len(text) <= _WHOLE:
        return text
    middle = text[600:-300].split("\n")[1:-1]
    prose = [line for line in middle if len(line) < 400 and _SENTENCE.fullmatch(line.rstrip())]
    prose += [line[:200] for line in error_lines("\n".join(middle), most=2, or_last=False)]
    if not prose:
        return ends(text, 600, 300)
    return " […] ".join([text[:600], ends("\n".join(prose), 300, 200), text[-300:]])


def _weight(turn: Event, since: Sequence[Event]) -> int:
    if turn.text.partition(" ")[0] in HOUSEKEEPING:
        return 0
    objected = any(
        e.kind == "interrupt" or e.outcome in ("rejected", "stopped") for e in since[-3:]
    )
    reacts = any(e.kind == "call" for e in since)
    weight = 1
    if " " in turn.text:
        weight += 3 if reacts else 1
    if objected or turn.has("queued"):
        weight += 2
    return weight


def _work(events: Sequence[Event]) -> str:
    calls = [event for event in events if event.kind == "call"]
    parts = [
        f"took up the plan: {one_line(event.text.partition(':')[2], 80)}"
        for event in events
        if event.kind == "brief"
    ]
    if edited := list(dict.fromkeys(project_name(e.path) for e in calls if is_edit(e) and e.path)):
        more = f" +{len(edited) - 3}" if len(edited) > 3 else ""
        parts.append(f"edited {', '.join(edited[:3])}{more}")
    elif calls:
        parts.append(count(len(calls), "call"))
    checks = {e.action: e for e in calls if e.action in CHECKS and e.outcome in ("ok", "failed")}
    parts += [f"{_name(check)} {_result(check)}" for check in checks.values()]
    # A script or a subagent may have checked it, so only say so when nothing at all ran.
    if edited and not any(e.command or e.tool in DELEGATES for e in calls):
        parts.append("ran nothing")
    if any(e.outcome == "ok" and is_commit(e) and "background" not in e.output for e in calls):
        parts.append("committed")
    if calls and calls[-1].outcome in ("rejected", "stopped"):
        parts.append(f"person {calls[-1].outcome} {_name(calls[-1])}")
    elif events[-1].kind == "interrupt":
        parts.append("person interrupted")
    if reply := next((e for e in reversed(events) if e.kind == "reply"), None):
        said = " ".join(reply.text.split())
        parts.append(f"said: {said if len(said) <= 170 else said[:70] + ' … ' + said[-95:]}")
    return "; ".join(parts)


def _result(check: Event) -> str:
    if check.outcome == "failed":
        return "FAILED"
    if check.has("empty") or check.has("background"):
        return "ran no tests" if check.has("empty") else "was started"
    return "ran" if hides_exit_code(check.command) and not check_ran(check.output) else "passed"


def _name(call: Event) -> str:
    step = main_step(call.command)
    return stem(step)[:60] if step else call.tool
