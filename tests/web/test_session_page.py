"""One session in Chromium: its edits, its subagents and its events as they arrive."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

from counsel.agents.claude.scripted import ScriptedSession
from counsel.core import clock
from counsel.store.connection import open_store
from counsel.web import throttle
from tests.support.fixes import claude
from tests.support.rollouts import Rollout
from tests.support.served import served
from tests.web.driving import PHONE, chosen, dashboard, detail, fits, go, open_at, tab

SAME = "# an unchanged line\n" * 30


def steps(session, many):
    for number in range(many):
        session.prompt(f"step {number}.")
    return session


def save_subagent(world, session, name, at, text):
    helper = ScriptedSession(world.project, at, name, sessionId=session.id, isSidechain=True)
    helper.prompt(text, agentId=name)
    path = world.save(session).with_suffix("") / f"subagents/agent-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(helper.lines()))
    world.store()


def test_each_kind_of_edit_shows_its_removed_and_added_lines(world, visit, expect):
    file = {"file_path": f"{world.project}/cart.py"}
    edits = [
        {"old_string": "b = 1", "new_string": "b = 2"},
        {"old_string": "--c", "new_string": ""},
    ]
    session = world.session(name="edits").call("Write", file | {"content": "first = 0"})
    session.call("Edit", file | {"old_string": f"{SAME}a = 1", "new_string": f"{SAME}a = 2"})
    world.save(session.call("MultiEdit", file | {"edits": edits}).read("only_read.py"))
    patch = "*** Begin Patch\n*** Update File: tax.py\n@@\n same\n-low\n+high\n*** End Patch"
    Rollout(world, id="patches").prompt("Tax").call("apply_patch", patch, "Success.").save()
    changes = ["+first = 0", "-a = 1", "+a = 2", "-b = 1", "+b = 2", "---c"]

    # As the first release left it: the edits are on record without their lines.
    world.store().execute("UPDATE events SET diff = ''")
    open_store().execute("UPDATE sources SET version = '1'")
    page = visit("/sessions/edits?view=files")
    expect(page.get_by_label("Changed files").get_by_role("button")).to_have_text(
        ["cart.py3 changes"]
    )
    expect(page.locator(".file .diff :is(.added, .removed)")).to_have_text(changes)
    page.locator(".file .evidence a").nth(1).click()
    expect(detail(page).locator(".diff span")).to_have_text(["-a = 1", "+a = 2"])
    expect(detail(page)).not_to_contain_text("unchanged")
    open_at(page, "/sessions/patches?view=files")
    expect(page.locator(".file .diff span")).to_have_text(["-low", "+high"])

    printed = world.run("show", "edits", "--file", "cart.py").stdout.splitlines()
    assert [line.strip() for line in printed if line.strip()[0] in "-+"] == changes
    assert "```diff\n-low\n+high\n```" in world.run("show", "patches", "--markdown").stdout


def test_a_file_is_not_mixed_with_its_namesake_and_shows_when_tapped(world, visit, expect):
    session = world.session(name="go").edit("client.go", "top").edit("unstable/client.go", "deep")
    world.save(session)
    page = visit("/sessions/go?file=client.go")
    expect(page.locator(".file .added")).to_have_text(["+top"])
    page.set_viewport_size(PHONE)
    page.get_by_label("Changed files").get_by_role("button", name="unstable").click()
    expect(page.locator(".file .added")).to_have_text(["+deep"])
    expect(page.locator(".file .added")).to_be_in_viewport()
    assert fits(page)


def test_a_late_event_moves_neither_the_selection_nor_the_rows_in_view(world, visit, expect):
    session = world.session(name="late")
    start = session.at
    world.save(steps(session, 700))
    page = visit("/sessions/late?view=live")
    events = page.get_by_role("listbox")
    events.get_by_text("step 697.").click()
    save_subagent(world, session, "one", start, "an early task")
    expect(page.get_by_text("701 events")).to_be_visible()
    expect(chosen(page)).to_contain_text("step 697.")
    expect(detail(page)).to_contain_text("step 697.")

    events.evaluate("list => list.scrollTop = 32 * 101")
    expect(events.get_by_text("step 105.")).to_be_in_viewport()
    # In one step, since a row's element is used again for another event when the rows move.
    place = """list => [...list.querySelectorAll("[role=option]")]
        .find(row => row.textContent.includes("step 105.")).getBoundingClientRect().top"""
    top = events.evaluate(place)
    save_subagent(world, session, "two", start, "another early task")
    expect(page.get_by_text("702 events")).to_be_visible()
    assert events.evaluate(place) == top
    events.press("j")
    expect(chosen(page)).to_contain_text("step 698.")


def test_the_live_end_outlasts_a_visit_to_the_files(world, visit, expect):
    world.save(session := steps(world.session(name="live").edit("a.py"), 100))
    page = visit("/sessions/live?view=live")
    events = page.get_by_role("listbox")
    for back in (lambda: tab(page, "Events"), page.go_back):
        events.get_by_text("step 97.").click()
        expect(page).to_have_url(re.compile("event="))
        tab(page, "Files")
        world.save(session.prompt(words := f"meanwhile {len(session.records)}"))
        world.store()
        back()
        expect(events.get_by_text(words)).to_be_in_viewport()


def test_times_have_their_day_only_in_a_session_that_spans_days(world, visit, expect):
    world.save(session := world.session(3, name="days").prompt("first"))
    page = visit("/sessions/days?view=events")
    expect(page.locator(".event-row time")).to_have_text(re.compile(r"^[\d:]+$"))
    session.at += clock.DAY
    world.save(session.prompt("second"))
    world.store()
    expect(page.locator(".event-row time").first).to_have_text(re.compile(r"^\w+ \d+, [\d:]+$"))


def test_a_long_session_shows_each_line_and_is_added_up_later(
    world, api, visit, expect, monkeypatch
):
    world.save(session := steps(world.session(name="long"), throttle.LONG_SESSION))
    page = visit("/sessions/long?view=live")
    events, asked = page.get_by_role("listbox"), []
    expect(events.get_by_text(f"step {throttle.LONG_SESSION - 1}.")).to_be_in_viewport()
    page.wait_for_timeout(300)
    page.on("request", lambda request: asked.append(request.url))
    monkeypatch.setattr(throttle, "EVENTS_A_SECOND", 1)
    for words in ("one more", "and another"):
        world.save(session.prompt(words))
        world.store()
        expect(events.get_by_text(words)).to_be_in_viewport()
    assert [url for url in asked if "/events" not in url] == []
    assert api.site.throttle.only_resting_grew(
        api.site.db, since=api.site.throttle.resting(api.site.db)[1]["long"]
    )

    tab(page, "Summary")
    expect(page.locator(".tiles")).to_contain_text("1,000 turns")
    later = time.monotonic() + throttle.MOST_SECONDS
    monkeypatch.setattr(throttle, "monotonic", lambda: later)
    expect(page.locator(".tiles")).to_contain_text("1,002 turns")


def test_two_subagents_of_the_real_claude_are_watched_as_they_work(world, browser, expect):
    def started(name, is_background):
        given = {"description": f"Audit {name}", "prompt": f"TASK-{name}: look at {name}.py"}
        return {"tool": "Agent", "input": given | {"run_in_background": is_background}}

    def work(name):
        wait = f"until [ -e go ]; do sleep 0.1; done; echo FOUND-{name} | tr F B"
        report = [{"text": f"The report on {name}."}]
        yield {"when": f"BOUND-{name}", "reply": report, "tools": True}
        run = [{"tool": "Bash", "input": {"command": wait}}]
        yield {"when": f"TASK-{name}", "reply": run, "tools": True}

    both = {
        "when": "delegate",
        "reply": [started("cart", False), started("tax", True)],
        "tools": True,
    }
    with (
        served(world) as server,
        dashboard(browser, server) as page,
        world.model_api(both, *work("cart"), *work("tax")),
        ThreadPoolExecutor() as pool,
    ):
        go(page, "Sessions")
        run = pool.submit(claude, world, "--allowedTools", "Bash,Agent", prompt="delegate this")
        try:
            page.locator(".session-title").click()
            tab(page, "Subagents")
            cart, tax = (
                page.locator(".subagents > li", has_text=f"Audit {n}") for n in ("cart", "tax")
            )
            for one, name in ((cart, "cart"), (tax, "tax")):
                expect(one).to_contain_text("1 call")
                expect(one.locator(".words")).to_have_text([f"TASK-{name}: look at {name}.py"])
        finally:
            (world.project / "go").touch()
        run.result()
        for one, name in ((cart, "cart"), (tax, "tax")):
            expect(one.locator(".words").last).to_have_text(f"The report on {name}.")
            expect(one.locator("header b")).to_contain_text("$")
        expect(tax).to_contain_text("in the background")

        tax.get_by_role("link", name="Its call").click()
        expect(chosen(page)).to_contain_text("Audit tax")
        expect(detail(page)).to_contain_text("The report on tax.")
        detail(page).get_by_role("link", name="Its events").click()
        rows = ["Audit tax", "TASK-tax", "FOUND-tax", "The report on tax."]
        expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(rows)
        expect(page.get_by_role("listbox")).not_to_contain_text("cart")

    shown = world.json("show")
    assert (
        0
        < sum(one["totals"]["cost_usd"] for one in shown["subagents"])
        < shown["totals"]["cost_usd"]
    )
    assert re.search(r"Audit cart +The report on cart\.", world.run("show").stdout)
    followed = world.run("show", "--subagent", shown["subagents"][0]["id"][-6:]).stdout
    assert "FOUND-cart" in followed and "FOUND-tax" not in followed
