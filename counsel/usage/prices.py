"""What a request costs. genai-prices is asked once for each model; the rest is arithmetic."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, time
from typing import TYPE_CHECKING, Any, NamedTuple

from counsel.core.clock import DAY
from counsel.core.events import COUNTS, LOCAL, Request
from counsel.core.patterns import regex
from counsel.core.settings import Price
from counsel.usage import model_names

if TYPE_CHECKING:
    from genai_prices.types import ConditionalPrice, ModelInfo, PriceVariant

_RELEASE_DATE = regex(r"[-@]\d{4}-?\d\d-?\d\d$")

# The library lists only those that are still sold. These cost $30 and $150 for $5 and $25.
_WITHDRAWN_FAST_MODES = {"claude-opus-4-6": 6, "claude-opus-4-7": 6}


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


def rates_for(model: str, overrides: Mapping[str, Price], tier: str = "") -> Rates:
    """The user's price for a model, with or without its release date, or else the listed one."""
    name = model.strip().lower()
    own = {given.strip().lower(): price for given, price in overrides.items()}
    if price := own.get(name) or own.get(_RELEASE_DATE.sub("", name)):
        return [_completed(*(getattr(price, unit) for unit in COUNTS))]
    if model_names.is_relayed(name):
        return []
    if tier == LOCAL or model_names.is_free(name):
        return [_completed(0, 0, 0, 0, 0)]
    if not (listing := next(filter(None, map(_listing, model_names.spellings(name))), None)):
        return []
    tier = "fast" if model_names.is_fast(name) else tier
    return _tier_rates(listing, tier) if tier else _listed_rates(listing)


def _completed(
    input: float, output: float, read: float | None, write: float | None, write_1h: float | None
) -> Rate:
    write = input if write is None else write
    read = input if read is None else read
    return Rate(input, output, read, write, write if write_1h is None else write_1h)


def _listing(name: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    try:
        provider = "aws" if "anthropic." in name else None  # Bedrock has prices of its own.
        return get_snapshot().find_provider_model(name, None, provider, None)[1]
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


def _tier_rates(listing: "ModelInfo", tier: str) -> Rates:
    """A tier that the vendor gives no price for has none: the standard one would be wrong."""
    standard = _listed_rates(listing)
    context = {"speed": tier, "service_tier": "priority" if tier == "fast" else tier}
    variants = [v for v in listing.price_variants or () if v.when.items() <= context.items()]
    if not variants:
        factor = _WITHDRAWN_FAST_MODES.get(listing.id) if tier == "fast" else None
        return [_scaled(rate, factor) for rate in standard] if factor else []
    first = min(starts := {_when(variant).get("since", 0) for variant in variants})
    starts |= {rate.since for rate in standard if rate.since > first}
    rates = [
        rate._replace(since=since)
        for since in sorted(starts, reverse=True)
        for rate in _tiers(listing.get_prices(datetime.fromtimestamp(since / 1000, UTC), context))
    ]
    # The library dates a tier from when it first listed it. Before that, the ratio was the same.
    usual = _tiers(listing.get_prices(datetime.fromtimestamp(first / 1000, UTC)))[-1].input
    return rates + [_scaled(rate, rates[-1].input / usual) for rate in standard if usual]


def _scaled(rate: Rate, factor: float) -> Rate:
    return rate._replace(**{unit: getattr(rate, unit) * factor for unit in COUNTS})


def _when(period: "ConditionalPrice | PriceVariant") -> dict[str, Any]:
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
    given = [getattr(prices, f"{unit}_mtok") for unit in COUNTS]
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
