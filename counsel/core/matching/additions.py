"""What a call adds: code to a source file, or words to a commit message."""

import re

from counsel.core.events import Event
from counsel.core.matching.commands import is_source
from counsel.core.matching.spellings import matching_steps
from counsel.core.patterns import regex

_QUOTED = regex(r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'|`[^`]*`")
_REMARK = regex(r"(?://|/\*|(?:^|\s)#\s|^\s*\*\s).*")
_IN_REMARKS = ("@ts-", "eslint-", "#")
# A rule about code seldom means its tests or one-off scripts.
_EXEMPT = regex(r"(?:^|[/._-])(?:tests?|specs?|e2e|scripts?|examples?|fixtures?)[/._-]")
_KEYWORDS = {
    "any": (r"(?:[:<|]\s*|\bas )any\b(?! \w)", r"\.[cm]?tsx?$"),
    "var": (r"(?:^|[;({])\s*var \w", r"\.[cm]?[jt]sx?$"),
}


def adds_code(call: Event, name: str, code: str) -> bool:
    """Whether an edit leaves more of it in a file, whose path from the root is `name`."""
    start = r"(?<![\w.])" if code[0].isalnum() else ""
    end = r"(?!\w)" if code[-1].isalnum() else ""
    pattern, files = _KEYWORDS.get(code, (start + re.escape(code) + end, ""))
    if not is_source(name) or _EXEMPT.search(name) or not re.search(files, name):
        return False
    if "#[test]" in call.diff or "assert" in call.diff:
        return False
    gained = 0
    for line in call.diff.splitlines():
        text = _QUOTED.sub('""', line[1:1000])
        text = text if code.startswith(_IN_REMARKS) else _REMARK.sub("", text)
        gained += {"+": 1, "-": -1}.get(line[:1], 0) * len(re.findall(pattern, text))
    return gained > 0


def commit_says(call: Event, text: str) -> bool:
    """Only the message counts, since a command may also search for the text or strip it."""
    for step in matching_steps(call.command, "git commit"):
        said = " ".join(step.words)
        if "-" in step.words:  # It is read from a here-document.
            said = call.command.partition("<<")[2]
        if text.lower() in said.lower():
            return True
    return False
