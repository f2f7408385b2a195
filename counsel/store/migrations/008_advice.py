"""Suggestions rest on events instead of a detector, and each remedy has fields of its kind."""

import json
from typing import Any

from counsel.core.redaction import redact
from counsel.store.connection import Store

Json = dict[str, Any]
_TABLES = """
CREATE TABLE diagnoses (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE considered (lead INTEGER PRIMARY KEY, sessions INTEGER NOT NULL, is_vetoed INTEGER NOT NULL);
CREATE TABLE look_ups (at INTEGER NOT NULL, project TEXT NOT NULL, request TEXT NOT NULL, answer TEXT NOT NULL);
CREATE TABLE new_suggestions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, status TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE new_topics (
    id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, is_personal INTEGER NOT NULL);
ALTER TABLE attempts ADD COLUMN team INTEGER NOT NULL DEFAULT 0
"""  # noqa: E501
_SWAP = """
DROP TABLE suggestions; ALTER TABLE new_suggestions RENAME TO suggestions;
DROP TABLE topics; ALTER TABLE new_topics RENAME TO topics;
DELETE FROM signals; DELETE FROM derived WHERE name GLOB 'signals/*';
DROP INDEX signals_by_probe
"""
# The packages that 0.1.0 could install, where the program has another name.
_PROGRAMS = {
    "ripgrep": "rg",
    "BurntSushi.ripgrep.MSVC": "rg",
    "poppler": "pdftotext",
    "poppler-utils": "pdftotext",
    "coreutils": "timeout",
    "python-is-python3": "python",
    "fd-find": "fd",
    "sqlite": "sqlite3",
    "GitHub.cli": "gh",
    "jqlang.jq": "jq",
}
_LABELS = {
    "repair": "Hand over this task",
    "install": "Run",
    "rule": "Add a rule",
    "edit": "Edit the setup",
    "command": "Add a command",
    "subagent": "Add a subagent",
    "setting": "Change a setting",
    "guard": "Add a guard",
    "hook": "Add a hook",
}


def migrate(db: Store) -> None:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    for number, body in db.execute("SELECT id, body FROM topics").fetchall():
        topic = json.loads(body)
        values = (number, topic["title"], not topic["project"])
        db.execute("INSERT INTO new_topics VALUES (?, ?, ?)", values)
    for number, status, body in db.execute("SELECT id, status, body FROM suggestions").fetchall():
        item = _suggestion(db, json.loads(body))
        row = (number, item["project"], status, json.dumps(item).encode())
        db.execute("INSERT INTO new_suggestions VALUES (?, ?, ?, ?)", row)
    for number, result, changes in db.execute(
        "SELECT id, result, changes FROM attempts"
    ).fetchall():
        _clean_attempt(db, number, result, json.loads(changes))
    query = "UPDATE attempts SET result = 'printed' WHERE result = 'done' AND detail LIKE ?"
    db.execute(query, ("%no clipboard%",))
    if db.execute("SELECT 1 FROM new_suggestions").fetchone():
        db.put("needs_review", "1")
    for statement in _SWAP.split(";"):
        db.execute(statement)


def _suggestion(db: Store, old: Json) -> Json:
    detector, subject, project = old.pop("detector"), old.pop("subject"), old["project"]
    if detector == "topic":
        query, values = "SELECT event, session FROM tags WHERE topic = ? ORDER BY at", [subject]
    else:
        query = """SELECT event, session FROM signals
            WHERE detector = ?1 AND subject = ?2 AND ?3 IN ('', project) ORDER BY at"""
        values = [detector, subject, project]
    rows = db.execute(query, values).fetchall()
    rows += [(quote["event"], quote["session"]) for quote in old["evidence"]]
    leads = [f"{detector}:{subject}"] if detector in ("topic", "broken_rule") else []
    events = list(dict.fromkeys(event for event, _ in rows))[-500:]
    probe = {"leads": leads, "events": events, "per": old.pop("per"), "about": old.pop("about")}
    if detector == "broken_rule":
        probe["matcher"] = _breach(old["remedies"][0])
    item: Json = old | {
        "probe": probe,
        "source": "judged" if detector == "topic" else "proven",
        "session_ids": list(dict.fromkeys(session for _, session in rows)),
        "remedies": [_offer(remedy, project) for remedy in old["remedies"]],
        "fix": {"state": "applied" if old.pop("applied") else "not applied"},
    }
    if detector == "topic":  # It was paid for, and now has to pass the same checks as any other.
        diagnosis = {name: item[name] for name in ("title", "why", "probe")}
        diagnosis |= {"remedy": item["remedies"][0]["fields"], "sessions": item["session_ids"][-9:]}
        body = json.dumps(diagnosis | {"weight": 1.0}).encode()
        db.execute("INSERT INTO diagnoses VALUES (NULL, ?, ?)", (project, body))
    return item


def _breach(remedy: Json) -> Json:
    if remedy["kind"] == "stop_guard":
        return {"commands": ["git commit"], "needs": remedy["command"]}
    unless = {"unless": remedy["working"]} if remedy["working"] else {}
    return {"commands": [remedy["command"]]} | unless


def _offer(old: Json, project: str) -> Json:
    fields = _fields(old, project)
    kind = fields["kind"]
    tier = {"repair": "COPY", "install": "RUN"}.get(kind, "WRITE")
    lesson = old["text"] if kind in ("rule", "edit") else ""
    shown = {name: old[name] for name in ("text", "summary", "backtest")}
    if kind == "hook":
        shown["text"] = f"Before the agent stops, `{old['command']}` has to have passed."
    return shown | {
        "kind": kind,
        "label": _LABELS[kind],
        "tier": tier,
        "fields": fields,
        "lesson": lesson,
    }


def _fields(old: Json, project: str) -> Json:
    kind, text, command = old["kind"], old["text"], old["command"]
    if kind in ("allow", "ask", "deny"):
        name = "deny_read" if kind == "deny" else kind
        return {"kind": "setting", "options": [{"name": name, "value": command}]}
    if kind == "correction":
        file = old["file"].removeprefix(f"{project}/") if project else old["file"]
        return {"kind": "edit", "edits": [{"file": file, "old": old["original"], "new": text}]}
    if kind == "guard":
        fails = not text.startswith("This project's instructions say")
        return {
            "kind": kind,
            "text": text,
            "command": command,
            "instead": old["working"],
            "fails": fails,
        }
    package = "".join(old["argv"][-1:])
    named = {"name": old["name"], "description": old["summary"]}
    forms: dict[str, Json] = {
        "stop_guard": {"kind": "hook", "when": "before_stop", "command": command},
        "install": {"kind": "install", "program": _PROGRAMS.get(package, package)},
        "skill": {"kind": "command", "steps": text} | named,
        "subagent": {"kind": "subagent", "text": text} | named,
        "note": {"kind": "repair", "text": text},
        "rule": {"kind": "rule", "text": text},
    }
    return forms[kind]


def _clean_attempt(db: Store, number: int, result: str, changes: list[Json]) -> None:
    """A corrected line was kept as it stood in the file, with any secret in it."""
    changes = changes if result in ("done", "started") else []
    for change in changes:
        if change["type"] == "Amendment":
            change.update({name: redact(change[name]) for name in ("original", "corrected")})
    shared = ("/CLAUDE.md", "/AGENTS.md", "/.claude/settings.json")
    team = any(
        c["root"] and c["type"] != "Amendment" and c["path"].endswith(shared) for c in changes
    )
    query = "UPDATE attempts SET changes = ?, team = ? WHERE id = ?"
    db.execute(query, (json.dumps(changes).encode(), team, number))
