"""A scripted `claude`. `World.judge` puts it on PATH.

A rule may have `when` (text in the prompt), `asks` (a role), `times`, `sleep`, and one of
`answer`, `result` (fields of the result object), `stdout` or `stderr` with `exit`.

Of an answer, the reader takes `topics` and `recaps`. The investigator makes its `calls`, each a
tool and its arguments, proposes its `suggestions` and drops the rest. The doubter adds its
`verdict` to a favourable one, and the safety check gives its `danger`. "~words" stands for the id
of every shown event, lead, known topic or standing suggestion that has those words.
"""

import json
import os
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

# For each field of an answer, the fields of a record that hold such an id.
NAMED_BY = {
    "events": ["id"],
    "leads": ["lead"],
    "ids": ["lead", "standing"],
    "known": ["known"],
    "replaces": ["standing"],
}
ROLES = {
    "sort the turns": "reader",
    "You check advice": "doubter",
    "Each record is a change": "safety",
}


def resolved(node, records, key=""):
    if isinstance(node, dict):
        return {name: resolved(value, records, name) for name, value in node.items()}
    if isinstance(node, list) and key in NAMED_BY:
        return [name for item in node for name in ids_for(item, records, NAMED_BY[key])]
    if isinstance(node, list):
        return [resolved(item, records) for item in node]
    return next(iter(ids_for(node, records, NAMED_BY[key])), "") if key in NAMED_BY else node


def ids_for(words, records, keys):
    if not str(words).startswith("~"):
        return [words]
    shown = [*records, *(example for r in records for example in r.get("examples", ()))]
    having = (r for r in shown if words[1:] in json.dumps(r, ensure_ascii=False))
    return [r[key] for r in having for key in keys if key in r]


def records_in(text):
    return [json.loads(line) for line in text.split("\n")[1:] if line.startswith("{")]


class Client:
    """Claude Code's side of a conversation."""

    def __init__(self, log):
        self.log, self.events = log, map(json.loads, sys.stdin)
        self.prompt = next(self.events)["message"]["content"]

    def open(self):
        tools = [f"mcp__counsel__{tool['name']}" for tool in self.ask("tools/list")["tools"]]
        say({"type": "system", "subtype": "init", "tools": tools})

    def ask(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        request = {"subtype": "mcp_message", "server_name": "counsel", "message": message}
        say({"type": "control_request", "request_id": "r", "request": request})
        return next(self.events)["response"]["response"]["mcp_response"]["result"]

    def call(self, tool, **arguments):
        said = self.ask("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
        self.log({"asks": "tool", "tool": tool, "arguments": arguments, "prompt": said, "args": []})
        return said


def investigate(client, answer):
    records, waiting = records_in(client.prompt), list(answer.get("suggestions", ()))
    for tool, arguments in answer.get("calls", ()):
        client.call(tool, **resolved(arguments, records))
    for _ in range(20):
        waiting = [each for each in waiting if not propose(client, resolved(each, records))]
        said = client.call("next")
        if said.startswith("Still open") and not answer.get("passes_over"):
            client.call("drop", drops=[{"ids": said.split(".")[0].split()[2:], "reason": "No."}])
        elif said.startswith(("You have finished", "Still open")):
            return
        records += records_in(said)


def propose(client, given):
    """With every event of its leads, unless it says otherwise. False if none has come yet."""
    leads = given.pop("leads", [])
    if not (leads or given.get("events") or given.get("quotes")):
        return False
    sql = f"SELECT event FROM leads WHERE lead IN ({', '.join(map(repr, leads))})"
    rows = f"SELECT id, text FROM events WHERE id IN ({sql}) ORDER BY id DESC LIMIT 3"
    found = (row.split(" | ", 1) for row in client.call("query", sql=rows).split("\n")[1:])
    quotes = [{"event": int(row[0]), "words": row[1][:40]} for row in found if row[1:]]
    client.call("propose", **{"closes": leads, "sql": sql, "quotes": quotes} | given)
    return True


def doubt(client, answer):
    said = client.prompt
    while proposals := [record["proposal"] for record in records_in(said) if "proposal" in record]:
        for name in proposals:
            verdict = {"harm": "broken work", "owners": 9} | answer.get("verdict", {})
            client.call("verdict", id=name, **verdict)
        said = client.call("next")


def say(event):
    print(json.dumps(event), flush=True)


def rule_for(folder, role, prompt):
    rules = json.loads((folder / "judge.json").read_text())
    fits = (
        r
        for r in rules
        if r.get("when", "") in prompt and r.get("times", 1) and r.get("asks", role) == role
    )
    if "times" in (rule := next(fits, {})):
        rule["times"] -= 1
        (folder / "judge.json").write_text(json.dumps(rules))
    return rule


@contextmanager
def locked(path):
    """The tests start this very often, and importing filelock would be most of each start."""
    with closing(sqlite3.connect(path, timeout=120)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


def main(folder, args):
    if "-p" not in args:  # It is only being asked how it is logged in.
        return print("{}")

    def log(entry):
        with locked(folder / "judge.log.lock"), (folder / "judge.jsonl").open("a") as file:
            file.write(json.dumps(entry | {"pid": os.getpid(), "env": dict(os.environ)}) + "\n")

    at = args.index("--system-prompt-file")  # The file is gone by the time that a test looks.
    args[at : at + 2] = "--system-prompt", Path(args[at + 1]).read_text("utf-8")
    client = Client(log) if "--input-format" in args else None
    prompt = client.prompt if client else sys.stdin.read()
    role = next((name for words, name in ROLES.items() if words in args[at + 1]), "investigator")
    with locked(folder / "judge.lock"):
        rule = rule_for(folder, role, prompt + " ".join(args))
        log({"args": args, "prompt": prompt, "asks": role})
    time.sleep(rule.get("sleep", 0))
    if "stdout" in rule or "stderr" in rule:
        print(rule.get("stdout", ""), end="")
        print(rule.get("stderr", ""), file=sys.stderr)
        return rule.get("exit", 0)
    result = {"type": "result", "subtype": "success", "is_error": False, "total_cost_usd": 0.01}
    answer = rule.get("answer", {})
    if client:
        client.open()
        (doubt if role == "doubter" else investigate)(
            client, answer
        ) if "result" not in rule else None
        say(result | rule.get("result", {}))
        for _ in client.events:  # A reminder changes nothing.
            say(result | rule.get("result", {}))
        return rule.get("exit", 0)
    if role == "safety":
        found = {"effect": "It does as it says.", "danger": answer.get("danger", "none")}
        answer = {"remedies": [{"remedy": r["remedy"]} | found for r in records_in(prompt)]}
    given = resolved(
        answer if "answer" in rule or role == "safety" else {"topics": []}, records_in(prompt)
    )
    say(result | (rule.get("result") or {"structured_output": given}))
    return rule.get("exit", 0)


if __name__ == "__main__":
    sys.stdin.reconfigure(encoding="utf-8")
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
