"""Fixes that are applied on 1 March, and the weeks that follow."""

from counsel.core.suggestions import Probe, Suggestion
from counsel.store import ledger
from tests.support.fixes import CLAUDE, do
from tests.support.habits import bare_pytest, proper_pytest


def ruled(world, script=bare_pytest):
    """#1 is a rule against friction in half of twenty sessions, with a guard behind it."""
    world.habit(script, range(1, 11))
    world.habit(proper_pytest, range(1, 11))
    world.advice()
    world.run("ledger", "accept", 1)
    do(world, 1)


def without_its_guard(world):
    item = ledger.existing(db := world.store(), 1)
    del item.remedies[1:]
    ledger.save(db, item)


def chore(session, words="Bump the version, write the changelog and tag the release"):
    return session.prompt(words).reply("Done.")


def commanded(world, remedy):
    """A command for a chore that was typed in ten sessions."""
    world.habit(chore, range(1, 11))
    events = [event for event in world.events() if event.text.startswith("Bump")]
    probe = Probe(events=[event.id for event in events], per="turn")
    item = Suggestion(str(world.project), "You dictate each release.", [remedy.offer()], probe)
    item.agents, item.status = [CLAUDE], "accepted"
    ledger.save(world.store(), item)
    do(world, item.id)
    return item.id


def row(world, number=1):
    return next(each for each in world.json("results")["fixes"] if each["id"] == number)
