"""Score `counsel rules --json` against a practice history's key.

    counsel rules --json | python -m tests.quality.score_rules KEY
    python -m tests.quality.score_rules KEY MARKS [KEY MARKS ...]

A key does not cover every line, so the flags that it does not know are listed, to be graded.
"""

import json
import sys
from collections import Counter
from pathlib import Path

FAULTY = ("stale", "harmful", "broken", "not loaded")
NO_FLAG = ("followed", "used", "never relevant", "not checkable", "unused", "heavy")
SLACK = 2  # A key's line numbers are a model's, and can be a little off.


def marks_at(entry, marks, slack=0):
    """A memory note is one rule, and a file that is not loaded may have one mark for all."""
    name = entry["file"].partition(" (")[0]  # A remark may follow it.
    own = [mark for mark in marks if mark["file"].endswith(f"/{name}")]
    own = [mark for mark in own if mark["kind"] != "section"]
    if entry["file"].startswith("memory/") or entry["truth"] == "not loaded":
        return own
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


def score(entries, marks, tell=print):
    flags = [mark for mark in marks if mark["status"] not in NO_FLAG]
    tally, known = Counter(), []
    for entry in entries:
        place = f"{entry['file']}:{entry['line']} is {entry['truth']}"
        if entry["truth"] in FAULTY:
            found = marks_at(entry, flags) or marks_at(entry, flags, SLACK)
            statuses = sorted({mark["status"] for mark in found})
            tally.update(faulty=1, flagged=bool(found), alike=entry["truth"] in statuses)
            tell(f"{'found' if found else 'MISS '} {place}; marked {statuses}")
            wrong = [mark for mark in marks_at(entry, marks) if mark["status"] == "followed"]
        else:
            found = wrong = marks_at(entry, flags)
        known += found
        for mark in wrong:
            tally.update(wrong=1)
            tell(f"WRONG {place}; marked {mark['status']}: {mark['summary']}")
    for mark in (mark for mark in flags if mark["needs_attention"] and mark not in known):
        tally.update(ungraded=1)
        tell(f"grade {mark['place']} {mark['status']}: {mark['text'][:80]} | {mark['summary']}")
    return tally


def main(names):
    total = Counter()
    for key, marks in zip(names[::2], names[1::2] or [None], strict=True):
        print(f"== {Path(key).stem}")
        text = Path(marks).read_text() if marks else sys.stdin.read()
        total += score(json.loads(Path(key).read_text())["rules"], json.loads(text))
    print(
        f"{total['flagged']} of {total['faulty']} faulty lines flagged, {total['alike']} with the "
        f"key's status; {total['wrong']} against the key; {total['ungraded']} other flags to grade"
    )


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
