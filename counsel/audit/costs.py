"""What each file and section of a setup costs in a month, at this user's rate."""

from collections import Counter
from collections.abc import Mapping

from counsel.audit.inspection import Inspection, short_name
from counsel.audit.marks import ContextCost
from counsel.core import clock
from counsel.core.events import Request
from counsel.core.settings import Price
from counsel.setup.token_counts import Weight, weights
from counsel.usage.prices import cost_of, rates_for

_MONTH = 30 * clock.DAY
_LEAST_SPAN = 7 * clock.DAY  # One busy afternoon is no rate.
_SAMPLE = 1000


def costs(seen: Inspection, prices: Mapping[str, Price]) -> list[ContextCost]:
    found = weights(seen.setup, clock.now() - _MONTH)
    rates = _usd_a_token(seen, prices) if found else {}
    return [_priced(weight, rates, seen.readers) for weight in found]


def _priced(weight: Weight, rates: Mapping[str, float], in_use: set[str]) -> ContextCost:
    known = [rates[agent] * tokens for agent, tokens in weight.by_agent.items() if agent in rates]
    return ContextCost(
        short_name(weight.name),
        weight.tokens,
        weight.line,
        bool(weight.by_agent.keys() & in_use if in_use else weight.by_agent),
        round(sum(known), 4) if known else None,
        weight.tokens_before,
        clock.day(weight.before) if weight.before else None,
        [_priced(section, rates, in_use) for section in weight.sections],
    )


def _usd_a_token(seen: Inspection, prices: Mapping[str, Price]) -> dict[str, float]:
    """For one more token at the start of every request, for a month."""
    requests: Counter[tuple[str, str, str, int]] = Counter()
    for use in seen.uses:
        for model, tier, *ways in use.requests:
            for way, times in enumerate(ways):
                requests[use.agent, model, tier, way] += times
    if not requests:
        return {}
    span = max(clock.now() - seen.uses[0].started, _LEAST_SPAN)
    rates = {(m, t): rates_for(m, prices, t) for m, t in {key[1:3] for key in requests}}
    usd: dict[str, float] = {}
    for (agent, model, tier, way), times in requests.items():
        empty = Request(0, "", seen.uses[-1].ended, model)
        sample = Request(0, "", empty.at, model, input=_SAMPLE if way == 3 else 0)
        sample.cache_read = _SAMPLE if way == 0 else 0
        sample.cache_write = _SAMPLE if way in (1, 2) else 0
        sample.cache_write_1h = _SAMPLE if way == 2 else 0
        if (cost := cost_of(sample, rates[model, tier])) is not None:
            each = (cost - (cost_of(empty, rates[model, tier]) or 0)) / 1e9 / _SAMPLE
            usd[agent] = usd.get(agent, 0) + each * times * _MONTH / span
    return usd
