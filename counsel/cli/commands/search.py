from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json, warn
from counsel.cli.search_results import (
    FreeText,
    Part,
    embed_aloud,
    given_text,
    limit_option,
    show,
    with_resume,
)
from counsel.cli.stores import synced_store
from counsel.core.errors import CounselError
from counsel.core.text import count, one_line
from counsel.search.hits import Hit, Snippet, search, update_index
from counsel.store.connection import Store
from counsel.store.search import SORTS, Within


@click.command("search", cls=FreeText)
@click.argument("query", nargs=-1, required=True)
@filter_options
@click.option(
    "--in",
    "sorts",
    multiple=True,
    type=click.Choice(SORTS, case_sensitive=False),
    help="Only this kind of event. Can be repeated.",
)
@click.option("--keywords", is_flag=True, help="Leave out search by meaning, when that is on.")
@limit_option(10)
@json_option
def command(
    query: tuple[str, ...],
    sorts: tuple[str, ...],
    keywords: bool,
    limit: int,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find prompts, replies, commands, paths and errors in every session.

    QUERY is any text: words, a path, an error, a question or a session's id. "Double quotes" keep
    words together, and - reads the query from stdin.
    """
    text = given_text(query)
    db, settings = synced_store(meanwhile=update_index)
    within = Within(chosen_filters(db, filters), sorts)
    model = "" if keywords else _ready(db, settings.semantic_model)
    hits = search(db, text, within, limit=limit, model=model)
    if as_json:
        print_json([with_resume(hit.as_json(), hit.session) for hit in hits])
    elif not hits:
        warn("Nothing matches.")
    else:
        for hit in hits:
            _show(hit)


def _ready(db: Store, model: str) -> str:
    """The model, with all embedded that is new; or "" if it cannot be used."""
    try:
        if model:
            embed_aloud(db, model)
    except CounselError as error:
        warn(f"Keywords only: {error.message} {error.hint}")
        return ""
    return model


def _show(hit: Hit) -> None:
    notes = [count(hit.matches, "match", "matches")] if hit.matches > len(hit.passages) else []
    notes += [f"without: {one_line(', '.join(hit.missing), 60)}"] if hit.missing else []
    notes += [] if hit.matches else ["by meaning"]
    rows = [(passage.kind, _highlighted(passage)) for passage in hit.passages]
    show(hit.session, hit.passages[0].at, "  ".join(notes), rows)


def _highlighted(passage: Snippet) -> list[Part]:
    parts: list[Part] = []
    place = 0
    for start, end in passage.highlights:
        parts += [passage.text[place:start], (passage.text[start:end], "bold yellow")]
        place = end
    return [*parts, passage.text[place:]]
