"""python -m tests.bench.replay_judge FOLDER: when a report's cards appear, at a model's pace.

Run it in a project with a new store. FOLDER has a file ROLE.moves for each role of a report that
was played on the same logs. Each line is a time, a tool and its JSON, with tabs between them.
"""

import subprocess
import sys
import threading
import time
from pathlib import Path

from counsel.core.paths import state_dir
from counsel.judge import manual
from counsel.judge.budget import BYTES_A_TOKEN

TOKENS_A_SECOND = 70


def replay(moves):
    for line in moves.read_text().splitlines():
        _, tool, given = line.split("\t", 2)
        while not manual.waiting(state_dir(), moves.stem):
            time.sleep(0.05)
        time.sleep(len(f"{tool}{given}".encode()) / BYTES_A_TOKEN / TOKENS_A_SECOND)
        command = ["counsel", "judge", "play", moves.stem, tool, "-"]
        subprocess.run(command, input=given, text=True, capture_output=True, check=False)


def main(folder):
    start = time.monotonic()
    subprocess.run(["counsel", "judge", "play", "--report"], capture_output=True, check=True)
    for moves in Path(folder).glob("*.moves"):
        threading.Thread(target=replay, args=[moves], daemon=True).start()
    output = state_dir() / manual.FOLDER / "output"
    while "\n   Next " not in output.read_text():
        time.sleep(0.1)
    print(f"The first judged card appeared after {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main(sys.argv[1])
