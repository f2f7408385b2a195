"""What a real client puts into its first request. It talks only to the mock API, on loopback."""

import json
import os
import queue
import signal
import subprocess
from contextlib import suppress

from tests.support.mock_model_api import Handler, MockAPI

PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "copilot": "copilot",
    "opencode": "opencode",
    "gemini": "gemini",
}


def _claude(url, home, scratch):
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    return ["-p", "go"], env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def _codex(url, home, scratch):
    settings = (
        'model_provider="mock"',
        f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="MOCK_KEY"}}',
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "features.plugins=false",
        "features.apps=false",
    )
    options = [word for setting in settings for word in ("-c", setting)]
    return ["exec", "--skip-git-repo-check", *options, "go"], {"MOCK_KEY": "dummy"}


def _copilot(url, home, scratch):
    return ["--allow-all-tools", "-p", "go"], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        "XDG_CACHE_HOME": str(scratch),  # It unpacks itself there.
    }


def _opencode(url, home, scratch):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    mock = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"claude-sonnet-4-5": {}}}
    config = {"model": "mock/claude-sonnet-4-5", "provider": {"mock": mock}}
    return ["run", "--title", "x", "go"], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",
    }


def _gemini(url, home, scratch):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    (file := home / ".gemini/settings.json").parent.mkdir(exist_ok=True)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))
    return ["-m", "gemini-2.5-pro", "-p", "go"], {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }


_STARTS = dict(zip(PROGRAMS, (_claude, _codex, _copilot, _opencode, _gemini), strict=True))


def first_request(agent, home, folder, scratch):
    """All the text in it. The client is ended there, so any vendor's protocol will do."""
    bodies = queue.Queue()

    class Listener(Handler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if {"messages", "input", "contents"} & body.keys():
                bodies.put(body)
            else:
                self.send(404, "{}")

    scratch.mkdir(exist_ok=True)
    with MockAPI(scratch / "api.json", scratch / "api.jsonl") as api:
        api.RequestHandlerClass = Listener
        words, env = _STARTS[agent](api.url, home, scratch)
        with (scratch / "said").open("w") as said:
            client = subprocess.Popen(
                [PROGRAMS[agent], *words],
                cwd=folder,
                env=env | {"HOME": str(home), "PATH": os.environ["PATH"], "PWD": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
                start_new_session=True,
            )
        try:
            for _ in range(600):
                with suppress(queue.Empty):
                    return "\n".join(_texts(bodies.get(timeout=0.2)))
                if client.poll() is not None:
                    break
            raise AssertionError(f"{agent} sent nothing: {(scratch / 'said').read_text()}")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(client.pid, signal.SIGKILL)
            client.wait()


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
