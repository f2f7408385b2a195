"""Showing a plan, and carrying it out once the user has agreed."""

from collections.abc import Callable

from rich.console import RenderableType

from counsel.cli.diffs import diff_block, print_diff
from counsel.cli.output import confirmed, print_blocks, say, styled, verbatim
from counsel.core.settings import Settings
from counsel.remedies.apply import RUN_SECONDS, carry_out, note_preview
from counsel.remedies.plan import Plan
from counsel.store.connection import Store

_QUESTIONS = {"COPY": "Copy it to the clipboard?", "WRITE": "Write this?", "RUN": "Run this?"}


def apply_aloud(
    db: Store, settings: Settings, plan: Plan, ask: Callable[[str], bool] = confirmed
) -> bool:
    """False when the user declined."""
    number = plan.item.id
    if plan.is_empty:
        note_preview(db, plan)
        if plan.changes:
            say(f"#{number} is already applied. counsel do {number} --undo takes it out.")
        else:
            say(f"#{number} is already in place, so there is nothing to write.")
        return True
    show_plan(plan)
    done = carry_out(db, settings, plan, lambda: ask(_QUESTIONS[plan.tier]))
    say(done or "Declined. Nothing was changed.")
    if done and plan.tier == "WRITE" and not plan.is_undo:
        measured = "Each sweep now measures it. " if plan.item.probe.can_count else ""
        say(f"{measured}To take it out: counsel do {number} --undo")
    return done is not None


def show_plan(plan: Plan) -> None:
    head, _, *notes = plan_blocks(plan)
    print_blocks(head)
    if plan.tier == "WRITE":
        print_diff(plan.preview)
    else:
        verbatim(f"{plan.preview}\n")  # so that it can be copied as it is
    if notes:
        print_blocks(*notes)


def plan_blocks(plan: Plan) -> list[RenderableType]:
    """Its heading, its preview, and any notes."""
    remedy = plan.remedy
    limit = f", with no shell, for at most {RUN_SECONDS} s" if plan.tier == "RUN" else ""
    head = styled(
        (f"#{plan.item.id} ", "bold cyan"),
        (f"{plan.item.title}\n", "bold"),
        (f"{plan.tier}: {'Undo' if plan.is_undo else remedy.label}{limit}\n", "dim"),
        f"{plan.in_words}\n" if plan.in_words else "",
    )
    preview = diff_block(plan.preview) if plan.tier == "WRITE" else styled(f"{plan.preview}\n")
    blocks: list[RenderableType] = [head, preview]
    if remedy.backtest and not plan.is_undo:
        blocks.append(styled(f"Backtest: it {remedy.backtest.summary}."))
    if plan.note:
        blocks.append(styled(plan.note))
    if plan.item.is_refused and not plan.is_undo:
        blocks.append(styled((plan.item.warning, "red")))
    return blocks
