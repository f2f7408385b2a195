"""A review: gather a project's leads, verify its advice into the ledger, and measure its fixes.

What the judge said is stored, so a review needs no model.
"""

from collections.abc import Collection, Mapping

from counsel.advice import detection, next_remedies
from counsel.advice.context_cost import idleness, tokens_of
from counsel.advice.gathering import facts_in, gather, leads_in_view
from counsel.advice.identity import follow_projects, reconcile
from counsel.advice.lead_lists import keep
from counsel.advice.open_leads import open_leads
from counsel.advice.savings import note_presence, savings_of
from counsel.advice.selection import select
from counsel.advice.verdict_keys import occasion_of
from counsel.advice.verdicts import fixed_at, follow_through
from counsel.advice.warnings import warning_for
from counsel.capture.excluded.denied import withhold_denied
from counsel.core.clock import Window
from counsel.core.suggestions import BASELINE, EVERYWHERE, TAKEN, Suggestion
from counsel.detect.leads import Tally
from counsel.remedies import applied
from counsel.remedies.facts import Facts
from counsel.remedies.share.retirement import follow_shared_fixes
from counsel.setup.project import Setup
from counsel.store import ledger, scores, signals
from counsel.store.connection import Store
from counsel.store.scores import Score


def review_projects(db: Store, window: Window, projects: Mapping[str, bool]) -> None:
    """Review each project. True marks one in which sessions have only grown."""
    with db.writing():
        follow_projects(db)
    setups = _examined(db, window, projects)
    with db.writing(), db.loading():  # The checks go over a project's events again and again.
        # Most new lines hold no friction, and change no advice.
        stirred = signals.take_stirred(db, projects)
        due = [p for p, only_grew in projects.items() if p in stirred or not only_grew]
        # What is for every project comes first, since it makes a project's own advice needless.
        for group in ([p for p in due if p == EVERYWHERE], [p for p in due if p != EVERYWHERE]):
            new = [item for p in group for item in review(facts_in(db, setups[p], window))]
            for item in sorted(new, key=lambda item: -item.score):
                ledger.save(db, item)


def measure(db: Store, window: Window, project: str) -> None:
    """Bring one project's verdicts up to date, and leave its other advice as it is."""
    others = signals.activity(db, window.since) if project == EVERYWHERE else ()
    setup = _examined(db, window, [*others, project])[project]
    with db.writing():
        _measure(facts_in(db, setup, window))


def _examined(db: Store, window: Window, projects: Collection[str]) -> dict[str, Setup]:
    """Find the signals in their new sessions, as far back as any verdict looks."""
    fixes = [fixed_at(db, s) for s in ledger.suggestions(db) if s.status in TAKEN]
    since = min([window.since, *(fix - BASELINE for fix in fixes)])
    withhold_denied(db, projects)
    setups = {project: Setup(db, project) for project in projects}
    detection.refresh(db, {project: setup.rules for project, setup in setups.items()}, since)
    return setups


def review(facts: Facts) -> list[Suggestion]:
    leads = leads_in_view(facts)
    selection = select(facts, leads)
    new = reconcile(facts, selection)
    keep(facts.db, facts.setup.project, list(open_leads(facts, leads, selection.passed)))
    _measure(facts)
    return new


def _measure(facts: Facts) -> None:
    db = facts.db
    follow_shared_fixes(facts)
    own = [item for item in ledger.suggestions(db) if item.project == facts.setup.project]
    for item in own:
        item.fix = applied.fix_of(db, item.id)
        item.warning = warning_for(item, facts)
        ledger.save(db, item)
        next_remedies.offer_judged(item, facts)
        if item.applied and item.status not in TAKEN:
            scores.keep(db, item.id, Score(tokens_of(item, facts)))
    if taken := [item for item in own if item.status in TAKEN]:
        since = min(fixed_at(db, item) for item in taken) - BASELINE
        longer = Facts(db, facts.scope._replace(since=since), facts.setup)
        leads = gather(longer)
        for item in taken:
            friction = follow_through(item, leads, longer)
            _keep_score(item, friction, longer)
            if item.verdict and item.has_failed:
                next_remedies.offer_proven(item, friction, leads, longer)
                account = next_remedies.account_of(db, item, item.verdict)
                next_remedies.send_back(db, item, account, occasion_of(db, item))


def _keep_score(item: Suggestion, friction: Tally, facts: Facts) -> None:
    savings = None
    if verdict := item.verdict:
        note_presence(facts.db, item, verdict.since)
        savings = savings_of(item, verdict, friction, facts) if item.status == "adopted" else None
    score = Score(tokens_of(item, facts), savings, idleness(item, friction, facts))
    scores.keep(facts.db, item.id, score)
