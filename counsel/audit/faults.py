"""The marks of a setup's faults, with what the logs add to them."""

import posixpath
from collections.abc import Iterator

from counsel.advice.proofs.setup import renaming
from counsel.agents.registry import agent_name
from counsel.audit.inspection import Inspection, offer, short_name
from counsel.audit.marks import Mark, Standing
from counsel.core.text import count
from counsel.remedies.generated_files import LINK_HINT
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.setting import Option, Setting
from counsel.setup import git
from counsel.setup.fault_finders import Fault

_STANDINGS: dict[str, tuple[Standing, str]] = {
    "gone": ("stale", "Correct the line, or take it out."),
    "gone task": ("stale", "Correct the line, or take it out."),
    "gone skill": ("stale", "Correct the line, or take it out."),
    "gone dependency": ("stale", "Take it off the list."),
    "one machine": ("stale", "Give the path from the project's root."),
    "dead hook": ("dead", "Give the tool's name as its `matcher`, and one rule as its `if`."),
    "broken hook": ("dead", "Repair the hook, or take it out."),
    "misplaced": ("dead", ""),
    "not loaded": ("not loaded", ""),
    "cut": ("not loaded", "Move what matters to the top, or shorten the file."),
    "stray import": ("not loaded", ""),
    "idle import": ("not loaded", "Put what matters in a file that is loaded."),
    "frail import": ("to mend", "Leave a space on each side of the import."),
}
# These are matters of judgement, which should not stop a team's build.
_ADVISORY = ("cut", "one machine", "idle import", "frail import")


def marks(seen: Inspection) -> Iterator[Mark]:
    for fault in seen.faults:
        file = seen.file(fault.file)
        if file and seen.was_changed(file, fault.subject):
            continue
        if fault.agent and seen.readers and fault.agent not in seen.readers:
            continue
        status, todo = _STANDINGS[fault.kind]
        mark = seen.mark(status, fault.file, fault.line)
        mark.summary, mark.todo = short_name(fault.why), todo
        mark.fails_check = fault.kind not in _ADVISORY
        if fault.kind.startswith("gone"):
            _gone(seen, mark, fault)
        elif fault.kind.endswith("hook"):
            _hook(seen, mark, fault)
        elif fault.kind == "not loaded" and fault.now:
            _hidden(seen, mark, fault)
        elif fault.kind == "stray import":
            mark.likely, mark.todo = fault.now, f"Write `{fault.now}`."
        yield mark


def _gone(seen: Inspection, mark: Mark, fault: Fault) -> None:
    misses = [
        [m for m in seen.within(use.misses.get(fault.subject, ())) if m[1] > fault.since]
        for use in seen.uses
    ]
    if looks := [moment for moments in misses for moment in moments]:
        mark.looks, mark.sessions = len(looks), sum(map(bool, misses))
        times = f"{count(mark.looks, 'time')} in {count(mark.sessions, 'session')}"
        mark.summary += f" Agents went looking for it {times}."
        mark.evidence = seen.quotes(looks)
    if fault.now:
        mark.likely, mark.todo = fault.now, f"It is probably `{fault.now}` now."
        title = f"{fault.file} names `{fault.subject}`, which is now `{fault.now}`."
        lead = f"gone:{fault.file} {fault.subject}" if fault.kind == "gone" else ""
        offer(mark, title, renaming(seen.setup, fault), lead)


def _hook(seen: Inspection, mark: Mark, fault: Fault) -> None:
    mark.kind = "hook"
    if fault.kind == "dead hook":
        remedy = Setting((Option("hook_matchers", fault.file),))
        title = f"A hook in {fault.file} can never fire."
        offer(mark, title, remedy, f"dead hook:{fault.file}")


def _hidden(seen: Inspection, mark: Mark, fault: Fault) -> None:
    line = "@" + posixpath.relpath(fault.file, posixpath.dirname(fault.now) or ".")
    mark.todo = f"Import it: put the line `{line}` in {fault.now}."
    loaded = (f for f in seen.setup.of_kind("instructions") if fault.agent in f.readers)
    # A team may mean the agent to read it only when it is told to.
    mark.fails_check = not any(f.is_the_projects and fault.file in f.text for f in loaded)
    if not (file := seen.setup.file(fault.now)):
        return
    if git.link_held_as_text(seen.setup.project, file.path):
        mark.summary = f"{file.name} is a link that git checked out as text, so it is not followed."
        mark.todo = LINK_HINT
        return
    title = f"{agent_name(fault.agent)} never loads {fault.file}."
    offer(mark, title, Edit((Replacement(file.name, "", line),)), f"not loaded:{fault.file} ")
