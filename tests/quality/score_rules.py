"""Score `counsel rules` against a practice history's key, or draw other marks for grading.

    python -m tests.quality.score_rules KEYS HOME...             the score of each, and the total
    python -m tests.quality.score_rules KEYS HOME... --sample 40 marks that no key entry covers

A HOME is a folder that lay_out.py made, named after its history. Nothing is written in it.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

FINE = ("followed", "used", "never relevant", "not checkable")
SLACK = 2  # A key's line numbers are a model's, and can be a little off.


def audit_of(home, state, judged):
    env, folder = {"PATH": os.environ["PATH"]}, home
    for line in (home / "env.sh").read_text().splitlines():
        verb, value = shlex.split(line)
        if verb == "export":
            env.update([value.split("=", 1)])
        else:
            folder = value
    command = [sys.executable, "-m", "counsel", "rules", "--json", *(["--judge"] if judged else [])]
    env["COUNSEL_HOME"] = str(state)
    return json.loads(subprocess.check_output(command, cwd=folder, env=env))


def marks_at(entry, marks, slack=0):
    """A memory note is one rule, and a file that is not loaded has one mark for all its lines."""
    name = entry["file"].partition(" (")[0]  # A remark may follow it.
    own = [mark for mark in marks if mark["file"].endswith(f"/{name}")]
    own = [mark for mark in own if mark["kind"] != "section"]
    if entry["file"].startswith("memory/"):
        return own
    if entry["truth"] == "not loaded":
        return [mark for mark in own if not mark["line"]]
    if entry["gist"].startswith("("):  # The key's note of a rule that has since been taken out.
        said = entry["gist"].partition(")")[2]
        gone = (mark for mark in own if mark["removed"])
        return [m for m in gone if any(code in said for code in m["text"].split("`")[1::2])]
    return [
        mark
        for mark in own
        if mark["line"] and not mark["removed"]
        if mark["line"] - slack <= entry["line"] <= mark["last_line"] + slack
    ]


def scored(entries, marks):
    """Each entry that has a check, with the statuses of its line or else of those beside it."""
    for entry in (entry for entry in entries if entry["check"]):
        found = marks_at(entry, marks) or marks_at(entry, marks, SLACK)
        yield entry, sorted({mark["status"] for mark in found})


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("keys", type=Path)
    parser.add_argument("homes", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, help="print so many other marks as JSON")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--judge", action="store_true", help="with the claude that is on PATH")
    options = parser.parse_args()
    right = total = flagged = 0
    others, lines = [], []
    for home in options.homes:
        entries = json.loads((options.keys / f"{home.name}.json").read_text())["rules"]
        with tempfile.TemporaryDirectory() as state:
            marks = audit_of(home, state, options.judge)
        for entry, statuses in scored(entries, marks):
            total, right = total + 1, right + (entry["truth"] in statuses)
            verdict = "right" if entry["truth"] in statuses else "MISS "
            place = f"{home.name} {entry['file']}:{entry['line']}"
            lines.append(f"{verdict} {place} is {entry['truth']}; marked {statuses}")
        for entry in (entry for entry in entries if entry["truth"] == "followed"):
            flagged += any(mark["status"] not in FINE for mark in marks_at(entry, marks))
        keyed = [mark for entry in entries for mark in marks_at(entry, marks)]
        # "Not checkable" claims nothing, and would be true for free.
        claims = (m for m in marks if m not in keyed and m["status"] != "not checkable")
        others += [mark | {"history": home.name} for mark in claims]
    if options.sample:
        drawn = random.Random(options.seed).sample(others, min(options.sample, len(others)))
        print(json.dumps(drawn, indent=1, ensure_ascii=False))
        return
    print("\n".join(lines))
    print(
        f"{right} of {total} right ({right / max(total, 1):.0%}); {flagged} followed ones flagged"
    )


if __name__ == "__main__":
    main()
