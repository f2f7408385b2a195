"""Keeping the files that are one person's out of the team's commits."""

import os
from pathlib import Path

from counsel.core.projects import git_folder
from counsel.remedies.files.changes import Exclusion

# Claude Code has two personal files, and whoever has one soon makes the other.
_CLAUDES_OWN = ("/.claude/settings.local.json", "/CLAUDE.local.md")


def kept_out_of_git(checkout: str, path: str) -> list[Exclusion]:
    """An exclusion has no effect on a file that is already tracked."""
    if not checkout or not os.path.exists(os.path.join(checkout, ".git")):
        return []
    entry = f"/{Path(path).relative_to(checkout).as_posix()}"
    entries = _CLAUDES_OWN if entry in _CLAUDES_OWN else (entry,)
    # In a worktree or a submodule, git's folder is elsewhere.
    return [Exclusion(os.path.join(git_folder(checkout), "info/exclude"), "", entries, checkout)]
