"""Search when there are too many matches to score each one."""

import pytest

from counsel.search.hits import matches_in, search
from counsel.store import upkeep
from counsel.store.filters import Filters
from counsel.store.search import Within


@pytest.fixture(autouse=True)
def every_search_has_many(monkeypatch):
    monkeypatch.setattr("counsel.search.term_counts.FEW", 0)
    monkeypatch.setattr("counsel.search.keywords.SHORTLIST", 2)


@pytest.fixture
def db(world):
    old = world.session(300, name="old").prompt("the walrus test is flaky").reply("a test")
    apart = world.session(name="apart").prompt("walrus")
    for number in range(60):
        apart.reply(f"step {number}")
    others = [
        world.session(1 + number, name=f"usual-{number}").prompt("run the test").reply("done")
        for number in range(12)
    ]
    blog = world.session(200, project=world.root / "blog", name="blog").prompt("test the feed")
    world.save(old, apart.reply("test"), blog.run("make", "no feed", 2), *others)
    world.run("sync")
    return world.store()


def best(db, query, within=None):
    return [hit.session.id for hit in search(db, query, within, limit=1)]


@pytest.mark.parametrize("query", ["walrus test", "why does the walrus test fail to run again?"])
def test_an_old_session_that_is_the_best_match_is_found(db, query):
    assert best(db, query) == ["old"]


def test_of_equals_the_newest_is_first_and_pages_do_not_overlap(db):
    pages = [search(db, "run", limit=2, offset=offset) for offset in range(0, 12, 2)]
    assert [hit.session.id for page in pages for hit in page] == [f"usual-{n}" for n in range(12)]


def test_filters_and_a_projects_name_count_before_the_shortlist_is_made(world, db):
    assert best(db, "test", Within(Filters(project=str(world.root / "blog")))) == ["blog"]
    assert best(db, "test", Within(session="usual-9")) == ["usual-9"]
    assert best(db, "test feed", Within(sorts=["error"])) == ["blog"]
    assert best(db, "blog test") == ["blog"]


def test_counts_stay_true_as_sessions_grow_in_turn_and_others_are_pruned(world, db):
    pair = [world.session(name=name) for name in ("one", "two")]
    for turn in range(3):
        for session in pair:
            world.save(session.prompt(f"narwhal {turn}"))
            world.run("sync")
        assert [hit.matches for hit in search(db, "narwhal")] == [turn + 1] * 2
    upkeep.delete_sessions(db, ["one", "usual-3"])
    assert not db.execute("SELECT 1 FROM stretches WHERE session = 'one'").fetchone()
    assert [(hit.session.id, hit.matches) for hit in search(db, "narwhal")] == [("two", 3)]
    assert matches_in(db, "narwhal", Within(), "two", 10)[1] == 3
