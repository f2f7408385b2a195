"""Makes the files in `released/`, from invented logs. Run it at the root of a clone.

python -m tests.store.release store   this version's store, as VERSION.db.xz
python -m tests.store.release fixes   a home in which the real 0.1.0 applied every kind of fix
"""

import json
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from counsel.advice.demo import invented_sessions
from counsel.core import clock
from tests.support.habits import bare_pytest, mock_complaints, old_file
from tests.support.relocation import PACKAGE, PYTHON, ROOT, relocate
from tests.support.rollouts import Rollout
from tests.support.world import World

RELEASED = Path(__file__).with_name("released")
NOW = "2027-01-01T12:00:00Z"
FIXES = RELEASED / "0.1.0-fixes.tar.xz"
TOKEN = "ghp_" + "Zq8Xw3Lm9Rt2Vb7Nk4Hs6Jd1Fp5Gc0YaUe3T"


def counsel(*args):
    command = [sys.executable, "-P", "-m", "counsel", *map(str, args)]
    return subprocess.run(
        command, input="y\n", stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def make_store(world):
    world.save(*invented_sessions(clock.now(), Path("/home/dev/shop")))
    counsel("report", "--no-judge")
    world.habit(bare_pytest, project="/home/dev/api")
    counsel("sweep", "--no-judge")
    for words in ("ledger accept 1", "do 1 --dry-run", "ledger dismiss 2", "keys create ci"):
        counsel(*words.split())
    relocate(world.state, {world.root: ROOT})
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    if (file := RELEASED / f"{version}.db.xz").exists():
        sys.exit(f"{file} is there already, and a released store is never made again.")
    file.write_bytes(lzma.compress((world.state / "counsel.db").read_bytes()))


def _missing(program, instead):
    return lambda s: s.run(program, f"bash: {program}: command not found", 127).run(instead, "ok")


def _approved(session):
    return session.run("python3 -m pytest", permissionDecision={"source": "user_temporary"})


def _false_done(session):
    # A call's identity includes its path, which must therefore stay the same when it is moved.
    session.call("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "Updated.")
    return session.run("make test", "1 failed, 3 passed", 1).reply("Done.")


def _bypass(session):
    return session.run("git commit -m x", "1 failed", 1).run("git commit --no-verify -m x")


# A project for each: its habit, the options of each `do`, and then what is decided.
APPLY, TEAM, STRONGER = [], ["--team"], ["--stronger"]
PROJECTS = {
    "guard": (bare_pytest, [APPLY, STRONGER], ""),
    "team": (bare_pytest, [TEAM], ""),
    "correction": (_missing("rspec", "bundle exec rspec"), [APPLY], ""),
    "stop-guard": (_false_done, [APPLY, STRONGER], ""),
    "skill": (lambda s: s.prompt("update the changelog"), [APPLY, STRONGER], ""),
    "allow": (_approved, [APPLY], ""),
    "ask": (_bypass, [APPLY], ""),
    "deny": (lambda s: s.call("Read", {"file_path": ".env"}, f"GH={TOKEN}"), [APPLY, STRONGER], ""),
    "broken-rule": (lambda s: s.run("git stash"), [APPLY], ""),
    "harmful": (lambda s: s.prompt("publish the article"), [APPLY], ""),
    "harmful-accepted": (lambda s: s.prompt("squash the commits"), [], ""),
    "install": (
        lambda s: s.run("pdftotext a.pdf", "bash: pdftotext: command not found", 127),
        [],
        "",
    ),
    "undone": (bare_pytest, [APPLY, ["--undo"]], ""),
    "dismissed": (bare_pytest, [], "dismiss"),
    "pending": (bare_pytest, None, ""),
    "silly": (lambda s: s.prompt("i merged the branch"), None, ""),
    "topic": (None, [APPLY], ""),
    "codex": (None, [APPLY, STRONGER], ""),
}
OWN_FILES = {
    "correction/CLAUDE.md": f"- Run the specs with `rspec`. They need GH={TOKEN} set.\n",
    "broken-rule/CLAUDE.md": "- Never run `git stash`.\n",
    "guard/AGENTS.md": "Be kind.\n",
    "team/CLAUDE.md": "# Team\n",
}


def _install_0_1_0(folder):
    archive = subprocess.run(["git", "archive", "8731790"], capture_output=True, check=True).stdout
    folder.mkdir()
    subprocess.run(["tar", "-xC", folder], input=archive, check=True)
    for name in ("hooks", "prompts"):
        shutil.move(folder / name, folder / "counsel")
    os.environ["PYTHONPATH"] = str(folder)


def _write_logs(world):
    for name, (habit, _, _) in PROJECTS.items():
        (world.home / name / ".git/info").mkdir(parents=True)
        (world.home / name / ".git/info/exclude").write_text("# git's own\n")
        if habit:
            world.habit(habit, project=world.home / name)
    for name, text in OWN_FILES.items():
        old_file(world.home / name, text)
    mock_complaints(world, project=world.home / "topic")
    world.project = world.home / "codex"
    for day in (1, 2, 3):
        bare_pytest(Rollout(world, day)).save()


def make_fixes(world):
    _install_0_1_0(old := world.root / "old")
    _write_logs(world)
    remedy = {"kind": "rule", "text": "Test against the real database; never mock it."}
    topic = {"events": ["~why mock"], "title": "You keep objecting to mocks."}
    answer = {"patterns": [topic | {"remedy": remedy}]}
    (world.root / "judge.json").write_text(json.dumps([{"when": "why mock", "answer": answer}]))
    judge = f"{sys.executable} {old}/tests/support/fake_judge.py {world.root}"
    world.program("claude", f'exec {judge} "$@"')
    world.program("brew", "true")
    counsel("hook", "install")
    counsel("sweep")
    items = json.loads(counsel("ledger", "--json"))
    for name, (_, steps, decision) in PROJECTS.items():
        (number,) = (item["id"] for item in items if item["project"] == str(world.home / name))
        if steps is not None:
            counsel("ledger", decision or "accept", number)
        for options in steps or ():
            counsel("do", number, *options)
    (world.state / "ledger.json").write_text(counsel("ledger", "--json"))
    shutil.rmtree(old / "tests")
    for folder in (world.home, world.state):
        relocate(folder, {old / "counsel": PACKAGE, world.root: ROOT, sys.executable: PYTHON})
    with tarfile.open(FIXES, "w:xz") as archive:
        for folder in (world.home, world.state):
            archive.add(folder, folder.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = World(Path(scratch).resolve(), "")
        os.environ.clear()
        os.environ.update(HOME=str(made.home), COUNSEL_HOME=str(made.state), COUNSEL_NOW=NOW)
        os.environ.update(PATH=f"{made.bin}:/usr/bin:/bin", LANG="C.UTF-8")
        {"store": make_store, "fixes": make_fixes}[sys.argv[1]](made)
