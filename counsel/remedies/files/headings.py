"""Where in an instruction file a new rule goes."""

import re
from typing import NamedTuple

from counsel.core.text import content_words
from counsel.remedies.files.lines import lines_of, plain
from counsel.setup.outline import passages

OWN = "Working rules"
_OURS = r"<!-- counsel:.*?<!-- /counsel:.*?-->"
_SUBJECT = 12  # words, at the start of a rule


class Insertion(NamedTuple):
    line: int  # after which it goes
    heading: str = ""  # a new one, if it needs that


def place_for(rule: str, text: str) -> Insertion:
    """The section whose heading the rule names and whose words it shares, or else one of ours."""
    lines = [line.rstrip("\n") for line in lines_of(plain(text))]
    headings = [each for each in passages(plain(text)) if each.kind == "heading"]
    if not headings:
        return Insertion(len(lines))
    levels = [each.level for each in headings]
    has_title = levels[0] == 1 and levels.count(1) == 1  # That one names the whole file.
    fits, own = [], None
    subject, wanted = _stems(" ".join(rule.split()[:_SUBJECT])), _stems(rule)
    for heading, stop in zip(
        headings, [*(h.line for h in headings[1:]), len(lines) + 1], strict=True
    ):
        last = max(n for n in range(heading.line, stop) if lines[n - 1].strip())
        body = re.sub(_OURS, "", "\n".join(lines[heading.last_line : last]), flags=re.S)
        title, shared = _stems(heading.text), wanted & _stems(body)
        if heading.text == OWN:
            own = Insertion(last)
        elif heading.level > has_title and set() < title <= subject and shared - title:
            if "<" in body:  # A tag or a marker may enclose the end of the section.
                continue
            fits.append((len(title), len(shared), last))
    if fits:
        return Insertion(max(fits)[2])
    level = min(levels) + has_title
    return own or Insertion(len(lines), f"{'#' * level} {OWN}")


def _stems(text: str) -> set[str]:
    return {word[:4] for word in content_words(text)}
