"""A summary made of an output's own lines: its failures, its counts and its end."""

from itertools import takewhile

from counsel.core.matching.failures import error_lines
from counsel.core.patterns import regex
from counsel.core.text import count, one_line

_FAILURE = regex(
    r"^\W{0,4}(?:FAIL(?:ED|URE)?\b|ERROR\b|not ok\b|panic:|fatal\b|npm (?:ERR!|error) \S|E {3}\S)"
    r"|\b[Ee]rror(?:\[\w+\]| [A-Z]+\d+)?: |^[\w.]{0,80}(?:Error|Exception)\b(?::|$)|^[✗✕×✖●] \S"
    r"|\bpanicked at\b|\*\*\* .{0,200}Error|Segmentation fault"
)
_CLUE = regex(r"FAIL|ERR|rror|xception|not ok|panic|fatal|E   |[✗✕×✖●]|Segm")
_COUNT = regex(
    r"(?<![\w.:])\d{1,9} (?:pass(?:ed|ing)|fail(?:ed|ing|ures?)|skipped|errors?|warnings?|tests?"
    r"|problems?|examples?|vulnerabilit|packages|files? changed)|^Tests run: |^test result: "
)
_MOST_FAILURES, _MOST_COUNTS, _LAST_LINES = 6, 3, 3
_WIDEST = 160


def summary_of(output: str, *, failed: bool) -> str:
    lines = [line for line in map(str.strip, output.split("\n")) if line]
    distinct = list(dict.fromkeys(line[:400] for line in lines))
    failures = [line for line in distinct if _CLUE.search(line) and _FAILURE.search(line)]
    if failed and not failures:
        failures = error_lines(output, most=2, or_last=False)
    counts = [line[:400] for line in lines[-200:] if _COUNT.search(line[:400])]
    # The first failure is usually the cause, and the last ones are the tool's own recap.
    half = _MOST_FAILURES // 2
    picked = failures if len(failures) <= _MOST_FAILURES else failures[:half] + failures[-half:]
    counts = [line for line in counts[-_MOST_COUNTS:] if line not in picked]
    last = takewhile(lambda line: line[:400] not in picked + counts, reversed(lines[-_LAST_LINES:]))
    share = f" ({len(picked)} of {len(failures):,})" if picked != failures else ""
    sections = {f"Failures{share}": picked, "Counts": counts, "Last lines": list(last)[::-1]}
    parts = [count(output.count("\n") + 1, "line") + "."]
    for title, chosen in sections.items():
        shown = dict.fromkeys(one_line(line.strip("=_ "), _WIDEST) for line in chosen)
        if indented := [f"  {line}" for line in shown if line]:
            parts += [f"{title}:", *indented]
    return "\n".join(parts)
