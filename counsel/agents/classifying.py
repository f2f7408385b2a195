"""What a call's result means. It is read from what is stored, so it can be worked out again."""

from counsel.core.commits_made import announcements
from counsel.core.events import SHELL, Event, Mark
from counsel.core.matching.commands import action_of
from counsel.core.matching.failures import (
    error_lines,
    error_of,
    hook_complaints,
    masked_failure,
    ran_no_tests,
    tally_of_tests,
)
from counsel.core.matching.shell import hides_exit_code, steps
from counsel.core.patterns import regex

_HOOK_SAID_NO = regex(r"Hook \S+ denied|\w+:\w+ hook (?:blocking )?error")
_REPORTED_FAILURE = regex(r'\{\s*"(?:success|ok)":\s*false\b')
_MESSAGE = regex(r'"(?:message|error)":\s*"((?:[^"\\]|\\.)*)')


def telling_lines(event: Event, output: str) -> list[str]:
    """Lines of a command's whole output that have to be kept, wherever they stand."""
    complaints = hook_complaints(event.text, output)
    if complaints or event.outcome == "failed" or masked_failure(event.text, output, event.size):
        return list(dict.fromkeys([*error_lines(output, most=4), *complaints]))
    return [tally] if event.action == "test" and (tally := tally_of_tests(output)) else []


def reason_in(feedback: Event) -> str:
    """The line that says why a hook blocked or failed."""
    words = feedback.text.removeprefix(f"[{feedback.hook_command}]: ")
    return "".join(error_lines(words, or_last=False)) or words.partition("\n")[0][:400]


def interpret(event: Event) -> None:
    """Give a settled call its error line, and notice trouble that its client did not report."""
    if event.outcome == "ok":
        _look_behind_success(event)
    if event.outcome == "failed" and _HOOK_SAID_NO.match(event.output):
        event.outcome = "blocked"
    if event.outcome == "ok":
        return
    if event.tool == SHELL and event.outcome == "failed":
        event.error = error_of(event.text, event.output)
    elif event.has("masked") and (message := _MESSAGE.search(event.output)):
        event.error = message[1][:400]
    elif event.outcome == "failed":
        event.error = _opening(event.output)[:400]
    else:
        event.error = event.output.partition("\n")[0][:400]


def _opening(output: str) -> str:
    """A tool's first line. A heading that names no file says nothing without the next one."""
    first, _, rest = output.partition("\n")
    second = rest.lstrip().partition("\n")[0]
    if second and first.startswith("#"):
        return second
    return f"{first} {second}" if second and first.endswith(":") and "/" not in first else first


def _look_behind_success(event: Event) -> None:
    if event.tool != SHELL:
        is_masked = not event.action and bool(_REPORTED_FAILURE.match(event.output))
    else:
        is_masked = masked_failure(event.text, event.output, event.size) or _is_refused(event)
    if is_masked:
        event.outcome = "failed"
        event.mark("masked")
    elif event.action == "test" and ran_no_tests(event.output):
        event.error = tally_of_tests(event.output)
        event.mark("empty")


def _is_refused(call: Event) -> bool:
    """Whether a git hook turned down a commit or a push, and the command exited 0 all the same."""
    if not hook_complaints(call.text, call.output) or not hides_exit_code(call.text):
        return False
    verbs = {word for step in steps(call.text) if step.program == "git" for word in step.words[:4]}
    if "push" in verbs and "failed to push" in call.output:
        return True
    return "commit" in verbs and not announcements(call.text, call.output)


def reinterpret(event: Event) -> None:
    """Forget what an earlier version made of a stored call, and read it afresh."""
    if event.tool == SHELL and (action := action_of(event.text)) != "command":
        event.action = action
    if not event.output or not event.outcome or event.has("instructions"):
        return
    derived: tuple[Mark, ...] = ("masked", "empty")
    if event.has("masked"):
        event.outcome = "ok"
    event.marks = " ".join(mark for mark in event.marks.split() if mark not in derived)
    event.error = ""
    interpret(event)
