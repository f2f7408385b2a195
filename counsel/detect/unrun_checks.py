"""A check that the project defines, and that sessions which edit code seldom run."""

from collections.abc import Iterator

from msgspec import Struct

from counsel.core.checks import could_run
from counsel.core.matching.commands import CHECKS, is_a_tool, is_source, step_action
from counsel.core.matching.shell import steps
from counsel.detect import defined_checks
from counsel.detect.defined_checks import DefinedCheck, name_of, reached_by
from counsel.detect.leads import Family, History, Lead
from counsel.detect.proportions import mostly
from counsel.detect.signals import Signal, Transcript, passes_git_hooks

UNRUN = "unrun"
_ALMOST_ALL = 0.75
_MOST_LEADS = 3


class EditsAndRuns(Struct, frozen=True):
    suffixes: list[str]  # of the code that the session edited
    ran: list[str]  # the names of its programs and tasks
    committed: bool


def signals(transcript: Transcript) -> Iterator[Signal]:
    """One for each session that edits code. What it should have run depends on today's setup."""
    events = transcript.events
    if edits := [(place, path) for place, path in transcript.edits if is_source(path)]:
        suffixes = sorted({f".{path.rpartition('.')[2]}" for _, path in edits})
        ran = {
            name_of(step)
            for command in {event.command for event in events}
            for step in steps(command)
            if step_action(step) in (*CHECKS, "command")
        }
        work = EditsAndRuns(suffixes, sorted(ran), any(map(passes_git_hooks, events)))
        yield Signal(UNRUN, "", events[edits[0][0]], facts=work)


def leads(history: History) -> Iterator[Lead]:
    setup, every = history.setup, Lead(UNRUN, "", history.signals.get(UNRUN, ()))
    if not every.recurs:
        return
    work = every.facts(EditsAndRuns, None)
    ran = {o.event: reached_by(setup, each.ran) for o, each in work}
    hooked = [*defined_checks.run_by_git_hooks(setup)]
    at_commit = {check.name for check in hooked}
    checks: dict[str, DefinedCheck] = {}
    for check in (
        *defined_checks.run_by_ci(setup),
        *hooked,
        *defined_checks.offered_as_tasks(setup),
    ):
        checks.setdefault(check.name, check)
    for check in defined_checks.run_by_agent_hooks(setup):
        checks.pop(check.name, None)
    found: dict[str, Lead] = {}
    for name, check in checks.items():
        due = [(o, each) for o, each in work if _is_due(check, each)]
        missed = {
            o.event
            for o, each in due
            if not (each.committed and name in at_commit)
            and ran[o.event].isdisjoint([name, *name.split(":")])  # `test` stands for `test:ci`.
        }
        inner = "" if name in check.start.split() else f" ({name})"
        subject = f"`{check.start}`{inner}, from {check.file}, is seldom run"
        lead = mostly(Lead(UNRUN, subject, (o for o, _ in due)), missed, _ALMOST_ALL)
        if lead.occurrences:
            found.setdefault(check.start, lead)
    yield from list(found.values())[:_MOST_LEADS]


def _is_due(check: DefinedCheck, work: EditsAndRuns) -> bool:
    """A program that is unknown here may check any language."""
    is_known = is_a_tool(check.step.program) or step_action(check.step) in CHECKS
    return not is_known or any(could_run(check.step, suffix) for suffix in work.suffixes)


FAMILY = Family(
    leads,
    {
        UNRUN: "a check or formatter that the project defines, and that sessions which edit code "
        "seldom run; each occurrence is the first edit of a session that did not"
    },
    signals,
)
