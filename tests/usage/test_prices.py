from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from hypothesis import given
from hypothesis import strategies as st

from counsel.core import clock
from counsel.core.events import Request
from counsel.core.settings import Price
from counsel.usage.model_sizes import cheaper_than
from counsel.usage.prices import cost_of, rates_for

LISTED = [model.id for provider in providers if provider.model_match for model in provider.models]
CLIFFS = [0, 1, 127_999, 128_001, 200_000, 200_001, 272_000, 272_001, 900_000]
counts = st.integers(0, 150_000)


def by_library(request, provider=None):
    usage = Usage(
        input_tokens=request.input + request.cache_read + request.cache_write,
        output_tokens=request.output,
        cache_read_tokens=request.cache_read,
        cache_write_tokens=request.cache_write,
        cache_write_1h_tokens=request.cache_write_1h,
    )
    at = datetime.fromtimestamp(request.at / 1000, UTC)
    try:
        found = calc_price(usage, request.model, provider_id=provider, genai_request_timestamp=at)
    except LookupError:
        return None
    return pytest.approx(float(found.total_price) * 1e9, abs=1)


def ours(request, overrides=None):
    return cost_of(request, rates_for(request.model, overrides or {}))


def test_every_listed_model_costs_what_the_library_says():
    priced = 0
    for model in (name for name in LISTED if "/" not in name and "anthropic." not in name):
        rates = rates_for(model, {})
        priced += bool(rates)
        for at, context in [("2025-03-01T03:00", 900), ("2026-12-20T17:00", 300_000)]:
            request = Request(0, "", clock.parse(at), model, context, 700, 5_000, 3_000, 1_000)
            assert cost_of(request, rates) == by_library(request), (model, at)
    assert priced > 200


@given(
    st.sampled_from(["claude-opus-4-6", "claude-sonnet-4-5", "gpt-5.6-sol", "deepseek-chat"]),
    st.integers(clock.parse("2025-01-01"), clock.parse("2027-06-01")),
    st.tuples(counts, counts, counts, counts, counts),
)
def test_any_request_at_any_time_costs_what_the_library_says(model, at, tokens):
    fresh, output, read, short, long = tokens
    request = Request(0, "", at, model, fresh, output, read, short + long, long)
    assert ours(request) == by_library(request)


@pytest.mark.parametrize("model", ["claude-opus-4-6", "gpt-5.5", "gemini-2.5-pro"])
def test_the_edges_of_tiers_and_dates_fall_where_the_library_puts_them(model):
    change = clock.parse("2026-03-13")
    for request in (Request(0, "", at, model, n, 9) for n in CLIFFS for at in (change - 1, change)):
        assert ours(request) == by_library(request)


def test_gateway_and_bedrock_names_are_priced():
    def request(model):
        return Request(0, "", clock.parse("2026-06-01"), model, 1000, 1000)

    assert ours(request("Anthropic/Claude-Sonnet-4-5")) == 18_000_000
    bedrock = request("us.anthropic.claude-sonnet-4-5-20250929-v1:0")
    assert ours(bedrock) == by_library(bedrock, "aws") is not None


def test_an_override_covers_dated_releases_and_defaults_its_cache_prices():
    request = Request(0, "", 0, "claude-opus-4-5-20251101", 1, 10, 100, 3000, 2000)
    assert ours(request, {"Claude-Opus-4-5": Price(1, 2)}) == (1 + 20 + 100 + 3000) * 1000
    assert ours(request, {"claude-opus-4": Price(1, 2)}) == ours(request)


@pytest.mark.parametrize(
    "model",
    [
        "claude-opus-4-1",
        "claude-opus-5-5",
        "claude-fable-5",
        "gpt-5.5",
        "gpt-5.6-sol",
        "gpt-6-astra",
    ],
)
def test_the_next_size_down_is_listed_cheaper_and_the_last_step(model):
    large, small = (
        ours(Request(0, "", clock.parse("2026-12-20"), name, 1000, 1000))
        for name in (model, cheaper_than(model))
    )
    assert small < large
    assert cheaper_than(cheaper_than(model)) == ""
