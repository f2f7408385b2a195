"""Options that several commands share."""

import os
from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from counsel.capture.projects.lookup import recorded_project_at
from counsel.core.days import day_named
from counsel.core.projects import project_of
from counsel.sessions.filters import filters_from
from counsel.store import record
from counsel.store.connection import Store
from counsel.store.filters import Filters

days_option = click.option(
    "--days", type=click.IntRange(1, 36_500), help="How many days, today included.  [default: 30]"
)
project_option = click.option("--project", metavar="PATH|NAME", help="Only this project.")


def _day(given: str) -> datetime:
    if (day := day_named(given)) is None:
        raise click.BadParameter("give YYYY-MM-DD, today, yesterday or a day of the week.")
    return datetime(day.year, day.month, day.day)


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    """Take these as `**filters`, and pass them to `chosen_filters`."""
    options = [
        click.option("--user", help="Only this user's sessions."),
        click.option("--agent", help="Only this agent, such as claude-code or codex."),
        project_option,
        click.option("--model", help="Only models with this in their name."),
        click.option(
            "--since", type=_day, metavar="DAY", help="From this day: a date, yesterday or monday."
        ),
        click.option("--until", type=_day, metavar="DAY", help="Up to the end of this day."),
        click.option(
            "--days", type=click.IntRange(1, 36_500), help="Only so many days, ending today."
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def current_project(db: Store) -> str | None:
    """The one that the command was typed in, if it has sessions on record."""
    here = recorded_project_at(db, os.getcwd()) or project_of(os.getcwd())
    return here if here in record.projects(db) else None


def chosen_filters(db: Store, given: dict[str, Any]) -> Filters:
    if given["days"] and given["since"]:
        raise click.UsageError("Give --days or --since, not both.")
    return filters_from(db, **given)
