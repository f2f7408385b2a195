"""The dashboard in Chromium."""

from freezegun import freeze_time

from counsel.core import clock
from counsel.core.events import SHELL, TERMINAL, Event, Session
from counsel.store import terminal
from tests.support.habits import bare_pytest, proper_pytest
from tests.support.served import client, served
from tests.web.driving import PHONE, dashboard, fits, go, tab

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_every_page_works_on_real_logs(world, real_logs, browser, expect):
    world.lay_out(real_logs / "context-evaluator")
    first = world.advice()[0]
    cited = first["evidence"][0]
    with served(world) as server, dashboard(browser, server) as page:
        expect(page.locator(".live")).to_have_text("Live")
        assert page.url == f"{server.url}/"
        card = page.get_by_role("article", name=f"Suggestion {first['id']}", exact=True)
        card.get_by_role("button", name="Accept").click()
        expect(card.locator(".diff")).to_contain_text(first["remedy"]["text"][:30])
        card.locator(".command").get_by_role("button").click()
        assert page.evaluate("navigator.clipboard.readText()") == f"counsel do {first['id']}"
        assert world.json("ledger", "show", first["id"])["status"] == "accepted"

        card.locator(".evidence a").first.click()
        assert page.url == f"{server.url}/sessions/{cited['session']}?event={cited['event']}"
        chosen = page.locator("[role=option][aria-selected=true]")
        for _ in ("followed", "bookmarked"):
            expect(chosen).to_contain_text(cited["quote"].partition(" → ")[0][:20])
            expect(chosen).to_be_in_viewport()
            expect(page.get_by_label("Event", exact=True)).to_contain_text("failed")
            page.reload()

        world.run("ledger", "add", "Be brief.", "--everywhere")  # An edit is a lesson once written.
        page.set_viewport_size({"width": 380, "height": 800})
        page.emulate_media(color_scheme="dark")
        for move, name, content in [
            (tab, "Files", ".file .evidence a"),
            (tab, "Summary", ".figures tbody tr"),
            (go, "Rules", ".rules .badge.bad"),
            (go, "Lessons", ".lessons pre"),
            (go, "Overview", ".chart-bars i"),
            (go, "Keys", ".empty"),
            (go, "API", ".routes summary"),
            (go, "Counsel", ".card.accepted"),
            (go, "Sessions", ".session-title"),
        ]:
            move(page, name)
            expect(page.locator(content).first).to_be_visible()
            assert fits(page), name
        page.keyboard.press("/")
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.keyboard.type("changelog")
        page.locator(".passages a:has(mark)").first.click()
        expect(page.get_by_label("Event", exact=True)).to_contain_text(
            "changelog", ignore_case=True
        )
        page.goto(f"{server.url}/suggestions/{first['id']}")
        expect(page.locator(".history")).to_contain_text("accepted")
        assert fits(page)


def test_markup_in_a_log_stays_text(world, browser, expect):
    def hostile(session):
        session.model = MARKUP
        session.prompt(f"{MARKUP} \u202eevil", gitBranch=MARKUP).edit(f"{MARKUP}.py")
        session.run(f"pytest -k '{MARKUP}'", "bash: pytest: command not found", 127)
        return session.run(f"uv run pytest -k '{MARKUP}'", "4 passed").reply(MARKUP)

    world.habit(hostile, project=world.root / "<b onclick=alert(3)>shop")
    with served(world) as server, dashboard(browser, server) as page:

        def is_text(selector):
            expect(page.locator(selector).first).to_contain_text("<img src=x")
            assert page.locator("main :is(script, img[src=x], [onerror], [onclick])").count() == 0
            assert "\u202e" not in page.locator("main").inner_text()

        is_text(".evidence")
        go(page, "Overview")
        is_text(".rankings")
        page.goto(f"{server.url}/sessions?q=onerror")
        is_text(".passages")
        page.locator(".hit-title").first.click()
        is_text("h1")
        tab(page, "Files")
        is_text(".file h2")
        tab(page, "Events")
        is_text(".event .words")


def test_a_recorded_command_shows_its_summary_and_its_whole_output(world, browser, expect):
    now, output = clock.now(), "line\n" * 5000 + "the very end"
    ran = Event("shell-1", "shell", now, "make", SHELL, outcome="ok", output="line", key=1)
    details = terminal.Details("shell-1", False, "main", "built 3 targets", output)
    terminal.save(world.store(), Session("shell-1", TERMINAL, now, now), ran, details)
    with served(world, "watch") as server, dashboard(browser, server) as page:
        event = page.get_by_label("Event", exact=True)
        expect(event).to_contain_text("built 3 targets")
        page.get_by_role("button", name="Show the whole output").click()
        expect(event).to_contain_text("the very end")


def test_an_appended_line_appears_and_a_long_session_keeps_its_place(world, browser, expect):
    session = world.session(days_ago=2)
    for number in range(3000):
        session.prompt(f"step {number}.")
    log = world.save(session)

    def append(text):
        with log.open("ab") as file:
            file.write(session.prompt(text).lines()[-1])

    with served(world, "watch") as server, dashboard(browser, server) as page:
        events = page.get_by_role("listbox")
        expect(events.get_by_text("step 2999.")).to_be_in_viewport()
        append("just typed")
        expect(events.get_by_text("just typed")).to_be_in_viewport()

        events.evaluate("list => list.scrollTop = list.scrollHeight / 2")
        expect(events.get_by_text("step 1503.")).to_be_in_viewport()
        top = events.evaluate("list => list.scrollTop")
        append("and again")
        expect(page.get_by_text("3,002 events")).to_be_visible()
        assert events.evaluate("list => list.scrollTop") == top
        assert events.get_by_role("option").count() < 60

        events.press("End")
        events.press("k")
        expect(page.get_by_label("Event", exact=True)).to_contain_text("just typed")


def test_a_fix_is_previewed_and_charted_once_measured(world, browser, expect):
    with freeze_time(clock.iso(clock.now() - 21 * clock.DAY)):
        world.habit(bare_pytest, range(1, 11))
        world.advice()
        world.run("ledger", "accept", 1)
    world.habit(proper_pytest, range(1, 21))
    with served(world) as server, dashboard(browser, server) as page:
        expect(page.locator(".card.adopted .verdict")).to_contain_text("After: 0 in 20")
        expect(page.locator(".chart-bars [data-mark=fix]")).to_have_count(1)
        page.get_by_role("button", name="Dry run").click()
        expect(page.locator(".preview .remedy", has_text="uv run pytest")).to_be_visible()
        page.get_by_role("button", name="Dismiss").press("Enter")
        expect(page.locator(".card-tags .badge")).to_have_text("dismissed")
        world.run("ledger", "reopen", 1)
        expect(page.locator(".card-tags .badge")).to_have_text("pending")


def test_a_new_user_sees_what_to_do_makes_a_key_and_is_told_when_it_stops(world, browser, expect):
    lost = "ERR_CONNECTION_REFUSED|401"
    with served(world) as server, dashboard(browser, server, allowed=lost) as page:
        for name in ("Counsel", "Rules", "Overview", "Sessions"):
            go(page, name)
            expect(page.locator(".empty")).to_contain_text("No sessions yet")
        world.save(world.session().prompt("my first session"))
        expect(page.locator(".session-title")).to_have_text("my first session")

        go(page, "Keys")
        page.get_by_label("Name").fill("nightly")
        page.get_by_role("checkbox", name="read Read").check()
        page.get_by_role("button", name="Create key").click()
        secret = page.locator(".made-key code").inner_text()
        assert client(server.url, secret).get("/v1/sessions").status_code == 200
        page.reload()
        page.get_by_role("button", name="Revoke").click()
        assert secret not in page.content()
        page.get_by_role("button", name="Revoke for good").click()
        expect(page.get_by_role("row", name="nightly")).to_contain_text("revoked")
        assert client(server.url, secret).get("/v1/sessions").status_code == 401

        page.evaluate("localStorage.clear()")
        page.goto(f"{server.url}/overview")
        expect(page.locator(".empty")).to_contain_text("counsel serve")
        page.goto(server.new_link("/overview"))
        expect(page.locator(".tiles")).to_be_visible()
        world.run("stop")
        expect(page.locator(".live")).to_have_text("Offline")
        page.set_viewport_size(PHONE)
        page.mouse.wheel(0, 900)
        expect(page.get_by_role("alert").filter(has_text="has stopped")).to_be_in_viewport()
        # It would go on trying a port that is no longer this test's.
        page.close()
