"""Showing a plan, and carrying it out once the user has agreed."""

import sys
from collections.abc import Callable

from rich.console import RenderableType

from counsel.advice import applying, fixes_by_hand, ledger
from counsel.advice.phrases import measuring, next_command
from counsel.cli.diffs import diff_block, print_diff
from counsel.cli.output import confirmed, print_blocks, say, styled, verbatim
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.remedies.apply import note_preview
from counsel.remedies.handover import Handover, to_a_new_agent
from counsel.remedies.plan import Plan
from counsel.remedies.preview import Preview, preview_of
from counsel.store.connection import Store

_QUESTIONS = {"COPY": "Copy it to the clipboard?", "WRITE": "Write this?", "RUN": "Run this?"}


def at_this_terminal(db: Store, settings: Settings, plan: Plan) -> Plan:
    """An agent is started only for a person. A script gets a repair's text, as it always has."""
    is_attended = all(s and not s.closed and s.isatty() for s in (sys.stdin, sys.stdout))
    return to_a_new_agent(db, settings, plan) if is_attended else plan


def apply_aloud(
    db: Store,
    settings: Settings,
    plan: Plan,
    ask: Callable[[str], bool] = confirmed,
    *,
    full: bool = False,
) -> bool:
    """False when the user declined."""
    if not plan.is_empty:
        show_plan(plan, full=full)
    question = "Start it?" if isinstance(plan, Handover) else _QUESTIONS[plan.tier]
    done = applying.apply(db, settings, plan, lambda: ask(question))
    say(done or "Declined. Nothing was changed.")
    if done and not plan.is_undo:
        _say_what_follows(db, plan)
    return done is not None


def _say_what_follows(db: Store, plan: Plan) -> None:
    item = ledger.find(db, plan.item.id)
    if plan.is_empty:
        if item.has_failed:
            say(f"It has not held. Next: {next_command(item)}")
    elif plan.tier == "WRITE":
        say(f"{measuring(item)} To take it out: counsel do {item.id} --undo")
        if item.milder:
            say(f"The milder remedy is not applied. To see it: counsel do {item.id}")
    elif isinstance(plan, Handover) and item.fix.handed_over and confirmed("Is the repair done?"):
        say(marked_as_done(fixes_by_hand.record(db, item.id)))
    elif item.fix.handed_over or (plan.tier == "COPY" and not item.fix.by_hand):
        say(f"Once it is done: {item.done_command(plan.step)}")


def marked_as_done(item: Suggestion) -> str:
    back = f"To take that back: counsel ledger done {item.id} --undo"
    return f"#{item.id} is marked as done. {measuring(item)} {back}"


def dry_run(db: Store, plan: Plan, *, full: bool = False) -> None:
    if plan.is_empty:
        say(applying.already(plan))
    else:
        show_plan(plan, full=full)
    note_preview(db, plan)


def show_plan(plan: Plan, *, full: bool = False) -> None:
    preview = preview_of(plan, full=full)
    print_blocks(_head(plan, preview))
    if plan.tier != "WRITE":
        verbatim(f"{preview.exact}\n")  # so that it can be copied as it is
    elif preview.exact:
        print_diff(preview.exact)
    if notes := _notes(plan, preview, "counsel do --full"):
        print_blocks(*notes)


def plan_blocks(plan: Plan, in_full: str, *, full: bool) -> list[RenderableType]:
    """`in_full` is what to type to see all of it."""
    preview = preview_of(plan, full=full)
    exact = diff_block(preview.exact) if plan.tier == "WRITE" else styled(f"{preview.exact}\n")
    return [_head(plan, preview), *[exact] * bool(preview.exact), *_notes(plan, preview, in_full)]


def _head(plan: Plan, preview: Preview) -> RenderableType:
    return styled(
        (f"#{plan.item.id} ", "bold cyan"),
        (f"{plan.item.title}\n", "bold"),
        (f"{preview.action}\n", "dim"),
        f"{preview.words}\n" if preview.words else "",
    )


def _notes(plan: Plan, preview: Preview, in_full: str) -> list[RenderableType]:
    rows = [
        (preview.left_out and f"{preview.left_out} {in_full} shows all.", "dim"),
        (preview.notes, ""),
        (plan.item.warning if plan.item.is_refused and not plan.is_undo else "", "red"),
    ]
    return [styled(row) for row in rows if row[0]]
