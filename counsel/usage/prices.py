"""What a request costs. genai-prices is asked once for each model; the rest is arithmetic."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, time
from typing import TYPE_CHECKING, Any, NamedTuple

from counsel.core.clock import DAY
from counsel.core.events import Request
from counsel.core.settings import Price

if TYPE_CHECKING:
    from genai_prices.types import ConditionalPrice, ModelInfo

_RELEASE_DATE = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")
_UNITS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


class Rate(NamedTuple):
    """Dollars for a million tokens, and the requests that they apply to."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    fee: float = 0.0  # dollars for a thousand requests
    above: int = -1  # tokens of context
    since: int = 0
    opens: int = 0  # with `lasts`, a part of each UTC day
    lasts: int = DAY


# The first rate that applies is the one charged. A model with none has no price.
Rates = list[Rate]
Pricer = Callable[[Request], int | None]


def cost_of(request: Request, rates: Rates) -> int | None:
    """In billionths of a dollar, so that sums are the same in any order."""
    context = request.input + request.cache_read + request.cache_write
    for rate in rates:
        is_due = request.at >= rate.since and (request.at - rate.opens) % DAY < rate.lasts
        if is_due and context > rate.above:
            long_lived = min(request.cache_write_1h, request.cache_write)
            millionths = (
                request.input * rate.input
                + request.output * rate.output
                + request.cache_read * rate.cache_read
                + (request.cache_write - long_lived) * rate.cache_write
                + long_lived * rate.cache_write_1h
            )
            return round(millionths * 1e3 + rate.fee * 1e6)
    return None


def rates_for(model: str, overrides: Mapping[str, Price]) -> Rates:
    """The user's price for a model, with or without its release date, or else the listed one."""
    name = model.strip().lower()
    own = {given.strip().lower(): price for given, price in overrides.items()}
    if price := own.get(name) or own.get(_RELEASE_DATE.sub("", name)):
        return [_completed(*(getattr(price, unit) for unit in _UNITS))]
    listing = _listing(name)
    return _listed_rates(listing) if listing else []


def _completed(
    input: float, output: float, read: float | None, write: float | None, write_1h: float | None
) -> Rate:
    write = input if write is None else write
    read = input if read is None else read
    return Rate(input, output, read, write, write if write_1h is None else write_1h)


def _listing(name: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    # Gateways put the vendor in front, and Bedrock has names and prices of its own.
    bare = name.rpartition("/")[2].removesuffix("[1m]")
    try:
        provider = "aws" if "anthropic." in bare else None
        return get_snapshot().find_provider_model(bare, None, provider, None)[1]
    except LookupError:
        return None


def _listed_rates(listing: "ModelInfo") -> Rates:
    if not isinstance(listing.prices, list):
        return _tiers(listing.prices)
    rates = [
        rate._replace(**_when(period))
        for period in reversed(listing.prices)
        for rate in _tiers(period.prices)
    ]
    # The library falls back on the first period when none applies.
    return rates + _tiers(listing.prices[0].prices) if listing.prices else []


def _when(period: "ConditionalPrice") -> dict[str, Any]:
    from genai_prices.types import StartDateConstraint

    if (limit := period.constraint) is None:
        return {}
    if isinstance(limit, StartDateConstraint):
        return {"since": int(datetime.combine(limit.start_date, time(), UTC).timestamp() * 1000)}
    opens, closes = (
        int(datetime.combine(datetime(1970, 1, 1), at, at.tzinfo or UTC).timestamp() * 1000)
        for at in (limit.start_time, limit.end_time)
    )
    return {"opens": opens, "lasts": (closes - opens) % DAY}


def _tiers(prices: Any) -> Rates:
    """Longest context first. Crossing a threshold changes the price of the whole request."""
    given = [getattr(prices, f"{unit}_mtok") for unit in _UNITS]
    starts = {tier.start for price in given for tier in getattr(price, "tiers", ())}
    rates = []
    for above in sorted({-1, *starts}, reverse=True):
        input, output, *cache = (_price_above(price, above) for price in given)
        rate = _completed(input or 0.0, output or 0.0, *cache)
        rates.append(rate._replace(fee=float(prices.requests_kcount or 0), above=above))
    return rates


def _price_above(price: Any, context: int) -> float | None:
    if not hasattr(price, "tiers"):
        return None if price is None else float(price)
    reached = [tier.price for tier in price.tiers if tier.start <= context]
    return float(reached[-1] if reached else price.base)
