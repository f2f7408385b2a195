"""One user's machine: a home, a project, agent logs, and counsel's commands."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner

from counsel.agents.claude.scripted import ScriptedSession
from counsel.capture.sync import sync
from counsel.cli.main import main
from counsel.core import clock
from counsel.core.events import Event
from counsel.core.settings import load_settings
from counsel.store import record
from counsel.upkeep.store_opening import ready_store
from tests.support.mock_model_api import MockAPI
from tests.support.shims import npm_shim

SUPPORT = Path(__file__).parent
SAMPLES = SUPPORT.parent / "samples"
SHARED = SUPPORT.parents[2] / "shared"


class World:
    def __init__(self, root, outer_path):
        self.root, self._outer_path = root, outer_path
        self.home, self.bin, self.state = root / "home", root / "bin", root / "state"
        self.claude, self.project = self.home / ".claude", root / "shop"
        for folder in (self.home, self.bin, self.project / ".git/info"):
            folder.mkdir(parents=True)

    def session(self, days_ago=1.0, project=None, **common):
        """A session to script. `save` writes it."""
        at = clock.now() - int(days_ago * clock.DAY)
        return ScriptedSession(project or self.project, at, **common)

    def save(self, *sessions):
        return [session.save(self.claude) for session in sessions][-1]

    def habit(self, script, days=(1, 2, 3), project=None):
        """One session on each of these days, scripted by a function."""
        for day in days:
            self.save(script(self.session(day, project)))

    def lay_out(self, source):
        """Real logs as this user's recent history."""
        tool = SHARED / "tools/scale_logs.py"
        subprocess.run([sys.executable, tool, source, "--home", self.home], check=True)

    def lay_out_history(self, history):
        """Become the owner of a practice history, in its project on the day after its last log."""
        tool, home = SHARED / "tools/lay_out.py", self.root / "owner"
        command = [sys.executable, tool, history, "--home", home]
        subprocess.run(command, check=True, capture_output=True)
        for verb, value in map(shlex.split, (home / "env.sh").read_text().splitlines()):
            os.environ.update([value.split("=", 1)]) if verb == "export" else os.chdir(value)

    def settings(self, toml):
        self.state.mkdir(exist_ok=True)
        (self.state / "config.toml").write_text(toml, "utf-8")

    def run(self, *args, input=None, exit=0):
        """`counsel ARGS` in this process. The result has `stdout` and `stderr`."""
        with mock.patch.object(sys, "argv", ["counsel", *map(str, args)]):
            entry = click.Command("counsel", callback=main)
            result = CliRunner().invoke(entry, input=input, catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def spawn(self, *args, **options):
        """`counsel ARGS` as a real process."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-m", "counsel", *map(str, args)]
        return subprocess.Popen(command, **(pipes | {"text": True} | options))

    def store(self):
        """The store, synced."""
        db = ready_store()
        sync(db, load_settings())
        return db

    def events(self) -> list[Event]:
        db = self.store()
        sessions = db.execute("SELECT id FROM sessions ORDER BY started, id").fetchall()
        return [event for (session,) in sessions for event in record.events_of(db, session)]

    def advice(self, *args):
        """What a sweep with no judge suggests."""
        return self.json("sweep", "--no-judge", *args)["suggestions"]

    def judge(self, *rules):
        """Put a scripted `claude` on PATH; see fake_judge.py."""
        (self.root / "judge.json").write_text(json.dumps(rules))
        script = [sys.executable, "-S", str(SUPPORT / "fake_judge.py"), str(self.root)]
        if os.name == "nt":
            npm_shim(self.bin, "claude", script)
        else:
            self.program("claude", f'exec {shlex.join(script)} "$@"')

    def judge_calls(self, asks=None):
        log = self.root / "judge.jsonl"
        calls = map(json.loads, log.read_text().splitlines()) if log.exists() else []
        return [c for c in calls if c["asks"] == asks or (not asks and c["asks"] != "tool")]

    def tool_results(self, tool=None):
        return [call["prompt"] for call in self.judge_calls("tool") if tool in (None, call["tool"])]

    def program(self, name, body):
        if os.name == "nt":
            pytest.skip(f"its stand-in for {name} is a script for sh")
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def needs(self, program):
        """Put a program of this machine on PATH. Without it the test skips, but fails in CI."""
        if not (found := shutil.which(program, path=self._outer_path)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
        if os.name == "nt":  # Few users may make a link there.
            os.environ["PATH"] += os.pathsep + os.path.dirname(found)
        elif not (self.bin / program).exists():
            (self.bin / program).symlink_to(found)
        return found

    @contextmanager
    def model_api(self, *rules):
        """The mock API on loopback, with Claude Code's environment pointed at it."""
        (self.root / "api.json").write_text(json.dumps(rules))
        with MockAPI(self.root / "api.json", self.root / "api.jsonl") as api:
            os.environ.update(
                ANTHROPIC_BASE_URL=api.url,
                ANTHROPIC_API_KEY="dummy",
                CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            )
            yield api

    def api_requests(self):
        entries = map(json.loads, (self.root / "api.jsonl").read_text("utf-8").splitlines())
        return [entry["body"] for entry in entries if "body" in entry]

    def git(self, folder, *words):
        who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        command = ["git", *who, "-C", folder, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def repository(self, name, remote="", files=()):
        """A real repository in the home folder, with a first commit of its own."""
        folder = self.home / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-qb", "main")
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).touch()
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        self.commit(folder)
        return folder

    def commit(self, folder):
        """Returns the new commit's hash, which starts with a letter so that it reads as one."""
        while True:
            self.git(folder, "commit", "-q", "--allow-empty", "-m", f"Work in {folder}")
            if (made := self.git(folder, "rev-parse", "HEAD"))[0].isalpha():
                return made
