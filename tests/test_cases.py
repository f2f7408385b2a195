"""The shared cases, each of which once failed in this tool or a similar one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.world import SHARED

CASES = sorted((SHARED / "cases").glob("*.py"))


@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case.stem if case else "absent")
def test_a_shared_case_holds(case):
    if case is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/cases is not here")
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    done = subprocess.run([SHARED / "cases/run", case], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
