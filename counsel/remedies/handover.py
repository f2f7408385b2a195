"""Handing a repair to the person's own agent, which works under its usual permissions."""

import os
import signal
import subprocess
from dataclasses import dataclass

from counsel.agents.fixes import fixes_of
from counsel.agents.registry import CLIENTS, agent_name
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.patterns import regex
from counsel.core.projects import is_here
from counsel.core.settings import Settings
from counsel.core.shells import on_path
from counsel.core.shims import startable
from counsel.core.suggestions import Suggestion
from counsel.core.text import inert
from counsel.remedies.plan import Plan
from counsel.store import signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

# Even inside backticks, and with no question asked, a client attaches `@file` and loads `$skill`.
_MENTION = regex(r"(?<![!-~])(?=@\S)|(?<=\$)(?=[A-Z0-9_:-]*[a-z])")
_ANY_AT = regex(r"(?=@\S)")
_ESCAPED = "A backslash before @ or after $ is only an escape, and no part of the text."
# Past 10,000, a client gives the model only a part of what a hook says.
_MOST_SAID = 9_500


@dataclass
class Handover(Plan):
    agent: str = ""  # empty for the one in whose session the person asks
    program: str = ""
    folder: str = ""

    @property
    def preview(self) -> str:
        """It starts with our own words, so it is no option, subcommand or slash command."""
        mention = _ANY_AT if fixes_of(self.agent).attaches_after_any_at else _MENTION
        task, escapes = mention.subn(r"\\", inert(self.remedy.text).strip())
        return "\n\n".join([f"Make this repair:\n{task}", *[_ESCAPED] * bool(escapes)])


def to_a_new_agent(db: Store, settings: Settings, plan: Plan) -> Plan:
    """Any plan that no agent can be started for stays as it is."""
    folder = plan.item.project or os.getcwd()
    if _can_be_handed_over(settings, plan) and is_here(folder):
        for agent in _likeliest_agents(db, settings, plan.item):
            program = on_path(CLIENTS[agent].program)
            # Windows gives a batch file's arguments to a shell.
            if program and not program.lower().endswith((".cmd", ".bat")):
                program = os.path.abspath(program)  # It is started in another folder.
                return Handover(
                    plan.item, plan.step, "RUN", agent=agent, program=program, folder=folder
                )
    return plan


def to_the_present_agent(settings: Settings, plan: Plan) -> Plan:
    handover = Handover(plan.item, plan.step, "RUN")
    fits = _can_be_handed_over(settings, plan) and len(handover.preview) <= _MOST_SAID
    return handover if fits else plan


def _can_be_handed_over(settings: Settings, plan: Plan) -> bool:
    return settings.execution and plan.remedy.kind == "repair" and not plan.is_undo


def _likeliest_agents(db: Store, settings: Settings, item: Suggestion) -> list[str]:
    """Those that had the friction come first, and of them the one that was last used there."""
    window = clock.last_days(settings.days)
    sessions = signals.sessions_in(db, Scope(item.project, [*CLIENTS], window.since, window.until))
    latest = {session.agent: session.started for session in sessions}
    return sorted(CLIENTS, key=lambda agent: (agent not in item.agents, -latest.get(agent, 0)))


def start(plan: Handover) -> str:
    """Lend the terminal to the agent, until the person leaves it."""
    if not plan.agent:
        return "The agent has the task."
    name = agent_name(plan.agent)
    # Ctrl-C is for the agent. A handler, unlike SIG_IGN, is not passed on to it.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        env, options = os.environ | {"PWD": plan.folder}, CLIENTS[plan.agent].task_options
        command = startable([plan.program, *options, plan.preview])
        code = subprocess.call(command, cwd=plan.folder, env=env)
    except OSError as error:
        hint = f"To copy the task instead: counsel do {plan.item.id} --copy"
        raise CounselError(f"Cannot start {name}: {error.strerror}.", hint) from error
    finally:
        signal.signal(signal.SIGINT, usual)
    if code:
        hint = f"If it made the repair all the same: {plan.item.done_command(plan.step)}"
        raise CounselError(f"{name} exited with {code}.", hint)
    return f"{name} had the task, and has ended."
