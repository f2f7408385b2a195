"""Tokens, cost and time, by any grouping."""

from collections import Counter
from dataclasses import dataclass

from counsel.core.errors import CounselError
from counsel.core.projects import project_name
from counsel.core.settings import Settings
from counsel.store import usage as rollups
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.usage import Slice
from counsel.usage.figures import Figures, Row, dearest_first, row_of, total_of
from counsel.usage.findings import Finding, findings_across
from counsel.usage.recent_results import remembered
from counsel.usage.refresh import refresh

PERIODS = ("day", "week", "month")
GROUPINGS = (*PERIODS, "project", "model", "agent", "user", "session", "skill", "tool", "topic")
_NAMELESS = {"tool": "(no tool)", "model": "(no model)"}


@dataclass
class Usage:
    by: str
    since: str | None  # the first and last days that the filters let through
    until: str | None
    totals: Figures
    rows: list[Row]  # periods in order; anything else dearest first
    omitted_rows: int
    findings: list[Finding]


def usage(
    db: Store,
    settings: Settings,
    filters: Filters,
    by: str = "day",
    *,
    skill: str | None = None,
    limit: int | None = None,
) -> Usage:
    """`limit` keeps the latest periods or the dearest rows. The totals are always of all."""
    check_choice("grouping", by, GROUPINGS)
    refresh(db, settings)
    chosen = Slice(filters, skill)
    return remembered(
        db, ("usage", chosen.identity, by, limit), lambda: _usage(db, chosen, by, limit)
    )


def _usage(db: Store, chosen: Slice, by: str, limit: int | None) -> Usage:
    totals = total_of(rollups.groups(db, chosen))
    if by == "session":
        rows, possible = _session_rows(db, chosen, limit), totals.sessions
    else:
        rows, possible = rows_by(db, chosen, by, limit)
    findings = findings_across(db, chosen)
    return Usage(
        by, chosen.first_day, chosen.last_day, totals, rows, possible - len(rows), findings
    )


def rows_by(db: Store, chosen: Slice, by: str, limit: int | None) -> tuple[list[Row], int]:
    """The rows within the limit, and how many there are in all."""
    groups = rollups.groups(db, chosen, by)
    kept = groups[::-1][:limit][::-1] if by in PERIODS else dearest_first(groups)[:limit]
    labels = project_labels([group.key for group in groups]) if by == "project" else {}
    nameless = _NAMELESS.get(by, "(unknown)")
    return [row_of(g, labels.get(g.key) or g.key or nameless) for g in kept], len(groups)


def _session_rows(db: Store, chosen: Slice, limit: int | None) -> list[Row]:
    # The index on cost is of whole sessions, which a date or a model may cut.
    is_whole = chosen.on_tallies() == "1"
    ids = rollups.session_ids(db, chosen, "cost", limit if is_whole and limit is not None else -1)
    groups = dearest_first(rollups.session_groups(db, ids, chosen))[:limit]
    names = rollups.session_names(db, [group.key for group in groups])
    return [row_of(group, names.get(group.key, "")) for group in groups]


def project_labels(projects: list[str]) -> dict[str, str]:
    """A project's folder name, or its path where two share a name."""
    names = Counter(map(project_name, projects))
    return {p: project_name(p) if names[project_name(p)] == 1 else p for p in projects}


def check_choice(what: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise CounselError(f"There is no {what} called {given}.", f"Use {', '.join(choices)}.")
