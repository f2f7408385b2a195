"""A session is found by its title."""

import pytest


def named(session, title):
    return session.record("custom-title", customTitle=title)


def found(world, *query):
    return [hit["session"] for hit in world.json("search", *query)]


@pytest.mark.parametrize(
    "query", ["zanzibar payroll", "rewriting", "zanz", "Zanzibar cart", "ログイン", "tax form"]
)
def test_a_title_is_matched_as_any_text_is(world, query):
    session = world.session().prompt("tidy the cart")
    world.save(named(session, "Zanzibar payroll rewrite TaxForm ログイン画面"))
    world.save(world.session().prompt("tidy the cart"))
    assert found(world, query) == [session.id]


def test_a_renamed_session_is_found_by_its_new_name_only(world):
    session = named(world.session().prompt("tidy the cart"), "Zanzibar")
    world.save(session)
    (hit,) = world.json("search", "zanzibar")
    assert (hit["kind"], hit["text"], hit["highlights"]) == ("title", "Zanzibar", [[0, 8]])
    world.save(named(session, "Madagascar"))
    assert (found(world, "zanzibar"), found(world, "madagascar")) == ([], [session.id])


def test_a_title_comes_before_a_mention_and_obeys_the_filters(world):
    titled, mention = world.session(5).prompt("tidy"), world.session(0.001).prompt("payroll")
    world.save(named(titled, "Payroll"), mention)
    assert found(world, "payroll") == [titled.id, mention.id]
    assert found(world, "payroll", "--days", 3) == [mention.id]
    assert found(world, "payroll", "--in", "prompt") == [mention.id]
    assert found(world, "payroll", "--agent", "codex") == []
