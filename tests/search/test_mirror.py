"""The supermemory mirror, against a loopback server that each test starts."""

import socket
import sys
from dataclasses import replace

import pytest

pytest.importorskip("supermemory")

from counsel.core import clock
from counsel.core.settings import Settings
from counsel.search import supermemory
from counsel.search.mirror import checked_url
from counsel.search.mirror_text import basenames
from tests.support.habits import bare_pytest, mock_complaints, pattern
from tests.support.supermemory_server import FAULTS, supermemory_server

TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


@pytest.fixture
def server(world, monkeypatch):
    with supermemory_server() as running:
        monkeypatch.setenv("COUNSEL_SUPERMEMORY_URL", running.url)
        monkeypatch.setenv("COUNSEL_SUPERMEMORY_KEY", "sm_test")
        yield running


def complaints(result):
    return [line for line in result.stderr.splitlines() if "supermemory" in line]


def test_friction_is_sent_once_redacted_and_with_basenames_only(world, server):
    command = f"pytest {world.project}/billing/test_a.py --token {TOKEN}"
    world.habit(lambda s: s.run(command, "/opt/acme/run.sh: pytest: command not found", 127))
    assert complaints(world.run("sweep", "--no-judge")) == []
    world.run("sweep", "--no-judge")

    ((path, key, body),) = server.requests
    assert (path, key, len(server.documents)) == ("/ns/counsel/document/batch", "Bearer sm_test", 3)
    assert "pytest test_a.py --token [redacted:github-token]" in body
    assert not [word for word in (str(world.root), "billing", "acme", TOKEN) if word in body]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("cat /Users/kim/app/src/a.py:3 ../b/c.txt", "cat a.py:3 c.txt"),
        ('open "/Volumes/My Disk/tax return/a.pdf"', 'open "a.pdf"'),
        ("cp My\\ Files/a.txt --to=/srv/www/", "cp a.txt --to="),
        ("ls src/private/ now", "ls private/ now"),
        ("type C:\\Users\\kim\\work\\a.txt", "type a.txt"),
        ("cd /home/kim", "cd ~"),
        ("in /work/Big Client/app/a.py", "in a.py"),
    ],
)
def test_paths_are_cut_to_their_last_part(text, sent):
    assert basenames(text, ["/work/Big Client/app"]) == sent


def test_pruned_sessions_leave_the_mirror(world, server):
    world.habit(bare_pytest, days=(1, 20))
    world.run("sweep", "--no-judge")
    world.run("prune", "--older-than", 10, "--force")
    assert len(server.documents) == 2
    world.run("sweep", "--no-judge")
    assert len(server.documents) == 1


def test_with_no_key_or_in_a_demo_nothing_is_sent(world, server, monkeypatch):
    world.habit(bare_pytest)
    world.run("report", "--demo")
    world.run("sweep", "--show-payload")
    monkeypatch.delenv("COUNSEL_SUPERMEMORY_KEY")
    world.run("sweep", "--no-judge")
    assert server.requests == []


def test_whatever_goes_wrong_the_ledger_is_the_same_and_one_line_says_so(
    world, server, monkeypatch
):
    def sweep(name):
        monkeypatch.setenv("COUNSEL_HOME", str(world.root / name))
        result = world.run("sweep", "--json")
        return complaints(result), (result.stdout, world.json("ledger"))

    monkeypatch.setenv("COUNSEL_NOW", clock.iso(clock.now()))
    monkeypatch.setattr(supermemory, "SECONDS", 1.0)
    world.habit(bare_pytest)
    mock_complaints(world)
    world.judge({"answer": pattern()})
    with monkeypatch.context() as patch:
        patch.delenv("COUNSEL_SUPERMEMORY_KEY")
        _, expected = sweep("without")
    assert len(expected[1]) == 2

    for server.fault in FAULTS:
        server.requests.clear()
        said, got = sweep(server.fault)
        assert (len(said), got) == (1, expected), server.fault
        assert len(server.requests) <= 1

    # A port that is ours and is not listening.
    with socket.socket() as down, monkeypatch.context() as patch:
        down.bind(("127.0.0.1", 0))
        patch.setenv("COUNSEL_SUPERMEMORY_URL", f"http://127.0.0.1:{down.getsockname()[1]}")
        said, got = sweep("down")
    assert (len(said), got) == (1, expected)

    server.fault = None
    monkeypatch.setattr(supermemory, "SECONDS", 30.0)
    assert sweep("html")[0] == [] and len(server.documents) == 6


@pytest.mark.parametrize(
    "url", ["https://memory.invalid", "http://localhost.invalid", "http://localhost@a.invalid"]
)
def test_an_address_elsewhere_is_refused_before_any_client_exists(world, monkeypatch, url):
    uploads = []
    monkeypatch.setattr(supermemory, "upload", lambda *given: uploads.append(given))
    monkeypatch.setenv("COUNSEL_SUPERMEMORY_KEY", "sm_test")
    monkeypatch.setenv("COUNSEL_SUPERMEMORY_URL", url)
    world.habit(bare_pytest)
    (said,) = complaints(world.run("sweep", "--no-judge"))
    assert "supermemory_remote" in said and uploads == []
    assert checked_url(replace(Settings(), supermemory_url=url, supermemory_remote=True)) == url


def test_a_proxy_in_the_environment_is_not_used(world, server, monkeypatch):
    world.habit(bare_pytest)
    with supermemory_server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        world.run("sweep", "--no-judge")
    assert (len(server.requests), proxy.requests) == (1, [])


def test_without_the_sdk_it_says_what_to_install(world, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "counsel.search.supermemory", None)
    world.habit(bare_pytest)
    assert "counsel-cli[supermemory]" in complaints(world.run("sweep", "--no-judge"))[0]
