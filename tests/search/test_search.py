"""`counsel search`, by keywords."""

import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.core import clock
from counsel.search.hits import search, update_index
from counsel.store import derived
from tests.support.terminals import ran, record

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3\nSyntaxError: invalid token'
TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


def found(world, *args, **options):
    return [hit["session"] for hit in world.json("search", *args, **options)]


def marked(hit):
    return [hit["text"][start:end] for start, end in hit["highlights"]]


def check_index(db):
    """Raises unless the index holds exactly what the events say."""
    update_index(db)
    db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")


@pytest.fixture
def history(world):
    def named(name, **options):
        return world.session(name=name, **options)

    world.save(
        named("hyphen").prompt("rename foo-bar everywhere").reply("Renamed the migrations."),
        named("apart").prompt("the bar before foo has an error; its syntax is fine"),
        named("path").prompt("tidy it").edit("src/x.py", "def getHTTPResponse(): pass"),
        named("crash").run("python a.py", TRACEBACK, 1),
        named("flag").run("git commit --no-verify -m wip").run("rm -rf build"),
        named("japanese").prompt("ログイン画面でエラーが出るのでOAuthを直してください"),
        named("accents").prompt("le résumé du café, привет, किताब"),
        named("symbols").prompt("use => here 🎉"),
    )
    return world


@pytest.mark.parametrize(
    ("query", "session", "highlights"),
    [
        ("foo-bar", "hyphen", ["foo", "bar"]),
        ("migration", "hyphen", ["migrations"]),
        ("everyw", "hyphen", ["everywhere"]),
        ("src/x.py", "path", ["src", "x", "py"]),
        ("src\\x.py", "path", ["src", "x", "py"]),
        ("http response", "path", ["HTTPResponse"]),
        ("get_http_response", "path", ["getHTTPResponse"]),
        ("syntax error", "crash", ["SyntaxError"]),
        ("syntaxerror", "crash", ["SyntaxError"]),
        ("ＳｙｎｔａｘＥｒｒｏｒ", "crash", ["SyntaxError"]),
        ("“invalid token”", "crash", ["invalid", "token"]),
        ("--no-verify", "flag", ["no", "verify"]),
        ("Where did we rename all of that?", "hyphen", ["rename"]),
        ("エラー", "japanese", ["エラー"]),
        ("画面", "japanese", ["画面"]),
        ("直", "japanese", ["直"]),
        ("oauth", "japanese", ["OAuth"]),
        ("ログインのエラーは？", "japanese", ["ログイン", "エラー"]),
        (unicodedata.normalize("NFD", "ログイン"), "japanese", ["ログイン"]),
        ("resume CAFE", "accents", ["résumé", "café"]),
        ("ПРИВЕТ किताब", "accents", ["привет", "किताब"]),
        ("=>", "symbols", ["=>"]),
        ("🎉", "symbols", ["🎉"]),
    ],
)
def test_what_a_person_types_finds_the_session_and_marks_the_words(
    history, query, session, highlights
):
    hit = history.json("search", query)[0]
    assert (hit["session"], marked(hit)) == (session, highlights)


def test_a_pasted_error_is_found_though_its_details_differ(history):
    paste = "\ufeff" + TRACEBACK.replace("a.py", "/srv/b.py").replace("3", "71")
    assert found(history, "-", input=paste.replace("\n", "\r\n"))[0] == "crash"


def test_words_that_look_like_options_are_words(history):
    assert found(history, "rm", "-rf", "--limit", "1") == ["flag"]


def test_keywords_are_all_wanted_and_a_partial_match_says_what_it_lacks(history):
    assert found(history, "foo rename") == ["hyphen"]
    (hit,) = history.json("search", "tidy zebra")
    assert (hit["session"], hit["missing"]) == ("path", ["zebra"])
    assert found(history, '"bar foo"') == found(history, "src/zebra.py") == []


def test_no_text_is_a_syntax_error(history):
    db = history.store()
    syntax = st.sampled_from([*"\"'*^:(){}-+,\\\0 \ud800ー々\u0301", "AND", "NEAR", "foo", "画"])

    @given(st.one_of(st.text(), st.lists(syntax).map("".join)))
    def any_query(query):
        for hit in search(db, query):
            passage = hit.passages[0]
            assert all(0 <= a < b <= len(passage.text) for a, b in passage.highlights)

    any_query()


def test_a_blank_or_enormous_query_is_refused(history):
    history.run("search", " ", exit=2)
    assert "100,000" in history.run("search", "-", input="x " * 60_000, exit=1).stderr


def test_filters_narrow_it_and_dates_apply_to_each_event(world):
    long_running = world.session(40, name="long").prompt("walrus")
    long_running.at = clock.now() - clock.DAY
    other = world.session(project=world.root / "blog", name="other").run("echo walrus")
    world.save(long_running.prompt("something else"), other)

    assert found(world, "walrus", "--days", 7) == ["other"]
    assert found(world, "walrus", "--project", "shop") == ["long"]
    assert found(world, "walrus", "--in", "command") == ["other"]
    assert found(world, "walrus", "--agent", "codex") == []


def test_a_session_about_a_thing_beats_a_long_one_that_mentions_it(world):
    rambling = world.session(name="rambling").prompt("invoice").reply("rounding")
    for number in range(80):
        rambling.reply(f"step {number}")
    world.save(rambling, world.session(9, name="about").prompt("the invoice has a rounding bug"))
    assert found(world, "invoice rounding") == ["about", "rambling"]


def test_the_text_is_inert_has_no_secret_and_says_how_to_resume(world):
    world.save(world.session(name="abc").prompt(f"walrus \x1b[2J\u202e [bold]x[/] {TOKEN}"))
    shown = world.run("search", "walrus").stdout
    assert "[bold]x[/] [redacted:github-token]" in shown
    assert "\x1b" not in shown and "\u202e" not in shown
    assert f"cd {world.project} && claude --resume abc" in shown
    assert found(world, TOKEN) == []


def test_a_result_that_arrives_after_its_call_was_indexed_is_found(world):
    session = world.session(name="late").run("make walrus", "error: NoSuchTusk", 2)
    log = world.save(session)
    log.write_bytes(session.lines()[0])
    assert (found(world, "walrus"), found(world, "tusk")) == (["late"], [])
    world.save(session.prompt("and a narwhal"))
    assert found(world, "tusk") == found(world, "narwhal") == ["late"]
    check_index(world.store())


def test_a_call_whose_result_comes_in_a_fork_stays_findable(world):
    session = world.session(name="first").run("make walrus", "error: NoSuchTusk", 2)
    log = world.save(session)
    log.write_bytes(session.lines()[0])
    assert found(world, "walrus") == ["first"]
    log.with_name("fork.jsonl").write_bytes(b"".join(session.lines()).replace(b"first", b"fork"))
    assert found(world, "walrus") == found(world, "tusk") == ["first"]


def test_a_repeat_search_indexes_only_what_is_new(history):
    db = history.store()
    search(db, "foo")
    before = db.total_changes
    search(db, "foo")
    assert db.total_changes == before
    db.execute("UPDATE indexed SET sort = 'untouched'")
    history.save(history.session().prompt("narwhal"))
    history.run("search", "narwhal")
    assert db.execute("SELECT count(*) FROM indexed WHERE sort != 'untouched'").fetchone() == (1,)


def test_pruned_text_leaves_the_file_and_a_rebuild_changes_nothing(history):
    history.save(history.session(90).prompt("the zanzibarQuokka plan"))
    assert found(history, "quokka")
    history.run("prune", "--older-than", 50, "--force")
    assert found(history, "quokka") == []
    for name in os.listdir(history.state):
        if (history.state / name).is_file():
            assert b"uokka" not in (history.state / name).read_bytes()
    check_index(db := history.store())
    before = history.json("search", "foo")
    derived.mark_all_stale(db)
    assert history.json("search", "foo") == before
    check_index(db)


def test_the_middle_of_a_terminal_commands_output_is_searched(world):
    filler = "\n".join(f"compiling unit {n}" for n in range(300))
    record(ran("make all", f"{filler}\nlinked libwalrus\n{filler}", 0, cwd=world.project))
    (hit,) = world.json("search", "libwalrus")
    assert (hit["agent"], marked(hit), hit["resume"]) == ("terminal", ["libwalrus"], None)
    check_index(world.store())


def test_an_option_that_was_never_typed_is_not_found_by_its_words(world):
    world.save(world.session().prompt("Verify the dry goods, then run the cache job."))
    for absent in ("--no-verify", "--dry-run", "no_cache"):
        assert world.json("search", absent) == []
    assert world.json("search", "cache_goods")
