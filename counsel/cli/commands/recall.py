from collections.abc import Iterator
from typing import Any

import click

from counsel.cli.options import chosen_filters, current_project, filter_options
from counsel.cli.output import json_option, print_json, warn
from counsel.cli.search_results import FreeText, Row, given_text, limit_option, show, with_resume
from counsel.cli.stores import synced_store
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.remedies.quotes import shortened, whole_call
from counsel.search.hits import update_index
from counsel.search.recall import Recollection, last_failure, recall
from counsel.store.connection import Store
from counsel.store.filters import Filters


@click.command("recall", cls=FreeText)
@click.argument("error", nargs=-1)
@filter_options
@limit_option(3)
@json_option
def command(error: tuple[str, ...], limit: int, as_json: bool, **filters: Any) -> None:
    """Show what fixed this failure before.

    ERROR is a message or a whole traceback; - reads it from stdin. Without one, it is the last
    failure on record in this project.
    """
    text = given_text(error) if error else ""
    db, _ = synced_store(meanwhile=update_index)
    chosen = chosen_filters(db, filters)
    found = recall(db, text or _last_error(db, chosen), chosen, limit)
    if as_json:
        print_json([with_resume(item.as_json(), item.session) for item in found])
        return
    if not found:
        warn("No recorded failure is like that one. `counsel search` looks more widely.")
    for item in found:
        seen = (
            f"in at least {count(len(item.sessions), 'session')}" if len(item.sessions) > 1 else ""
        )
        show(item.session, item.failed.at, seen, list(_rows(item)))


def _last_error(db: Store, filters: Filters) -> str:
    filters = filters._replace(project=filters.project or current_project(db))
    if (failed := last_failure(db, filters)) is None:
        raise CounselError("No failure is on record here.", "Give the error: counsel recall TEXT")
    warn(f"The last failure, at {clock.minute(failed.at)}:\n  {clipped(failed.error, 150)}\n")
    return failed.error


def _rows(item: Recollection) -> Iterator[Row]:
    def short(event: Event, text: str = "", limit: int = 200) -> str:
        return shortened(event, item.session.root, text or whole_call(event), limit)

    yield "failed", [short(item.failed)]
    yield "error", [(short(item.failed, item.error, 240), "red")]
    if item.advice:
        yield "advice", ["#{} {}".format(*item.advice)]
    if (fix := item.fix) is None:
        if not item.advice:
            yield "fix", ["None is recorded: it was not seen to work again."]
        return
    listed = item.as_json()["fix"]
    if fix.said:
        yield "said", [(short(fix.said, fix.said.text, 300), "italic")]
    for ran in listed["ran"]:
        yield "ran", [(short(fix.worked, ran), "bold")]
    if listed["edited"]:
        yield "edited", [(", ".join(short(fix.worked, path) for path in listed["edited"]), "bold")]
    if fix.instead:
        yield "use", [(fix.instead, "bold")]
    is_same = fix.worked.text == item.failed.text and not (fix.changes or fix.instead)
    again = " (with no recorded change in between)" if is_same else ""
    yield "worked", [(short(fix.worked), "green"), (again, "dim")]
