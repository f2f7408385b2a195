"""The real Codex as a judge, where no symbolic link can be made, as for most users of Windows."""

import json
import os
import threading
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from counsel.llm.judge import Conversation, Tool
from tests.support.habits import old_file
from tests.support.judge_hosts import hosted, tool_call

LOOK = tool_call("codex", "look", {})


@pytest.fixture(autouse=True)
def no_links(world, monkeypatch):
    world.needs("codex")

    def symlink_to(link, target):
        if link.parent.name.startswith("run-"):
            raise OSError("A required privilege is not held by the client")
        os.symlink(target, link)

    monkeypatch.setattr(Path, "symlink_to", symlink_to)


def converse(world, judge, use_login=True, backend=""):
    """Returns what was in the scratch folder meanwhile, and the start of each key that was sent."""
    config, seen = world.home / ".codex/config.toml", []
    backend = backend or os.environ["ANTHROPIC_BASE_URL"]
    text = f'chatgpt_base_url = "{backend}"\n{config.read_text("utf-8")}'
    if use_login:
        text = text.replace('env_key = "MOCK_KEY"', "requires_openai_auth = true")
    config.write_text(text, "utf-8")
    old_file(world.home / ".codex/AGENTS.md", "PLANTED")

    def look(*_):
        files = (p for p in (world.state / "judge").rglob("*") if p.is_file())
        seen.extend(p.read_bytes() for p in files if not p.name.endswith(("lock", "-shm")))
        return "found"

    tools = [Tool("look", "Look.", {"type": "object"})]
    judge.converse(Conversation("Be brief.", "Investigate.", tools, look, str, 9))
    entries = [json.loads(line) for line in (world.root / "api.jsonl").read_bytes().splitlines()]
    assert seen and "PLANTED" not in str(entries)
    return b"".join(seen), [e["headers"]["authorization"][7:] for e in entries if "body" in e]


def test_a_key_reaches_the_model_and_no_other_file(world):
    old_file(world.home / ".codex/auth.json", '{"OPENAI_API_KEY": "dummy-login"}')
    with hosted(world, "codex", LOOK) as judge:
        on_disk, keys = converse(world, judge)
    assert set(keys) == {"dummy"} and b"dummy-login" not in on_disk


def test_so_does_a_providers_key_from_the_env_file(world):
    old_file(world.home / ".codex/.env", 'export MOCK_KEY="other-key"\r\n')
    with hosted(world, "codex", LOOK) as judge:
        on_disk, keys = converse(world, judge, use_login=False)
    assert set(keys) == {"other"} and b"other-key" not in on_disk


def token(name):
    plan = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account", "chatgpt_user_id": "u"}
    claims = json.dumps({"https://api.openai.com/auth": plan, "exp": 4_000_000_000})
    return f"{name}.{urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.dummy"


class Accounts(BaseHTTPRequestHandler):
    def do_GET(self):
        origin = {"workspace_backend_origin": f"https://127.0.0.1:{self.server.server_port}"}
        account = {"id": "account", "account_routing_override": "NO_CONSTRAINT"} | origin
        self.answer({"accounts": [account]})

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.answer({"access_token": token("fresh"), "refresh_token": "next"})

    def answer(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_plans_token_is_renewed_in_the_users_own_home(world):
    tokens = {"id_token": token("e30"), "access_token": token("stale"), "refresh_token": "first"}
    saved = {"tokens": tokens | {"account_id": "account"}, "last_refresh": "2099-01-01T00:00:00Z"}
    login = old_file(world.home / ".codex/auth.json", json.dumps(saved))
    refused = {"status": 401, "error": {"message": "expired"}}
    with HTTPServer(("127.0.0.1", 0), Accounts) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        os.environ["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = url
        with hosted(world, "codex", refused, LOOK) as judge:
            on_disk, keys = converse(world, judge, backend=url)
        server.shutdown()
    assert (keys[0], keys[-1]) == ("stale", "fresh")
    assert json.loads(login.read_text())["tokens"]["refresh_token"] == "next"
    assert token("fresh").encode() not in on_disk
