"""Verification: nothing is shown unless the logs and the repository bear it out."""

import re
from collections.abc import Collection, Iterator

from counsel.advice import harms
from counsel.advice.grounding import Grounds
from counsel.advice.mentions import outside_code
from counsel.advice.proposals import Proposal
from counsel.core.matching.matcher import Matcher
from counsel.core.patterns import regex
from counsel.core.suggestions import LEAST_DAYS, LEAST_SESSIONS, Source
from counsel.core.text import count
from counsel.detect.leads import Tally
from counsel.remedies.agent_hooks import no_hooks_in, without_hooks
from counsel.remedies.facts import Facts
from counsel.remedies.instruction_text import slug
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.remedy import Remedy
from counsel.setup.task_steps import is_transparent
from counsel.store import record

_LONGEST_TITLE = 240
_NUMBER = regex(r"(?<![\w./:#-])\d+(?![\w/:-]|\.\w)")
_TALLY = regex(
    r"(?:\d+|three|four|five|six|seven|eight|nine|ten|dozens?|hundreds)(?: of)?(?: [a-z]+)? "
    r"(?:times|sessions|occasions|turns|prompts)\b|\d ?%|\$\d|\d+ ?(?:次|個 ?session)",
    re.IGNORECASE,
)


def objections_to(proposal: Proposal, facts: Facts) -> list[str]:
    """Why it may not be shown. Only its first remedy is looked at."""
    weak = list(_of_evidence(proposal, facts))
    if weak and (proposal.source != "judged" or not proposal.tally.occurrences):
        return weak
    found = objections_to_remedy(proposal.remedies[0], proposal.tally, facts, proposal.source)
    return [*weak, *_of_wording(proposal, facts), *found]


def objections_to_remedy(remedy: Remedy, tally: Tally, facts: Facts, source: Source) -> list[str]:
    found = [*remedy.objections(facts, tally), *lasting_objections(remedy, facts)]
    if cannot_run(remedy, tally.agents):
        found.append(f"{no_hooks_in(tally.agents, remedy.offer().kind)}, so give another remedy")
    if source == "proven" and isinstance(remedy, Hook) and facts.setup.is_here:
        is_clear = is_transparent(remedy.command, facts.setup.project)
        found += [] if is_clear else [f"code cannot tell all that `{remedy.command}` runs"]
    if source == "proven" and isinstance(remedy, Rule):  # No judge has read it for safety.
        found += harms.of_a_hazard(remedy.text, "a rule")
    # A proof words nothing but what the logs showed it.
    if source == "judged":
        grounds = Grounds(facts, is_strict=remedy.is_strict, may_create=not remedy.standing())
        grounds.is_a_task = remedy.tier == "COPY"
        found += grounds.objections(remedy.prose(), f"/{slug(getattr(remedy, 'name', ''))}")
    return list(dict.fromkeys(found))


def cannot_run(remedy: Remedy, agents: Collection[str]) -> bool:
    """Whether it needs a hook, and none of these agents runs one."""
    return bool(remedy.purpose and agents) and {*without_hooks(agents, remedy.purpose)} == {*agents}


def lasting_objections(remedy: Remedy, facts: Facts) -> Iterator[str]:
    """The objections that still hold once a remedy has been applied."""
    if isinstance(remedy, Hint):
        yield from harms.of_a_hazard(remedy.text, "a hint")  # It is acted on at once.
    if remedy.tier == "WRITE":
        yield from harms.freezes_a_one_off(remedy.prose())
        yield from harms.goes_against_the_owner(remedy.prose(), facts)


def _of_evidence(proposal: Proposal, facts: Facts) -> Iterator[str]:
    tally = proposal.tally
    if proposal.once or proposal.file:
        return
    if not tally.recurs:
        seen = f"{count(len(tally.sessions), 'session')} on {count(tally.days, 'day')}"
        yield f"it cites {seen}, and needs {LEAST_SESSIONS} sessions on {LEAST_DAYS} days"
        return
    # Requests come in bursts, with the work of the day. Only the judge can tell if that is over.
    is_left_to_the_judge = tally.is_of_turns and proposal.source == "judged"
    if not is_left_to_the_judge and has_stopped(tally, facts, proposal.judged_at):
        yield "it has stopped: a week, and many sessions, have passed since its last instance"
    if proposal.matcher:
        matcher = Matcher(**proposal.matcher)  # type: ignore[arg-type]
        cited = record.events_by_id(facts.db, tally.events).values()
        calls = [event for event in cited if event.kind == "call"]
        hits = sum(matcher.matches(call, facts.sessions[call.session].root) for call in calls)
        if not hits or 2 * hits < len(calls):
            yield f"its probe finds only {hits} of the {len(calls)} calls that it cites"


def has_stopped(tally: Tally, facts: Facts, judged_at: int = 0) -> bool:
    """The quiet before `judged_at` does not count, since the judge has weighed it."""
    last = tally.occurrences[-1].at
    starts = (s.started for s in facts.sessions.values() if s.agent in tally.agents)
    return tally.has_stopped([start for start in starts if not last < start <= judged_at])


def _of_wording(proposal: Proposal, facts: Facts) -> Iterator[str]:
    if proposal.source != "judged":
        return
    if not 0 < len(proposal.title) <= _LONGEST_TITLE:
        yield f"its title must be one sentence of at most {_LONGEST_TITLE} characters"
    if proposal.judged_at and (found := _NUMBER.search(outside_code(proposal.title))):
        yield f"its title has the number {found[0]}; if that is no count, put it in backticks"
    yield from objections_to_words(f"{proposal.title}\n{proposal.why}", facts)


def objections_to_words(said: str, facts: Facts) -> Iterator[str]:
    """To what a judge tells the person, as opposed to a remedy."""
    if found := _TALLY.search(said):
        yield f"it counts (“{found[0]}”), which is left to code"
    loose = Grounds(facts, is_strict=False, may_create=True)
    yield from (each for each in loose.objections(said) if "address" in each or "safe" in each)
