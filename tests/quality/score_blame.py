"""How often `blame` names the session that made a commit. Run it with a history as HOME.

The truth comes from the raw logs, and from none of counsel's readers: each "[branch hash] subject"
line in the result of a call whose input has `git` and a verb that commits.
"""

import json
import os
import re
import sys
from pathlib import Path

from counsel.capture.sync import sync
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.sessions.blame import blame
from counsel.store.connection import open_store

MADE = re.compile(r'(?:\\n|")\[(?:detached HEAD|[\w./-]+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] ')
PARENT = re.compile(r'"parent_thread_id": ?"([^"]+)"')  # of a subagent
ASKS = re.compile(r"git\b.*\b(?:commit|cherry-pick|revert|rebase|merge)\b|write_stdin")


def exchanges(log):
    """The session, and each call's input with its result."""
    calls, session = {}, None
    for line in log.read_text(errors="replace").split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        payload = record.get("payload") or {}
        parent = PARENT.search(line) if record.get("type") == "session_meta" else None
        session = record.get("sessionId") or session or (parent[1] if parent else payload.get("id"))
        content = (record.get("message") or {}).get("content")
        for block in content if isinstance(content, list) else [payload]:
            if block.get("type") in ("tool_use", "function_call", "custom_tool_call"):
                calls[block.get("call_id") or block["id"]] = json.dumps(block)
            elif asked := calls.get(block.get("tool_use_id") or block.get("call_id")):
                yield session, asked, json.dumps([block, record.get("toolUseResult")])


def commits_in(home):
    made = {}
    for log in [*home.glob(".claude/projects/**/*.jsonl"), *home.glob(".codex/**/*.jsonl")]:
        for session, asked, result in exchanges(log):
            for sha in MADE.findall(result) if ASKS.search(asked) else ():
                made.setdefault(sha, set()).add(session)  # A fork has a copy of the call.
    return made


def main():
    db, made, right, more = open_store(), commits_in(Path.home()), 0, 0
    sync(db, load_settings())
    for sha, sessions in made.items():
        try:
            named = [item.session for item in blame(db, sha, os.getcwd())]
        except CounselError as error:
            named = [error.message]
        if named and named[0] in sessions:
            right, more = right + 1, more + bool(set(named) - sessions)
        else:
            print(f"{sha}: {named}, not {sorted(sessions)}", file=sys.stderr)
    print(f"{right} of {len(made)} commits are right; {more} of them name another session too")


if __name__ == "__main__":
    main()
