"""The verdict against simulated users whose friction goes on, but in other words.

Each user's events go through the real detectors and the real count, and are checked every day.
"""

import random
from collections import Counter
from types import SimpleNamespace

import msgspec
import pytest

from counsel.advice.rates import RateChange, period
from counsel.advice.recurrences import friction_of
from counsel.core.clock import DAY
from counsel.core.events import Event, Session
from counsel.core.suggestions import Probe, Suggestion
from counsel.detect import episodes, repeats
from counsel.detect.leads import History, Tally
from counsel.detect.signals import Transcript
from counsel.remedies.kinds.rule import Rule
from counsel.setup.project import Setup
from counsel.store.connection import open_store
from counsel.store.signals import Occurrence, Scope
from tests.advice.test_rates import A_DAY, RATE, session

USERS, BEFORE, AFTER = 200, 30, 28
ERRORS = [
    'npm ERR! Missing script: "test"',
    'npm error Missing script: "test"',
    "Error: no script is called test in this package",
    "error Command not found in the workspace",
    "ERR_NO_SCRIPT unknown task",
]
WORDS = "read review comments pull request address valid ones linter afterwards".split()  # noqa: SIM905
OTHER_WORDS = """check feedback remarks branch handle real points formatter finally inspect notes
    change resolve genuine items style then study threads patch""".split()  # noqa: SIM905
WORK = """cart coupon field checkout invoice export button layout migration query cache login
    review branch check change""".split()  # noqa: SIM905


def failing_command(rng):
    """The error is reworded twice, at any time from ten days before the fix."""
    changes = [rng.uniform(BEFORE - 10, BEFORE + 10) for _ in range(2)]
    errors = rng.sample(ERRORS, 3)

    def events(day):
        drift = sum(day > change for change in changes)
        shell = {"kind": "call", "tool": "Bash", "action": "test"}
        command = rng.choice(["npm test", "npm run test"]) if drift else "npm test"
        failure = {"outcome": "failed", "error": errors[drift], "output": errors[drift]}
        cure = [shell | {"text": "npm run test:unit", "outcome": "ok", "output": "4 passed"}]
        return [shell | failure | {"text": command}, *(cure if rng.random() < 0.7 else ())]

    return events


def repeated_request(rng):
    """From the fix on, each telling is shuffled, and swaps up to 3 of its 10 words for good."""
    words = list(WORDS)

    def events(day):
        if day >= BEFORE:
            for place in rng.sample(range(len(words)), rng.randint(0, 3)):
                words[place] = rng.choice(OTHER_WORDS)
            rng.shuffle(words)
        return [{"kind": "prompt", "text": " ".join(words)}]

    return events


def history(rng, habit, rate_after):
    """A user's sessions, each with its events and its opportunities."""
    friction, number = habit(rng), 0
    for place in range((BEFORE + AFTER) * A_DAY):
        day, at = place / A_DAY, place * DAY // A_DAY
        chances, hits = session(rng, RATE if day < BEFORE else rate_after)
        made = [fields for _ in range(hits) for fields in friction(day)]
        if rng.random() < 0.2:
            made.append({"kind": "prompt", "text": " ".join(rng.sample(WORK, 6))})
        events = [Event(str(place), at=at + n, id=number + n + 1, **f) for n, f in enumerate(made)]
        number += len(events)
        yield Session(str(place), "claude-code", at, at), events, chances


def leads_in(sessions):
    turns = [event for _, events, _ in sessions for event in events if event.is_turn]
    seen = History(Setup(None, ""), {each.id: each for each, _, _ in sessions}, turns, None)
    for each, events, _ in sessions:
        for signal in episodes.signals(Transcript(each, events)):
            found = (each.id, "", each.agent, signal.detector, signal.subject, signal.event.id)
            facts = msgspec.json.encode(signal.facts).decode()
            occurrence = Occurrence(*found, signal.event.at, 0, 1, 0, 0, facts)
            seen.signals.setdefault(signal.detector, []).append(occurrence)
    return seen, [*episodes.leads(seen), *repeats.leads(seen)]


def is_adopted(db, sessions, kind, count=friction_of):
    fix = BEFORE * A_DAY
    lead = max(
        (e for e in leads_in(sessions[:fix])[1] if e.kind == kind), key=lambda e: len(e.events)
    )
    item = Suggestion("", "", [Rule("").offer()], Probe([lead.key], sorted(lead.events)))
    seen, leads = leads_in(sessions)
    scope = Scope("", [], 0, 0)
    known = SimpleNamespace(db=db, scope=scope, sessions=seen.sessions, turns=seen.turns)
    hits = Counter(o.session for o in count(item, leads, known, BEFORE * DAY).occurrences)
    counted = [(chances, hits[each.id]) for each, _, chances in sessions]
    looks = (period(counted[fix : fix + day * A_DAY]) for day in range(1, AFTER + 1))
    before = period(counted[:fix])
    return any(RateChange(before, look).dropped for look in looks)


def share_adopted(habit, rate_after, users=USERS, **options):
    rng, db = random.Random(2027), open_store()
    kind = "episode" if habit is failing_command else "repeat"
    histories = (list(history(rng, habit, rate_after)) for _ in range(users))
    share = sum(is_adopted(db, sessions, kind, **options) for sessions in histories) / users
    print(f"{habit.__name__}, {rate_after / RATE:.0%} of the rate: {share:.1%} adopted")
    return share


def by_wording(item, leads, known, fix):
    return Tally(o for lead in leads if lead.key in item.probe.leads for o in lead.occurrences)


@pytest.mark.parametrize("habit", [failing_command, repeated_request])
def test_drift_is_seldom_taken_for_a_cure_and_a_cure_is_still_seen(world, habit):
    assert share_adopted(habit, RATE) <= 0.05
    assert share_adopted(habit, RATE * 0.1) >= 0.75
    assert share_adopted(habit, RATE, users=30, count=by_wording) > 0.5
