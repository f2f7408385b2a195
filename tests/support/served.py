"""A real `counsel serve` of the test's own, and a Chromium to look at it with."""

import os
import re
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx
import pytest

from counsel.core.settings import load_settings
from counsel.store import keys
from counsel.store.connection import open_store
from counsel.web.instance import find
from counsel.web.server import Server, listening
from counsel.web.site import Site

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def new_key(*scopes, rate_limit=0):
    return keys.create(open_store(), "test", scopes, rate_limit)[1]


def eventually(check, seconds=30):
    """The first true value of a function."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def client(url, key=""):
    headers = {"x-api-key": key} if key else {}
    # There is no TLS here, and loading certificates takes longer than most tests.
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60, verify=False)


class Api:
    """The app in a thread of this process, with no background jobs."""

    def __init__(self, url, site):
        self.url, self.site = url, site

    def client(self, *scopes, **options):
        return client(self.url, new_key(*scopes, **options) if scopes else "")


@contextmanager
def api_server():
    site = Site(open_store().folder, load_settings(), "secret of this test")
    server = Server(site)
    with listening(0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield Api(f"http://127.0.0.1:{listener.getsockname()[1]}", site)
        finally:
            server.handle_exit(0, None)
            thread.join()


class Served:
    def __init__(self, process, state):
        self.process, self.state = process, state
        self.said = process.stdout.readline() + process.stdout.readline()
        found = re.search(r"(http://[\d.:]+)/\S*#code=\S+", self.said)
        assert found, f"The server did not start: {self.said}"
        self.link, self.url = found[0], found[1]

    def new_link(self, page="/"):
        return find(self.state).link(page)


@contextmanager
def served(world, *command):
    """`counsel serve`, or another command that serves, on a free port."""
    options = ("--port", 0, "--no-open")
    with (world.root / "server.log").open("a") as log:
        process = world.spawn(*(command or ["serve"]), *options, stderr=log)
    try:
        yield Served(process, world.state)
    finally:
        process.terminate()
        try:
            process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            process.kill()
            raise


@contextmanager
def chromium():
    """Without one the test skips, but fails in CI."""
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed; it is in the dev extra")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
