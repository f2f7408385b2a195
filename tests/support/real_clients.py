"""The real Copilot CLI, OpenCode and Gemini CLI, each against the mock API in the world's home.

with world.model_api(Copilot.shell("make"), says("Done.")) as api:
    Copilot(world, api).prompt("Build it.")
"""

import json
import os
import subprocess

from tests.support.mock_gemini import GeminiHandler

COUNTS = ("input", "output", "cache_read", "cache_write")
_SCHEMA = "https://opencode.ai/config.json"


def calls(tool, **given):
    """A rule for the mock. A request for a title offers no tools, and must not use it up."""
    return {"reply": [{"tool": tool, "input": given}], "tools": True}


def says(text):
    return {"reply": [{"text": text}], "tools": True}


class RealClient:
    """`headless` and `again` are the arguments that go before a prompt."""

    agent = program = ""
    headless = again = ()

    def __init__(self, world, api):
        self.world = world
        world.needs("node")
        self.path = world.needs(self.program)
        self.env = {name: os.environ[name] for name in ("PATH", "HOME")}
        # The mock relays nothing, so whatever is meant for another host ends there.
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
            self.env[name] = api.url
        self.env |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "npm_config_offline": "true"}
        self.env |= {"SHELL": "/bin/bash", "LANG": "C.UTF-8"} | self.set_up(api)

    def set_up(self, api):
        """Write its settings, and return its own variables."""
        raise NotImplementedError

    def run(self, *words, cwd=None, check=True):
        cwd = cwd or self.world.project
        done = subprocess.run(
            [self.path, *words],
            cwd=cwd,
            env=self.env | {"PWD": str(cwd)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=150,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def prompt(self, text, *, resume=False, **options):
        """One turn in which every tool is allowed. `resume` adds it to the latest session."""
        return self.run(*(self.again if resume else self.headless), text, **options)

    def command(self, name, words):
        """Start a command as the person would."""
        return self.prompt(f"/{name} {words}")

    def served(self):
        """The number of requests that the mock answered, and their `COUNTS`."""
        entries = map(json.loads, (self.world.root / "api.jsonl").read_text().splitlines())
        usages = [entry["usage"] for entry in entries if entry.get("usage")]
        return len(usages), *(sum(usage[name] for usage in usages) for name in COUNTS)

    def write(self, name, settings):
        (file := self.world.home / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))


class Copilot(RealClient):
    agent = program = "copilot"
    headless = ("--allow-all-tools", "-p")
    again = ("--continue", *headless)

    def set_up(self, api):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": api.url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    @staticmethod
    def shell(command):
        return calls("bash", command=command, description="Run it")

    @staticmethod
    def edit(path, old, new):
        return calls("edit", path=str(path), old_str=old, new_str=new)


class OpenCode(RealClient):
    agent = program = "opencode"
    # Without a title it asks the model for one, and logs that request nowhere.
    headless = ("run", "--title", "A title")
    again = ("run", "--continue")

    def command(self, name, words):
        return self.run(*self.headless, "--command", name, words)

    def set_up(self, api):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{api.url}/v1", "apiKey": "dummy"},
            "models": {"claude-sonnet-4-5": {}},
        }
        settings = {"model": "mock/claude-sonnet-4-5", "provider": {"mock": provider}}
        # It would add the schema's address itself.
        self.write(".config/opencode/opencode.json", {"$schema": _SCHEMA} | settings)
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}

    @staticmethod
    def shell(command):
        return calls("bash", command=command, description="Run it")

    @staticmethod
    def edit(path, old, new):
        return calls("edit", filePath=str(path), oldString=old, newString=new)


class Gemini(RealClient):
    agent = program = "gemini"
    headless = ("-m", "gemini-2.5-pro", "--yolo", "-p")  # With no model, it first asks for one.
    again = ("--resume", "latest", *headless)

    def set_up(self, api):
        api.RequestHandlerClass = GeminiHandler
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.write(".gemini/settings.json", settings)
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": api.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    @staticmethod
    def shell(command):
        return calls("run_shell_command", command=command, description="Run it")

    @staticmethod
    def edit(path, old, new):
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        return calls("replace", instruction="Change it", **given)
