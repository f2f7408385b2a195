"""Orders that code has no probe for."""

import re

from counsel.audit.inspection import Inspection
from counsel.core.patterns import regex
from counsel.setup.project import SetupFile
from counsel.setup.rules import Rule
from counsel.store import rules as stored

_LONGEST_RULE = 600  # A longer passage is an explanation.
# A probe needs something that a call would show.
_CONCRETE = regex(r"`|\b(?:git|commit|push|merge|rebase|amend|PRs?)|\w[/.]\w", re.I)
_ENGLISH = regex(r"\b(?:the|a|an|to|of|for|in|and|with|is|are|from|by|on|via)\b", re.I)


def unprobed(seen: Inspection) -> list[tuple[SetupFile, Rule]]:
    """Orders with no probe that the judge has not seen. Code cannot tell an order in a foreign
    language from a description, so both count."""
    asked = stored.judged_probes(seen.db)
    found = {
        rule.key: (file, rule)
        for file, rule in seen.rules
        if file.kind in ("instructions", "memory") and file.readers and rule.key not in asked
        if not (rule.can_be_broken or rule.is_example or rule.until)
        if len(rule.text) <= _LONGEST_RULE and _CONCRETE.search(rule.text)
        if rule.is_order or _is_foreign(rule.text)
    }
    return list(found.values())


def _is_foreign(text: str) -> bool:
    return not _ENGLISH.search(text) and any(c.isalpha() and not c.isascii() for c in text)
