"""Bare `counsel`: a short status of the project that you are in."""

from collections.abc import Iterator

from rich.text import Text

from counsel.advice import ledger
from counsel.advice.phrases import next_command
from counsel.agents.registry import agent_name
from counsel.cli.cards import Row, labelled, status_of
from counsel.cli.options import current_project
from counsel.cli.output import print_blocks, styled
from counsel.cli.suggestions import synced_ledger
from counsel.core import clock
from counsel.core.days import the_last
from counsel.core.paths import shown
from counsel.core.projects import project_name
from counsel.core.settings import Settings
from counsel.core.suggestions import TAKEN, Suggestion
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.sessions.listing import list_sessions
from counsel.store import record
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.upkeep.parts import is_set_up
from counsel.usage.limits import fullest_window, window_label

_MOST_LISTED, _LONGEST_TITLE = 3, 160


def print_glance() -> None:
    db, settings = synced_ledger()
    if project := current_project(db):
        head = styled((project_name(project), "bold"), (f"  {shown(project)}", "dim"))
    else:
        head = styled(
            ("All projects", "bold"), ("  (this folder has no sessions on record)", "dim")
        )
    items = ledger.listed(db)
    own = [item for item in items if item.holds_in(project)]
    waiting = [item for item in own if item.is_waiting]
    elsewhere = sum(item.is_waiting for item in items) - len(waiting)
    rows = [
        *_work(db, settings, project),
        *_limits(db),
        *_advice(waiting, elsewhere),
        *_fixes(own),
        *_next(db, bool(waiting or elsewhere), any(item.verdict for item in own)),
    ]
    print_blocks(head, labelled(rows))


def _work(db: Store, settings: Settings, project: str | None) -> Iterator[Row]:
    since = clock.last_days(settings.days).since
    page = list_sessions(db, settings, Filters(project=project, since=since), limit=1)
    yield "Sessions", styled(f"{page.total or 'None'} in {the_last(settings.days)}")
    for last in page.sessions:
        when = f"{clock.minute(clock.parse(last.ended) or 0)} {last.short_id}"
        yield "Latest", styled((when, "dim"), f" {clipped(last.title or last.recap, 42)}")


def _limits(db: Store) -> Iterator[Row]:
    if nearest := fullest_window(db):
        window, resets = window_label(nearest.name, nearest.minutes), clock.minute(nearest.resets)
        used = f"{nearest.used:g}% of {agent_name(nearest.agent)}'s {window} limit"
        yield "Limit", styled(f"{used} is used; it resets {resets}")


def _advice(waiting: list[Suggestion], elsewhere: int) -> Iterator[Row]:
    others = f"; {elsewhere} in other projects" if elsewhere else ""
    pending = count(len(waiting), "suggestion") if waiting else "Nothing"
    yield "Pending", styled((pending, "yellow" if waiting else ""), others)
    for item in waiting[:_MOST_LISTED]:
        yield "", _title(item)


def _fixes(own: list[Suggestion]) -> Iterator[Row]:
    states = [
        "applied" if item.applied and item.status in ("accepted", "dismissed") else status_of(item)
        for item in own
        if item.status in TAKEN or item.applied
    ]
    if states:
        yield "Fixes", styled(", ".join(f"{states.count(s)} {s}" for s in dict.fromkeys(states)))
    for item in own:
        if item.caution:
            yield "Warning", styled((f"#{item.id} {item.caution}", "red"))
        elif item.status in TAKEN and (command := next_command(item)):
            state = status_of(item) if item.applied else item.fix.state
            yield "", styled((f"#{item.id}", "bold cyan"), f" is {state}: ", (command, "bold"))


def _next(db: Store, has_pending: bool, has_verdicts: bool) -> Iterator[Row]:
    steps = [("counsel report", "looks for what keeps going wrong")]
    if has_pending:
        steps = [("counsel review", "goes through what is pending")]
    elif record.is_empty(db):
        steps = [("counsel report --demo", "shows what it finds, on an invented history")]
    if has_verdicts:
        steps.append(("counsel results", "shows whether your fixes work"))
    if not is_set_up(db.folder):
        steps.append(("counsel setup", "adds it to your agents"))
    steps.append(("counsel --help", "lists the commands"))
    widest = max(len(command) for command, _ in steps)
    for place, (command, does) in enumerate(steps):
        yield "" if place else "Next", styled((command.ljust(widest + 2), "bold"), (does, "dim"))


def _title(item: Suggestion) -> Text:
    return styled((f"#{item.id} ", "bold cyan"), clipped(item.title, _LONGEST_TITLE))
