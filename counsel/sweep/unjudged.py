"""The line that says how to let another judge see the sessions of an agent that has none."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Mapping

from counsel.agents.registry import CLIENTS, agent_name
from counsel.core import clock
from counsel.core.events import TERMINAL
from counsel.core.paths import settings_file, shown
from counsel.core.settings import Settings
from counsel.judge.choice import hosts_in
from counsel.store import record
from counsel.store.connection import Store
from counsel.sweep.request import Backlog, Sweep

_VARIABLE = "COUNSEL_JUDGE_AGENTS"


def way_to_a_judge(
    db: Store, settings: Settings, sweep: Sweep, works: list[Backlog], obstacles: Mapping[str, str]
) -> str:
    """`works` are those of the judges that can work, and `obstacles` say why others cannot."""
    if settings.judge == "manual" or not (hosts := hosts_in(settings)):
        return ""
    seen = {session for work in works for session in work.visible}
    recent = record.sessions_since(db, clock.last_days(sweep.days).since)
    sessions = [s for s in recent if sweep.project in (None, s.project)]
    others = sorted({s.agent for s in sessions if s.id not in seen} - {TERMINAL})
    reasons = {a: why for a in others if (why := obstacles.get(a) or _reason(a, works))}
    if not reasons:
        return ""
    from counsel.capture.judgeable import judgeable

    # The gate itself says what the setting would change.
    allowed = judgeable(db, settings, reasons, named=reasons) - seen
    gain = Counter(s.agent for s in sessions if s.id in allowed)
    read = Counter(s.agent for s in sessions if s.id in seen)
    if not (reasons := {a: why for a, why in reasons.items() if gain[a] > read[a]}):
        return ""
    # A judge that is in use is likely to be logged in.
    seats = {w.seat.agent: w.seat for w in sorted(works, key=lambda work: not work.visible)}
    free = (host for host in [*seats, *hosts] if host not in obstacles)
    judge = next((host for host in free if not (host in seats and seats[host].obstacle())), "")
    number = sum(gain[agent] for agent in reasons)
    said = f"{number} session{'s were' if number > 1 else ' was'} not judged, because "
    said += f"{', and '.join(reasons.values())}."
    if not judge:
        return said
    program, them = CLIENTS[judge].program, "them" if number > 1 else "it"
    install = "" if shutil.which(program) else f"install {program} and "
    entries = list(dict.fromkeys([*settings.judge_agents, *(f"{a}:{program}" for a in reasons)]))
    setting = f"judge_agents = {json.dumps(entries)} at the top of {shown(settings_file())}"
    if os.environ.get(_VARIABLE, "").strip():
        setting = f"{_VARIABLE} to {','.join(entries)}"
    return f"{said} To send {them} to {program} and its provider, {install}set {setting}"


def _reason(agent: str, works: list[Backlog]) -> str:
    """Empty if the person chose to leave its judge out, or only has to install it."""
    client = CLIENTS.get(agent)
    if not (client and client.judge):
        return f"{agent_name(agent)} has no judge"
    if not shutil.which(client.program):
        return f"{client.program} is not installed" if works else ""
    if any(work.seat.agent == agent and agent in work.seat.reads for work in works):
        return f"{client.program} is now set to another provider"
    return ""
