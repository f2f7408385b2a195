"""How much steering a session took, counted under the model that was in charge."""

from collections.abc import Callable, Sequence

from counsel.core.events import Event
from counsel.store.rollups import Cell, Rollup

FACET = "steering"
INTERRUPT, CORRECTION = "interrupt", "correction"


def count_steering(
    cells: dict[Cell, Rollup], events: Sequence[Event], place: Callable[[Event], tuple[str, str]]
) -> None:
    """An interrupt or a correction counts against the model that spoke before it.

    A correction is what the person typed after refusing a call. What other words mean is not known.
    """
    before: tuple[str, str] | None = None
    was_refused = False
    main = [event for event in events if not event.actor and event.kind != "hook"]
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
        if event.is_turn and before and was_refused:
            cells[FACET, CORRECTION, here[0], before[1]].uses += 1
            was_refused = False
