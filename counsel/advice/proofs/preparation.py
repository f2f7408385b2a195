"""Failures that come from where a command runs, and what was not ready for it."""

from collections import Counter
from collections.abc import Sequence

from counsel.advice.proofs.phrases import code, share
from counsel.advice.proposals import Proposal
from counsel.core.matching.commands import action_of
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.detect.episodes import Episode
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.setting import (
    STAY_AT_THE_ROOT,
    Option,
    Setting,
    caches_in,
    needs_network,
)
from counsel.setup.task_steps import is_transparent
from counsel.store import record

# What each package manager's install leaves in a checkout.
_INSTALLED = dict.fromkeys(["npm", "pnpm", "yarn", "bun"], "node_modules") | {
    "uv": ".venv",
    "composer": "vendor",
    "mix": "deps",
}


def fresh_checkout(lead: Lead, facts: Facts, leads: Sequence[Lead]) -> Proposal | None:
    step = _usual_step(lead)
    roots = {facts.sessions[session].root for session in lead.sessions}
    absent = _INSTALLED.get(step.split()[0]) if _is_a_plain_install(step) else None
    if not absent or len(roots) < LEAST_SESSIONS:
        return None
    built = [
        other
        for other in leads
        if other.kind == "step" and len(other.sessions) > 1
        if action_of(other.subject) == "build"
    ][:1]
    tasks, is_here = {task.command for task in facts.setup.tasks}, facts.setup.is_here
    builds = (each.subject if each.subject in tasks else _usual_step(each) for each in built)
    clear = (b for b in builds if not is_here or is_transparent(b, facts.setup.project))
    command = " && ".join([step, *clear])
    proposal = Proposal("", "", [Hook("new_worktree", command, absent=absent)], [lead, *built], 2)
    proposal.title = (
        f"In {share(proposal.tally, facts)}, a check fails in a fresh checkout until the agent "
        f"finds out that it needs {code(command)}."
    )
    proposal.why = f"A new worktree has no {code(absent)}, and nothing prepares it."
    return proposal


def _is_a_plain_install(step: str) -> bool:
    """Of what the project lists. To add a package, or to start a service, is another matter."""
    verbs = [word for word in step.split()[1:] if word[0] != "-"]
    return verbs in ([], ["install"], ["i"], ["ci"], ["sync"])


def _usual_step(lead: Lead) -> str:
    return Counter(episode.right for _, episode in lead.facts(Episode)).most_common(1)[0][0]


def left_in_a_subfolder(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    returns = {o.session for o, e in lead.facts(Episode) if (e.way, e.right) == ("folder", ".")}
    if len(returns) < 2:
        return None
    title = (
        f"In {share(lead, facts)}, a path is not found because an earlier `cd` left the shell "
        "in a subfolder."
    )
    why = (
        "Claude Code keeps the shell's folder between calls. With this setting it goes back to "
        "the project's folder after each one."
    )
    return Proposal(title, why, [Setting((Option("env", STAY_AT_THE_ROOT),))], [lead], 2.0)


def sandbox(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    calls = record.events_by_id(facts.db, lead.events).values()
    needs = [(call, Option("network")) for call in calls if needs_network(call)]
    needs += [(call, Option("writable", cache)) for call in calls for cache in caches_in(call)]
    sessions = Counter(option for _, option in {(call.session, option) for call, option in needs})
    granted = facts.setup.config.sandbox
    options = [
        option
        for option in sorted(sessions, key=lambda option: (option.name, option.value))
        if sessions[option] >= (LEAST_SESSIONS if option.name == "network" else 2)
        if option.value not in granted.get("writable_roots", ())
        if option.name != "network" or not granted.get("network_access")
    ]
    if not options:
        return None
    helped = {call.id for call, option in needs if option in options}
    own = lead.only(lambda occurrence: occurrence.event in helped)
    wants = {"network": "use a port or the network", "writable": "write to its caches"}
    what = " or ".join(dict.fromkeys(wants[option.name] for option in options))
    title = f"Codex's sandbox stops the project's own tools in {share(own, facts)}."
    return Proposal(
        title, f"Inside it a command cannot {what}.", [Setting(tuple(options))], [own], 2
    )
