"""Feeds mutated logs to every adapter: `python -m tests.fuzz.readers SECONDS [SEED]`.

No record may crash a sync, stall it, or leave a secret in the store. The first input for each
kind of failure is saved, and the exit code is 1 if there was any.
"""

import copy
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path

from counsel.capture import cursor_hook
from counsel.capture.logs import Log
from counsel.capture.sync import sync_logs
from counsel.capture.traces import sync_file
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.store.connection import open_store
from tests.support.other_agents import as_document

SAMPLES = Path(__file__).parents[1] / "samples"
DATABASES = [file.read_text() for file in sorted(SAMPLES.glob("opencode/*.sql"))]
TABLES = ("session", "message", "part", "session_v2", "session_message")
MEMORY_BYTES = 1024**3
STALL_SECONDS = 3
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
VALUES = [
    *(None, True, 0, -1, 1.5, 2**63, -(2**70), 10**400, 1e308, float("nan"), [], {}, [[]], [None]),
    *("", " ", "\x00", "/a\x00b", "\ud800", "²", "9" * 5000, "0001-01-01T00:00:00+23:00", SECRET),
    *({"type": []}, [{"type": "text", "text": 1}], {"": {}}, '{"a": "\\ud800"}', "[" * 3000),
    *("`" + "\\" * 99_999, "a:" * 50_000, "<user_query>" * 9000, "tools.a(" * 9000, " " * 99_999),
]
HOOK = {
    "conversation_id": "log",
    "hook_event_name": "postToolUse",
    "workspace_roots": ["/work/shop"],
    "tool_name": "Shell",
    "tool_use_id": "1",
    "tool_input": {"command": "make"},
    "tool_output": '{"exitCode": 2, "output": "Error: no"}',
    "duration": 5,
}


def seeds():
    """For each agent, some logs as lists of records."""

    def records(pattern):
        files = sorted(SAMPLES.glob(pattern))
        return [list(map(json.loads, file.read_text().splitlines())) for file in files]

    stamp = "<timestamp>Friday, Jan 1, 2027, 3:28 PM (UTC-7)</timestamp>"
    uses = [
        {"type": "tool_use", "name": "Shell", "input": {"command": "make"}},
        {"type": "tool_use", "name": "Read", "input": {"path": "/a/b", "offset": 1, "limit": 2}},
    ]
    cursor = [
        {"role": "user", "message": {"content": f"{stamp}<user_query>go</user_query>"}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "On it."}, *uses]}},
        {"type": "turn_ended", "status": "error", "error": "limit"},
    ]
    generic = [
        {
            "run": {
                "id": "r",
                "title": "t",
                "agentType": "a",
                "startedAt": 1798772490000,
                "cwd": "/",
            }
        },
        {"toolName": "read", "path": "a", "range": {"startLine": 1, "endLine": 2}, "type": "read"},
        {"command": "make", "success": False, "timestamp": 1798772491000, "exitCode": 2},
        {"type": "prompt", "text": "go", "durationMs": 3, "output": "x"},
    ]
    return {
        "claude-code": records("claude/projects/**/*.jsonl"),
        "codex": records("codex/**/*.jsonl"),
        "copilot": records("copilot/**/*.jsonl"),
        "gemini": records("gemini/**/*.jsonl"),
        "cursor": [cursor * 2],
        "generic": [generic * 2],
    }


def mutated(value, chance):
    """A copy with one part replaced, removed or garbled. JSON inside a string is entered too."""
    if isinstance(value, dict | list) and value and chance.random() < 0.92:
        value = copy.copy(value)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        else:
            value[key] = mutated(value[key], chance)
        return value
    if isinstance(value, str) and chance.random() < 0.5:
        with suppress(ValueError, RecursionError):
            return json.dumps(mutated(json.loads(value), chance))
        cut = chance.randint(0, len(value))
        return f"{value[:cut]} {chance.choice(VALUES)} {value[cut:] * chance.randint(0, 1)}"
    return chance.choice(VALUES)


def garbled(records, chance):
    start = chance.choice([0, chance.randrange(len(records))])
    lines = []
    for record in records[start : start + 70]:
        for _ in range(chance.choice([0, 1, 1, 3])):
            record = mutated(record, chance)
        line = json.dumps(record).encode()
        if chance.random() < 0.05:
            place = chance.randrange(len(line))
            line = line[:place] + chance.randbytes(chance.randint(0, 2)) + line[place + 1 :]
        lines += [line + b"\n"] * chance.choice([0, *[1] * 20, 2])
    return b"".join(lines)


def garbled_document(name, chance):
    """A session as one object, from OpenCode's export or as an older Gemini CLI wrote it."""
    if name == "opencode":
        whole = json.loads((SAMPLES / "opencode/export.json").read_text())
    else:
        whole = as_document(next(SAMPLES.glob("gemini/shop/tmp/shop/chats/*.jsonl")))
    for _ in range(chance.choice([1, 5, 30])):
        whole = mutated(whole, chance)
    return scratched(json.dumps(whole, indent=2).encode(), chance)


def garbled_database(chance):
    """Rows whose JSON or other columns are mutated, on pages that may be damaged."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "log.db")
        with closing(sqlite3.connect(file)) as db, db:
            db.executescript("PRAGMA synchronous = OFF; BEGIN;" + chance.choice(DATABASES))
            for (table,) in db.execute("SELECT name FROM sqlite_master").fetchall():
                for number, *_ in (
                    db.execute(f"SELECT rowid FROM {table}") if table in TABLES else ()
                ):
                    for _ in range(chance.choice([0, 1, 1, 3])):
                        _garble_row(db, table, number, chance)
        return scratched(file.read_bytes(), chance)


def _garble_row(db, table, number, chance):
    row = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", (number,))
    values = dict(zip((column[0] for column in row.description), row.fetchone(), strict=True))
    name = "data" if "data" in values and chance.random() < 0.9 else chance.choice(list(values))
    with suppress(sqlite3.Error, ValueError, OverflowError, TypeError, RecursionError):
        old = values[name]
        new = (
            json.dumps(mutated(json.loads(old), chance)) if name == "data" else mutated(old, chance)
        )
        db.execute(f"UPDATE {table} SET `{name}` = ? WHERE rowid = ?", (new, number))


def scratched(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([0, 0, 1, 40])):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def any_log(logs, chance):
    """An agent, a file's name, and its bytes."""
    agent = chance.choice([*logs, "claude-code", "codex", "codex", "opencode", "opencode"])
    if agent in ("gemini", "opencode") and chance.random() < 0.25:
        return agent, "log.json", garbled_document(agent, chance)
    if agent == "opencode":
        return agent, "log.db", garbled_database(chance)
    return agent, "log.jsonl", garbled(chance.choice(logs[agent]), chance)


def try_once(folder, agent, name, data, chance):
    """Sync a log in two parts, so that saved state is exercised too."""
    os.environ.update(HOME=str(folder), COUNSEL_HOME=str(folder / "state"))
    path = folder / name
    signal.setitimer(signal.ITIMER_VIRTUAL, STALL_SECONDS)
    for _ in range(3 * (agent == "cursor")):
        cursor_hook.receive(json.dumps(mutated(HOOK, chance)).encode())
    with closing(open_store()) as db:
        for length in (chance.randint(0, len(data)), len(data)):
            path.write_bytes(data[:length])
            logs = [path, *folder.glob("state/cursor/*")]
            sync_logs(db, Settings(), [Log(str(p), agent, "", p.stat().st_size, 1) for p in logs])
        with suppress(CounselError):
            sync_file(db, Settings(), path)
    stored = b"".join(file.read_bytes() for file in folder.glob("state/**/*") if file.is_file())
    assert SECRET.encode() not in stored, f"{agent} stored a secret"


def stalled(*_):
    raise AssertionError(f"stalled for {STALL_SECONDS} s")


def main(seconds, seed="0"):
    signal.signal(signal.SIGVTALRM, stalled)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    logs, chance, failures = seeds(), random.Random(seed), set()
    empty = tempfile.TemporaryDirectory()
    open_store(Path(empty.name)).close()
    deadline, runs = time.monotonic() + float(seconds), 0
    while time.monotonic() < deadline:
        (agent, name, data), runs = any_log(logs, chance), runs + 1
        try:
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(empty.name, Path(folder, "state"))
                try_once(Path(folder), agent, name, data, chance)
        except Exception as error:  # noqa: BLE001 - any exception is a finding
            frames = traceback.extract_tb(error.__traceback__)[-4:]
            where = " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
            if (agent, where) not in failures:
                failures.add((agent, where))
                with tempfile.NamedTemporaryFile(prefix="counsel-fuzz-", delete=False) as saved:
                    saved.write(data)
                print(
                    f"{agent}: {ascii(error)[:120]} at {where}; input in {saved.name}", flush=True
                )
    print(f"{runs:,} logs, {len(failures)} kinds of failure")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
