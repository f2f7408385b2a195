from collections.abc import Iterator
from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json, warn
from counsel.cli.progress import synced_store
from counsel.cli.search_results import FreeText, Row, given_text, limit_option, show, with_resume
from counsel.core.text import count
from counsel.search.recall import recall


@click.command("recall", cls=FreeText)
@click.argument("error", nargs=-1, required=True)
@filter_options
@limit_option(3)
@json_option
def command(error: tuple[str, ...], limit: int, as_json: bool, **filters: Any) -> None:
    """Show what fixed this failure before.

    ERROR is a message or a whole traceback; - reads it from stdin.
    """
    text = given_text(error)
    db, _ = synced_store()
    found = recall(db, text, chosen_filters(db, filters), limit)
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
    unchanged = fix["worked"] == item["failed"] and not (fix["ran"] or fix["edited"])
    again = " (with no recorded change in between)" * unchanged
    yield "worked", [(fix["worked"], "green"), (again, "dim")]
