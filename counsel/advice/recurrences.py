"""Every occurrence of a suggestion's friction, however its error or its phrasing has drifted."""

from collections.abc import Sequence

from counsel.advice.candidates import occurrences_of
from counsel.advice.proposals import leads_of, overlap
from counsel.core.suggestions import Suggestion
from counsel.core.text import content_words
from counsel.detect.episodes import CHECK, EPISODE, Episode
from counsel.detect.leads import Lead, Tally, occurrence_of
from counsel.remedies.instruction_text import slug
from counsel.remedies.known import Known
from counsel.search.query import FILLER
from counsel.store.signals import Occurrence

_FILLER = content_words(" ".join(FILLER))
_ALIKE = 0.5
_MOST_SAMPLES = 30


def friction_of(item: Suggestion, leads: Sequence[Lead], known: Known, fix: int) -> Tally:
    probe = item.probe
    own = leads_of(probe, leads)
    own += [lead for lead in leads if overlap(lead.events, probe.events, of_both=True) >= _ALIKE]
    tally = Tally([*occurrences_of(probe, known), *(o for lead in own for o in lead.occurrences)])
    if tally.is_of_turns:
        return Tally(
            _without_the_remedy([*tally.occurrences, *_rephrased(tally, known)], item, known)
        )
    tally = Tally([*_reworded(tally, leads, fix), *tally.occurrences])
    if item.remedy.kind == "hint":
        # A hint comes after the failure, so what it can spare is the search for the fix.
        lost = [(o, e) for o, e in _episodes(tally) if o.calls > 1 or e.way == "none"]
        return Tally(occurrence for occurrence, _ in lost)
    return tally


def _episodes(tally: Tally) -> list[tuple[Occurrence, Episode]]:
    return Tally(o for o in tally.occurrences if o.detector in (EPISODE, CHECK)).facts(
        Episode, None
    )


def _reworded(tally: Tally, leads: Sequence[Lead], fix: int) -> list[Occurrence]:
    """The same commands, failing with errors that were not seen before the fix."""
    forms = {episode.form for _, episode in _episodes(tally)}
    novel = (lead for lead in leads if lead.kind == EPISODE and lead.occurrences[0].at >= fix)
    return [o for lead in novel for o, episode in _episodes(lead) if episode.form in forms]


def _rephrased(tally: Tally, known: Known) -> list[Occurrence]:
    """Turns that have most of the words of one of its own, in whatever order."""
    words = {turn.id: content_words(turn.text[:2000]) - _FILLER for turn in known.turns}
    samples = [own for o in tally.occurrences if len(own := words.get(o.event, set())) > 1]
    samples = samples[:: len(samples) // _MOST_SAMPLES + 1]
    return [
        occurrence_of(turn, known.sessions[turn.session])
        for turn in known.turns
        if any(_is_alike(words[turn.id], sample) for sample in samples)
    ]


def _is_alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 1 and 2 * shared >= _ALIKE * (len(one) + len(other))


def _without_the_remedy(
    found: list[Occurrence], item: Suggestion, known: Known
) -> list[Occurrence]:
    """Starting the new command is the cure, and not the chore."""
    name = slug(item.remedy.fields.get("name", ""))
    cures = {t.id for t in known.turns if name and t.text.startswith((f"/{name}", f"${name}"))}
    return [occurrence for occurrence in found if occurrence.event not in cures]
