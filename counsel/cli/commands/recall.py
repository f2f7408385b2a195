import os
from collections.abc import Iterator
from typing import Any

import click

from counsel.capture.projects.lookup import project_at
from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json, warn
from counsel.cli.progress import synced_store
from counsel.cli.search_results import FreeText, Row, given_text, limit_option, show, with_resume
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.text import count, one_line
from counsel.search.recall import last_failure, recall
from counsel.store import record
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
    db, _ = synced_store()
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
        show(item.session, item.failed.at, seen, list(_rows(item.as_json())))


def _last_error(db: Store, filters: Filters) -> str:
    here = project_at(db, os.getcwd())
    if filters.project is None and here in record.projects(db):
        filters = filters._replace(project=here)
    if (failed := last_failure(db, filters)) is None:
        raise CounselError("No failure is on record here.", "Give the error: counsel recall TEXT")
    warn(f"The last failure, at {clock.minute(failed.at)}:\n  {one_line(failed.error, 76)}\n")
    return failed.error


def _rows(item: dict[str, Any]) -> Iterator[Row]:
    yield "failed", [item["failed"]]
    yield "error", [(item["error"], "red")]
    if (fix := item["fix"]) is None:
        yield "fix", ["None is recorded: it was not seen to work again."]
        return
    if fix["said"]:
        yield "said", [(fix["said"], "italic")]
    for ran in fix["ran"]:
        yield "ran", [(ran, "bold")]
    if fix["edited"]:
        yield "edited", [(", ".join(fix["edited"]), "bold")]
    if fix["instead"]:
        yield "use", [(fix["instead"], "bold")]
    unchanged = fix["worked"] == item["failed"] and not (
        fix["ran"] or fix["edited"] or fix["instead"]
    )
    again = " (with no recorded change in between)" * unchanged
    yield "worked", [(fix["worked"], "green"), (again, "dim")]
