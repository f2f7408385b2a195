"""A remedy that did not work, and the one that is offered after it under the same id."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from counsel.advice.context_cost import always_loads
from counsel.advice.enforcement import enforcement_of
from counsel.advice.proofs.registry import proven
from counsel.advice.savings import gaps_in
from counsel.advice.selection import as_proposal
from counsel.advice.verdict_keys import occasion_of
from counsel.advice.verify import objections_to_remedy
from counsel.core import clock
from counsel.core.suggestions import Probe, Suggestion, Verdict
from counsel.detect.leads import Lead, Tally
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.setup import rules
from counsel.setup.phrasing import plain_probe
from counsel.store import judged_proposals, ledger, signals
from counsel.store.connection import Store
from counsel.store.judged_proposals import JudgedProposal, Setback


def send_back(
    db: Store, item: Suggestion, account: str, occasion: str, sessions: Sequence[str] = ()
) -> None:
    """Have the next report or sweep ask the judge for a better remedy than the one that is up.

    `account` tells the judge what happened. It is asked once for each `occasion`. Only a judge that
    may see the suggestion's sessions is asked, and also `sessions`, if the account draws on more.
    """
    is_verdict = bool(item.verdict) and occasion == occasion_of(db, item)
    setback = Setback(item.id, item.step, occasion, account, list(sessions), is_verdict)
    earlier = judged_proposals.after_setback(db, item.id)
    if earlier and (then := earlier.setback):
        # What a fix did in real work outweighs any other account of it.
        is_outweighed = then.is_verdict and not is_verdict and then.holds_for(item)
        if is_outweighed or (then.step, then.occasion) == (item.step, occasion):
            return
    with db.writing():
        if earlier:
            judged_proposals.delete(db, earlier.id)
        # A judged proposal lasts only while one of its sessions is on record.
        own = item.session_ids[-9:] or signals.session_ids(db, item.project)
        asked = JudgedProposal("", "", {}, Probe(), 1, sorted(own)[:9], stage="asked")
        judged_proposals.save(db, item.project, replace(asked, setback=setback))


def account_of(db: Store, item: Suggestion, verdict: Verdict) -> str:
    """It has no counts, which would take in sessions that the judge may not see."""
    day = clock.day(verdict.since)
    start = {
        "not applied": f"It was accepted on {day}, and never applied, unless by hand.",
        "handed over": f"It was handed over on {day}. counsel cannot tell if it was carried out.",
    }.get(item.fix.state, f"It was applied on {day}.")
    gaps = [f"from {clock.day(a)} to {clock.day(b)}" for a, b in gaps_in(db, item) if a < b]
    if item.fix.state == "missing" or item.fix.obstacle:
        start += " It is not in force now: " + (item.fix.obstacle or "it is missing from disk.")
    if gaps and item.fix.state != "not applied":
        start += f" It may not have been in force {', or '.join(gaps[-5:])}."
    elif item.applied and not item.fix.obstacle:
        start += " It has been in force since."
    since = "dropped, and has come back lately" if verdict.relapsed else "has not dropped"
    return f"{start} The friction {since}."


def objections_after(item: Suggestion, remedy: Remedy, facts: Facts) -> Iterator[str]:
    """Why a remedy cannot follow those that were tried."""
    tried, offer = item.remedies[: item.step + 1], remedy.offer()
    if any(offer.fields == each.fields for each in tried):
        yield "that is the remedy that did not work"
    had_words = any(_instructs(remedy_from(each.fields), facts) for each in tried)
    only_adds = not isinstance(remedy, Edit) or all(e.old in e.new for e in remedy.edits)
    if had_words and only_adds and _instructs(remedy, facts):
        yield "where a rule has failed, another rule is no remedy, in whichever file"


def _instructs(remedy: Remedy, facts: Facts) -> bool:
    if isinstance(remedy, Edit):
        return all(each.new and always_loads(each.file, facts) for each in remedy.edits)
    return isinstance(remedy, Rule)


def offer_proven(item: Suggestion, friction: Tally, leads: Sequence[Lead], facts: Facts) -> None:
    """What the logs prove by now, or else the guard or hook that holds the agent to its rule."""
    if item.stronger or not friction.occurrences:
        return
    proofs = proven(leads, facts, item.probe.leads)
    remedies: list[Remedy | None] = [each for proof in proofs for each in proof.remedies]
    if item.remedy.kind == "rule":
        text = item.remedy.text
        remedies.append(enforcement_of(rules.SetupRule("", 0, 0, text, plain_probe(text)), text))
    for remedy in filter(None, remedies):
        if not any(objections_after(item, remedy, facts)) and not objections_to_remedy(
            remedy, friction, facts, "proven"
        ):
            item.remedies.append(remedy.offer(remedy.backtest(facts, friction)))
            ledger.save(facts.db, item)
            return


def offer_judged(item: Suggestion, facts: Facts) -> None:
    """Put the judge's answer next in line, for as long as it passes the checks."""
    db, answer = facts.db, judged_proposals.after_setback(facts.db, item.id)
    if answer is None or answer.setback is None:
        return
    if answer.setback.step != item.step:  # It was taken, or what failed was undone.
        judged_proposals.delete(db, answer.id)
        return
    if answer.stage != "shown" or not (tally := as_proposal(answer, facts, ()).tally).occurrences:
        return
    remedy, place = remedy_from(answer.remedy), item.step + 1
    waiting = [offer for offer in item.remedies[place:] if offer.fields != answer.remedy]
    if reasons := objections_to_remedy(remedy, tally, facts, "judged"):
        judged_proposals.refuse(
            db, item.project, answer, f"Its remedy no longer holds: {reasons[0]}."
        )
    else:
        waiting.insert(0, remedy.offer(remedy.backtest(facts, tally)))
    item.remedies[place:] = waiting
    ledger.save(db, item)
