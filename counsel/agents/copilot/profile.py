"""Where Copilot CLI keeps things."""

import os
from pathlib import Path

from counsel.agents.profile import Agent, Client
from counsel.core.paths import homes

LOG = "events.jsonl"


def copilot_home() -> Path:
    return _homes()[0]


def _homes() -> list[Path]:
    return homes("COPILOT_HOME", "~/.copilot")


def _is_log(path: str) -> bool:
    """A session has a folder of its own. The first versions gave it only a file."""
    return path.endswith(".jsonl" if _is_a_session(path) else os.sep + LOG)


def _is_a_session(path: str) -> bool:
    return os.path.dirname(path).endswith(f"{os.sep}session-state")


AGENT = Agent(
    "copilot",
    "counsel.agents.copilot.reader:CopilotReader",
    1,
    lambda: [home / "session-state" for home in _homes()],
    "copilot --resume={id}",
    loading="counsel.agents.copilot.loading:LOADING",
    is_log=_is_log,
    # Below a session's folder are checkpoints, and files that the agent made.
    may_hold_logs=lambda folder: not _is_a_session(os.path.dirname(folder)),
    name_files=("workspace.yaml",),
    client=Client(
        title="Copilot CLI",
        program="copilot",
        home=copilot_home,
        login=("", "login"),
        judge="counsel.agents.copilot.judge:CopilotJudge",
        fixes="counsel.agents.copilot.fixes:FIXES",
        task_options=("--interactive",),
        variables=("COPILOT_HOME",),
    ),
)
