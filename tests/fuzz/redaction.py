"""python -m tests.fuzz.redaction SECONDS [SEED]

Splices, repeats and garbles lines that hold secrets. Redaction must not raise or stall, must be
idempotent, and must remove a vendor's key from whatever stands around it.
"""

import random
import resource
import sys
import time

from counsel.agents.intake import settle
from counsel.core.events import SHELL, Event
from counsel.core.redaction import redact
from tests.support import other_secrets, planted_secrets

MEMORY_BYTES = 1 << 30
SLOWEST = 10  # CPU seconds for a megabyte, with one more allowed for any text
ODD = [*"\0\n\r\t \\\"'`=:|(){}<>@\ud800é→", "\x1b[31m", "[redacted:", "[redacted:token]", "\\n"]
KEY = next(p.value for p in planted_secrets.secrets(0) if p.kind == "vcs.github_classic")


def garbled(lines, chance):
    pieces = []
    for line in chance.choices(lines, k=chance.randint(1, 6)):
        start, end = sorted(chance.randint(0, len(line)) for _ in range(2))
        piece = chance.choice([line, line[:end], line[start:], line[start:end]])
        pieces.append(
            (piece + chance.choice(ODD)) * chance.choices([1, 30, 1000], [97, 2.7, 0.3])[0]
        )
    return "".join(pieces)


def check(text, chance):
    started = time.process_time()
    once = redact(text)
    assert time.process_time() - started < 1 + SLOWEST * len(text) / 1e6, "stalled"
    assert redact(once) == once, "not idempotent"
    place = chance.randint(0, len(text))
    planted = f"{text[:place]} {KEY} {text[place:]}"
    assert KEY[-12:] not in redact(planted), "a key survived"
    event = settle(
        Event("s", "call", 0, "cat log", SHELL), chance.choice(["ok", "failed"]), planted
    )
    assert KEY[:16] not in event.output + event.error, "a key survived the cut"


def main(seconds, seed="0"):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    sets = (planted_secrets, other_secrets)
    lines = [row.line for each in sets for row in each.secrets(1) + each.harmless(1)]
    chance, failures, runs = random.Random(seed), set(), 0
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        text, runs = garbled(lines, chance), runs + 1
        try:
            check(text, chance)
        except Exception as error:  # noqa: BLE001 - any exception is a finding
            if (kind := repr(error)[:80]) not in failures:
                failures.add(kind)
                print(f"{kind} at run {runs}, {len(text):,} characters: {text[:600]!a}", flush=True)
    print(f"{runs:,} texts, {len(failures)} kinds of failure")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
