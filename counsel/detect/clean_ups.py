"""The same clean-up, done again and again. Nothing fails, so no episode shows it."""

from collections.abc import Iterator

from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.prefilter import has_any
from counsel.core.projects import project_name
from counsel.detect.leads import Family
from counsel.detect.signals import Signal, Transcript, is_edit

CLEAN_UP = "clean_up"
_CLUES = ("checkout", "restore", "kill", ".lock")


def signals(transcript: Transcript) -> Iterator[Signal]:
    calls = transcript.calls
    # Taking back an edit of its own is ordinary work.
    edited = {project_name(call.path) for call in calls if is_edit(call)}
    for call in calls:
        if call.outcome == "ok" and call.command and has_any(call.command, _CLUES):
            for step in steps(call.command):
                for subject in _cleaned(step, edited):
                    yield Signal(CLEAN_UP, subject, call, [call])


def _cleaned(step: Step, edited: set[str]) -> Iterator[str]:
    operands = [unquoted(word) for word in step.words[1:] if not word.startswith("-")]
    reverts = step.words[:2] == ["git", "restore"] or (
        step.words[:2] == ["git", "checkout"] and "--" in step.words
    )
    if reverts and "--staged" not in step.words:
        names = (project_name(path) for path in operands[1:] if "." in path.strip("."))
        yield from (f"reverts {name}" for name in names if name not in edited)
    elif step.program in ("pkill", "killall") and operands:
        yield f"kills {operands[-1][:60]}"
    elif step.program == "rm":
        yield from (f"removes {project_name(path)}" for path in operands if path.endswith(".lock"))


FAMILY = Family(
    lambda history: history.by_subject(CLEAN_UP),
    {CLEAN_UP: "the agent undoing the same side effect: a changed file, a process or a lock"},
    signals,
)
