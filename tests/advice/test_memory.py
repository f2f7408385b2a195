"""A server reviews and audits for weeks, so neither may leave much behind."""

import gc

import pytest

from counsel.advice.ledger import bring_up_to_date
from counsel.audit.current import audit
from counsel.audit.inspection import Inspection
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.settings import load_settings
from counsel.detect.repeats import Sentence


@pytest.fixture
def no_collection():
    """A command collects cycles so seldom that a server would keep them."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def alive(kind):
    return sum(type(each) is kind for each in gc.get_objects())


def test_each_review_replaces_what_the_last_one_remembered(world, no_collection):
    db, before = world.store(), alive(Sentence)
    for n in range(1, 7):
        world.save(world.session(days_ago=n).prompt(f"Please rename column {n} of the report"))
        sync(db, load_settings())
        bring_up_to_date(db, clock.last_days(30))
    assert alive(Sentence) - before == 6


def test_an_audit_is_freed_as_soon_as_it_is_made(world, no_collection):
    (world.project / "CLAUDE.md").write_text("# Rules\n\nNever run `yarn`.\n")
    world.save(world.session().run("yarn"))
    db, before = world.store(), alive(Inspection)
    sync(db, load_settings())
    found = audit(db, load_settings(), str(world.project), clock.last_days(30))
    assert found.costs
    assert alive(Inspection) == before
