"""One plan serves both the preview and the act."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from counsel.agents.fixes import every_fixes, fixes_of
from counsel.agents.registry import CLIENTS
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.path_spellings import relative
from counsel.core.paths import shown
from counsel.core.projects import is_here, project_of
from counsel.core.settings import Settings
from counsel.core.suggestions import Offer, Suggestion, Tier
from counsel.core.wrapping import listed
from counsel.detect.leads import Tally
from counsel.remedies import applied
from counsel.remedies.agent_hooks import hooking_in, no_hooks_in, teams_reading, without_hooks
from counsel.remedies.facts import Facts
from counsel.remedies.files import edits, layers
from counsel.remedies.files.agent_settings import Hooks
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Block, Exclusion, OwnFile
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.edits import AnyChange, FileEdit
from counsel.remedies.files.inclusions import Inclusion
from counsel.remedies.files.rematch import Rematch
from counsel.remedies.files.scripts import ScriptHook, ScriptSupport
from counsel.remedies.generated_files import made_to_last
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target, TrackedFileError, is_bare, stays_in_its_checkout
from counsel.remedies.team import check_that_it_may_be_seen, seen_by_git
from counsel.setup import git
from counsel.setup.places import likely_agents
from counsel.setup.task_steps import hazard_in
from counsel.store import record, signals
from counsel.store.connection import Store
from counsel.store.ledger import Attempt
from counsel.store.signals import Scope


@dataclass
class Plan:
    item: Suggestion
    step: int
    tier: Tier
    is_undo: bool = False
    team: bool = False
    ends: list[Attempt] = field(default_factory=list)  # writes that it takes out or replaces
    changes: list[AnyChange] = field(default_factory=list)
    edits: list[FileEdit] = field(default_factory=list)
    rewritten: layers.Writes = field(default_factory=dict)  # later writes, as an undo leaves them
    note: str = ""
    runs: str = ""  # for a hook: where it runs, and what is behind the names of its tasks

    @property
    def remedy(self) -> Offer:
        return self.item.remedies[self.step]

    @property
    def is_empty(self) -> bool:
        return self.tier == "WRITE" and not self.edits and not self.is_undo

    @property
    def preview(self) -> str:
        """The exact diff, command or text."""
        if self.tier == "WRITE":
            return "\n".join(edit.diff for edit in self.edits)
        return self.remedy.text


def plan_for(
    db: Store, settings: Settings, item: Suggestion, *, team: bool = False, stronger: bool = False
) -> Plan:
    """What applying it would do. It changes nothing."""
    if stronger and not item.stronger:
        raise CounselError(f"Suggestion {item.id} has no stronger remedy.")
    return _plan(db, settings, item, item.step + 1 if stronger else _step_to_write(db, item), team)


def _plan(db: Store, settings: Settings, item: Suggestion, step: int, team: bool) -> Plan:
    remedy = remedy_from(item.remedies[step].fields)
    earlier = [write for write in applied.writes(db, item.id) if write.step in item.rivals(step)]
    plan = Plan(item, step, remedy.tier, team=team or any(attempt.team for attempt in earlier))
    if plan.tier == "RUN" and not (plan.remedy.text and plan.remedy.text == remedy.described()):
        raise CounselError("That program is already installed, or can no longer be installed so.")
    if plan.tier != "WRITE":
        return plan
    if item.project and not is_here(item.project):
        note = f"{shown(item.project)} is not on this machine, so this is for you to paste there."
        return Plan(item, step, "COPY", note=note)
    if plan.team and not item.project:
        message = f"Suggestion {item.id} is for all of your projects, so no team's file holds it."
        raise CounselError(message, "Leave out --team.")
    plan.remedy.text = remedy.described()  # An earlier version may have done less for it.
    facts = facts_for(db, settings, item)
    check_again(facts, plan.remedy, remedy)
    if plan.team and is_bare(item.project):
        message = f"{shown(item.project)} is a bare repository, with no files to commit."
        raise CounselError(message, f"counsel share {item.id}")
    try:
        has_a_place = _fill(facts, plan, remedy, earlier)
    except TrackedFileError as error:
        plan.team, plan.note = True, f"{error.message} Your team gets it once you commit."
        has_a_place = _fill(facts, plan, remedy, earlier)
    plan.note = " ".join(filter(None, [plan.note, *_out_of_reach(db, plan, remedy, has_a_place)]))
    if not has_a_place:
        note = plan.note or "That agent has no file for this that counsel can write."
        return Plan(item, step, "COPY", note=note)
    edits.check_writable(plan.edits)
    plan.note = " ".join([plan.note, *filter(None, dict.fromkeys(_notes(db, plan)))]).strip()
    if isinstance(remedy, Hook):
        plan.runs = remedy.what_it_runs(item.project, _clones(facts, remedy), plan.team)
    return plan


def _out_of_reach(db: Store, plan: Plan, remedy: Remedy, has_a_place: bool) -> Iterator[str]:
    """Which of the agents that had the friction will not get it."""
    item = plan.item
    if remedy.purpose and (missed := without_hooks(item.agents, remedy.purpose)):
        said = f"{no_hooks_in(missed, plan.remedy.kind)}."
        if not has_a_place:
            rule = shlex.quote(remedy.as_a_rule() or "RULE")
            raise CounselError(said, f"A rule works there: counsel ledger add {rule}")
        yield said
    if plan.remedy.kind == "rule" and item.project and not plan.team:
        checkouts = target_for(db, item, team=False).checkouts
        yield from (fixes_of(agent).why_no_rule(checkouts) for agent in item.agents)


def _step_to_write(db: Store, item: Suggestion) -> int:
    """The one that is up, unless a milder one below it was written in a way that does not work."""
    return next((write.step for write in applied.writes(db, item.id) if write.fault), item.step)


def facts_for(db: Store, settings: Settings, item: Suggestion) -> Facts:
    window = clock.last_days(settings.days)
    return Facts(db, Scope(item.project, item.agents, window.since, window.until))


def check_again(facts: Facts, offer: Offer, remedy: Remedy) -> None:
    if isinstance(remedy, Guard):
        offer.backtest = tested = remedy.backtest(facts, Tally([]))
        if tested.good:
            raise CounselError(f"That guard is no longer safe: it {tested.summary}.")
    if isinstance(remedy, Hook) and (hazard := hazard_in(remedy.command, facts.setup.project)):
        raise CounselError(f"No hook may run that: {hazard}.")


def _fill(facts: Facts, plan: Plan, remedy: Remedy, earlier: list[Attempt]) -> bool:
    """What was written for this remedy before is replaced. False if there is nowhere to write."""
    db, project, plan.ends = facts.db, plan.item.project, earlier
    old = [c for c in applied.changes_of(earlier, project) if not c.root or is_here(c.root)]
    amendments = [change for change in old if isinstance(change, Amendment)]
    if amendments:
        gone = layers.missing(old, applied.later_than(db, earlier, project))
        if gone != amendments:  # What they mend is gone by now, so they cannot be worked out again.
            due = [c for c in old if c in gone or not os.path.exists(c.path)]
            plan.changes, plan.edits = old, edits.edits_for(db.folder, make=due)
            return True
        old = [change for change in old if change not in amendments]
    wanted, notes = made_to_last(_wanted(facts, plan, remedy))
    plan.note = " ".join([plan.note, *notes]).strip()
    if plan.team:
        check_that_it_may_be_seen(db, plan.item, remedy)
        wanted += dict.fromkeys(
            seen_by_git(project, wanted, applied.changes_of(applied.writes(db)))
        )
    if mended := [change for change in old if isinstance(change, Rematch)]:
        # A hook that is dead again is mended afresh, and the others stay as they are.
        dead = [c for c in mended if edits.edits_for(db.folder, make=[c])]
        old = [change for change in old if change not in dead]
        wanted = [*(change for change in mended if change not in dead), *wanted]
    others = applied.changes_of([a for a in applied.writes(db) if a not in earlier])
    # A personal file that becomes the team's is written afresh, or its exclusion would stay.
    is_handed_over = plan.team and any(isinstance(change, Exclusion) for change in old)
    outdated = applied.unshared(old, others if is_handed_over else wanted + others)
    replaced = {change.path for change in outdated}

    def is_ours(change: AnyChange) -> bool:
        """What the user already had is not ours to take back later."""
        is_common = isinstance(change, Hooks | ScriptSupport | Exclusion | Inclusion | Amendment)
        if is_common or change in old or change in others:
            return True
        return change.path in replaced or bool(edits.edits_for(db.folder, make=[change]))

    plan.changes = list(filter(is_ours, wanted))
    if all(isinstance(change, Exclusion | ScriptSupport) for change in plan.changes):
        plan.changes = []
    plan.edits = edits.edits_for(db.folder, make=plan.changes, take_back=outdated)
    return bool(wanted)


def _clones(facts: Facts, remedy: Remedy) -> tuple[str, ...]:
    """Any folder can claim the remote, so a hook is only for those where its command has run."""
    roots = signals.roots_of(facts.db, facts.setup.project)
    if isinstance(remedy, Hook):
        roots = [facts.sessions[run.session].root for run in remedy.past_runs(facts)]
    return tuple(sorted({project_of(r) for r in set(roots) if is_here(r)} - {facts.setup.project}))


def target_for(db: Store, item: Suggestion, *, team: bool) -> Target:
    """For the team, it has every agent that is in use there, with or without this friction."""
    sessions = [s for s in record.sessions_since(db, 0) if s.project == item.project]
    others = {s.agent for s in sessions if team and s.agent in CLIENTS} - set(item.agents)
    written = (change.path for change in applied.changes_of(applied.writes(db, item.id)))
    agents, roots = [*item.agents, *sorted(others)], (item.project, *(s.root for s in sessions))
    return Target(item.id, item.project, agents, team, db.folder, (), roots, tuple(written))


def _wanted(facts: Facts, plan: Plan, remedy: Remedy) -> list[AnyChange]:
    target = replace(target_for(facts.db, plan.item, team=plan.team), clones=_clones(facts, remedy))
    every = list(remedy.changes(target))
    return [change for place, change in enumerate(every) if change not in every[:place]]


def _notes(db: Store, plan: Plan) -> Iterator[str]:
    project, paths = plan.item.project, [str(edit.path) for edit in plan.edits]
    for old in (plan.item.remedies[write.step] for write in plan.ends if write.step != plan.step):
        yield f"It takes the place of this {old.kind}: {old.text}"
    for change in plan.changes:
        if isinstance(change, Hooks | Rematch):
            hooks = hooking_in(change.path, change.root)
            yield hooks.trust_note * (change.path in paths) or hooks.switched_off_note(project)
        if isinstance(change, ScriptHook) and change.path in paths:
            in_use = [*target_for(db, plan.item, team=True).agents, *likely_agents(project)]
            yield from (team.caveat for team in teams_reading(change, in_use).values())
    if names := [change.name for change in plan.changes if isinstance(change, Inclusion)]:
        yield f"git ignores {listed(names)}, so that alone is let in."
    rematches = [change for change in plan.changes if isinstance(change, Rematch)]
    if any(handler.now[1:] for change in rematches for handler in change.handlers):
        yield "An `if` takes one rule, so each has its own copy. A call that fits two runs both."
    if plan.team and any(isinstance(change, Block) for change in plan.changes):
        for name in (n for f in every_fixes().values() for n in f.team_files(Path(project))):
            if git.link_held_as_text(project, os.path.join(project, name)):
                yield f"{name} is a link that git checked out as text, so no agent follows it here."
    if any(isinstance(change, ConfigValue) and change.root for change in plan.changes):
        yield from (fixes_of(agent).settings_note for agent in plan.item.agents)
    if plan.team and any(isinstance(c, ConfigValue) and c.item for c in plan.changes):
        yield "In this project, that list replaces any writable_roots of your own."
    if not project or plan.team:
        return
    if plan.remedy.kind == "command" and any(
        isinstance(c, OwnFile) and not c.root for c in plan.changes
    ):
        yield (
            "Much of your work on this project is in checkouts that come and go, so it goes in "
            "your own folder. Other projects list it too, and it costs them no context."
        )
    tracked = git.tracked_files(project)
    own = (relative(c.path, project) for c in plan.changes if c.root == project)
    if shared := sorted({relative(path, project) for path in paths} & set(tracked)):
        yield f"git tracks {', '.join(shared)}: your team and worktrees get this once you commit."
    elif plan.remedy.kind != "edit" and (
        any(stays_in_its_checkout(name, tracked) for name in own)
        or any(isinstance(change, Block) and not change.root for change in plan.changes)
    ):
        yield f"A worktree that you make later needs counsel do {plan.item.id} again, or --team."
