"""Replaying a project's old mistakes against the uncommitted changes to its instructions."""

from collections import Counter
from dataclasses import dataclass, field

from counsel.advice.gathering import facts_in, gather
from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE
from counsel.core.text import content_words
from counsel.core.trials import WORDS
from counsel.detect.episodes import EPISODE
from counsel.remedies.facts import Facts
from counsel.remedies.quotes import quote
from counsel.setup.project import Setup
from counsel.store import ledger, record
from counsel.store.connection import Store
from counsel.trials.changes import UncommittedChanges
from counsel.trials.comparison import ArmComparison
from counsel.trials.scoring import Mistake
from counsel.trials.spending import WITH, WITHOUT, Payments, Person
from counsel.trials.trial import DAYS, mistake_of
from counsel.trials.verdicts import LEAST_MOMENTS, LEAST_PAIRS

_MOMENTS, _MOST_MISTAKES = 3, 8


@dataclass
class ChangesTrial:
    files: list[str]
    pay: Payments
    tried: list[ArmComparison] = field(default_factory=list)
    untried: dict[str, str] = field(default_factory=dict)  # each mistake's title, and why

    @property
    def states(self) -> Counter[str]:
        return Counter(map(state_of, self.tried))

    @property
    def has_passed(self) -> bool:
        """One that stopped half way has not, and nor has one that could try none of them."""
        if self.untried and not self.tried:
            return False
        is_cut_short = self.states["not tried"] or any(each.is_capped for each in self.tried)
        return not (self.states["returns"] or self.states["may return"] or is_cut_short)


def state_of(comparison: ArmComparison) -> str:
    if not comparison.screened:
        return "not tried"
    if not comparison.is_suspect:
        is_shown = any(each.score.outcome == "right" for each in comparison.screened)
        return "stays away" if is_shown else "unclear"
    if (verdict := comparison.verdict[0]) != "unclear":
        return {"hurts": "returns", "helps": "rarer"}.get(verdict, "either way")
    is_worse = comparison.steps(WITH).mistakes > comparison.steps(WITHOUT).mistakes + 1
    return "may return" if is_worse else "unclear"


def try_changes(
    db: Store, settings: Settings, project: str, checkout: str, person: Person, *, again: bool
) -> ChangesTrial:
    """Raises DeclinedError."""
    changes, name = UncommittedChanges(Setup(db, checkout)), key_of(f"changes {project}")
    check = ChangesTrial(changes.names, pay := Payments(db, settings, name, person, again=again))
    if not check.files:
        return check
    facts = facts_in(db, Setup(db, project), clock.last_days(DAYS))
    for mistake in _old_mistakes(facts, changes):
        if len(check.tried) == _MOST_MISTAKES:
            check.untried[mistake.title] = f"only the likeliest {_MOST_MISTAKES} are tried"
            continue
        mistake.learn_from(changes.removed, facts)
        found = pay.moments.usable(pay.moments.before(mistake.instances), changes.arms, _MOMENTS)
        if len(found) >= LEAST_MOMENTS:
            check.tried.append(ArmComparison(pay, mistake, found))
        else:
            reasons = (pay.moments.left_out.get(event.id) for event in mistake.instances)
            check.untried[mistake.title] = next(filter(None, reasons), "it has only one moment")
    moments = [moment for each in check.tried for moment in each.moments]
    tokens = sum(moment.size for moment in moments)
    pay.plan(moments, len(moments), tokens, 2 * LEAST_PAIRS * tokens // max(1, len(moments)))
    for comparison in check.tried:
        comparison.screen()
    return check


def _old_mistakes(facts: Facts, changes: UncommittedChanges) -> list[Mistake]:
    """Those that share the most words with the changed lines come first."""
    db, project = facts.db, facts.setup.project
    words = content_words(f"{changes.removed}\n{changes.added}")
    found: list[tuple[int, Mistake]] = []
    for item in ledger.suggestions(db):
        is_the_agents = any(offer.kind in (*WORDS, "guard", "hook") for offer in item.remedies)
        if item.project in (project, EVERYWHERE) and item.status != "dismissed" and is_the_agents:
            said = " ".join([item.title, *(offer.text for offer in item.remedies)])
            found.append((len(words & content_words(said)), mistake_of(db, item, facts)))
    found += [(len(words), mistake) for mistake in changes.broken_rules(facts)]
    # A failure that the person ended with a line of their own never became a suggestion.
    for lead in (lead for lead in gather(facts) if lead.kind == EPISODE and lead.recurs):
        calls = list(record.events_by_id(db, lead.events).values())
        said = " ".join(f"{call.text} {call.error}" for call in calls[:20])
        if calls and (shared := len(words & content_words(said))):
            found.append((shared, Mistake(f"A call keeps failing: {quote(calls[-1])}", calls)))
    kept, covered = [], set[int]()
    for _, mistake in found:
        mistake.instances = [e for e in mistake.instances if e.session in facts.sessions]
        own = {event.id for event in mistake.instances}
        if 2 * len(own & covered) < len(own):
            kept.append(mistake)
            covered |= own
    return [m for _, m in sorted(found, key=lambda pair: -pair[0]) if any(m is k for k in kept)]
