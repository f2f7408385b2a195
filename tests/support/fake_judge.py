"""A scripted `claude`. `World.judge` puts it on PATH.

Each rule in the script may have `when` (text in the prompt or system prompt), `asks` ("reading",
"diagnosis" or "last pass"), `times`, `sleep`, and one of `answer`, `result` (fields of the result
object), `stdout` or `stderr` with `exit`. In an answer, "~words" stands for the id of every shown
event, lead, known topic or current suggestion that has those words.
"""

import json
import os
import sys
import time
from pathlib import Path

from filelock import FileLock

# For each field of an answer, the field of a record that holds such an id.
NAMED_BY = {
    "events": "id",
    "leads": "lead",
    "known": "known",
    "replaces": "current",
    "id": "current",
}
NOTHING = {"topics": [], "suggestions": []}


def resolved(node, records, key=""):
    if isinstance(node, dict):
        return {name: resolved(value, records, name) for name, value in node.items()}
    if isinstance(node, list) and key in NAMED_BY:
        return [name for item in node for name in ids_for(item, records, NAMED_BY[key])]
    if isinstance(node, list):
        return [resolved(item, records) for item in node]
    if key == "about":
        return next(iter(ids_for(node, records, "id")), "")
    return next(iter(ids_for(node, records, NAMED_BY[key])), "") if key in NAMED_BY else node


def ids_for(words, records, key):
    if not words.startswith("~"):
        return [words]
    shown = [*records, *(example for r in records for example in r.get("examples", ()))]
    return [r[key] for r in shown if key in r and words[1:] in json.dumps(r, ensure_ascii=False)]


def step_of(args):
    if "You have answered once" in " ".join(args):
        return "last pass"
    return "diagnosis" if '"suggestions"' in " ".join(args) else "reading"


def main(folder, args):
    if "-p" not in args:  # It is only being asked how it is logged in.
        return print("{}")
    at = args.index("--system-prompt-file")  # The file is gone by the time that a test looks.
    args[at : at + 2] = "--system-prompt", Path(args[at + 1]).read_text()
    prompt, step = sys.stdin.read(), step_of(args)
    with FileLock(folder / "judge.lock"):
        rules = json.loads((folder / "judge.json").read_text())
        fits = (
            r
            for r in rules
            if r.get("when", "") in prompt + " ".join(args)
            and r.get("times", 1)
            and r.get("asks", step) == step
        )
        rule = next(fits, {})
        if "times" in rule:
            rule["times"] -= 1
            (folder / "judge.json").write_text(json.dumps(rules))
        with (folder / "judge.jsonl").open("a") as log:
            call = {"args": args, "prompt": prompt, "pid": os.getpid(), "env": dict(os.environ)}
            log.write(json.dumps(call | {"asks": step}) + "\n")
    time.sleep(rule.get("sleep", 0))
    if "stdout" in rule or "stderr" in rule:
        print(rule.get("stdout", ""), end="")
        print(rule.get("stderr", ""), file=sys.stderr)
        return rule.get("exit", 0)
    records = [json.loads(line) for line in prompt.split("\n")[1:]]
    result = {"type": "result", "subtype": "success", "is_error": False, "total_cost_usd": 0.01}
    result |= rule.get("result") or {
        "structured_output": resolved(rule.get("answer", NOTHING), records)
    }
    print(json.dumps(result))
    return rule.get("exit", 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
