"""python -m tests.fuzz.terminal SECONDS [SEED]: hostile streams through the terminal's parsers."""

import random
import sys
import time

from counsel.core.exclusion import Exclusion
from counsel.core.settings import Settings
from counsel.core.text import inert
from counsel.terminal.filing import Filer
from counsel.terminal.marks import Screen, ShellMark, Splitter
from counsel.terminal.runs import Tracker
from counsel.terminal.screen import plain_text

NONCE = "5f1c0de5f1c0de5f1c0de5f1"
MEMORY = 1 << 30
SLOWEST = 10.0  # CPU seconds for one input, of at most 300 KB


def mark(kind, status="0", cwd="/nowhere", text="", nonce=NONCE):
    return f"\x1b]7770;{nonce};{kind}\0{status}\0{cwd}\0{text}{nonce}\a".encode()


PARTS = [
    *(
        mark("start", text=text)
        for text in ("make", " hidden", "cd ~x/$y && ls", "cd '\0'; a", "(")
    ),
    *(mark("entry", text=text) for text in ("  12  1700000000 ls\r\n", "  13  ??ls\r\n", "")),
    *(mark("end"), mark("end", "1"), mark("end", "²"), mark("ready", cwd="x"), mark("lost")),
    *(mark("end", nonce="0" * 24), mark("end")[:9], mark("end")[:36], mark("end")[-25:]),
    *(b"\x1b[" + tail for tail in b"A 9B 999C 2D E F 80G H 5;5H J 2J K 1K 2K 3P 9X s u m".split()),
    *(b"\x1b" + tail for tail in b"[?1049h [?1049l [?47h [?10 [ ] ]0; P \\ 7 8 c M D ( [;".split()),
    *(
        b"\x1b",
        b"\r",
        b"\n",
        b"\r\n",
        b"\x08",
        b"\0",
        b"\a",
        b"\t",
        b" ",
        b"\r \r",
        b"%",
        b"9",
        b";",
    ),
    *(b"\xff", b"\xe6\x97", b"\xc2\x9b", "日本\u202e".encode(), b"text", b"error: ", b"3 failed"),
    *(b"password=", b"Zq3kX9vB7mN2pL5w", b"x" * 5000, b"FAILED", b"Error", b"***", b"."),
]


def _split(stream, step):
    splitter, pieces = Splitter(NONCE), []
    for at in range(0, len(stream), step):
        pieces += splitter.feed(stream[at : at + step])
    return pieces + splitter.release()


def _shown(pieces):
    visible = (piece for piece in pieces if not isinstance(piece, ShellMark))
    return b"".join(piece.sequence if isinstance(piece, Screen) else piece for piece in visible)


def check(stream, step):
    pieces, whole = _split(stream, step), _split(stream, len(stream) or 1)
    assert _shown(pieces) == _shown(whole)
    assert [p for p in pieces if not isinstance(p, bytes)] == [
        p for p in whole if not isinstance(p, bytes)
    ]
    assert NONCE.encode() in stream or _shown(pieces) == stream

    text = plain_text(stream)
    assert text == inert(text) and len(text) <= 20 * len(stream) + 20

    runs = []
    tracker = Tracker(step * 20, runs.append)
    for piece in [ShellMark("start", 0, b"/nowhere", b"make"), *pieces]:
        tracker.see(piece)
    tracker.glimpse()
    tracker.finish(ShellMark("end", 1))
    clerk = Filer("fuzz")
    for run in runs[:3] + runs[-3:]:
        assert not run.text.startswith(b" ")
        if filed := clerk.file(
            run, Settings(terminal_output_mb=1, summary_bytes=10), Exclusion([])
        ):
            assert filed.details.output == inert(filed.details.output)
            assert len(filed.details.output.encode()) <= 1_000_000


def _stream(rng):
    parts = [
        rng.choice(PARTS) if rng.random() < 0.93 else rng.randbytes(rng.randrange(9))
        for _ in range(rng.randrange(40))
    ]
    if rng.random() < 0.03:
        # Long repeats of something short are what expose quadratic work.
        unit = b"".join(rng.choices(PARTS, k=rng.randint(1, 4)))
        parts.insert(rng.randint(0, len(parts)), unit * (200_000 // len(unit)))
    return b"".join(parts)[:300_000]


def main(seconds, seed):
    import resource  # Windows has none, and tests import this.

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    deadline, first = time.monotonic() + seconds, seed
    while time.monotonic() < deadline:
        rng, began = random.Random(seed := seed + 1), time.process_time()
        stream = _stream(rng)
        try:
            check(stream, rng.randint(1, 60) if len(stream) < 20_000 else 4095)
            assert time.process_time() - began < SLOWEST, "too slow"
        except BaseException:
            print(f"Seed {seed - 1} gives {len(stream):,} bytes: {stream[:600]!r}")
            raise
    print(f"{seed - first:,} streams from seed {first}, and no fault.")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else random.randrange(2**32))
