"""Faults in the setup, with the calls that ran into them."""

from collections.abc import Iterator

from counsel.core.events import Event
from counsel.core.matching.matcher import Matcher
from counsel.detect.leads import Family, History, Lead
from counsel.setup.fault_finders import Fault, faults_in


def leads(history: History) -> Iterator[Lead]:
    if not history.setup.project:
        return
    faults = list(faults_in(history.setup))
    for fault in faults:
        if fault.kind != "dead hook":
            met = (history.occurrence(event) for event in _met(history, fault))
            if fault.kind != "gone":  # These only show in which sessions it held.
                met = (each._replace(turns=0, calls=0) for each in met)
            subject = fault.subject if fault.kind == "gone" else ""
            yield Lead(fault.kind, f"{fault.file} {subject}", met, [fault])
    # One mistake, however many hooks in a file have it.
    for file in dict.fromkeys(fault.file for fault in faults if fault.kind == "dead hook"):
        dead = [fault for fault in faults if (fault.kind, fault.file) == ("dead hook", file)]
        missed = history.calls(Matcher(commands=[fault.now for fault in dead if fault.now]))
        # One that was blocked met a hook that works.
        let_by = (call for call in missed if call.outcome != "blocked")
        agents = _agents(history, dead[0])
        own = (call for call in let_by if history.sessions[call.session].agent in agents)
        yield Lead("dead hook", file, map(history.occurrence, own), dead)


def _agents(history: History, fault: Fault) -> set[str]:
    file = history.setup.file(fault.file)
    return {fault.agent} if fault.agent else set(file.readers if file else ())


def _met(history: History, fault: Fault) -> list[Event]:
    if fault.kind == "gone":
        looks = history.calls(Matcher(names=fault.subject))
        return [call for call in looks if call.at > fault.since and call.outcome == "failed"]
    if fault.kind == "heavy" and (grown := history.calls(Matcher(path=fault.file))):
        return grown
    # It bears on a session from its first turn.
    agents = _agents(history, fault)
    turns = (t for t in reversed(history.turns) if history.sessions[t.session].agent in agents)
    return list({turn.session: turn for turn in turns}.values())


FAMILY = Family(
    leads,
    {
        "gone": "a setup file names a path that the repository no longer has; calls looked for it",
        "dead hook": "hooks whose matcher can never match, and the calls that they were meant for",
        "not loaded": "an instruction file that Claude Code does not load, as CLAUDE.md hides it",
        "heavy": "an instruction file so large that it weighs on every request; edits to it",
    },
)
