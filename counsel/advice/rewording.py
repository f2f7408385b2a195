"""The person's own words: rewording a remedy, and adding a rule that counsel did not suggest."""

import shutil

from counsel.advice.enforcement import enforcement_of
from counsel.advice.gathering import facts_in
from counsel.advice.ledger import find, publish
from counsel.advice.suggesting import probe_of_calls, quotes_of
from counsel.agents.registry import USUAL
from counsel.core.clock import DAY, Window, last_days
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.redaction import redact
from counsel.core.suggestions import BASELINE, Backtest, Probe, Suggestion
from counsel.core.text import count, inert
from counsel.core.wrapping import clipped
from counsel.detect.leads import Tally, occurrence_of
from counsel.remedies import applied
from counsel.remedies.agent_hooks import installed_agents
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.registry import remedy_from
from counsel.setup import rules
from counsel.setup.phrasing import plain_probe
from counsel.setup.project import Setup
from counsel.store import ledger as stored
from counsel.store.connection import Store

LONGEST = 10_000


def wording_of(item: Suggestion) -> str:
    """The words that `reword` replaces."""
    remedy = remedy_from(item.remedy.fields)
    if isinstance(remedy, Edit):
        return remedy.edits[0].new
    if not remedy.wording:
        raise CounselError(
            f"Suggestion {item.id} has no words to change: it is a {item.remedy.kind}."
        )
    return str(getattr(remedy, remedy.wording))


def about_wording(item: Suggestion) -> tuple[str, str]:
    """What `wording_of` gives, and what will be done with it."""
    return remedy_from(item.remedy.fields).about_wording()


def reword(db: Store, number: int, text: str) -> Suggestion:
    text = _clean(text)
    with db.writing():
        item = find(db, number)
        if text == wording_of(item).strip():
            return item
        remedy = remedy_from(item.remedy.fields)
        if isinstance(remedy, Edit) and item.fix.state in ("applied", "missing"):
            hint = f"Change that file itself, or first run counsel do {number} --undo"
            raise CounselError(
                f"Suggestion {number} has already been written into your file.", hint
            )
        if isinstance(remedy, Hook):
            _check_command(db, item.project, remedy.command, text)
        # Only a hook does something else for having other words.
        offer = remedy.reworded(text).offer(
            None if isinstance(remedy, Hook) else item.remedy.backtest
        )
        if any(write.step == item.step for write in applied.writes(db, number)):
            offer.lesson = item.remedy.lesson  # The old words hold until the new are written.
        offer.is_reworded, offer.is_everywhere = True, item.remedy.is_everywhere
        item.remedies[item.step] = offer
        if not item.applied:
            item.warning = ""
        stored.save_and_note(db, item, "you reworded it")
    return item


def _check_command(db: Store, project: str, old: str, new: str) -> None:
    """A sentence would fail each time that it was run, and so stop every commit.

    The agent's PATH may have more than ours, so a program that it has run will do.
    """
    facts = facts_in(db, Setup(db, project), last_days(BASELINE // DAY))
    known = {step.program for step in steps(old)}

    def exists(step: Step) -> bool:
        is_here = shutil.which(step.program) or facts.setup.has_path(unquoted(step.words[0]))
        return bool(step.program in known or is_here or facts.runs_of(step.program, well=True))

    if not any(map(exists, steps(new))):
        raise CounselError(
            f"A hook runs a shell command, and `{clipped(new.split()[0], 60)}` is no program here.",
            f"Nothing was changed. It still runs `{old}`.",
        )


def add_rule(db: Store, project: str, window: Window, text: str) -> Suggestion:
    """It is accepted at once. If it is plainly about a command, that is counted too."""
    text = " ".join(_clean(text).split())
    for item in stored.suggestions(db):
        if (item.project, item.source, item.remedies[0].text) == (project, "user", text):
            raise CounselError(
                f"That is already suggestion {item.id}.", f"counsel ledger show {item.id}"
            )
    facts = facts_in(db, Setup(db, project), window)
    rule = rules.SetupRule("", 0, 0, text, plain_probe(text))
    breach = rule.breach
    calls = _breaches(breach, facts) if breach else []
    tally = Tally(occurrence_of(call, facts.sessions[call.session]) for call in calls)
    sessions = count(len(tally.sessions), "session")
    broken = f"broken {count(len(calls), 'time')} in {sessions}" if calls else "never broken"
    tested = Backtest(f"was {broken}", len(calls))
    offers = [Rule(text).offer(tested if breach else None)]
    if stronger := breach and enforcement_of(rule, text):
        offers.append(stronger.offer(stronger.backtest(facts, tally)))
    probe = probe_of_calls(breach, calls) if breach else Probe()
    # It is the person's own, and so is for whichever agent they open here.
    agents = sorted({s.agent for s in facts.sessions.values()} | set(installed_agents()))
    item = Suggestion(
        project,
        f"Your rule: {clipped(text, 160)}",
        offers,
        probe,
        "user",
        session_ids=tally.sessions,
        sessions=len(tally.sessions),
        of_sessions=len(facts.sessions),
        occurrences=len(calls),
        days=tally.days,
        evidence=quotes_of(calls),
        agents=agents or [USUAL],
        status="accepted",
    )
    with db.writing():
        stored.save(db, item, "you added it")
        publish(db)
    return item


def _breaches(breach: Matcher, facts: Facts) -> list[Event]:
    return [call for call in facts.calls(breach) if call.outcome not in ("blocked", "cancelled")]


def _clean(text: str) -> str:
    text = inert(text.removeprefix("\ufeff")).strip()
    if not 0 < len(text) <= LONGEST:
        raise CounselError(f"Give from 1 to {LONGEST:,} characters.", "Nothing was changed.")
    if redact(text) != text:
        raise CounselError("That text seems to hold a secret.", "Name its variable instead.")
    return text
