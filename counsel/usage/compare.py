"""Two models or two periods side by side, with what chance alone could explain."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from counsel.core import clock, days
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.steering import Steering, steering
from counsel.usage import intervals
from counsel.usage.refresh import refresh

LEAST_SESSIONS, LEAST_CHANCES = 5, 30
COST = "cost_per_prompt"
# For each measure: what is counted, and out of what.
_MEASURES = {
    "failed_calls": ("failures", "calls"),
    "interrupts": ("interrupts", "prompts"),
    "corrections": ("corrections", "prompts"),
    COST: ("nanos", "prompts"),
}
_MOST_UNPRICED = 0.05  # of a side's sessions
_PERIODS = (
    "A period is a day, FIRST..LAST, 2027-01, this-week, last-week, this-month or last-month."
)
Verdict = Literal["higher", "lower", "no clear difference", "too little data", "no price"]


@dataclass
class Side:
    label: str
    models: list[str]
    sessions: int
    prompts: int
    calls: int


@dataclass
class Figure:
    value: float | None  # a share from 0 to 1, or dollars
    low: float | None = None  # with `high`, its 95% interval, when there is enough data
    high: float | None = None


@dataclass
class Measure:
    name: str
    first: Figure
    second: Figure
    difference: Figure | None  # the second less the first
    verdict: Verdict  # on the second


@dataclass
class Comparison:
    by: Literal["model", "period"]
    first: Side
    second: Side
    measures: list[Measure]


def compare(
    db: Store,
    settings: Settings,
    filters: Filters,
    first: str | None = None,
    second: str | None = None,
    *,
    whole_names: bool = False,
) -> Comparison:
    """Each side is a period or part of a model's name. By default: the last two runs of 7 days.

    With `whole_names`, the whole name of a model stands for that one alone.
    """
    if first is None and second is None:
        ago = [days.today() - timedelta(days=back) for back in (13, 7, 6, 0)]
        first, second = f"{ago[0]}..{ago[1]}", f"{ago[2]}..{ago[3]}"
    if not (first and first.strip() and second and second.strip()):
        raise CounselError("A comparison needs two models or two periods.", _PERIODS)
    refresh(db, settings)
    rows = [row for row in steering(db, filters) if _is_kept(row, filters)]
    one, other = days.period_named(first), days.period_named(second)
    by: Literal["model", "period"] = "period" if one or other else "model"
    if one and other:
        if one[0] <= other[1] and other[0] <= one[1]:
            raise CounselError("The two periods overlap.", "Give periods with no day in common.")
        labels = ["..".join(dict.fromkeys(map(str, period))) for period in (one, other)]
        sides = [[r for r in rows if str(a) <= r.day <= str(b)] for a, b in (one, other)]
    elif one or other:
        raise CounselError(f"{second if one else first} is not a period.", _PERIODS)
    else:
        labels = [first.strip(), second.strip()]
        is_exact = whole_names and len({*labels} & {row.model for row in rows}) == 2
        models = [{label} for label in labels] if is_exact else _models(rows, *labels)
        sides = [[row for row in rows if row.model in own] for own in models]
    measures = [_measure(name, *sides) for name in _MEASURES]
    return Comparison(by, _side(labels[0], sides[0]), _side(labels[1], sides[1]), measures)


def comparable_models(db: Store, settings: Settings, filters: Filters) -> list[str]:
    """Those that led a session, the most used first. One that only ran subagents has no prompts."""
    refresh(db, settings)
    uses = Counter[str]()
    for row in steering(db, filters):
        if row.model and _is_kept(row, filters):
            uses[row.model] += row.prompts + row.calls
    return [model for model, _ in uses.most_common()]


def _is_kept(row: Steering, filters: Filters) -> bool:
    return (
        (filters.model or "").lower() in row.model.lower()
        and (not filters.is_whole_model or filters.model == row.model)
        and (filters.since is None or row.day >= clock.day(filters.since))
        and (filters.until is None or row.day <= clock.day(filters.until - 1))
    )


def _models(rows: Sequence[Steering], first: str, second: str) -> tuple[set[str], set[str]]:
    """A model that both names fit, as gpt-5.4 fits "gpt-5" too, goes to the longer."""

    def folded(name: str) -> str:
        return re.sub(r"[\s._]", "-", name.lower())

    known = sorted({row.model for row in rows if row.model})
    one, other = ({m for m in known if folded(name) in folded(m)} for name in (first, second))
    if one == other and one:
        raise CounselError(f"{first} and {second} name the same models.", ", ".join(sorted(one)))
    one, other = (one, other - one) if len(one) < len(other) else (one - other, other)
    for name, models in ((first, one), (second, other)):
        if not models:
            hint = f"Models that led a session: {', '.join(known) or 'none yet'}.\n{_PERIODS}"
            raise CounselError(f"{name} is neither a recorded model nor a period.", hint)
    return one, other


def _side(label: str, rows: Sequence[Steering]) -> Side:
    return Side(
        label,
        sorted({row.model for row in rows if row.model}),
        len({row.session for row in rows}),
        sum(row.prompts for row in rows),
        sum(row.calls for row in rows),
    )


def _measure(name: str, first: Sequence[Steering], second: Sequence[Steering]) -> Measure:
    one, other = _figure(name, first), _figure(name, second)
    if name == COST and any(side and _priced(side) is None for side in (first, second)):
        return Measure(name, one[0], other[0], None, "no price")
    if one[1] is None or other[1] is None:
        return Measure(name, one[0], other[0], None, "too little data")
    gap = intervals.difference(one[1], other[1])
    verdict: Verdict = (
        "higher" if gap.low > 0 else "lower" if gap.high < 0 else "no clear difference"
    )
    return Measure(name, one[0], other[0], Figure(*gap), verdict)


def _priced(rows: Sequence[Steering]) -> list[Steering] | None:
    """Without the sessions whose cost is not wholly known; None if those are too many."""
    billed = {row.session for row in rows if row.requests}
    known = billed - {row.session for row in rows if row.unpriced}
    if len(known) < (1 - _MOST_UNPRICED) * len(billed) or not known:
        return None
    return [row for row in rows if row.session in known]


def _figure(name: str, rows: Sequence[Steering]) -> tuple[Figure, intervals.Interval | None]:
    counted, out_of = _MEASURES[name]
    parts, sizes = Counter[int](), Counter[int]()
    for row in (_priced(rows) or ()) if name == COST else rows:
        parts[row.session] += getattr(row, counted)
        sizes[row.session] += getattr(row, out_of)
    unit = 1e9 if name == COST else 1
    pairs = [(parts[s] / unit, size) for s, size in sizes.items() if size or parts[s]]
    if not sizes.total():
        return Figure(None), None
    if len(+sizes) < LEAST_SESSIONS or sizes.total() < LEAST_CHANCES:
        return Figure(parts.total() / unit / sizes.total()), None
    found = intervals.of_amount(pairs) if name == COST else intervals.of_share(pairs)
    return Figure(*found), found
