"""Driving the dashboard. Any console error or outside request fails a test."""

import re
from contextlib import contextmanager

PHONE = {"width": 390, "height": 800}


@contextmanager
def dashboard(browser, server, allowed="^$"):
    """A page that has followed the link which `counsel serve` printed."""
    complaints = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        ours = f"{server.url}/"
        page.on("request", lambda r: r.url.startswith(ours) or complaints.append(r.url))
        page.goto(server.link)
        page.get_by_role("button", name="Sign out").wait_for()
        yield page
    unexpected = [text for text in complaints if not re.search(allowed, text)]
    assert not unexpected, unexpected


def go(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()


def open_at(page, path):
    """As a link would, which is much quicker than loading the page again."""
    page.evaluate("path => import('/static/lib/router.js').then((router) => router.go(path))", path)


def tab(page, name):
    page.get_by_role("navigation", name="This session").get_by_role("link", name=name).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def detail(page):
    return page.get_by_label("Event", exact=True)


def chosen(page):
    return page.locator("[role=option][aria-selected=true]")


def copied(page, command):
    """What the button beside a command puts on the clipboard."""
    command.get_by_role("button").click()
    return page.evaluate("navigator.clipboard.readText()")
