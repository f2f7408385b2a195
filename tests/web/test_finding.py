"""Searching, filtering and the reports, in Chromium."""

import re
from datetime import datetime, time, timedelta

import pytest

from counsel.core import clock, days
from tests.support.habits import bare_pytest
from tests.support.rollouts import Rollout
from tests.web.driving import PHONE, detail, fits, go, open_at


def tile(page, name):
    return page.locator(".tiles > div", has=page.get_by_text(name, exact=True)).locator("dd").first


def test_typing_at_a_human_pace_and_composing_lose_nothing(world, visit, expect):
    world.save(world.session().prompt("mend convert_sha256.go"), world.session().prompt("公開する"))
    page = visit("/sessions")
    box = page.get_by_role("searchbox")
    box.focus()
    for place, letter in enumerate("convert_sha256.go"):
        page.keyboard.type(letter)
        page.wait_for_timeout(240 + 10 * (place % 7))
    expect(box).to_have_value("convert_sha256.go")
    expect(page.locator(".hit-title")).to_have_text("mend convert_sha256.go")
    page.go_back()
    expect(box).to_have_value("")

    box.focus()
    keyboard = page.context.new_cdp_session(page)
    for text in ("k", "こ", "こう", "こうk", "こうか", "こうかい"):
        end = {"selectionStart": len(text), "selectionEnd": len(text)}
        keyboard.send("Input.imeSetComposition", {"text": text} | end)
        page.wait_for_timeout(280)
    assert "q=" not in page.url
    keyboard.send("Input.insertText", {"text": "公開"})
    expect(page.locator(".hit-title")).to_have_text("公開する")
    expect(box).to_have_value("公開")


def test_every_match_can_be_reached_and_opens_at_its_highlight(world, visit, expect):
    session = world.session().reply(
        "a line of padding\n" * 300 + "the otters sleep\n" + "more\n" * 99
    )
    for number in range(101):
        session.prompt(f"otter {number}")
    world.save(session)
    page = visit("/sessions?q=otter")
    expect(page.locator(".facts")).to_contain_text("102 matches")
    page.get_by_role("button", name="Show all 102").click()
    expect(page.locator(".passages a")).to_have_count(102)
    for size in ({"width": 1280, "height": 720}, PHONE):
        page.set_viewport_size(size)
        page.locator(".passages a", has_text="otters").click()
        expect(detail(page).locator("mark")).to_have_text("otters")
        expect(detail(page).locator("mark")).to_be_in_viewport()
        expect(page.get_by_role("listbox")).to_be_focused()
        page.go_back()
        expect(page.locator(".passages a")).to_have_count(102)


def test_a_model_filter_leaves_out_longer_names_and_back_undoes_it(world, visit, expect):
    for model in ("gpt-5", "gpt-5-codex"):
        Rollout(world).add("turn_context", model=model).prompt(f"ask {model}").reply("Ok", 9).save()
    page = visit("/overview")
    page.get_by_label("model", exact=True).select_option("gpt-5")
    expect(tile(page, "Sessions")).to_have_text("1")
    page.get_by_role("link", name="These sessions").click()
    expect(page.locator(".session-title")).to_have_text(["ask gpt-5"])
    page.get_by_role("searchbox").fill("ask")
    expect(page.locator(".hit-title")).to_have_text(["ask gpt-5"])
    for _ in range(3):
        page.go_back()
    expect(tile(page, "Sessions")).to_have_text("2")


def test_the_last_seven_days_are_the_same_seven_everywhere(world, visit, expect):
    midnight = datetime.combine(days.today(), time())
    for back, hour in ((7, 23.9), (6, 0.1), (0, 0)):
        session = world.session()
        session.at = int((midnight - timedelta(days=back, hours=-hour)).timestamp() * 1000)
        world.save(session.prompt(f"walrus {back}"))
    page = visit("/overview?days=7")
    expect(tile(page, "Sessions")).to_have_text("2")
    expect(page.locator(".chart-bars").first.locator("> div")).to_have_count(7)
    page.get_by_role("link", name="These sessions").click()
    expect(page.locator(".session-title")).to_have_text(["walrus 0", "walrus 6"])
    page.get_by_role("searchbox").fill("walrus")
    expect(page.locator(".hit-title")).to_have_text(["walrus 0", "walrus 6"])


def test_rankings_add_up_and_tools_are_chosen_by_use(world, visit, expect):
    session = world.session(name="tools")
    session.model = "a model with no price"
    for _ in range(5):
        session.call("Cheap", {})
    session.model = "claude-opus-4-5"
    for number in range(10):
        session.call(f"mcp__a_server_with_a_long_name__tool_{number}", {})
        world.save(world.session(project=world.root / f"p{number}").prompt("Hi").reply("Hello"))
    world.save(session)
    page = visit("/overview")
    tools = page.get_by_label("Tools").get_by_role("listitem")
    expect(tools.first).to_have_text("Cheap5 uses")
    expect(tools.last).to_have_text("3 more3 uses")
    costs = page.get_by_label("Projects").locator("li > :last-child").all_inner_texts()
    amounts = [float(text.strip("$+")) for text in (tile(page, "Cost").inner_text(), *costs)]
    assert (len(costs), sum(amounts[1:])) == (9, pytest.approx(amounts[0], abs=0.04))
    page.set_viewport_size(PHONE)
    names = page.locator(".ranking-name > :last-child")
    assert names.evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
    open_at(page, "/sessions/tools")
    expect(page.get_by_label("Tools", exact=True).get_by_role("listitem").last).to_have_text(
        "3 more3 uses"
    )


def test_namesakes_are_told_apart_and_a_session_with_no_title_shows_its_recap(world, visit, expect):
    world.habit(bare_pytest, project=world.root / "work/api")
    world.habit(bare_pytest, days=[4], project=world.root / "play/api")
    world.advice()
    page = visit("/")
    expect(page.locator(".card .facts").first).to_contain_text("of work/api's")
    go(page, "Sessions")
    expect(page.locator(".sessions > li")).to_contain_text(["work/api"] * 3 + ["play/api"])
    recap = world.json("sessions")[0]["recap"]
    expect(page.locator(".session-title").first).to_have_text(recap)
    page.get_by_role("searchbox").fill("pytest")
    page.locator(".hit-title", has_text=recap).first.click()
    expect(page.locator("h1")).to_have_text(recap)


def test_focus_stays_through_a_typed_date_and_follows_a_new_page(world, visit, expect):
    world.save(*(world.session().prompt(f"task {number}") for number in range(51)))
    page = visit("/sessions?days=dates")
    since = page.get_by_label("since")
    since.focus()
    page.keyboard.type("01022020", delay=270)
    expect(page).to_have_url(re.compile("since=2020-01-02"))
    expect(since).to_be_focused()
    page.get_by_role("link", name="Next").press("Enter")
    expect(page.locator(".session-title")).to_have_count(1)
    expect(page.locator("main")).to_be_focused()


def test_limits_and_comparisons_are_those_of_the_commands(world, visit, expect):
    window = {"used_percent": 80, "window_minutes": 300, "resets_at": clock.now() // 1000 + 7200}
    rollout = Rollout(world, days_ago=0.01).prompt("feed the walrus").reply("Fed.", 900)
    rollout.event("token_count", rate_limits={"primary": window}).save()
    for days_ago, code in ((9, 0), (2, 1)):
        for _ in range(6):
            session = world.session(days_ago).prompt("go")
            for _ in range(6):
                session.run("make", "Error" if code else "", code)
            world.save(session)
    page = visit("/limits")
    limit = page.locator(".limit", has_text="codex, 5-hour limit")
    expect(limit).to_contain_text("80% used")
    expect(limit).to_contain_text("At this pace it runs out")
    expect(limit.get_by_role("link", name="feed the walrus")).to_be_visible()
    page.get_by_role("link", name="Compare").click()
    failures = world.json("compare")["measures"][0]
    assert (failures["second"]["value"], failures["verdict"]) == (1, "higher")
    expect(page.get_by_role("row", name="Failed calls")).to_contain_text(
        re.compile("100.0%.*higher")
    )
    page.get_by_label("Compare", exact=True).select_option("Two models")
    expect(page.get_by_role("columnheader").last).to_contain_text("gpt-5")
    page.set_viewport_size(PHONE)
    assert fits(page)
