"""Running git."""

import subprocess
from collections.abc import Mapping
from pathlib import Path


def git_output(
    *words: str,
    cwd: str | Path | None = None,
    given: str = "",
    env: Mapping[str, str] | None = None,
    seconds: float = 20,
) -> str:
    """What it prints, or "" where there is no git or no repository, or it takes too long."""
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=cwd,
            input=given.encode(),
            env=env,
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")
