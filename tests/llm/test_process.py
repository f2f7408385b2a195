"""How a client's process ends."""

import os
import sys

import pytest

from counsel.llm.process import client_process

SLOW_TO_DIE = """
import select, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print("{}", flush=True)
closed = select.select([sys.stdin], [], [], 0.5)[0]
open("seen", "w").write("closed" if closed else "open")
"""


def test_a_stopped_client_keeps_its_input_until_it_has_gone(tmp_path):
    with pytest.raises(KeyError), client_process(tmp_path, 30) as process:
        process.start([sys.executable, "-c", SLOW_TO_DIE], tmp_path, os.environ)
        next(process.events())["an answer"]
    assert (tmp_path / "seen").read_text() == "open"
