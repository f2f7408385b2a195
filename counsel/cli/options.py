"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from counsel.sessions.filters import filters_from
from counsel.store.connection import Store
from counsel.store.filters import Filters

days_option = click.option(
    "--days", type=click.IntRange(1, 36_500), help="How many days to look back.  [default: 30]"
)
project_option = click.option("--project", metavar="PATH|NAME", help="Only this project.")


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    """Take these as `**filters`, and pass them to `chosen_filters`."""
    date = click.DateTime(["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d"])
    options = [
        click.option("--user", help="Only this user's sessions."),
        click.option("--agent", help="Only this agent, such as claude-code or codex."),
        project_option,
        click.option("--model", help="Only models with this in their name."),
        click.option("--since", type=date, metavar="YYYY-MM-DD", help="From this day."),
        click.option("--until", type=date, metavar="YYYY-MM-DD", help="Up to the end of this day."),
        click.option("--days", type=click.IntRange(1, 36_500), help="Only the last so many days."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def chosen_filters(db: Store, given: dict[str, Any]) -> Filters:
    if given["days"] and given["since"]:
        raise click.UsageError("Give --days or --since, not both.")
    return filters_from(db, **given)
