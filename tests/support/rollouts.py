"""Invented Codex rollouts, in the older format that has no items, and the real client."""

import json
import os
import subprocess
import uuid

from counsel.core import clock


class Rollout:
    def __init__(self, world, days_ago=1.0, **meta):
        self.world, self.id = world, meta.pop("id", str(uuid.uuid4()))
        self.at, self.step = clock.now() - int(days_ago * clock.DAY), 2000
        self.records, self.total = [], 0
        self.add("session_meta", id=self.id, cwd=str(world.project), **{"source": "cli"} | meta)
        self.add("turn_context", model="gpt-5")

    def add(self, kind, /, **payload):
        self.at += self.step
        self.records.append({"timestamp": self.at, "type": kind, "payload": payload})
        return self

    def event(self, kind, **payload):
        return self.add("event_msg", type=kind, **payload)

    def prompt(self, text):
        return self.event("user_message", message=text)

    def reply(self, text, tokens=0):
        self.event("agent_message", message=text)
        return self.count(tokens) if tokens else self

    def count(self, tokens, repeat=False):
        self.total += 0 if repeat else tokens
        total, last = {"output_tokens": self.total}, {"output_tokens": tokens}
        return self.event(
            "token_count", info={"total_token_usage": total, "last_token_usage": last}
        )

    def call(self, tool, given, output):
        call = {"call_id": f"call_{len(self.records)}"}
        if isinstance(given, str):
            self.add("response_item", type="custom_tool_call", name=tool, input=given, **call)
        else:
            given = json.dumps(given)
            self.add("response_item", type="function_call", name=tool, arguments=given, **call)
        return self.add("response_item", type="function_call_output", output=output, **call)

    def run(self, command, output="", code=0):
        header = f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n"
        return self.call("exec_command", {"cmd": command}, header + output)

    def script(self, source, *printed, status="completed"):
        blocks = [f"Script {status}\nWall time 0.1 seconds\nOutput:\n", *printed]
        return self.call("exec", source, [{"type": "input_text", "text": b} for b in blocks])

    def save(self, folder=".codex/sessions"):
        path = self.world.home / folder / f"rollout-{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path


class Codex:
    """The real client, in the scratch home, talking only to the mock API."""

    def __init__(self, world, api):
        if os.name != "nt":
            world.needs("node")
        self.world, self.program = world, world.needs("codex")
        self.config = world.home / ".codex/config.toml"
        self.config.parent.mkdir(exist_ok=True)
        self.config.write_text(
            f"""model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}
[model_providers.mock]
name = "mock"
base_url = "{api.url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[projects.{json.dumps(str(world.project), ensure_ascii=False)}]
trust_level = "trusted"
""",
            "utf-8",
        )
        self.env = {name: os.environ[name] for name in ("HOME", "PATH")} | {"MOCK_KEY": "dummy"}
        if os.name == "nt":  # There it asks the system for the home, and not the environment.
            self.env = os.environ | self.env | {"CODEX_HOME": str(self.config.parent)}

    def exec(self, *args):
        # CI containers cannot start Codex's sandbox, and the commands are the test's own.
        command = [self.program, "exec", "--skip-git-repo-check", "-s", "danger-full-access", *args]
        done = subprocess.run(
            command, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr.decode()

    def trust_hooks(self):
        """What accepting the start-up prompt does. Returns the hooks that Codex found."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([self.program, "app-server"], env=self.env, **pipes) as server:

            def ask(method, **params):
                request = {"id": method, "method": method, "params": params}
                server.stdin.write(json.dumps(request).encode() + b"\n")
                server.stdin.flush()
                replies = map(json.loads, server.stdout)
                return next(reply for reply in replies if reply.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            hooks = ask("hooks/list", cwds=[str(self.world.project)])["data"][0]["hooks"]
        with self.config.open("a") as config:
            for hook in hooks:
                config.write(f'[hooks.state."{hook["key"]}"]\n')
                config.write(f'trusted_hash = "{hook["currentHash"]}"\n')
        return hooks
