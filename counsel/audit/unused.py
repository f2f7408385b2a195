"""Parts of a setup that the agents in use leave alone: files, commands, skills and servers."""

import re
from collections.abc import Iterator

from counsel.agents.loading import loading_of
from counsel.agents.registry import agent_name
from counsel.audit.inspection import Inspection
from counsel.audit.marks import Mark
from counsel.audit.uses import Use
from counsel.core.documents import front_matter
from counsel.core.text import count
from counsel.setup.dead_config import own_hooks
from counsel.setup.past import hidden_until
from counsel.setup.project import SetupFile
from counsel.setup.servers import servers_of
from counsel.setup.unloaded import says_more

# With fewer sessions than this, not having come up says nothing.
_ENOUGH = 20


def marks(seen: Inspection) -> Iterator[Mark]:
    yield from _unloaded(seen)
    yield from _commands_and_skills(seen)
    yield from _servers(seen)
    for file, hook in own_hooks(seen.setup):
        if not hook.cannot_fire and not seen.was_changed(file, hook.command):
            text = f"{hook.event}: `{hook.command}`"
            mark = seen.mark("not checkable", file.name, hook.command_line, text)
            mark.kind, mark.summary = "hook", "No fault shows in its settings."
            yield mark


def _unloaded(seen: Inspection) -> Iterator[Mark]:
    for file in seen.setup.of_kind("instructions") if seen.readers else ():
        is_idle = file.is_the_projects and not file.logged and not file.readers & seen.readers
        is_explained = any(x.why for agent in seen.readers for x in file.loads.get(agent, ()))
        if is_idle and not is_explained and says_more(seen.setup, file, seen.readers):
            mark = seen.mark("not loaded", file.name)
            who = " or ".join(sorted(map(agent_name, seen.readers)))
            does = "do" if len(seen.readers) > 1 else "does"
            mark.summary = f"Every session here was with {who}, which {does} not load it."
            mark.todo = "Keep it only if someone uses another agent here."
            yield mark
        for doubt in {load.doubt for agent, load in file.taken() if agent in seen.readers} - {""}:
            mark = seen.mark("to mend", file.name)
            mark.summary, mark.todo = doubt, "Give it the name that the agent looks for."
            yield mark
    for agent in seen.readers if len(seen.readers) == 1 else ():
        for by, name in loading_of(agent).hides.items():
            if until := hidden_until(seen.setup, name, by, seen.window.since):
                mark = seen.mark("not loaded", name)
                mark.removed = until
                mark.summary = f"{by} hid it from {agent_name(agent)} while it was there."
                yield mark


def _since(seen: Inspection, at: int, file: SetupFile | None = None) -> list[Use]:
    return [
        use for use in seen.uses if use.started >= at and (not file or use.agent in file.readers)
    ]


def _commands_and_skills(seen: Inspection) -> Iterator[Mark]:
    preloaded = " ".join(
        str(front_matter(f.text).get("skills")) for f in seen.setup.of_kind("subagent")
    )
    for file in seen.setup.of_kind("command", "skill"):
        if not file.is_the_projects or file.logged:  # The user's own may serve other projects.
            continue
        name = str(front_matter(file.text).get("name"))
        used = sum(name in use.started_by_name or seen.has_loaded(use, file) for use in seen.uses)
        chances = len(_since(seen, seen.setup.changed.get(file.name, 0), file))
        mark = seen.mark("not checkable", file.name, text=f"/{file.title}")
        if used:
            mark.status, mark.summary = "used", f"Used or opened in {count(used, 'session')}."
        elif chances >= _ENOUGH and file.title not in preloaded:
            mark.status, mark.summary = "unused", f"Not used in {count(chances, 'session')}."
            mark.todo = "Keep it if it is for rare occasions."
            if file.kind == "skill":
                mark.todo = "If it should have come up, make its description say when."
        else:
            mark.summary = "Too few sessions have passed since it last changed."
        yield mark


def _servers(seen: Inspection) -> Iterator[Mark]:
    for server in servers_of(seen.setup):
        spelled = re.sub(r"\W", "_", server.name)
        uses = [use for use in _since(seen, server.since) if use.agent in server.readers]
        used = sum(spelled in {re.sub(r"\W", "_", s) for s in use.servers} for use in seen.uses)
        if used or len(uses) >= _ENOUGH:
            text = f"MCP server `{server.name}`"
            mark = seen.mark("used" if used else "unused", server.file, server.line, text)
            mark.kind, mark.summary = "server", f"Called in {count(used, 'session')}."
            if not used:
                mark.summary = f"Never called in {count(len(uses), 'session')} here."
                mark.todo = "Turn it off for this project, unless others use it."
            yield mark
