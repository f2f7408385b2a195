"""What counsel starts gets its words whole, and ends when it should."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from counsel.core.shims import past_shims, startable
from counsel.remedies.live.jobs import run
from tests.support.habits import old_file
from tests.support.served import eventually
from tests.support.shims import NPM_PROGRAM, NPM_SCRIPT, PNPM, YARN, npm_shim, shim

only_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows has batch files")
WORDS = ["", "a b", '{"a": "b|c & <d>"}', "^!é山", "D:\\a b\\"]
# Its child holds a lock, which the system frees only when that has ended.
HOLDER = """import subprocess, sys, time
if sys.argv[2:]:
    import filelock
    with filelock.FileLock(sys.argv[1]):
        open(sys.argv[1] + ".held", "w").close()
        time.sleep(100)
subprocess.run([sys.executable, *sys.argv, "child"])
"""


def is_free(lock):
    try:
        with FileLock(lock, blocking=False):
            return True
    except Timeout:
        return False


@pytest.mark.parametrize("form", [NPM_SCRIPT, PNPM])
def test_a_shims_script_is_run_by_the_node_beside_it(tmp_path, form):
    (node := tmp_path / "node.exe").touch()
    file = shim(tmp_path / "codex.cmd", form, "node_modules\\@openai\\codex.js")
    script = tmp_path / "node_modules/@openai/codex.js"
    assert past_shims([str(file), "a\nb"]) == [str(node), str(script), "a\nb"]


def test_a_shim_may_lead_to_a_program_through_another(tmp_path):
    (program := tmp_path / "claude.exe").touch()
    shim(tmp_path / "inner.cmd", NPM_PROGRAM, "claude.exe")
    assert past_shims([str(shim(tmp_path / "a.CMD", YARN, "inner.cmd")), "x"]) == [
        str(program),
        "x",
    ]


def test_a_wrapper_that_does_more_is_not_passed_over_or_given_what_it_would_cut(tmp_path):
    (tmp_path / "claude.exe").touch()
    file = str(shim(tmp_path / "a.cmd", "@set ANTHROPIC_BASE_URL=x\n" + YARN, "claude.exe"))
    assert file in past_shims([file, "-p"])
    for word in ("a\nb", "a" * 9000):
        with pytest.raises(OSError, match="batch file"):
            past_shims([file, word])


@only_windows
@pytest.mark.parametrize("is_wrapper", [False, True])
def test_words_arrive_whole_behind_a_batch_file(world, is_wrapper):
    script = old_file(world.bin / "echo.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    words = WORDS if is_wrapper else [*WORDS, "%PATH%", "line\n" * 3000]
    if is_wrapper:
        shim(world.bin / "claude.cmd", '@set A=b\n@python "%~dp0TARGET" %*\n', "echo.py")
    else:
        npm_shim(world.bin, "claude", [sys.executable, str(script)])
    old_file(world.project / "claude.cmd", "@echo the repository's own")
    assert json.loads(subprocess.check_output(startable(["claude", *words]))) == words


def test_a_client_and_its_folder_go_when_counsel_is_killed(world):
    holder, lock = old_file(world.root / "holder.py", HOLDER), world.root / "lock"
    script = """import os, sys, pathlib, time
from counsel.llm.process import client_process
with client_process(pathlib.Path(sys.argv[1]), 100) as client:
    client.file("read-only", "").chmod(0o400)
    client.start([sys.executable, *sys.argv[2:]], client.scratch, os.environ)
    print(os.getpid(), flush=True)
    time.sleep(100)"""
    command = [sys.executable, "-c", script, world.state, holder, lock]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as counsel:
        pid = int(counsel.stdout.readline())
        eventually(Path(f"{lock}.held").exists)
        os.kill(pid, 9)
    eventually(lambda: is_free(lock) and not list(world.state.glob("run-*")))


def test_a_command_that_takes_too_long_is_ended_with_its_children(world, monkeypatch):
    old_file(world.project / "holder.py", HOLDER)

    def out_of_time(process, seconds=None):
        monkeypatch.setattr(subprocess.Popen, "wait", wait)
        eventually((world.project / "lock.held").exists)
        raise subprocess.TimeoutExpired("", seconds)

    wait = subprocess.Popen.wait
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(subprocess.Popen, "wait", out_of_time)
    python = os.path.basename(sys.executable)
    assert "was ended" in run(f"{python} holder.py lock", str(world.project), 1)
    eventually(lambda: is_free(world.project / "lock"))
