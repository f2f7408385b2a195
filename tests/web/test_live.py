"""A page that says Live follows all that it shows, and disturbs nobody as it does."""

import json
import os
from unittest import mock

from counsel.core import clock
from counsel.remedies.kinds.rule import Rule
from counsel.store import keys
from counsel.web import sources
from tests.support.fixes import planted, real_project
from tests.support.habits import old_file
from tests.support.served import client, new_key, served
from tests.web.driving import dashboard, go, open_at
from tests.web.test_serving import trace_line


def report(world, percent, resets):
    limits = {"five_hour": {"used_percentage": percent, "resets_at": resets // 1000}}
    world.run("statusline", input=json.dumps({"rate_limits": limits}))


def test_limits_follow_the_status_line_its_setting_and_the_clock(world, visit, expect):
    now = clock.now()
    world.save(world.session(days_ago=0.01).reply("Hello."))
    page = visit("/keys")
    page.clock.install()
    page.reload()
    open_at(page, "/limits")
    advised = page.locator(".command code").inner_text()
    assert advised in world.run("limits").stdout
    assert advised in world.run("statusline", "--setup").stderr
    world.run(*advised.split()[1:], "--agent", "claude-code", "--yes")
    expect(page.locator("main")).to_contain_text("counsel's is set up")
    assert page.locator(".command").count() == 0 and advised not in world.run("limits").stdout

    five_hours, resets = page.locator(".limit").first, now + 30_000
    for percent in (61, 100):
        report(world, percent, resets)
        expect(five_hours).to_contain_text(f"{percent}% used")
    with mock.patch.dict(os.environ, COUNSEL_NOW=clock.iso(now + clock.MINUTE)):
        page.clock.fast_forward(32_000)
        expect(five_hours).to_contain_text("No current figure", timeout=20_000)
    with mock.patch.dict(os.environ, COUNSEL_NOW=clock.iso(now + 8 * clock.DAY)):
        page.clock.fast_forward(60_000)
        expect(page.locator(".empty")).to_contain_text("No request")


def test_a_refresh_keeps_the_words_the_focus_and_the_place(world, visit, expect):
    for number in range(5):
        planted(world, Rule(f"Rule {number}."), status="pending")
    page = visit("/", allowed="503")
    card = page.get_by_role("article", name="Suggestion 5")
    card.get_by_role("button", name="Edit").click()
    page.keyboard.type(" Half a")
    box, height = card.get_by_role("textbox"), card.bounding_box()["y"]
    world.run("ledger", "snooze", 1)
    world.run("ledger", "accept", 2)
    expect(page.get_by_role("table", name="Fixes")).to_be_attached()
    expect(page.locator("h1")).to_have_text("3 suggestions to decide on")
    assert abs(card.bounding_box()["y"] - height) < 2

    busy = {"status": 503, "json": {"error": "The store is busy."}}
    page.route("**/v1/suggestions?*", lambda route: route.fulfill(**busy))
    world.run("ledger", "reopen", 1)
    expect(page.get_by_role("alert")).to_contain_text("busy")
    page.unroute_all()
    world.run("ledger", "reopen", 2)
    expect(page.locator("h1")).to_have_text("5 suggestions to decide on")
    page.keyboard.type(" thought.")
    expect(box).to_have_value("Rule 4. Half a thought.")

    card.get_by_role("link").click()
    page.get_by_role("link", name="All suggestions").click()
    expect(card.get_by_role("link")).to_be_focused()
    expect(box).to_have_value("Rule 4. Half a thought.")


def test_an_opened_trace_the_rules_and_the_keys_are_followed(world, browser, expect):
    trace, other = world.root / "trace.jsonl", world.root / "other.jsonl"
    trace.write_text('{"run": {"id": "first"}}\n' + trace_line("a.py") + "not json\n")
    old_file(other, '{"run": {"id": "second"}}\n' + trace_line("b.py") + '{"toolName": "re')
    real_project(world, {"CONTRIBUTING.md": "- Never run `yarn`.\n"})
    rules = old_file(world.project / "CLAUDE.md", "- Run `make a`.\n- Run `make b`.\n")
    world.save(session := world.session(days_ago=-0.001).run("make a").run("make b").run("yarn"))

    def append(file, text):
        with file.open("a") as growing:
            growing.write(text)

    with served(world, "open", trace) as server, dashboard(browser, server) as page:
        warning, count = page.locator(".bad-lines"), page.get_by_role("link", name="Events")
        expect(warning).to_have_text("In trace.jsonl, 1 line could not be read: line 3.")
        append(trace, "{}\n" + trace_line("new.py"))
        expect(count).to_have_text("Events 3")
        expect(warning).to_contain_text("2 lines could not be read: line 3, 4.")
        trace.unlink()
        expect(warning).to_contain_text("Cannot read")
        expect(page.locator(".live")).to_have_text("Live")

        assert "1 line could not be read: line 3." in world.run("open", other, "--no-open").stderr
        open_at(page, "/sessions/second")
        expect(warning).to_contain_text("In other.jsonl")
        append(other, 'ad", "path": "c.py"}\n')
        expect(count).to_have_text("Events 3")
        expect(warning).to_have_count(0)

        open_at(page, "/rules?project=shop")
        audit = page.locator(".audit")
        expect(audit).to_contain_text("make b")
        world.save(session.run("make a"))
        expect(audit).to_contain_text("Followed 2 times")
        rules.write_text("- Run `make a`.\n")
        expect(audit).not_to_contain_text("make b")
        expect(audit).to_contain_text("Never run yarn")
        (world.project / "CONTRIBUTING.md").write_text("Welcome.\n")
        expect(audit).not_to_contain_text("Never run yarn")

        go(page, "Keys")
        secret, used = new_key("read"), page.locator("[data-label='Last used']")
        expect(used).to_have_text("Never")
        client(server.url, secret).get("/v1/sessions")
        expect(used).not_to_have_text("Never")
    told = (world.root / "server.log").read_text().splitlines()
    assert [line.partition(" could")[0] for line in told[:2]] == [
        "In trace.jsonl, 1 line",
        "In trace.jsonl, 2 lines",
    ]


def test_only_what_was_lately_asked_about_is_watched_and_a_busy_key_is_no_news(world, monkeypatch):
    db, watched, looks = world.store(), sources.Sources(), []
    new_key("read")
    keys.note_use(db, {1: clock.MINUTE})
    watched.watch(db, "a file", looks.append)
    assert watched.look(db) == 0
    keys.note_use(db, {1: clock.MINUTE + 1})
    later = sources.monotonic() + 3600
    monkeypatch.setattr(sources, "monotonic", lambda: later)
    looks.clear()
    assert (watched.look(db), looks) == (0, [])
