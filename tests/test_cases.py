"""The shared cases, each of which once failed in this tool or a similar one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.world import SHARED

CASES = sorted((SHARED / "cases").glob("*.py"))
# A rule about committing is enforced before the commit, by a hook that runs the check itself.
# So the project needs that task, and an `npm` that fails shows when it has run.
_BEFORE_A_COMMIT = {
    'you commit.\\n")': r"""you commit.\n")
(p / "package.json").write_text('{"scripts": {"test": "jest"}}')
(h.path / "npm").write_text("#!/bin/sh\nexit 1"); (h.path / "npm").chmod(0o755)
h.env["PATH"] = f"{h.path}:{h.env['PATH']}"
""",
    '"block" in h.hook(p, "Stop", {})': 'denied("git commit -m x")',
}
ADAPTED = {"guard_blocks_good_work": _BEFORE_A_COMMIT}


@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case.stem if case else "absent")
def test_a_shared_case_holds(case, tmp_path):
    if case is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/cases is not here")
    if case.stem in ADAPTED:
        script = case.read_text()
        for old, new in ADAPTED[case.stem].items():
            script = script.replace(old, new)
        (case := tmp_path / case.name).write_text(script)
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    done = subprocess.run([SHARED / "cases/run", case], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
