"""The variant of a failed command that then worked, reduced to the part that differs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, main_step, stem, step_action
from counsel.core.matching.failures import check_ran, is_misuse
from counsel.core.matching.shell import Step, steps, unquoted

_SETUP = ("cd", "source", ".", "export", "nvm")
_LOOKING = ("read", "search", "discover", "")
_PLAIN = re.compile(r"[A-Za-z][\w:-]*")
_SHORTCUT = re.compile(
    r"^(?:sudo|doas|-f|-k|-n|--hard|--privileged|--yolo)$|^HUSKY=|^SKIP=|TLS_REJECT|NO_VERIFY"
    r"|^-.*(?i:force|no-verify|skip|insecure|ignore|unsafe|dangerous|break-system|no-check|deselect)"
)
_INSTALLING = {"install", "add"}


@dataclass(frozen=True, slots=True)
class Recovery:
    """How a failed command got going. `wrong` equals `right` when nothing had to change."""

    worked: Event
    wrong: str
    right: str


def culprit(failed: Event) -> Step | None:
    """The step that the error is about."""
    found = steps(failed.command)
    named = set(re.findall(r"[\w./-]+", failed.error))
    for step in found:
        if step.program in named or unquoted(step.words[0]) in named:
            return step
    mentioned = (step for step in found if step_action(step) and named & set(step.words[1:3]))
    return next(mentioned, None) or main_step(failed.command)


def wrong_form(step: Step, error: str) -> str:
    """A step, up to the word that its error complains about."""
    quoted = set(re.findall(r"""['"`]([^\s'"`]+)['"`]""", error))
    if flag := re.search(r"option -- (\w+)", error):
        quoted.add(f"-{flag[1]}")
    for place, word in enumerate(step.words[:5]):
        if place and word in quoted:
            return f"{stem(step)} {word}" if word[0] == "-" else " ".join(step.words[: place + 1])
    return stem(step)


def got_going(event: Event) -> bool:
    """A run that reports failing tests, even from a commit hook, was still invoked correctly."""
    if event.outcome == "failed":
        return event.action in (*CHECKS, "git") and check_ran(event.output)
    return event.outcome == "ok"


def is_shortcut(wrong: str, right: str) -> bool:
    """Force, privilege or a skipped check gets past a failure, and is nothing to recommend."""
    added = set(right.split()) - set(wrong.split())
    return "[redacted:" in right or any(map(_SHORTCUT.search, added))


def recovery(failed: Event, step: Step, later: Sequence[Event]) -> Recovery | None:
    before = _invocation(failed.command, step)
    for event, other in _working_steps(later):
        after = _invocation(event.command, other)
        if other.words == step.words or (after != before and stem(other) == stem(step)):
            right = stem(other) if after == before else f"{after}{stem(other)}"
            return Recovery(event, stem(step), right)
        if _could_replace(step, other) and (forms := _forms(step, other, failed.error)):
            return Recovery(event, forms[0], ("" if after == before else after) + forms[1])
    return None


def _working_steps(events: Sequence[Event]) -> Iterator[tuple[Event, Step]]:
    for event in filter(got_going, events):
        for step in steps(event.command):
            yield event, step


def _invocation(command: str, step: Step) -> str:
    """What prepares for a step: `cd web && CI=1 `."""
    found = steps(command)
    earlier = found[: next((n for n, other in enumerate(found) if other.words == step.words), 0)]
    setup = [" ".join(other.words) + " && " for other in earlier if other.program in _SETUP]
    return "".join(setup) + "".join(f"{word} " for word in step.lead)


def _could_replace(step: Step, other: Step) -> bool:
    """Looking for a program, or installing it, is not another way to run it."""
    if _INSTALLING & set(other.words) and not _INSTALLING & set(step.words):
        return False
    return step_action(other) not in _LOOKING or step_action(step) in _LOOKING


def _forms(step: Step, other: Step, error: str) -> tuple[str, str] | None:
    old, new = step.words, other.words
    if old[0] == new[0]:
        return _changed_arguments(step, other, error)
    if other.program.startswith(step.program):
        return old[0], new[0]  # python3 for python, or the same program by its path
    shared = [word for word in old if word in new]
    if 2 * len(shared) < min(len(old), len(new)) or not shared:
        return None
    at_old, at_new = old.index(shared[0]), new.index(shared[0])
    is_argument = not _PLAIN.fullmatch(shared[0]) or step_action(step) not in CHECKS
    keep = 0 if at_old and at_new and is_argument else 1
    return " ".join(old[: at_old + keep]), " ".join(new[: at_new + keep])


def _changed_arguments(step: Step, other: Step, error: str) -> tuple[str, str] | None:
    old, new = step.words, other.words
    added = [word for word in new if word not in old and word[0] == "-"]
    if added and all(word in new for word in old):
        return stem(step), " ".join([stem(step), *added])
    place = next((n for n, word in enumerate(old) if new[n : n + 1] != [word]), 0)
    if place and old[place - 1][0] == "-" and new[:place] + new[place + 1 :] == old:
        return " ".join(old[:place]), " ".join(new[: place + 1])  # a flag that wants a value
    dropped = [word for word in old if word not in new]
    if dropped and [w for w in old if w[0] != "-" or w in new] == new:
        return " ".join([stem(step), *dropped]), stem(step)
    wrong = wrong_form(step, error)
    blamed = wrong.split()[-1]
    if not is_misuse(error) or blamed in new:
        return None
    if blamed[0] == "-":
        # `git status` after `git -C dir status` shows what to drop, not what to type.
        same = added and stem(other) == stem(step)
        return (wrong, " ".join([stem(other), *added])) if same else None
    place = old.index(blamed)
    same = len(new) > place and old[:place] == new[:place]
    return (wrong, " ".join(new[: place + 1])) if same else None
