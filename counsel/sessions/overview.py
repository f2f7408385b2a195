"""The whole record at a glance: figures over time, and the top of each grouping."""

from dataclasses import dataclass, fields

from counsel.core.settings import Settings
from counsel.sessions.friction import in_words
from counsel.sessions.refresh import refresh_trails
from counsel.store import usage as rollups
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.usage import Slice
from counsel.usage.figures import Figures, Row, total_of
from counsel.usage.findings import Finding, findings_across
from counsel.usage.recent_results import remembered
from counsel.usage.refresh import refresh
from counsel.usage.report import PERIODS, check_choice, rows_by

_RANKINGS = ("project", "model", "agent", "user", "topic", "skill", "tool")


@dataclass
class Period(Row):
    friction: int = 0


@dataclass
class FrictionKind:
    detector: str
    occurrences: int
    sessions: int
    label: str


@dataclass
class Rest:
    """The rows that a ranking leaves out. Sessions cannot be added up, as one can be in several."""

    rows: int
    cost_usd: float | None
    tokens: int
    unpriced_tokens: int
    uses: int
    failures: int


@dataclass
class Overview:
    totals: Figures
    friction: int
    period: str
    series: list[Period]  # in order; a period with no activity is left out
    friction_kinds: list[FrictionKind]
    projects: list[Row]
    models: list[Row]
    agents: list[Row]
    users: list[Row]
    topics: list[Row]
    skills: list[Row]
    tools: list[Row]
    rest: dict[str, Rest]  # by ranking, for each that was cut short
    findings: list[Finding]


@dataclass
class Choices:
    """Every value that each filter can take."""

    users: list[str]
    agents: list[str]
    projects: list[str]
    models: list[str]
    skills: list[str]


def overview(
    db: Store,
    settings: Settings,
    filters: Filters,
    *,
    skill: str | None = None,
    period: str = "day",
    top: int = 10,
) -> Overview:
    check_choice("period", period, PERIODS)
    refresh(db, settings)
    refresh_trails(db, since=filters.since)
    chosen = Slice(filters, skill)
    question = ("overview", chosen.identity, period, top)
    return remembered(db, question, lambda: _overview(db, chosen, period, top))


def _overview(db: Store, chosen: Slice, period: str, top: int) -> Overview:
    friction = {g.key: g.tally.uses for g in rollups.groups(db, chosen, period, "friction")}
    rows, _ = rows_by(db, chosen, period, None)
    kinds = sorted(rollups.groups(db, chosen, "friction"), key=lambda group: -group.tally.uses)

    ranked = {f"{by}s": _ranked(db, chosen, by) for by in _RANKINGS}
    return Overview(
        total_of(rollups.groups(db, chosen)),
        sum(friction.values()),
        period,
        [Period(**vars(row), friction=friction.get(row.key, 0)) for row in rows],
        [FrictionKind(g.key, g.tally.uses, g.sessions, in_words(g.key)) for g in kinds],
        **{name: every[:top] for name, every in ranked.items()},
        rest={name: _rest(every[top:]) for name, every in ranked.items() if every[top:]},
        findings=findings_across(db, chosen),
    )


def _ranked(db: Store, chosen: Slice, by: str) -> list[Row]:
    """Skills and tools by their uses, and all else by cost."""
    rows, _ = rows_by(db, chosen, by, None)
    if by in ("skill", "tool"):
        return sorted((row for row in rows if row.uses), key=lambda row: -row.uses)
    return [row for row in rows if row.key] if by in ("model", "topic") else rows


def _rest(rows: list[Row]) -> Rest:
    costs = [row.cost_usd for row in rows if row.cost_usd is not None]
    sums = (sum(getattr(row, field.name) for row in rows) for field in fields(Rest)[2:])
    return Rest(len(rows), sum(costs) if costs else None, *sums)


def choices(db: Store, settings: Settings) -> Choices:
    refresh(db, settings)
    names = ("user", "agent", "project", "model", "skill")
    return Choices(*(rollups.known(db, name) for name in names))
