"""The opening that is answered before the SDK has loaded says what the SDK would say."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from counsel.mcp.quick_start import HANDSHAKES, STATELESS, TOOLS_FILE
from counsel.mcp.server import listed_tools

ALONE = """
from counsel.mcp.server import Access, Settings, build_server
build_server(Access(Settings(), None)).run("stdio")
"""
# A server whose SDK never arrives.
STALLED = """
import sys, time
from counsel.mcp.quick_start import serve
assert not {"mcp", "pydantic"} & {*sys.modules}
serve(lambda: time.sleep(600))
"""
CLIENT = {"name": "test", "version": "1"}


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def conversation(version):
    """The opening, and then a call."""
    call = {"name": "search", "arguments": {"query": "walrus"}}
    if version >= STATELESS:
        names = {"protocolVersion": version, "clientInfo": CLIENT, "clientCapabilities": {}}
        meta = {f"io.modelcontextprotocol/{name}": value for name, value in names.items()}
        return [
            request("first", "server/discover", _meta=meta),
            request(0, "tools/list", _meta=meta),
            request(1, "tools/call", _meta=meta, **call),
        ]
    return [
        request(0, "initialize", protocolVersion=version, capabilities={}, clientInfo=CLIENT),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        request(2, "tools/call", **call),
    ]


@contextmanager
def started(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1, "text": True}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as server:
        try:
            yield server
        finally:
            server.kill()


def replies(server, messages):
    found = []
    for message in messages:
        print(json.dumps(message), file=server.stdin)
        if "id" in message:
            found.append(json.loads(server.stdout.readline()))
            # The SDK also offers prompts and resources, of which there are none.
            found[-1].get("result", {}).pop("capabilities", None)
    return found


def test_the_tools_file_is_up_to_date():
    assert json.loads(TOOLS_FILE.read_text()) == listed_tools(), "run python -m counsel.mcp.server"


@pytest.mark.parametrize("version", [HANDSHAKES[0], HANDSHAKES[-1], STATELESS, "1999-01-01"])
def test_each_request_gets_one_reply_and_it_is_the_sdks(world, version):
    world.save(world.session().prompt("feed the walrus"))
    ours = started("-m", "counsel", "mcp", "--all-projects")
    with ours as server, started("-c", ALONE) as sdk:
        found = replies(server, conversation(version))
        assert found == replies(sdk, conversation(version))
        assert "feed the walrus" in json.dumps(found[-1])
        server.stdin.close()
        assert (server.stdout.read(), server.wait()) == ("", 0)


@pytest.mark.parametrize("version", [*HANDSHAKES, STATELESS])
def test_the_tools_are_listed_without_the_sdk(version):
    with started("-c", STALLED) as server:
        listing = replies(server, conversation(version)[:-1])[-1]["result"]
    assert "recall" in [tool["name"] for tool in listing["tools"]]


def test_a_line_that_is_no_request_and_requests_sent_all_at_once_are_answered(world):
    world.save(world.session().prompt("feed the walrus"))
    lines = [json.dumps(message) for message in conversation(HANDSHAKES[-1])]
    lines.insert(1, "[not json")
    with started("-m", "counsel", "mcp", "--all-projects") as server:
        print("\n".join(lines), file=server.stdin)
        found = {}
        while not {0, 1, 2} <= found.keys():
            reply = json.loads(server.stdout.readline())
            assert found.setdefault(reply["id"], reply) is reply
    assert "feed the walrus" in json.dumps(found[2])
