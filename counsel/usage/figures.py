"""The figures that every view reports, so that all of them agree."""

from dataclasses import dataclass, field
from typing import Any

from counsel.store.usage import Group
from counsel.usage.activity import seconds_in


@dataclass
class Figures:
    input: int = 0  # excludes cached tokens
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    tokens: int = 0
    cost_usd: float | None = 0.0  # of the tokens that have a price; None when none has
    unpriced_tokens: int = 0
    unpriced_models: list[str] = field(default_factory=list)
    sessions: int = 0
    requests: int = 0
    prompts: int = 0
    calls: int = 0
    failures: int = 0
    active_seconds: int = 0  # time in which sessions overlap counts once


@dataclass
class Row(Figures):
    key: str = ""  # what a filter takes: a day, a project's path, a session's id
    label: str = ""  # the same for people
    uses: int = 0  # of a skill or a tool


def figures_of(group: Group) -> dict[str, Any]:
    tally = group.tally
    return {
        "input": tally.input,
        "output": tally.output,
        "cache_write": tally.cache_write,
        "cache_read": tally.cache_read,
        "tokens": tally.tokens,
        "cost_usd": None if tally.tokens == tally.unpriced else tally.nanos / 1e9,
        "unpriced_tokens": tally.unpriced,
        "unpriced_models": group.unpriced_models,
        "sessions": group.sessions,
        "requests": tally.requests,
        "prompts": tally.prompts,
        "calls": tally.calls,
        "failures": tally.failures,
        "active_seconds": seconds_in(tally.spans),
    }


def total_of(groups: list[Group]) -> Figures:
    """From a query that gives one group, or none."""
    return Figures(**figures_of(groups[0])) if groups else Figures()


def row_of(group: Group, label: str) -> Row:
    return Row(**figures_of(group), key=group.key, label=label, uses=group.tally.uses)


def dearest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda g: (-g.tally.nanos, -g.tally.tokens, -g.tally.calls, g.key))


def dollars(amount: float | None, partial: bool = False) -> str:
    """A `+` says that some tokens have no price."""
    if amount is None:
        return "no price"
    text = "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"
    return f"{text}+" if partial else text


def cost(figures: Figures) -> str:
    if figures.cost_usd is None and not figures.tokens:
        return "no data"
    return dollars(figures.cost_usd, bool(figures.unpriced_tokens))


def duration(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{seconds}s" if seconds < 60 else f"{hours}h {minutes:02}m" if hours else f"{minutes}m"
