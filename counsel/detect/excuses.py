"""Failures that the agent waves off. Each may differ, so only the excuse shows that they recur."""

from collections.abc import Iterator

from msgspec import Struct

from counsel.core.matching.commands import CHECKS
from counsel.core.patterns import regex
from counsel.core.prefilter import has_any
from counsel.core.text import one_line
from counsel.detect.leads import Family
from counsel.detect.signals import Signal, Transcript

EXCUSE = "excuse"
# English only. In another language, it is for the judge to notice an excuse.
_EXCUSES = {
    "flaky": regex(r"\bflak[ey]|intermittent|passe[sd] (?:on (?:a )?re|in isolation|alone)"),
    "not mine": regex(r"pre-?existing|unrelated to (?:our|my|th)|also fail\w* on ma"),
}
_CLUES = {
    "flaky": ("flak", "intermittent", *(f"passe{x} {y}" for x in "sd" for y in ("on", "in", "al"))),
    "not mine": ("-existing", "preexisting", "unrelated to", "also fail"),
}
_ABOUT_A_CHECK = regex(r"fail|test|error|lint|timeout")
_REACH = 8  # calls


class Excuse(Struct, frozen=True):
    said: str


def signals(transcript: Transcript) -> Iterator[Signal]:
    for thread in transcript.threads:
        calls, seen = [], set()
        for event in thread:
            if event.kind == "call":
                calls.append(event)
            elif event.kind == "reply" and calls:
                for subject, said in _excuses_in(event.text):
                    failed = (
                        c for c in reversed(calls[-_REACH:]) if c.action in CHECKS and c.error
                    )
                    if subject not in seen:
                        seen.add(subject)
                        call = next(failed, calls[-1])
                        yield Signal(EXCUSE, subject, call, [call], Excuse(said))


def _excuses_in(reply: str) -> Iterator[tuple[str, str]]:
    low = reply.lower()
    for subject, words in _EXCUSES.items():
        if has_any(low, _CLUES[subject]) and (found := words.search(low)):
            near = slice(max(0, found.start() - 130), found.end() + 130)
            if _ABOUT_A_CHECK.search(low[near]):
                # The quote starts at a word.
                start = near.start and reply.find(" ", near.start, found.start()) + 1
                quote = reply[max(start, near.start) : near.stop]
                yield subject, one_line("…" * bool(near.start) + quote)


FAMILY = Family(
    lambda history: history.by_subject(EXCUSE),
    {EXCUSE: "failing checks that the agent put down to flakiness, or to code that is not its own"},
    signals,
)
