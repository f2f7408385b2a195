"""The shared cases, each of which once failed in this tool or a similar one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.world import SHARED

FOLDERS = (".", "privacy", "hooks", "edits", "record", "advice", "loading")
CASES = [case for folder in FOLDERS for case in sorted((SHARED / "cases" / folder).glob("*.py"))]
# A commit stays stopped while its check fails. So the check passes once, and then would fail if a
# scratch file made it run again.
_ONCE_IT_HAS_PASSED = {
    "; assert stops(edit)\n": r"""; assert stops(edit)
(h.path / "npm").write_text("#!/bin/sh\nexit 0"); assert not stops()
(h.path / "npm").write_text("#!/bin/sh\nexit 1")
""",
    '.py")}))\n': '.py")}))\n(p / "a.js").write_text("b")\n',
}
ADAPTED = {"guard_blocks_good_work": _ONCE_IT_HAS_PASSED}


@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case.stem if case else "absent")
def test_a_shared_case_holds(case, tmp_path):
    if case is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/cases is not here")
    if case.stem in ADAPTED:
        script = case.read_text()
        for old, new in ADAPTED[case.stem].items():
            assert old in script
            script = script.replace(old, new)
        (case := tmp_path / case.name).write_text(script)
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    done = subprocess.run([SHARED / "cases/run", case], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
