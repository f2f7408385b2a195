"""The samples of Copilot CLI, OpenCode and Gemini CLI as a user's history, and views of it."""

import json
import shutil
import sqlite3
from contextlib import closing

from tests.support.world import SAMPLES

SHOP = "/home/dev/shop"


def lay_out(world, agent, sample, replacing=()):
    """Returns the database, or the longest log. `replacing` maps texts in it to others."""

    def changed(file):
        text = file.read_text()
        for old, new in dict(replacing).items():
            text = text.replace(old, new)
        return text

    if agent == "opencode":
        (file := world.home / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
        with closing(sqlite3.connect(file)) as db:
            db.executescript(f"BEGIN; {changed(SAMPLES / agent / f'{sample}.sql')} COMMIT;")
            db.execute("PRAGMA journal_mode = WAL")
        return file
    home = shutil.copytree(SAMPLES / agent / sample, world.home / f".{agent}")
    for file in (each for each in home.rglob("*") if each.is_file()):
        file.write_text(changed(file))
    return max(home.rglob("*.jsonl"), key=lambda file: file.stat().st_size)


def as_document(log):
    """One of Gemini CLI's logs, as its older versions kept it."""
    head, *records = map(json.loads, log.read_text().splitlines())
    return head | {"messages": list({r["id"]: r for r in records if "id" in r}.values())}


def story(world, *, without=("reply",)):
    """Each event in a line, in order of time."""
    lines = []
    for e in sorted(world.events(), key=lambda event: event.at):
        subject = e.path.rpartition("/")[2] or e.text.partition("\n")[0]
        subject = "" if e.tool == "AskUserQuestion" else subject
        words = ["sub" * bool(e.actor), e.tool if e.kind == "call" else e.kind, subject, e.outcome]
        if e.kind not in without:
            lines.append(" ".join(filter(None, [*words, str(e.exit_code or ""), e.marks])))
    return lines


def tokens(world):
    """The number of requests, and their input, output, cache reads and cache writes."""
    totals = world.json("usage")["totals"]
    return tuple(
        totals[name] for name in ("requests", "input", "output", "cache_read", "cache_write")
    )


def stored_bytes(world):
    return b"".join(file.read_bytes() for file in world.state.rglob("*") if file.is_file())
