"""Running git."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path


def git_program() -> str:
    """Windows would take a git.exe in the current folder, which is anyone's repository."""
    if os.name != "nt":
        return "git"
    from counsel.core.shells import on_path

    if found := on_path("git"):
        return found
    raise FileNotFoundError(2, "It is not on PATH")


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
            [git_program(), *words],
            cwd=cwd,
            input=os.fsencode(given),
            env=env,
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")


def output_of(folder: str | Path, *words: str, given: str = "") -> str:
    """Its output, or "" where there is no git or no repository."""
    safe = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--literal-pathspecs")
    return git_output(*safe, "-c", "core.quotePath=false", *words, cwd=folder, given=given)


def tracked_though_ignored(root: str) -> set[str]:
    return set(output_of(root, "ls-files", "-z", "-ci", "--exclude-standard").split("\0"))


def tracked_files(root: str) -> list[str]:
    return output_of(root, "ls-files", "-z").split("\0")[:-1]


def ignored(root: str, names: Iterable[str]) -> set[str]:
    """Those of these paths that git is told to leave alone, whether or not they exist."""
    asked = {
        name.replace(os.sep, "/"): name
        for name in names
        if name and not (name.startswith(("-", ":", "/", "..")) or os.path.isabs(name))
    }
    if not asked:
        return set()
    # This command refuses the option that makes paths literal, and takes them so anyway.
    words = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    found = output_of(root, *words, given="\0".join(asked) + "\0").split("\0")
    return {asked[name] for name in found if name in asked}
