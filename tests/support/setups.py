"""A project with a real git history, for tests of its setup."""

import os
from unittest import mock

from counsel.core import clock
from tests.support.habits import old_file


def commit(world, files, days_ago=20):
    """Write these files and commit them. None deletes one."""
    world.git(world.project, "init", "-q")
    for name, text in files.items():
        if text is None:
            (world.project / name).unlink()
        else:
            old_file(world.project / name, text, days_ago)
    at = clock.iso(clock.now() - int(days_ago * clock.DAY))
    with mock.patch.dict(os.environ, GIT_AUTHOR_DATE=at, GIT_COMMITTER_DATE=at):
        world.git(world.project, "add", "-A")
        world.git(world.project, "commit", "-qm", "Work")


def hooks(command, matcher="Bash", event="PreToolUse"):
    handler = {"type": "command", "command": command}
    return {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}
