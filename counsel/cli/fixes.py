"""Showing a plan, and carrying it out once the user has agreed."""

from collections.abc import Callable

from counsel.cli.output import confirmed, console, say, styled
from counsel.core.settings import Settings
from counsel.remedies.apply import RUN_SECONDS, carry_out, note_preview
from counsel.remedies.plan import Plan
from counsel.store.connection import Store

_QUESTIONS = {"COPY": "Copy it to the clipboard?", "WRITE": "Write this?", "RUN": "Run this?"}
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red", "": ""}


def apply_aloud(
    db: Store, settings: Settings, plan: Plan, ask: Callable[[str], bool] = confirmed
) -> bool:
    """False when the user declined."""
    number = plan.item.id
    if plan.is_empty:
        note_preview(db, plan)
        if plan.changes:
            say(f"#{number} is already applied. counsel-do {number} --undo takes it out.")
        else:
            say(f"#{number} is already in place, so there is nothing to write.")
        return True
    show_plan(plan)
    done = carry_out(db, settings, plan, lambda: ask(_QUESTIONS[plan.tier]))
    say(done or "Declined. Nothing was changed.")
    if done and plan.tier == "WRITE" and not plan.is_undo:
        measured = "Each sweep now measures it. " if plan.item.probe.can_count else ""
        say(f"{measured}To take it out: counsel-do {number} --undo")
    return done is not None


def show_plan(plan: Plan) -> None:
    out, remedy = console(), plan.remedy
    limit = f", with no shell, for at most {RUN_SECONDS} s" if plan.tier == "RUN" else ""
    out.print(styled((f"#{plan.item.id} ", "bold cyan"), (plan.item.title, "bold")))
    out.print(styled((f"{plan.tier}: {'Undo' if plan.is_undo else remedy.label}{limit}", "dim")))
    if plan.in_words:
        out.print(styled(plan.in_words))
    out.print()
    for line in plan.preview.split("\n"):
        starts = (s for start, s in _DIFF_STYLES.items() if line.startswith(start))
        # Never wrapped, so that what is shown can be copied as it is.
        out.print(styled((line, next(starts) if plan.tier == "WRITE" else "")), soft_wrap=True)
    out.print()
    if remedy.backtest and not plan.is_undo:
        out.print(styled(f"Backtest: it {remedy.backtest.summary}."))
    if plan.note:
        out.print(styled(plan.note))
    if plan.item.is_refused and not plan.is_undo:
        out.print(styled((plan.item.warning, "red")))
