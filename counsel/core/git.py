"""Running git."""

import subprocess
from collections.abc import Iterable, Mapping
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


def output_of(folder: str | Path, *words: str) -> str:
    """Its output, or "" where there is no git or no repository."""
    safe = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--literal-pathspecs")
    return git_output(*safe, "-c", "core.quotePath=false", *words, cwd=folder)


def tracked_though_ignored(root: str) -> set[str]:
    return set(output_of(root, "ls-files", "-z", "-ci", "--exclude-standard").split("\0"))


def tracked_files(root: str) -> list[str]:
    return output_of(root, "ls-files", "-z").split("\0")[:-1]


def ignored(root: str, names: Iterable[str]) -> set[str]:
    """Those of these paths that git is told to leave alone, whether or not they exist."""
    asked = [name for name in names if not name.startswith(("-", ":", "/", ".."))]
    if not asked:
        return set()
    # This command refuses the option that makes paths literal, and takes them so anyway.
    return set(output_of(root, "--no-literal-pathspecs", "check-ignore", "--", *asked).splitlines())
