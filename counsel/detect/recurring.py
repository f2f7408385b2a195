"""Calls that fail for a reason outside the code being worked on."""

import re
from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, main_step, stem, step_action
from counsel.core.matching.failures import is_misuse
from counsel.core.matching.shell import Step, steps
from counsel.detect.signals import Signal, calls_in, is_edit, signature
from counsel.detect.variants import Recovery, culprit, got_going, is_shortcut, recovery, wrong_form

_LOOK_AHEAD = 8
_MISSING = re.compile(
    r"command not found: (?P<a>[\w.+-]+)|(?P<b>[\w.+-]+): (?:command )?not found$"
    r"|'(?P<c>[\w.+-]+)' is not recognized as|Unknown command: (?P<d>[\w.+-]+)$"
)
_MISSING_TOOL = re.compile(r"(?:Unknown (?P<what>skill)|No such tool available): (?P<name>\S+)")
_PORT_TAKEN = re.compile(r"EADDRINUSE|(?:address|port \d+ is) already in use", re.IGNORECASE)
_SANDBOXED = re.compile(r"operation not permitted|read-only file system|\bEPERM\b", re.IGNORECASE)
_TIMED_OUT = re.compile(r"command timed out", re.IGNORECASE)
_NETWORK = re.compile(
    r"timed? ?out|ECONN|connection|network|resolve host|\b(?:429|50[234])\b|not connected", re.I
)


def failures(events: Sequence[Event]) -> Iterator[Signal]:
    calls = calls_in(events)
    for place, call in enumerate(calls):
        if _is_sandboxed(call) and (step := main_step(call.command)):
            yield Signal("sandbox", "", call, [call], {"wrong": stem(step), "error": call.error})
            continue
        if call.outcome != "failed" or not call.error:
            continue
        later = calls[place + 1 : place + 1 + _LOOK_AHEAD]
        signal = _command_failure(call, later) if call.command else _tool_failure(call, later)
        if signal:
            yield signal


def _is_sandboxed(call: Event) -> bool:
    """A permission rule stops a call before it runs; a sandbox lets it run and fail."""
    denied = call.outcome == "denied" and call.exit_code is not None
    return denied or (call.outcome == "failed" and bool(_SANDBOXED.search(call.error)))


def _command_failure(call: Event, later: Sequence[Event]) -> Signal | None:
    step = culprit(call)
    if step is None:
        return None
    facts = {"wrong": wrong_form(step, call.error), "error": call.error}
    if _TIMED_OUT.search(call.output[:200]) or _TIMED_OUT.search(call.error):
        return Signal("hang", stem(step), call, [call], facts)
    if _PORT_TAKEN.search(call.error):
        return Signal("port_clash", stem(step), call, [call], facts)
    missing = _MISSING.search(call.error)
    exploring = step_action(step) in ("read", "search", "discover", "")
    if not missing and (got_going(call) or (exploring and not is_misuse(call.error))):
        return None
    found = recovery(call, step, later)
    detour = [call, *later[: later.index(found.worked)]] if found else [call]
    until = found.worked.at if found else 0
    is_verdict = call.action in CHECKS and not is_misuse(call.error)
    if not missing and any(map(is_edit, detour if found else later if is_verdict else ())):
        return None  # The code was wrong and was mended: ordinary work.
    if found and found.wrong == found.right and not missing:
        is_flaky = _NETWORK.search(call.error)
        return Signal("flaky", stem(step), call, [call], facts, until) if is_flaky else None
    if missing:
        program = missing[missing.lastgroup or 0]
        if program == step.program.replace("\\", ""):  # Bash drops a Windows path's separators.
            program = step.program
        facts |= {"wrong": program, "program": program} | _forms(step, found, program)
        return Signal("missing", program, call, detour, facts, until)
    speaker = call.error.partition(":")[0]
    subject = f"{speaker if speaker in step.words else step.program}: {signature(call.error)}"
    return Signal("failure", subject, call, detour, facts | _forms(step, found), until)


def _forms(step: Step, found: Recovery | None, program: str = "") -> dict[str, str]:
    if found is None or found.wrong == found.right or program not in ("", step.program):
        return {}
    if is_shortcut(found.wrong, found.right):
        return {}
    worked = (stem(other) for other in steps(found.worked.command))
    example = next((form for form in worked if form.startswith(f"{found.right} ")), found.right)
    return {"wrong": found.wrong, "right": found.right, "example": example}


def _tool_failure(call: Event, later: Sequence[Event]) -> Signal | None:
    if absent := _MISSING_TOOL.search(call.error):
        what, name = absent["what"] or "tool", absent["name"].rstrip(".")
        return Signal("missing_tool", f"{what} {name}", call, [call], {"what": what, "name": name})
    if not call.tool.startswith("mcp__"):
        return None
    facts = {"wrong": call.tool, "error": call.error}
    if any((e.tool, e.text, e.outcome) == (call.tool, call.text, "ok") for e in later):
        server = "__".join(call.tool.split("__")[:2])
        return Signal("flaky", server, call, [call], facts | {"wrong": server})
    return Signal("tool_failure", f"{call.tool}: {signature(call.error)}", call, [call], facts)
