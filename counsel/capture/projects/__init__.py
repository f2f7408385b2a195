"""One repository is one project, however many clones, worktrees and old paths it has."""
