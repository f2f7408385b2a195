"""How much steering a session took, counted under the model that was in charge."""

import re
from collections.abc import Callable, Sequence

from counsel.core.events import Event
from counsel.core.patterns import regex
from counsel.store.rollups import Cell, Tally

FACET = "steering"
INTERRUPT, CORRECTION = "interrupt", "correction"
_OBJECTION = regex(
    r"\W*(?:(?:hmm+|but|ok(?:ay)?|wait|um+)\W+)*"
    r"(?:no+(?:pe)?(?:\s*[,.!]|\s+(?:i|you|it|that|don|not|no)\b)|wrong\b|stop\b(?! the)|undo\b"
    r"|revert (?:that|this|it)|do ?n[o']?t\b|not (?:that|like|what)|i (?:said|told|asked|meant)\b"
    r"|(?:that|this|it)(?:'s| is) (?:not|wrong|incorrect|still)|why (?:did|are|would) you"
    r"|you (?:did ?n[o']?t|forgot|missed|broke|should ?n[o']?t|were supposed)"
    r"|(?:it )?still (?:fail|not|broken|does ?n|the same|get)"
    r"|(?:that|it) (?:did|does)(?: no|n')t work"
    r"|不對|不对|不是|不要|錯了|错了|違う|nein\b|non,|não,)",
    re.IGNORECASE,
)


def count_steering(
    cells: dict[Cell, Tally], events: Sequence[Event], place: Callable[[Event], tuple[str, str]]
) -> None:
    """An interrupt or a correction counts against the model that spoke before it."""
    before: tuple[str, str] | None = None
    was_refused = False
    main = [event for event in events if not event.actor]
    for event, following in zip(main, [*(e.kind for e in main[1:]), ""], strict=False):
        here = place(event)
        if event.kind in ("call", "reply"):
            before, was_refused = here, event.outcome == "rejected"
        if event.kind == "call" and event.outcome in ("ok", "failed"):
            cells[FACET, "", *here].calls += 1
            cells[FACET, "", *here].failures += event.outcome == "failed"
        elif event.kind == "interrupt" and before:
            cells[FACET, INTERRUPT, here[0], before[1]].uses += 1
        # A slash command or a handed-over plan is a prompt if it set the agent to work.
        is_answered = event.kind in ("slash", "brief") and following in ("call", "reply")
        if event.kind == "prompt" or is_answered:
            cells[FACET, "", *here].prompts += 1
        if event.is_turn and before and (was_refused or _objects(event)):
            cells[FACET, CORRECTION, here[0], before[1]].uses += 1
            was_refused = False


def _objects(event: Event) -> bool:
    return event.kind == "prompt" and bool(_OBJECTION.match(event.text[:200].replace("’", "'")))
