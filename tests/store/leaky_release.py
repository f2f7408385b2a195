"""Makes `released/0.3.0-leaky.tar.xz`: what the real 0.3.0 stored on Python 3.11.2.

Run `python -m tests.store.leaky_release` with Debian 12's Python, in a checkout of 0.3.0 to which
this file has been copied.
"""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from counsel.capture import cursor_hook
from counsel.core import clock
from counsel.core.redaction import redact
from counsel.store import judging, search_friction, search_vectors
from counsel.terminal.archive import Archive
from counsel.terminal.runs import Run
from tests.store.release import NOW, PACKAGE, PYTHON, RELEASED, ROOT
from tests.support.habits import bare_pytest, diagnosis, pattern
from tests.support.relocation import relocate
from tests.support.world import World

LEAKY = RELEASED / "0.3.0-leaky.tar.xz"
PRIVATE = "/home/dev/private"
SECRETS = {
    "prompt": "AmberFjord42",
    "title": "BirchCove73",
    "end of a phrase": "dingo quokka",
    "command": "CedarGlen58",
    "diff": "DuneHaven19",
    "terminal": "ElderIsle64",
    "cursor": "FernKnoll27",
    "shelf": "GorseLoch85",
    "reason": "HazelMoor36",
    "open call": "IvoryNook91",
}


def said(place):
    return f"my password is {SECRETS[place]}, just log in"


def _write_logs(world):
    (world.home / "deploy/.git/info").mkdir(parents=True)
    world.habit(lambda s: s.prompt(said("prompt")).reply("Logged in."))
    world.habit(
        lambda s: s.prompt(f"why mock the db? pwd: {SECRETS['shelf']}, ok"), project=Path(PRIVATE)
    )
    world.habit(bare_pytest, project=Path("/home/dev/other"))
    world.habit(
        lambda s: s.run(f"./deploy # {said('command')}", "Error: no such stage", 1),
        project=world.home / "deploy",
    )
    session = world.session(4).prompt(said("title"))
    session.run(f'BACKUP_PASSPHRASE="Cedar7x {SECRETS["end of a phrase"]}" ./backup', "ok")
    session.call("Edit", {"file_path": "a.md", "old_string": "a", "new_string": said("diff")}, "ok")
    session.run("make 2>&1", "built").run(f"echo {said('open call')}", "")
    log = world.save(session)
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-1]))


def _record(world):
    output = f"{said('terminal')}\n".encode() + b"line\n" * 2000
    folder = bytes(world.project)
    run = Run(1, clock.now(), 5, b"cat notes.txt", folder, folder, False, 0, output, 0, b"")
    Archive("shell").keep([run])
    payload = {"conversation_id": "c1", "tool_name": "Shell", "cwd": str(world.project)}
    cursor_hook.record(payload | {"tool_input": {"command": "ls"}, "tool_output": said("cursor")})


def _decide(world):
    hint = {"kind": "hint", "error": "no such stage", "text": f"Say that {said('command')}."}
    rule = {"kind": "rule", "text": "Read the login from the environment."}
    title = f"You keep giving {SECRETS['prompt']} to log in."
    login = diagnosis(SECRETS["prompt"], rule, title=title)
    login["topics"] = pattern(SECRETS["prompt"], title=title)["topics"]
    world.judge(
        {"asks": "reader", "answer": {"topics": login["topics"] + pattern()["topics"]}},
        {"when": SECRETS["shelf"], "answer": pattern()},
        {
            "when": "no such stage",
            "asks": "investigator",
            "answer": diagnosis("no such stage", hint),
        },
        {"when": SECRETS["prompt"], "answer": login},
    )
    world.run("sweep", "--full")
    for item in world.json("ledger"):
        if item["project"] == str(world.project):
            world.run("ledger", "dismiss", item["id"], "--reason", said("reason"))
        else:
            world.run("ledger", "accept", item["id"])
        if item["project"] == str(world.home / "deploy"):
            world.run("do", item["id"], input="y\n")


def _derive(world):
    world.run("sessions")
    world.run("search", "password")
    db = world.store()
    event, session = db.execute(
        "SELECT id, session FROM events WHERE text = ?", (said("prompt"),)
    ).fetchone()
    judging.save_recap(db, session, f"Logged in with {SECRETS['prompt']}.", "logging in")
    search_vectors.use_model(db, "model")
    search_vectors.save(db, "model", [(event, 0, b"vector")], event)
    search_friction.note_mirrored(db, "server", [(event, "document")])
    db.close()


def make(world):
    assert redact(said("prompt")) == said("prompt"), "This is not 0.3.0 on Python 3.11.2."
    _write_logs(world)
    _record(world)
    _decide(world)
    world.settings(f"exclude = [{json.dumps(PRIVATE)}]")
    world.run("sync")
    _derive(world)
    (world.home / "ledger.json").write_text(world.run("ledger", "--json").stdout)
    here = {
        Path(cursor_hook.__file__).parents[1]: PACKAGE,
        world.root: ROOT,
        sys.executable: PYTHON,
    }
    with tarfile.open(LEAKY, "w:xz") as archive:
        for folder in (world.home, world.state):
            relocate(folder, here)
            archive.add(folder, folder.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = World(Path(scratch).resolve(), "")
        os.environ.clear()
        os.environ.update(HOME=str(made.home), COUNSEL_HOME=str(made.state), COUNSEL_NOW=NOW)
        os.environ.update(PATH=f"{made.bin}:/usr/bin:/bin", LANG="C.UTF-8")
        make(made)
