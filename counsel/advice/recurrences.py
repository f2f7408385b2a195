"""Every occurrence of a suggestion's friction, however its error or its phrasing has drifted."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from counsel.advice.proposals import leads_of, overlap
from counsel.advice.selection import occurrences_of
from counsel.core.clock import DAY, MINUTE
from counsel.core.events import Event
from counsel.core.matching.spellings import command_matches
from counsel.core.suggestions import Suggestion
from counsel.core.text import likeness
from counsel.detect.broken_rules import BROKEN_RULE
from counsel.detect.episodes import CHECK, EPISODE, Episode
from counsel.detect.leads import Lead, Tally, occurrence_of
from counsel.remedies.applied import catches
from counsel.remedies.facts import Facts
from counsel.remedies.instruction_text import slug
from counsel.remedies.live.jobs import SECONDS
from counsel.search.query import telling_words
from counsel.store.signals import Occurrence

_ALIKE = 0.5
_MOST_SAMPLES = 30
_LEAST_TO_FOLLOW = 6  # words. From a shorter turn, two steps lead to another subject.
_LATELY = 7 * DAY  # An error may have changed its words just before the fix.


def friction_of(item: Suggestion, leads: Sequence[Lead], facts: Facts, fix: int) -> Tally:
    probe = item.probe
    own = leads_of(probe, leads)
    own += [lead for lead in leads if overlap(lead.events, probe.events, of_both=True) >= _ALIKE]
    tally = Tally([*_matched(item, facts), *(o for lead in own for o in lead.occurrences)])
    if tally.is_of_turns:
        return Tally(_without_the_remedy(_rephrased(tally, facts), item, facts))
    tally = Tally([*_reworded(tally, leads, fix), *tally.occurrences])
    if item.remedy.kind == "hint":
        # A hint comes after the failure, so what it can spare is the search for the fix.
        return Tally(o for o, e in _episodes(tally) if o.calls > 1 or e.way == "none")
    if probe.matcher.get("needs") and "before_commit" in item.remedy.fields.get("when", ""):
        return Tally(_unchecked(tally, catches(facts.db.folder, item.id)))
    return tally


def _matched(item: Suggestion, facts: Facts) -> list[Occurrence]:
    probe, kind = item.probe, item.remedies[0].kind
    if kind in ("repair", "setting") and probe.leads and probe.matcher.keys() == {"commands"}:
        # The command is meant to go on being run. Only the lead can tell when it goes wrong.
        probe = replace(probe, matcher={})
    found = occurrences_of(probe, facts)
    if not any(lead.startswith(f"{BROKEN_RULE}:") for lead in item.probe.leads):
        return found
    # What was done before there was a rule did not break it.
    first = min((o.at for o in found if o.detector == "cited"), default=0)
    return [occurrence for occurrence in found if occurrence.at >= first]


def _unchecked(tally: Tally, checks: list[int]) -> list[Occurrence]:
    """A log does not show the check that our hook ran just before a commit."""
    longest = SECONDS * 1000 + MINUTE
    return [o for o in tally.occurrences if not any(0 <= at - o.at <= longest for at in checks)]


def _episodes(tally: Tally) -> list[tuple[Occurrence, Episode]]:
    return Tally(o for o in tally.occurrences if o.detector in (EPISODE, CHECK)).facts(
        Episode, None
    )


def _reworded(tally: Tally, leads: Sequence[Lead], fix: int) -> list[Occurrence]:
    """The same commands failing in other words: new ones, like ones, or with the same cure."""
    own = [episode for _, episode in _episodes(tally)][-_MOST_SAMPLES:]
    forms, errors = {e.form for e in own}, {e.error for e in own}
    cures = {(e.way, e.right) for e in own if e.right}
    found = []
    for lead in (lead for lead in leads if lead.kind == EPISODE):
        same = [(o, e) for o, e in _episodes(lead) if any(_is_form(e.form, f) for f in forms)]
        if same and (
            same[0][0].at >= fix - _LATELY
            or any((e.way, e.right) in cures for _, e in same)
            or any(likeness(same[0][1].error, error) >= _ALIKE for error in errors)
        ):
            found += [occurrence for occurrence, _ in same]
    return found


def _is_form(one: str, other: str) -> bool:
    return one == other or (command_matches(one, other) and command_matches(other, one))


def _rephrased(tally: Tally, facts: Facts) -> list[Occurrence]:
    """With the turns that have most of the words of one of its own, in whatever order.

    Phrasing drifts by steps, so each turn is also held against the latest that were found.
    """
    words = {turn.id: telling_words(turn.text[:2000]) for turn in facts.turns}
    samples = [own for o in tally.occurrences if len(own := words.get(o.event, set())) > 1]
    samples = samples[:: len(samples) // _MOST_SAMPLES + 1]
    latest: deque[set[str]] = deque(maxlen=_MOST_SAMPLES)
    found = []
    for turn in facts.turns:
        if any(_is_alike(words[turn.id], sample) for sample in chain(samples, latest)):
            found.append(occurrence_of(turn, facts.sessions[turn.session]))
            if len(words[turn.id]) >= _LEAST_TO_FOLLOW:
                latest.append(words[turn.id])
    return [*found, *tally.occurrences]


def _is_alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 1 and 2 * shared >= _ALIKE * (len(one) + len(other))


def _without_the_remedy(
    found: list[Occurrence], item: Suggestion, facts: Facts
) -> list[Occurrence]:
    """Starting the new command is the cure, and not the chore."""
    cures = {turn.id for turn in starts_of(item, facts)}
    return [occurrence for occurrence in found if occurrence.event not in cures]


def starts_of(item: Suggestion, facts: Facts) -> list[Event]:
    """The turns that start its command. In Codex the name can stand anywhere in a prompt."""
    if not (name := slug(item.remedy.fields.get("name", ""))):
        return []
    start = re.compile(rf"(?:^/|\$){name}(?![\w-])", re.ASCII)
    return [turn for turn in facts.turns if start.search(turn.text)]
