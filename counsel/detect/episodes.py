"""Episodes: a call of any tool that went wrong, with what followed until it worked."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from counsel.agents.registry import AGENTS
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, LOOKS, stem, step_action
from counsel.core.matching.failures import (
    failed_test,
    hook_complaints,
    is_about_a_missing_path,
    is_misuse,
    is_refused_by_the_system,
    is_summary,
    signature,
)
from counsel.core.matching.matcher import from_root
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.detect.command_forms import culprit, wrong_form
from counsel.detect.leads import Family, History, Lead, Tally
from counsel.detect.recoveries import Recovery, Way, is_verdict, recovery
from counsel.detect.signals import Signal, Transcript, calls_in
from counsel.store.signals import Occurrence

EPISODE = "episode"
CHECK = "check"  # A check that judged the code: only friction if the same one keeps failing.
_LOOK_AHEAD = 14
_FLOOD_CHARACTERS = 20_000
# The client refuses these and says why, and the agent puts it right with its next call.
_SELF_CORRECTING = regex(
    r"File has (?:not been read|been modified)|String to replace not found|Found \d+ matches"
    r"|Failed to find expected lines|No changes to make|InputValidationError|not in plan mode"
    r"|^CONFLICT|Automatic merge failed|nothing to commit|stdin is closed"
    r"|^No match found|^Multiple matches found|^Could not find (?:oldString|an exact match)"
    r"|^Found multiple matches|^Failed to edit, "
)
_HAND_OFFS = ("ExitPlanMode", "EnterPlanMode", "AskUserQuestion")


class Episode(Struct, frozen=True, omit_defaults=True):
    trouble: str  # failed, denied, blocked, rejected, empty or flooded
    form: str  # the command without its arguments, or the tool
    error: str = ""
    way: Way = "none"
    wrong: str = ""
    right: str = ""
    example: str = ""  # the working form as it was run
    worked: int = 0
    astray: bool = False  # an earlier `cd` had left the shell in a subfolder


def signals(transcript: Transcript) -> Iterator[Signal]:
    root = transcript.session.root
    for thread in transcript.threads:
        calls = calls_in(thread)
        for place, call in enumerate(calls):
            if call.outcome == "ok" and not call.error and not _floods(call):
                continue
            # Saying no to one call also cancels those that were sent with it.
            is_echo = place and call.outcome == calls[place - 1].outcome == "rejected"
            later = calls[place + 1 : place + 1 + _LOOK_AHEAD]
            if not is_echo and (signal := _episode(call, later, root)):
                yield signal


def _floods(call: Event) -> bool:
    is_long = call.size >= _FLOOD_CHARACTERS or call.output.startswith("<persisted-output>")
    return is_long and (call.action in CHECKS or "git commit" in call.command)


def _episode(call: Event, later: Sequence[Event], root: str) -> Signal | None:
    step = _refused_step(call) or culprit(call.command, call.error)
    if call.outcome in ("", "stopped") or _is_harmless(call, step):
        return None
    form = wrong_form(step, call.error) if step else call.tool
    if call.outcome == "ok" and not call.error:
        form = "git commit" if "git commit" in call.command else form
        return Signal(EPISODE, f"flooded {form}", call, [], Episode("flooded", form))
    if call.outcome == "rejected":
        return Signal(EPISODE, f"rejected {form}", call, [call], Episode("rejected", form))
    found = recovery(call, step, later)
    episode = _described(call, form, found, root)
    detour = [call, *later[: later.index(found.worked)]] if found else [call]
    subject = _subject(call, form, episode.trouble)
    if is_verdict(call):
        return Signal(CHECK, subject, call, [call], episode)
    if episode.way == "edit":  # The calls between were the work itself.
        return Signal(EPISODE, subject, call, [call], episode)
    return Signal(EPISODE, subject, call, detour, episode, found.worked.at if found else 0)


def _refused_step(call: Event) -> Step | None:
    """A git hook's complaint is about the commit or the push, whatever was chained before it."""
    hooked = (s for s in steps(call.command) if stem(s) in ("git commit", "git push"))
    return next(hooked, None) if hook_complaints(call.command, call.output) else None


def _is_harmless(call: Event, step: Step | None) -> bool:
    if call.outcome == "blocked" and "(counsel " in call.output:  # That is the cure at work.
        return True
    if call.tool in _HAND_OFFS or _SELF_CORRECTING.search(call.error):
        return True
    if call.outcome == "rejected":  # A refused edit is about its content.
        return call.action == "write" and step is None
    if call.outcome != "failed":
        return False
    # Looking for something that is not there is a way of finding out.
    is_a_look = step is not None and step_action(step) in LOOKS
    return not call.error or (is_a_look and not is_misuse(call.error))


def _subject(call: Event, form: str, trouble: str) -> str:
    if trouble == "empty":
        return f"empty {form}"
    if call.path and is_about_a_missing_path(call.error):
        return f"no file {call.path.rpartition('/')[2]}"
    if test := failed_test(call.error):
        return f"test {test}"
    return "" if is_summary(call.error) else signature(call.error)


def _described(call: Event, form: str, found: Recovery | None, root: str) -> Episode:
    trouble = "empty" if call.outcome == "ok" else call.outcome
    if trouble == "failed" and is_refused_by_the_system(call.error):
        trouble = "denied"
    moves = any(step.program == "cd" for step in steps(call.command))
    astray = bool(call.command and root and from_root(call.cwd, root)) and not moves
    astray = astray and is_about_a_missing_path(call.error)
    if found is None:
        return Episode(trouble, form, call.error, astray=astray)
    wrong, right = found.wrong, found.right
    if found.way == "folder":
        right = "." if right == root else from_root(right, root) or right
    elif found.way == "path":
        wrong, right = from_root(wrong, root), from_root(right, root)
    stems = map(stem, steps(found.worked.command))
    example = next((name for name in stems if name.startswith(f"{right} ")), "")
    return Episode(
        trouble, form, call.error, found.way, wrong, right, example, found.worked.id, astray
    )


def leads(history: History) -> Iterator[Lead]:
    """The same episodes by their error, and by what they have in common when errors differ."""
    by_error = [*history.by_subject(EPISODE), *history.by_subject(CHECK)]
    yield from (lead for lead in by_error if lead.subject)
    every = [pair for lead in by_error for pair in lead.facts(Episode, None)]
    yield from _grouped("step", every, lambda e: _job(e.right) if e.way == "step" else "")
    yield from _grouped("astray", every, lambda e: "cd" if e.astray else "")
    for agent in (name for name, known in AGENTS.items() if known.has_sandbox):
        if stopped := [o for o, e in every if o.agent == agent and is_sandboxed(e)]:
            yield Lead("sandbox", agent, stopped)
    explained = {
        event for lead in by_error if lead.recurs and lead.subject for event in lead.events
    }
    for lead in _grouped("command", every, lambda e: e.form if e.trouble == "failed" else ""):
        rest = Tally(o for o in lead.occurrences if o.event not in explained)
        # A bare program, such as `python`, does too many jobs for its failures to be one thing.
        is_one_job = " " in lead.subject or lead.subject[0].isupper() or "__" in lead.subject
        if rest.recurs and is_one_job and not _is_a_test(lead.subject):
            yield lead


def is_sandboxed(episode: Episode) -> bool:
    is_offline = re.search(r"could not resolve|no such host|dial tcp", episode.error.lower())
    return episode.trouble == "denied" or bool(is_offline)


def _is_a_test(form: str) -> bool:
    return any(step_action(step) == "test" for step in steps(form))


def _job(step: str) -> str:
    return " ".join(word for word in step.split() if word[0].isalpha())


def _grouped(
    kind: str, episodes: list[tuple[Occurrence, Episode]], subject: Callable[[Episode], str]
) -> Iterator[Lead]:
    groups: dict[str, list[Occurrence]] = {}
    for occurrence, episode in episodes:
        if name := subject(episode):
            groups.setdefault(name, []).append(occurrence)
    return (Lead(kind, name, found) for name, found in groups.items())


FAMILY = Family(
    leads,
    {
        EPISODE: "calls that failed, were refused, ran no tests or flooded, all in the same way",
        CHECK: "a check that failed with the same error or test in separate sessions",
        "step": "calls that failed until this step had been run",
        "astray": "paths not found because an earlier `cd` had left the shell in a subfolder",
        "sandbox": "calls that Codex's sandbox stopped",
        "command": "this command or tool failing, with various errors",
    },
    signals,
)
