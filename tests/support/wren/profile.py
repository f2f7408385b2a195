from pathlib import Path

from counsel.agents.profile import Agent, Client


def wren_home():
    return Path.home() / ".wren"


AGENT = Agent(
    "wren",
    "counsel.agents.wren.reader:WrenReader",
    1,
    lambda: [wren_home() / "logs"],
    client=Client("Wren", "wren", wren_home, fixes="counsel.agents.wren.fixes:FIXES"),
)
