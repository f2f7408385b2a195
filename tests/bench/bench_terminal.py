"""What the recorder adds: to a flood of output, beside util-linux `script`, and to a prompt."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tests.bench.harness import Timing, peak_mb
from tests.support.terminals import PROMPT, SHELL_COMMAND, Terminal, start_up_file

LINE = (
    b"\x1b[32mPASSED\x1b[0m tests/test_cart.py::test_the_total_of_a_basket_with_a_coupon [ 42%]\n"
)
HISTORY = "HISTCONTROL=ignoreboth"  # Debian's default, and the hooks' most costly case


def run(bench):
    if bench.mb != 600:
        return
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        env = bench.env | {"HOME": scratch, "COUNSEL_HOME": f"{scratch}/counsel"}
        env["SHELL"] = shutil.which("bash")
        start_up_file(home, "bash")
        for mb in (20, 200):
            _floods(bench, home, env, mb)
        for shell in filter(shutil.which, ("bash", "zsh", "fish")):
            start_up_file(home, shell, HISTORY * (shell == "bash"))
            ours, plain = _prompts([[*SHELL_COMMAND, "--no-login", shell], [shell, "-i"]], env)
            bench.row(f"a prompt in {shell}", ours, "unrecorded", plain)


def _floods(bench, home, env, mb):
    (home / "flood").write_bytes(LINE * (mb * 1_000_000 // len(LINE)))
    contenders = [[*SHELL_COMMAND, "--no-login", "bash"]]
    if shutil.which("script"):
        contenders.append(["script", "-q", home / "typescript"])
    rounds = [[_flood(argv, env) for argv in contenders] for _ in range(3)]
    ours, *theirs = (sorted(runs, key=lambda t: t.seconds)[1] for runs in zip(*rounds, strict=True))
    bench.row(f"{mb} MB through the terminal", ours, "script", *theirs)


def _flood(argv, env):
    terminal = Terminal(argv, env, env["HOME"])
    terminal.expect()
    began, last = time.perf_counter(), b""
    terminal.type("cat flood\r")
    while not last.endswith(PROMPT):
        last = last[-20:] + os.read(terminal.process.fd, 65536)
    timing = Timing(time.perf_counter() - began, peak_mb(terminal.process.pid))
    terminal.leave()
    terminal.close()
    return timing


def _prompts(commands, env):
    """From Enter to the next prompt, taking turns so that both meet the same noise."""
    terminals = [Terminal(argv, env, env["HOME"]) for argv in commands]
    times = [[] for _ in terminals]
    for terminal in terminals:
        terminal.expect()
    for number in range(200):
        for terminal, taken in zip(terminals, times, strict=True):
            terminal.type(f"true {number}")
            time.sleep(0.03)
            began = time.perf_counter()
            terminal.run("")
            taken.append(time.perf_counter() - began)
    for terminal in terminals:
        terminal.leave()
        terminal.close()
    return [Timing(statistics.median(taken)) for taken in times]
