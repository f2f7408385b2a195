"""The main pages in Firefox."""

from tests.support.habits import bare_pytest
from tests.support.served import served
from tests.web.firefox import firefox


def test_the_main_pages_work(world):
    world.habit(lambda session: bare_pytest(session.prompt("mend cart.go").edit("cart.go", "sum")))
    world.save(session := world.session(0.01, name="live").prompt("hello"))
    with served(world) as server, firefox(world) as page:
        page.goto(server.link)
        page.click(".card button", "Accept")
        page.shows(".preview .remedy", "uv run pytest")
        page.type("/")
        page.shows("input[type=search]:focus")
        page.type("cart.go", millis=270)
        assert page.evaluate("document.activeElement.value")["value"] == "cart.go"
        page.click(".passages a", "mend")
        page.shows(".event mark", "cart")
        page.type("j")
        page.shows(".event .diff .added", "+sum")

        page.in_tab("browsingContext.setViewport", viewport={"width": 390, "height": 800})
        for path, content in [
            ("/", ".card.accepted"),
            ("/rules", ".empty, .tiles"),
            ("/lessons", ".lessons pre"),
            ("/overview", ".chart-bars i"),
            ("/limits", ".limit"),
            ("/compare", ".comparison"),
            ("/sessions", ".session-title"),
            (f"/sessions/{world.json('sessions')[1]['id']}?view=files", ".treemap button"),
            ("/keys", ".new-key"),
            ("/docs", ".routes summary"),
            ("/sessions/live?view=live", ".event-row time"),
        ]:
            page.evaluate(f"import('/static/lib/router.js').then((router) => router.go('{path}'))")
            page.shows(content)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")["value"], (
                path
            )
        world.save(session.prompt("just typed"))
        page.shows(".event-row", "just typed")
    assert page.errors == []
