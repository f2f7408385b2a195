"""Tools for every day: who changed what, what was done, and how much of the plan is left."""

import os
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field

from counsel.core.text import one_line
from counsel.mcp.access import MOST_ROWS, Access, Days, Limit, Offset, page, text_page
from counsel.mcp.tools import Answer, Tool
from counsel.sessions import blame as blaming
from counsel.sessions import standup as writing_up
from counsel.store.connection import Store
from counsel.usage import compare as comparing
from counsel.usage import limits as plans

Side = Annotated[str | None, Field(description="Part of a model's name, or a period.")]


def blame(
    db: Store,
    access: Access,
    target: Annotated[str, Field(description="FILE, FILE:LINE or a commit's hash.")],
    limit: Limit = 5,
    offset: Offset = 0,
) -> Answer:
    """Why code is as it is: the sessions that changed a file or a line, or made a commit, each with
    the prompt that led there. Read on with `events`, around `event`."""
    folder = access.folder or access.project or "."
    found = blaming.blame(db, target, os.path.abspath(folder), only=access.project)
    seen = [item for item in found if access.shows(item.agent, item.project)]
    end = offset + min(limit, MOST_ROWS)
    rows = [
        access.named(db, item.session, item.project)
        | {"at": item.at, "did": item.did, "event": item.events[-1]}
        | {"prompt": one_line(item.prompt, 400), "earlier": one_line(item.earlier_prompt, 400)}
        for item in seen[offset:end]
    ]
    return page("sessions", rows, offset, end < len(seen))


def standup(db: Store, access: Access, days: Days = None, offset: Offset = 0) -> Answer:
    """What was asked, committed, opened as a pull request and left failing, as Markdown. It starts
    at the last working day, unless `days` is given."""
    found = writing_up.standup(db, access.filters(db, days))
    # A terminal command with no project may have run anywhere.
    found.projects = [each for each in found.projects if each.project]
    return text_page(writing_up.as_markdown(found), offset)


def limits(db: Store, access: Access) -> Answer:
    """How much of the user's 5-hour and weekly plan limits is used, and when they reset. Check it
    before large work. `used_percent` is the vendor's figure; `estimated_` fields are not."""
    found = plans.limits(db, access.settings, days=7)
    windows = [
        replace(
            window,
            projects=[s for s in window.projects if access.project in (None, s.project)][:3],
            sessions=[s for s in window.sessions if access.project in (None, s.project)][:3],
        )
        for window in found.windows
    ]
    return asdict(replace(found, windows=windows, hits=found.hits[:5]))


def compare(db: Store, access: Access, first: Side = None, second: Side = None) -> Answer:
    """Two models or two periods (2027-01-01..2027-01-07, 2027-01, last-week): failed calls,
    interrupts, corrections and cost for each prompt, with 95% intervals."""
    return asdict(comparing.compare(db, access.settings, access.filters(db), first, second))


TOOLS: list[Tool] = [blame, standup, limits, compare]
