from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from counsel.web.signin import new_code
from tests.support.served import api_server, chromium
from tests.web.driving import dashboard


@pytest.fixture
def api(world):
    with api_server() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def visit(world, api, browser):
    """Opens a page on this process's server, which sees new logs only after `world.store()`."""
    api.site.reading, api.site.reviews = None, 1
    with ExitStack() as stack:

        def opened(path, **options):
            world.store()
            link = f"{api.url}{path}#code={new_code('secret of this test')}"
            server = SimpleNamespace(url=api.url, link=link)
            return stack.enter_context(dashboard(browser, server, **options))

        yield opened
