"""The real clients as judges, against the mock API.

    with hosted(world, client, tool_call(client, "read", {"path": "a"}), says("Done.")) as judge:
        ...

`client` is one of HOSTS. Inside, `counsel` commands reach the mock too. Each rule is a plain
rule of mock_model_api.py, so `| {"when": "text"}` or `| {"times": 0}` can be added to it.
"""

import json
import os
import shutil
from contextlib import contextmanager
from pkgutil import resolve_name

from counsel.agents.registry import CLIENTS
from counsel.core.settings import Settings
from tests.support.rollouts import Codex

JUDGES = {client.program: client.judge for client in CLIENTS.values() if client.judge}
HOSTS = {name: JUDGES[name] for name in ("claude", "codex")}  # other_judges.py sets up the rest
_PREFIXES = {
    "claude": "mcp__counsel__",
    "copilot": "",
    "opencode": "counsel_",
    "gemini": "mcp_counsel_",
}


def tool_call(client, name, arguments):
    """A reply in which the model calls one of counsel's tools."""
    if client in _PREFIXES:
        return {"reply": [{"tool": _PREFIXES[client] + name, "input": arguments}]}
    return {"reply": [{"tool": name, "namespace": "counsel", "input": arguments}]}


def answer(client, value):
    """A reply to a question."""
    if client == "claude":
        return {"reply": [{"tool": "StructuredOutput", "input": value}]}
    return says(json.dumps(value))


def says(text):
    return {"reply": [{"text": text}]}


def judge_of(world, client, **settings):
    make, program = resolve_name(JUDGES[client]), shutil.which(client) or str(world.bin / client)
    return make(program, Settings(**settings), world.state / "judge")


@contextmanager
def hosted(world, client, *rules, **settings):
    if os.name != "nt":
        world.needs("node")
    world.needs(client)
    with world.model_api(*rules) as api:
        # Whatever else a client looks for, such as a list of plugins, it asks the mock for.
        os.environ.update(HTTPS_PROXY=api.url, https_proxy=api.url, NO_PROXY="127.0.0.1")
        if client == "codex":
            os.environ.update(Codex(world, api).env)
        yield judge_of(world, client, **settings)


def results(request):
    """The text of each tool result that a request carries."""
    blocks = request.get("input") or [
        block
        for message in request["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
    ]
    found = [b.get("output") or b["content"] for b in blocks if "output" in b or "tool_use_id" in b]
    return [f if isinstance(f, str) else "".join(part["text"] for part in f) for f in found]


def script_for(world, client, *before, after=()):
    """A judge that makes a rule of the complaints about mocks. The investigator first does what
    is `before`, and does what is `after` once that rule has been cleared."""
    cited = [event for event in world.events() if "why mock" in event.text]
    title = "You keep telling the agent not to mock the database."
    topics = [{"title": title, "events": [f"e{event.id}" for event in cited]}]
    proposal = {
        "events": [event.id for event in cited],
        "quotes": [{"event": cited[0].id, "words": "why mock"}],
        "title": title,
        "why": "Nothing tells the agent.",
        "remedy": {"kind": "rule", "text": "Test against the real database; never mock it."},
    }
    verdict = {"id": "S1", "harm": "the person's turns", "owners": 9}
    cleared = {"remedies": [{"remedy": "S1", "effect": "No mocks.", "danger": "none"}]}
    roles = {
        "sort the turns": [answer(client, {"topics": topics})],
        "You tell one engineer": [*before, tool_call(client, "propose", proposal), *after],
        "You check advice": [tool_call(client, "verdict", verdict)],
        "Each record is a change": [answer(client, cleared)],
    }
    return [rule | {"has": words} for words, rules in roles.items() for rule in rules]
