"""Keeping the files that are one person's out of the team's commits."""

import os
from pathlib import Path

from counsel.agents.fixes import every_fixes
from counsel.core.projects import git_folder
from counsel.remedies.files.changes import Exclusion


def kept_out_of_git(checkout: str, path: str) -> list[Exclusion]:
    """An exclusion has no effect on a file that is already tracked."""
    if not checkout or not os.path.exists(os.path.join(checkout, ".git")):
        return []
    entry = f"/{Path(path).relative_to(checkout).as_posix()}"
    groups = (tuple(f"/{name}" for name in each.personal_files) for each in every_fixes().values())
    entries = next((group for group in groups if entry in group), (entry,))
    # In a worktree or a submodule, git's folder is elsewhere.
    return [Exclusion(os.path.join(git_folder(checkout), "info/exclude"), "", entries, checkout)]
