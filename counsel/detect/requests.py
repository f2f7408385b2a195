"""Chores that the person keeps having to ask for."""

import re
from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.detect.signals import Signal

_LONGEST_PROMPT = 300
_CLAUSE = re.compile(r"[,;!\n。]|\.(?:\s|$)|\b(?:and|then|also|when|once|but)\b|&", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]\w+")
# Words that carry no request, including those of a nudge or a thank-you.
_FILLER = """
    a about again ahead all an any are as at be before bug can change changes continue could did do
    does don done error everything file files fine first fix for forget from go good great have
    here hey hi how if implement in into is issue it its just let lets like ll look looks make md
    me my need new nice no not now of ok okay on one out perfect plan please pls problem proceed re
    remember right should so some sounds still sure thank thanks that the them there these this
    those to too try up us ve want was we well what why will with work working works would yeah yes
    you your
"""
_EMPTY = frozenset(_FILLER.split())
# "update the changelog" and "add a changelog entry" ask for the same thing.
_GENERIC = frozenset(["update", "add", "write", "edit", "entry", "line"])


def repeated_requests(events: Sequence[Event]) -> Iterator[Signal]:
    for event in events:
        if event.kind != "prompt" or not event.is_turn or len(event.text) > _LONGEST_PROMPT:
            continue
        clauses = [clause.strip() for clause in _CLAUSE.split(event.text)]
        asked = {_subject(clause): clause for clause in clauses}
        # A request that rides along with another costs words, but not a turn.
        alone = sum(not _EMPTY.issuperset(_WORD.findall(c.lower())) for c in clauses) == 1
        for subject, clause in asked.items():
            if subject:
                yield Signal("request", subject, event, [event] * alone, {"request": clause})


def _subject(clause: str) -> str:
    if "[Image" in clause or "://" in clause:
        return ""
    words = [word for word in _WORD.findall(clause.lower()) if word not in _EMPTY]
    # A one-word habit, such as "commit", costs nothing.
    if len(words) < 2 and not (words and len(words[0]) >= 6 and not words[0].isascii()):
        return ""
    return " ".join(sorted({word.removesuffix("s") for word in words if word not in _GENERIC}))
