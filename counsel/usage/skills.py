"""Which skill an event calls on."""

import re

from counsel.agents.registry import AGENTS
from counsel.core.events import Event
from counsel.core.patterns import regex

# Agents with no tool for skills read the skill's file from one of their own folders.
_FOLDERS = "|".join(re.escape(name) for agent in AGENTS.values() for name in agent.skill_folders)
_SKILL_FILE = regex(rf"(?:{_FOLDERS})/(?:[^\s'\"/]+/){{0,8}}?([\w.:-]+)/SKILL\.md")
_PLUGIN_COMMAND = regex(r"/([\w.-]+:[\w.:-]+)")


def skill_of(event: Event) -> str:
    if event.kind == "slash":
        found = _PLUGIN_COMMAND.match(event.text)
    elif event.kind != "call" or event.outcome not in ("ok", ""):
        return ""
    elif event.tool == "Skill":
        return event.text.partition("\n")[0].strip().removeprefix("/")[:100]
    else:
        found = _SKILL_FILE.search(event.path or event.command) if event.action == "read" else None
    return found[1][:100] if found else ""
