"""Traces have no home: they are imported, or lie in a folder that the settings name."""

from counsel.agents.profile import Agent

AGENT = Agent(
    "generic", "counsel.agents.generic.reader:GenericReader", 2, list, describes_calls=True
)
