"""The whole record at a glance: figures over time, and the top of each grouping."""

from dataclasses import dataclass

from counsel.core.settings import Settings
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


@dataclass
class Period(Row):
    friction: int = 0


@dataclass
class FrictionKind:
    detector: str
    occurrences: int
    sessions: int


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

    def best(by: str) -> list[Row]:
        return rows_by(db, chosen, by, top)[0]

    return Overview(
        total_of(rollups.groups(db, chosen)),
        sum(friction.values()),
        period,
        [Period(**vars(row), friction=friction.get(row.key, 0)) for row in rows],
        [FrictionKind(group.key, group.tally.uses, group.sessions) for group in kinds],
        projects=best("project"),
        models=best("model"),
        agents=best("agent"),
        users=best("user"),
        topics=best("topic"),
        skills=best("skill"),
        tools=best("tool"),
        findings=findings_across(db, chosen),
    )


def choices(db: Store, settings: Settings) -> Choices:
    refresh(db, settings)
    names = ("user", "agent", "project", "model", "skill")
    return Choices(*(rollups.known(db, name) for name in names))
