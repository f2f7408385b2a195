"""Reading what went wrong from a command's output. The hook imports this."""

import re

from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.matching.shell import hides_exit_code, steps

# These read lowercase text, which is several times as fast as ignoring case.
# The program never got to its work: it is absent, or it did not understand its arguments.
_MISUSE = re.compile(
    r"command not found|: not found$|is not recognized as|no module named|cannot find module"
    r"|(?:unrecognized|unknown|invalid|illegal|unexpected|unsupported|no such) "
    r"(?:sub)?(?:command|option|argument|flag|switch|skill|tool|task)"
    r"|missing script|script not found|no rule to make target"
)
_ENVIRONMENT = re.compile(
    r"permission denied|no such file|already in use|eaddrinuse|connection refused|econnrefused"
    r"|timed out|not permitted|read-only file system|cannot connect|could not (?:resolve|connect)"
)
_STATED = re.compile(
    r"(?:error|fatal|panic)(?:\[\w+\])?:|npm (?:err!|error) \S|e {3}\w*error\b"
    r"|[\w.]*(?:error|exception)(?: \[\w+\])?: "
)
_HINTED = re.compile(r"\b(?:error|failed|cannot|could not|unable|not found)\b")
_BEST_FIRST = (_MISUSE.search, _ENVIRONMENT.search, _STATED.match, _HINTED.search)
_CLUE = re.compile(
    r"err|not |no |fail|unable|unrec|unknown|unexp|unsup|denied|invalid|illegal|fatal|panic"
    r"|exception|refused|timed|in ?use|missing|read-only"
)
_SOURCE_LINE = re.compile(r"\d+\s*[│|→:]|[-+>] |at |file \"|(?:raise|throw|if|return|//|#) ")
_CHECK_FAILED = re.compile(
    r"(?<![\w.])[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?)\b|^(?:--- )?FAIL(?:ED)?\b|: error TS\d",
    re.MULTILINE,
)
# Each starts with a literal, which lets the engine skip ahead.
_CHECK_RAN = [
    re.compile(pattern).search
    for pattern in (
        r" (?<=\d )(?:pass|fail|error|warning|problem|test|example|file)",
        r"\.\w+[:(]\[?\d+[:,)]",
        r"\n(?:--- )?(?:fail|ok\b)",
        r"assertion",
        r"compilation (?:error|failed)|could not compile|test failures|tests? failed",
        r"would (?:be )?reformat",
    )
]
_WIDEST = 400


def error_lines(output: str, most: int = 1, *, or_last: bool = True) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines = output.splitlines()
    if len(lines) > 120:
        lines = lines[:50] + lines[-70:]
    distinct = dict.fromkeys(line.strip()[:_WIDEST] for line in lines)
    suspects = [
        (line, low)
        for line in distinct
        if _CLUE.search(low := line.lower()) and not _SOURCE_LINE.match(low)
    ]
    found: list[str] = []
    for fits in _BEST_FIRST:
        found += [line for line, low in suspects if fits(low) and line not in found]
        if len(found) >= most:
            break
    last = next((line.strip()[:_WIDEST] for line in reversed(lines) if line.strip()), "")
    return found[:most] or [last] * bool(last and or_last)


def is_misuse(error: str) -> bool:
    return bool(_MISUSE.search(error.lower()))


def check_ran(output: str) -> bool:
    """Whether a test, linter or compiler got as far as judging the code."""
    text = f"\n{output.lower()}"
    return any(search(text) for search in _CHECK_RAN)


def masked_failure(command: str, output: str) -> bool:
    """Whether a command that exited 0 failed all the same, behind a pipe or a `;`."""
    if not output or not hides_exit_code(command):
        return False
    action = action_of(command)
    if action in CHECKS and _CHECK_FAILED.search(output[-600:]):
        return True
    if len(output) > 1500 or (action in CHECKS and check_ran(output)):
        return False
    # `a || b` expects that `a` may fail.
    if any(step.after == "||" and step.program != "true" for step in steps(command)[:-2]):
        return False
    lines = [line.lower() for line in output.splitlines() if line.strip()]
    if action in ("read", "search", "discover", "git"):
        # These print other people's errors all day, so only their own complaints count.
        own = (*(f"{step.program}: " for step in steps(command)), "bash: ", "/bin/bash: ", "(eval)")
        return any(line.startswith(own) and is_misuse(line) for line in lines[:2])
    return any(
        is_misuse(line) or _STATED.match(line)
        for line in lines[:3] + lines[-1:]
        if not _SOURCE_LINE.match(line.lstrip())
    )
