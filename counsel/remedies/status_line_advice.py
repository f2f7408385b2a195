"""What to tell someone whose agent has given no figures for their plan's limits."""

from typing import NamedTuple

from counsel.agents.registry import CLIENTS, agent_name
from counsel.core.errors import CounselError
from counsel.remedies.agent_hooks import hook_file
from counsel.remedies.files.edits import read
from counsel.remedies.files.status_line import is_ours_in

ADD_IT = "counsel setup --only statusline"


class Advice(NamedTuple):
    words: str
    command: str = ""  # empty when there is nothing to install


def status_line_advice(agent: str) -> Advice | None:
    """None for an agent whose logs have the figures."""
    if not CLIENTS[agent].has_status_line:
        return None
    said = f"{agent_name(agent)} gives its figures only to the status line, on a subscription."
    try:
        file = hook_file(agent, None)
        if is_ours_in(str(file), read(file, "")):
            return Advice(f"{said} counsel's is set up, so they appear after the next reply.")
    except CounselError:  # `counsel setup` says what is wrong with the file.
        pass
    return Advice(f"{said} To add counsel's:", ADD_IT)
