"""Reading what went wrong from a command's output. The hook imports this."""

import re
from functools import lru_cache

from counsel.core.matching.commands import (
    CHECKS,
    LOOKS,
    READ_ONLY_GIT,
    READS,
    action_of,
    stem,
    step_action,
)
from counsel.core.matching.shell import hides_exit_code, steps
from counsel.core.patterns import regex
from counsel.core.prefilter import has_any

# These read lowercase text, and start each choice with a literal: both make them much faster.
# The program never got to its work: it is absent, or it did not understand its arguments.
_MISUSE = regex(
    r"command not found|: not found$|is not recognized as|no module named"
    r"|cannot find (?:module|package)|no matches found|: =\S* not found$"
    r"|(?:unrecognized|unknown|invalid|illegal|unexpected|unsupported|no such) "
    r"(?:sub|shorthand )?(?:command|option|argument|flag|switch|skill|tool|task)"
    r"|missing script|script not found|no rule to make target"
)
_ABSENT = (
    r"no such file|did not match any|not in the working tree|does not exist|enoent\b(?<!\wenoent)"
)
_DENIED = r"not permitted|read-only file system|eperm\b(?<!\weperm)"
_ENVIRONMENT = regex(
    rf"{_DENIED}|permission denied|already in use|eaddrinuse|connection refused|econnrefused"
    r"|timed out|cannot connect|could not (?:resolve|connect)|certificate|are ignored by"
    rf"|{_ABSENT}|missing [a-z]+_[a-z_]+"
    r"|_(?<=[a-z]_)[a-z_]+\W* (?:is not set|must be set|is required)"
)
_FAILED_TEST = regex(
    r"thread '\S+' .{0,12}panicked|"
    r"--- fail: |\(fail\) |failed \S+::|test \S+ \.\.\. failed|[✗×●] \S"
)
_TEST_NAME = regex(r"(?:thread '|test |--- FAIL: |FAILED )(?!result|main')([\w:./\[\]-]+)")
_STATED = regex(
    r"(?:error|fatal|panic)(?:\[\w+\])?:|npm (?:err!|error) \S|e {3}\w*error\b"
    r"|[\w.]*(?:error|exception)(?: \[\w+\])?: |\S+: error\b|\S+\.go:\d+:\d+: "
)
_HINTED = regex(r"\b(?:error|failed|cannot|could not|unable|not found)\b(?!\.\w)")
_CLUES = (
    *("err", "fail", "not ", "no ", "unable", "unrec", "unknown", "unexp", "unsup", "denied"),
    *("invalid", "illegal", "fatal", "panic", "exception", "refused", "timed", "in use", "inuse"),
    *("missing", "read-only", "ignored by", "required", "must be", ".go:", "✗", "×", "●"),
)
# Source code, a stack frame, a test that passed, a count of none, or an aside.
_NOT_AN_ERROR = regex(
    r"\d+\s*[│|→:]|[-+>] |at |file \"|(?:raise|throw|if|return|//|#) |[✓✔]|\(pass\)|ok\b|--- pass"
    r"|test \S+ \.\.\. ok|\S+ passed|hint:|(?:npm )?warn(?:ing)?\b|\S+\.\w+:\d+:\t"
    r"|\w+: +0(?: \S+)?$"
)
# git words a missing revision as it does a missing path.
_NO_REVISION = regex(
    r"\b(?:ref|branch|tag)\b(?: '[^']*')? does not exist"
    r"|ambiguous argument '(?:[^']*\w\.\.+(?:\w|')|HEAD|origin/|upstream/|[0-9a-f]{7,40}\b)"
)
# A runner's last word, which is the same whatever went wrong.
_SUMMARY = regex(
    r"exited with (?:code|status)|exit (?:code|status)|to rerun pass|aborting due|could not compile"
    r"|run failed|elifecycle|complete log of|script failed|task failed|\d+ (?:failed|errors?)\b"
    r"|^fail(?:ed)?\b(?! \S+::)|^\d+ fail|^ran \d|^\W*$"
)
# Task runners put the package's name before each line.
_RUNNER_PREFIX = regex(r"^[@\w/.-]+[: ](?:test|build|lint|typecheck|check)[\w:-]*: +")
_SHELL_COMPLAINT = regex(
    r"(?:\(eval\)|[\w/]*sh)(?::\d+|: line \d+)?: "
    r"(?:(?:no matches found|command not found): (\S+)|(\S+): command not found"
    r"|(=\S*) not found)"  # zsh takes a word that starts with `=` for a program's name.
)
# What git, the common managers of its hooks, and guard scripts print when they refuse.
_HOOK_COMPLAINT = regex(
    r"^[ \t]*(?:husky [->] \S+ (?:script|hook) (?:failed|exited)|\S.{0,90}\.{3}Failed$|🥊 +\S"
    r"|(?:remote: |error: )?(?:BLOCKED\b|Blocked(?::| by ))|! \[remote rejected\].*hook declined"
    r"|(?:\S+ )?(?:pre-commit|pre-push|commit-msg) hook (?:failed|exited|declined)).*",
    re.MULTILINE,
)
_HOOK_CLUES = (" hook ", "husky ", "..Failed", "🥊", "BLOCKED", "Blocked")
_CHECK_FAILED = regex(
    r"(?<![\w.])[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?)\b|^(?:--- )?FAIL(?:ED)?\b|: error TS\d"
    r"|^error: could not compile",
    re.MULTILINE,
)
# Each starts with a literal, which lets the engine skip ahead.
_CHECK_RAN = [
    regex(source)
    for source in (
        r" (?<=\d )(?:pass|fail|error|warning|problem|test|example|file)",
        r"\.\w+[:(]\[?\d+[:,)]",
        r"\n(?:--- )?(?:fail|ok\b)",
        r"assertion",
        r"compilation (?:error|failed)|could not compile|test failures|tests? failed",
        r"would (?:be )?reformat|code style issues",
    )
]
_NO_TESTS = regex(
    r"^.{0,120}?(?:\b(?:running|ran|collected) 0 (?:tests|items)|\b0 (?:passed|passing|examples)\b"
    r"|no tests? (?:to run|ran|(?:files )?found)).{0,80}$",
    re.MULTILINE | re.IGNORECASE,
)
_NO_TESTS_CLUES = (" 0 tests", " 0 items", "0 pass", "0 examples", "no test")
_SOME_TESTS = regex(
    r"(?<![\w.])[1-9]\d* (?:pass|example|tests?\b).*|^ok\s(?!.*no tests to run).*", re.MULTILINE
)
_VARYING = regex(
    r"(?<!\w)[~.]?/[^\s'\":,)]+|(?<![\w@])[\w.-]+(?:/[\w.*-]+)+/?|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)*"
)
_SPEAKER = regex(r"^(?:npm (?:err!|error)|(?:\(eval\)|[\w/]*sh)(?::\d+|: line \d+)?:|e {3}) *")
_OFFENDER = regex(
    r"(no matches found|no such (?:column|table)|followed by):.*|(?<=pathspec )'.*?'|(?<=^=)\S+"
)
_FAIL = regex(r"(?<!\b0 )(?<!\S)fail(?!\S)", re.IGNORECASE)  # a status, as in a table
_SHELL_SAID = regex(r"(?:\(eval\)|[\w/]*\b(?:ba|z|da)?sh):[\d ]")
_WIDEST = 400


def error_lines(output: str, most: int = 1, *, or_last: bool = True) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines = output.splitlines()
    if len(lines) > 600:
        lines = lines[:200] + lines[-400:]
    whole = "\n".join(lines).lower()
    present = [clue for clue in _CLUES if clue in whole]
    clues = [line.strip()[:_WIDEST] for line in lines if has_any(line[:_WIDEST].lower(), present)]
    distinct = dict.fromkeys(_RUNNER_PREFIX.sub("", line).strip() for line in clues)
    suspects = [(line, low) for line in distinct if not _NOT_AN_ERROR.match(low := line.lower())]
    found: list[str] = []
    best_first = (_MISUSE.search, _ENVIRONMENT.search, _FAILED_TEST.match, _STATED.match)
    for fits in (*best_first, _HINTED.search):
        fitting = (line for line, low in suspects if fits(low) and not _SUMMARY.search(low))
        found += [line for line in fitting if line not in found]
        if len(found) >= most:
            break
    if not found:
        found = [line for line, low in suspects if _HINTED.search(low)]
    if not found and or_last:
        found = list(filter(None, [_last_word(lines)]))
    return found[:most]


def error_of(command: str, output: str) -> str:
    """The one line that says why a command failed, or "" if it printed no such thing."""
    if found := shell_complaint(command, output) or "".join(error_lines(output, or_last=False)):
        return found
    lines, ran = [line for line in output.splitlines()[-400:] if line.strip()], steps(command)
    # By custom, a program signs its complaints with its name, and so does the shell.
    names = tuple(f"{step.program}: " for step in ran)
    signed = (line for line in lines if line.startswith(names) or _SHELL_SAID.match(line))
    if own := next(signed, ""):
        return own.strip()[:_WIDEST]
    if "2>/dev/null" in command and all(step_action(step) in LOOKS for step in ran):
        return ""  # The complaint was thrown away, and the rest is what it was asked to show.
    if status := next((s for s in lines if _FAIL.search(s[:_WIDEST]) and s.split()[1:]), ""):
        return status.strip()[:_WIDEST]
    is_echo = lines and any(f"echo {quote}{lines[-1]}{quote}" in command for quote in "\"'")
    return "" if is_echo or not lines or not re.search(r"\w", lines[-1]) else _last_word(lines)


def _last_word(lines: list[str]) -> str:
    """The last line, unless it closes an indented list. That and its heading only add detail."""
    said = [line.rstrip() for line in lines if line.strip()]
    flush = [line for line in said if not line[0].isspace()]
    if flush and said[-1][0].isspace() and flush[-1].endswith(":"):
        return flush[-2:][0][:_WIDEST]
    return said[-1].strip()[:_WIDEST] if said else ""


def signature(error: str) -> str:
    """An error without the paths, numbers and speakers that differ each time."""
    said = _OFFENDER.sub(r"\1", _SPEAKER.sub("", error.strip().lower()))
    return " ".join(_VARYING.sub("#", said).split())[:120]


def failed_test(error: str) -> str:
    """The name of the test, which a runner reports in several ways."""
    found = _FAILED_TEST.match(error.lower()) and _TEST_NAME.match(error)
    return found[1] if found else ""


def is_summary(error: str) -> bool:
    """Whether it says only that something failed, and not what."""
    return bool(_SUMMARY.search(error.lower()))


def is_misuse(error: str) -> bool:
    return bool(_MISUSE.search(error.lower()))


def is_outside_the_code(error: str) -> bool:
    """Whether it is about how or where the command was run, and not a verdict on the work."""
    low = error.lower()
    return bool(_MISUSE.search(low) or _ENVIRONMENT.search(low))


def is_about_a_missing_path(error: str) -> bool:
    return bool(re.search(_ABSENT, error.lower())) and not _NO_REVISION.search(error)


def is_refused_by_the_system(error: str) -> bool:
    return bool(re.search(_DENIED, error.lower()))


def check_ran(output: str) -> bool:
    """Whether a test, linter or compiler got as far as judging the code."""
    text = f"\n{output.lower()}"
    return any(sign.search(text) for sign in _CHECK_RAN)


def tally_of_tests(output: str) -> str:
    """A line that shows tests to have run, or else one that says that none did."""
    if not (none := _no_tests(output)):
        return ""
    return (_SOME_TESTS.search(output) or none)[0].strip()[:_WIDEST]


def ran_no_tests(output: str) -> bool:
    return bool(_no_tests(output)) and not _SOME_TESTS.search(output)


def _no_tests(output: str) -> re.Match[str] | None:
    return _NO_TESTS.search(output) if has_any(output.lower(), _NO_TESTS_CLUES) else None


def shell_complaint(command: str, output: str) -> str:
    """The shell's own refusal of a word of this command, which a pipe can hide."""
    if "found" not in output:
        return ""
    complaints = filter(None, map(_SHELL_COMPLAINT.match, output.splitlines()))
    return next((found[0] for found in complaints if found[found.lastindex or 0] in command), "")


def hook_complaints(command: str, output: str) -> list[str]:
    """The lines in which a git hook or a guard refused. A file that is read may only quote them."""
    if not command or _only_shows(command) or not has_any(output, _HOOK_CLUES):
        return []
    return [line.strip()[:_WIDEST] for line in _HOOK_COMPLAINT.findall(output)[:3]]


@lru_cache(maxsize=256)
def _only_shows(command: str) -> bool:
    """Asked first, since these have the longest outputs."""
    return all(step_action(s) in LOOKS or stem(s) in READ_ONLY_GIT for s in steps(command))


def masked_failure(command: str, output: str, size: int = 0) -> bool:
    """Whether a command that exited 0 failed all the same, behind a pipe or a `;`.

    `size` is that of the whole output, if only a part of it is given.
    """
    if not output or not hides_exit_code(command):
        return False
    action = action_of(command)
    end = output[-600:]
    if action in CHECKS and has_any(end, ("fail", "FAIL", "error")) and _CHECK_FAILED.search(end):
        return True
    # `a || b` expects that `a` may fail.
    early = steps(command)[:-2] if "||" in command else ()
    if any(step.after == "||" and step.program != "true" for step in early):
        return False
    if shell_complaint(command, output):
        return True
    if max(size, len(output)) > 1500 or (action in CHECKS and check_ran(output)):
        return False
    lines = list(filter(str.strip, output.lower().splitlines()))
    if action in (*READS, "git"):
        # These print other people's errors all day, so only their own complaints count.
        own = (*(f"{step.program}: " for step in steps(command)), "unknown flag")
        return any(line.startswith(own) and is_misuse(line) for line in lines[:2])
    return any(
        is_misuse(line) or _STATED.match(line)
        for line in lines[:3] + lines[-1:]
        if not _NOT_AN_ERROR.match(line.lstrip())
    )
