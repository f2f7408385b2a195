"""Right-sizing and error-rate findings, from the signals that the roll-ups have counted."""

from collections.abc import Iterator
from dataclasses import dataclass

from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.text import count
from counsel.store import usage
from counsel.store.connection import Store
from counsel.store.usage import Group, Slice
from counsel.usage.figures import dollars
from counsel.usage.model_sizes import LEAST_ERROR_RATE, LEAST_SAVING, cheaper_than

_DETECTORS = ("oversized", "tool_errors", "model_errors")
_LEAST_SHARE = 0.05  # of the spend, for a saving to be worth a mention


@dataclass
class Finding:
    detector: str  # oversized, tool_errors or model_errors
    subject: str  # the model or the tool
    text: str
    sessions: int
    saving_usd: float | None = None
    cheaper_model: str | None = None
    error_rate: float | None = None


def findings_across(db: Store, chosen: Slice) -> list[Finding]:
    """Only what recurs, and is worth acting on."""
    found: list[Finding] = []
    for detector in _DETECTORS:
        for group in usage.groups(db, chosen, detector):
            if group.sessions >= LEAST_SESSIONS:
                found += _if_it_matters(db, chosen, detector, group)
    return sorted(found, key=lambda f: (-(f.saving_usd or 0), -(f.error_rate or 0)))


def findings_in(db: Store, session: str) -> list[Finding]:
    return [
        _oversized(group, "This small session")
        if detector == "oversized"
        else _errors(detector, group, group.tally.calls, group.tally.failures, "")
        for detector in _DETECTORS
        for group in usage.session_groups(db, [session], Slice(), "name", detector)
    ]


def _if_it_matters(db: Store, chosen: Slice, detector: str, group: Group) -> Iterator[Finding]:
    if detector == "oversized":
        spend = sum(each.tally.nanos for each in usage.groups(db, chosen))
        if group.tally.nanos >= max(LEAST_SAVING, _LEAST_SHARE * spend):
            yield _oversized(group, count(group.sessions, "small session"))
        return
    calls, failures = usage.calls_of(db, chosen, group.key, detector == "model_errors")
    if calls and failures >= LEAST_ERROR_RATE * calls:
        yield _errors(
            detector, group, calls, failures, f", repeatedly in {group.sessions} sessions"
        )


def _oversized(group: Group, sessions: str) -> Finding:
    cheaper, saving = cheaper_than(group.key), group.tally.nanos / 1e9
    text = (
        f"{sessions} ran on {group.key} with no errors. "
        f"The same tokens cost {dollars(saving)} less on {cheaper}."
    )
    return Finding("oversized", group.key, text, group.sessions, saving, cheaper)


def _errors(detector: str, group: Group, calls: int, failures: int, where: str) -> Finding:
    whose = f"calls to {group.key}" if detector == "tool_errors" else f"tool calls by {group.key}"
    text = f"{failures:,} of {calls:,} {whose} failed ({failures / calls:.0%}){where}."
    return Finding(detector, group.key, text, group.sessions, error_rate=failures / calls)
