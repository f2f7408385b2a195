"""An agent is one folder and one line of the registry, and nothing else knows its name."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import counsel
from counsel.agents.registry import AGENTS, CLIENTS
from counsel.core import clock
from tests.support.fixes import changed_in_git, real_project
from tests.support.world import SUPPORT

PACKAGE = Path(counsel.__file__).parent
FOLDERS = {agent.reader.split(".")[2] for name, agent in AGENTS.items() if name in CLIENTS}
NAMES = {*CLIENTS, *FOLDERS, *(client.program for client in CLIENTS.values())}
CONSTANTS = {name.upper() for name in FOLDERS}
ANY = "|".join(sorted(FOLDERS))
# A text that is a name, or the name of one of an agent's files or variables, and no sentence.
OWN = re.compile(rf"(?i)\S*(?:\.(?:{ANY})\b|\b(?:{ANY})(?:\.local)?(?:\.md|_\w+)|hooks\.json)\S*")
ELSEWHERE = ("agents/", "judge/", "sweep/")
EXCUSED = {
    "advice/demo.py": "its made-up history is Claude Code's",
    "cli/demo/month.py": "likewise",
    "capture/cursor_hook.py": "installed hooks run it by this name",
    "capture/visibility.py": "what Claude Code is denied, every judge is",
    "core/shells.py": "where the person has said that Git Bash is",
    "core/settings.py": "the values of released settings",
    "core/worktrees.py": "where tools keep worktrees, whichever agent works in them",
    "sessions/trail.py": "likewise",
    "store/migrations/008_advice.py": "a released migration",
    "upkeep/upgrade/fixes.py": "where earlier versions wrote",
    "remedies/hook_command.py": "it names capture/cursor_hook.py",
    "remedies/kinds/setting.py": "a variable that a remedy sets, as the logs showed it",
}


def names_in(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value in NAMES or OWN.fullmatch(node.value):
                yield node.value
        elif isinstance(node, ast.ImportFrom):
            is_its = re.match(rf"counsel\.agents\.(?:{ANY})\b", node.module or "")
            yield from (a.name for a in node.names if is_its or a.name in CONSTANTS)


def test_nothing_outside_the_agents_folders_knows_one_by_name():
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    found = {
        name: named
        for name, file in files.items()
        if not name.startswith(ELSEWHERE) and name not in EXCUSED and (named := [*names_in(file)])
    }
    assert found == {}
    assert {"claude-code", "CLAUDE_CONFIG_DIR"} <= {*names_in(files["agents/claude/profile.py"])}


def test_a_made_up_agent_gets_advice_and_fixes(world):
    copy = world.root / "source/counsel"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("static"))
    for name in ("hooks", "prompts"):
        if not (copy / name).exists():
            shutil.copytree(SUPPORT.parents[1] / name, copy / name)
    shutil.copytree(SUPPORT / "wren", copy / "agents/wren")
    registry = copy / "agents/registry.py"
    registry.write_text(registry.read_text().replace('"generic",', '"wren",\n    "generic",'))

    def run(*words):
        command = [sys.executable, "-m", "counsel", *words]
        env = os.environ | {"PYTHONPATH": str(copy.parent)}
        done = subprocess.run(command, env=env, input="y\n", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    real_project(world)
    (logs := world.home / ".wren/logs").mkdir(parents=True)
    for day in (1, 2, 3):
        rows = [
            {"said": "Run the tests."},
            {"ran": "pytest -x", "code": 127, "output": "bash: pytest: command not found"},
            {"ran": "uv run pytest -x", "code": 0, "output": "4 passed"},
        ]
        start = clock.now() - day * clock.DAY
        common = {"chat": f"chat-{day}", "folder": str(world.project)}
        lines = (json.dumps(common | row | {"at": start + n * 1000}) for n, row in enumerate(rows))
        (logs / f"{day}.jsonl").write_text("\n".join(lines) + "\n")

    (found,) = json.loads(run("sweep", "--no-judge", "--json"))["suggestions"]
    assert "uv run pytest" in found["remedy"]["text"]
    run("accept", "1")
    run("do", "1", "--team")
    assert changed_in_git(world) == "?? WREN.md"
    assert "uv run pytest" in (world.project / "WREN.md").read_text()

    run("do", "1", "--undo")
    run("do", "1")
    run("do", "1", "--stronger")
    (group,) = json.loads((world.home / ".wren/wren.json").read_text())["hooks"]["beforeRun"]
    payload = json.dumps({"run": "pytest -x", "in": str(world.project)})
    heard = subprocess.check_output(group["command"], shell=True, input=payload, text=True)
    assert "uv run pytest" in json.loads(heard)["no"]
    assert "uv run pytest" in (world.project / ".wren/rule-1.md").read_text()
    assert changed_in_git(world) == ""
