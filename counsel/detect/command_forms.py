"""Two ways of running one job, reduced to the part that differs."""

import re

from counsel.core.matching.commands import CHECKS, LOOKS, action_of, main_step, stem, step_action
from counsel.core.matching.failures import is_misuse, ran_no_tests
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.patterns import regex

_PLAIN = regex(r"[A-Za-z][\w-]*(?::[A-Za-z][\w-]*)*")
_VERSION = regex(r"[\d.-]*(?:js|exe|cmd)?")
_SHORTCUT = regex(
    r"^(?:sudo|doas|--hard|--privileged|--yolo)$|^HUSKY=|^SKIP=|TLS_REJECT|NO_VERIFY"
    r"|^-.*(?i:force|no-verify|skip|insecure|ignore|unsafe|dangerous|break-system|no-check|deselect"
    r"|no-gpg|admin)|gpgsign=false|hooksPath|^GIT_CONFIG_"
)
# A linter or a test runner means something else by these.
_SHORT_CUTS = {"-f", "-k", "-n", "-D"}
_INSTALLING = {"install", "add"}


def culprit(command: str, error: str) -> Step | None:
    """The step that the error is about."""
    found = steps(command)
    named = set(re.findall(r"[\w./-]+", error))
    for step in found:
        if step.program != "cd" and (step.program in named or unquoted(step.words[0]) in named):
            return step
    # In a chain, a step that only looks is to blame only if the error names it.
    doers = [step for step in found if step_action(step) not in LOOKS] or found
    mentioned = (step for step in doers if step_action(step) and named & set(step.words[1:]))
    return next(mentioned, None) or main_step(command)


def wrong_form(step: Step, error: str) -> str:
    """A step, up to the word that its error complains about."""
    quoted = set(re.findall(r"""['"`]([^\s'"`]+)['"`]""", error))
    if is_misuse(error):
        quoted |= {*re.findall(r"(?<!\S)--?[\w-]+", error)}
    if flag := re.search(r"option -- (\w+)", error):
        quoted.add(f"-{flag[1]}")
    for place, word in enumerate(step.words[:8]):
        if place and word in quoted and (word[0] == "-" or _PLAIN.fullmatch(word)):
            return f"{stem(step)} {word}" if word[0] == "-" else " ".join(step.words[: place + 1])
    return stem(step)


def is_shortcut(right: str, wrong: str = "") -> bool:
    """Force, privilege or a skipped check gets past a failure, and is nothing to recommend."""
    added = set(right.split()) - set(wrong.split())
    if added & _SHORT_CUTS and action_of(right) not in ("test", "check"):
        return True
    return "[redacted:" in right or any(map(_SHORTCUT.search, added))


def could_replace(step: Step, other: Step) -> bool:
    """Looking for a program, or installing it, is not another way to run it."""
    if _INSTALLING & set(other.words) and not _INSTALLING & set(step.words):
        return False
    if {"--help", "-h", "--version"} & set(other.words) - set(step.words):
        return False
    if step_action(step) == "test" and step_action(other) != "test":
        return False
    return step_action(other) not in LOOKS or step_action(step) in LOOKS


def forms(step: Step, other: Step, error: str) -> tuple[str, str] | None:
    """The failing form and the working one. None when they are not the same job."""
    old, new = step.words, other.words
    if old[0] == new[0] and old[1:2] == new[1:2]:
        return _changed_arguments(step, other, error)
    if old[0] == new[0]:
        return _changed_task(step, other, error) or _changed_arguments(step, other, error)
    if other.program.startswith(step.program) and _VERSION.fullmatch(
        other.program.removeprefix(step.program)
    ):
        return old[0], new[0]  # python3 for python, or the same program by its path
    shared = [word for word in old if word in new]
    if 2 * len(shared) < min(len(old), len(new)) or not shared:
        return _changed_task(step, other, error)
    at_old, at_new = old.index(shared[0]), new.index(shared[0])
    is_argument = not _PLAIN.fullmatch(shared[0]) or step_action(step) not in CHECKS
    keep = 0 if at_old and at_new and is_argument else 1
    return " ".join(old[: at_old + keep]), " ".join(new[: at_new + keep])


def _changed_task(step: Step, other: Step, error: str) -> tuple[str, str] | None:
    """A check that could not start, and another check of the same sort that could."""
    is_same_job = step_action(step) in CHECKS and step_action(step) == step_action(other)
    if is_same_job and is_misuse(error) and stem(step) != stem(other):
        return wrong_form(step, error), stem(other)
    return None


def _changed_arguments(step: Step, other: Step, error: str) -> tuple[str, str] | None:
    old, new = step.words, other.words
    place = next((n for n, word in enumerate(old) if new[n : n + 1] != [word]), 0)
    if place and old[place - 1][0] == "-" and new[:place] + new[place + 1 :] == old:
        return " ".join(old[:place]), " ".join(new[: place + 1])  # a flag that wants a value
    wrong = wrong_form(step, error)
    blamed = wrong.split()[-1]
    if is_misuse(error) and blamed[0] != "-" and blamed not in new:
        place = old.index(blamed)
        is_same = len(new) > place and old[:place] == new[:place]
        return (wrong, " ".join(new[: place + 1])) if is_same else None
    dropped, added = _own_flags(old, new), _own_flags(new, old)
    operands = [word for word in old if word not in dropped]
    if stem(step) != stem(other) and not dropped + added:
        return None
    # With other operands it is another job, unless a flag is to blame.
    is_same_job = blamed in dropped or set(operands) <= set(new) or ran_no_tests(error)
    if not (dropped or added) or not is_same_job:
        return None
    start = min(stem(step), stem(other), key=len)
    if not other.words[: len(start.split())] == old[: len(start.split())] == start.split():
        return None
    if blamed in dropped:
        dropped = [blamed]
    return " ".join([start, *dropped]), " ".join([start, *added])


def _own_flags(words: list[str], others: list[str]) -> list[str]:
    """The flags that only these words have, each with a value that is only theirs too."""
    own: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_value = own[-1:] == [before] and before.startswith("--") and _PLAIN.fullmatch(word)
        if word not in others and (word[0] == "-" or is_value):
            own.append(word)
    return own
