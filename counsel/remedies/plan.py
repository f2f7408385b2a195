"""One plan serves both the preview and the act."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import is_here, project_of
from counsel.core.settings import Settings
from counsel.core.suggestions import Offer, Suggestion, Tier
from counsel.detect.leads import Tally
from counsel.remedies import applied
from counsel.remedies.agent_hooks import TRUST_NOTE, switched_off_note
from counsel.remedies.facts import Facts
from counsel.remedies.files import edits, layers
from counsel.remedies.files.agent_settings import Hooks
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Block, Exclusion
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.edits import AnyChange, Edit
from counsel.remedies.files.rematch import Rematch
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.lasting import made_to_last
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target, TrackedFileError, is_bare, stays_in_its_checkout
from counsel.setup import git
from counsel.setup.task_steps import hazard_in
from counsel.store import signals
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
    edits: list[Edit] = field(default_factory=list)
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

    @property
    def in_words(self) -> str:
        """What it does, where the diff of a hook's or a setting's file says only how."""
        is_plain = self.is_undo or self.remedy.kind in ("edit", "command", "subagent")
        words = self.remedy.text if self.tier == "WRITE" and not is_plain else ""
        return f"{words}\n{self.runs}".strip()


def plan_for(
    db: Store, settings: Settings, item: Suggestion, *, team: bool = False, stronger: bool = False
) -> Plan:
    """What applying it would do. It changes nothing."""
    if stronger and not item.stronger:
        raise CounselError(f"Suggestion {item.id} has no stronger remedy.")
    step = item.step + 1 if stronger else _step_to_write(db, item)
    remedy = remedy_from(item.remedies[step].fields)
    earlier = [attempt for attempt in applied.writes(db, item.id) if attempt.step == step]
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
    window = clock.last_days(settings.days)
    facts = Facts(db, Scope(item.project, item.agents, window.since, window.until))
    _test_again(remedy, plan, facts)
    try:
        has_a_place = _fill(facts, plan, remedy, earlier)
    except TrackedFileError as error:
        plan.team, plan.note = True, f"{error.message} Your team gets it once you commit."
        has_a_place = _fill(facts, plan, remedy, earlier)
    if not has_a_place:
        note = "That agent has no file for this that counsel can write."
        return Plan(item, step, "COPY", note=note)
    edits.check_writable(plan.edits)
    if plan.team:
        _check_that_git_would_take(plan)
    plan.note = " ".join([plan.note, *_notes(plan)]).strip()
    if isinstance(remedy, Hook):
        plan.runs = remedy.what_it_runs(item.project, _clones(facts, remedy))
    return plan


def _step_to_write(db: Store, item: Suggestion) -> int:
    """The one that is up, unless a milder one below it was written in a way that does not work."""
    writes = applied.writes(db, item.id)
    faulty = (write.step for write in writes if applied.fault_in(applied.changes_of([write])))
    return next(faulty, item.step)


def _test_again(remedy: Remedy, plan: Plan, facts: Facts) -> None:
    if isinstance(remedy, Guard):
        plan.remedy.backtest = tested = remedy.backtest(facts, Tally([]))
        if tested.good:
            raise CounselError(f"That guard is no longer safe: it {tested.summary}.")
    if isinstance(remedy, Hook) and (hazard := hazard_in(remedy.command, plan.item.project)):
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
    if mended := [change for change in old if isinstance(change, Rematch)]:
        # A hook that is dead again is mended afresh, and the others stay as they are.
        dead = [c for c in mended if edits.edits_for(db.folder, make=[c])]
        old = [change for change in old if change not in dead]
        wanted = [*(change for change in mended if change not in dead), *wanted]
    others = applied.changes_of([a for a in applied.writes(db) if a not in earlier])
    outdated = applied.unshared(old, wanted + others)
    replaced = {change.path for change in outdated}

    def is_ours(change: AnyChange) -> bool:
        """What the user already had is not ours to take back later."""
        if isinstance(change, Hooks | Exclusion | Amendment) or change in old or change in others:
            return True
        return change.path in replaced or bool(edits.edits_for(db.folder, make=[change]))

    plan.changes = list(filter(is_ours, wanted))
    if all(isinstance(change, Exclusion) for change in plan.changes):
        plan.changes = []
    plan.edits = edits.edits_for(db.folder, make=plan.changes, take_back=outdated)
    return bool(wanted)


def _clones(facts: Facts, remedy: Remedy) -> tuple[str, ...]:
    """Any folder can claim the remote, so a hook is only for those where its command has run."""
    roots = signals.roots_of(facts.db, facts.setup.project)
    if isinstance(remedy, Hook):
        roots = [facts.sessions[run.session].root for run in remedy.past_runs(facts)]
    return tuple(sorted({project_of(r) for r in set(roots) if is_here(r)} - {facts.setup.project}))


def _wanted(facts: Facts, plan: Plan, remedy: Remedy) -> list[AnyChange]:
    item, clones = plan.item, _clones(facts, remedy)
    target = Target(item.id, item.project, item.agents, plan.team, facts.db.folder, clones)
    every = list(remedy.changes(target))
    return [change for place, change in enumerate(every) if change not in every[:place]]


def _check_that_git_would_take(plan: Plan) -> None:
    project, hint = plan.item.project, "Leave out --team."
    if is_bare(project):
        raise CounselError(f"{shown(project)} is a bare repository, with no files to commit.", hint)
    if any(not attempt.team for attempt in plan.ends):
        hint = f"It is applied as a personal fix. First run counsel do {plan.item.id} --undo"
    names = [os.path.relpath(change.path, project) for change in plan.changes if change.root]
    if ignored := sorted(git.ignored(project, names)):
        raise CounselError(f"git ignores {ignored[0]}, so your team would not get it.", hint)


def _notes(plan: Plan) -> Iterator[str]:
    project, paths = plan.item.project, [str(edit.path) for edit in plan.edits]
    for hooks in (change for change in plan.changes if isinstance(change, Hooks)):
        if hooks.path.endswith("hooks.json"):
            if hooks.path in paths:
                yield TRUST_NOTE
        elif note := switched_off_note(project):
            yield note
    rematches = [change for change in plan.changes if isinstance(change, Rematch)]
    if any(handler.now[1:] for change in rematches for handler in change.handlers):
        yield "An `if` takes one rule, so each has its own copy. A call that fits two runs both."
    if rematches and (note := switched_off_note(project)):
        yield note
    if plan.team and any(isinstance(change, Block) for change in plan.changes):
        for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"):
            if git.link_held_as_text(project, os.path.join(project, name)):
                yield f"{name} is a link that git checked out as text, so no agent follows it here."
    if any(isinstance(change, ConfigValue) and change.root for change in plan.changes):
        yield "Codex reads this file only in a folder that you have told it to trust."
    if plan.team and any(isinstance(c, ConfigValue) and c.item for c in plan.changes):
        yield "In this project, that list replaces any writable_roots of your own."
    if not project or plan.team:
        return
    tracked = git.tracked_files(project)
    own = (os.path.relpath(c.path, project) for c in plan.changes if c.root == project)
    if shared := sorted({os.path.relpath(path, project) for path in paths} & set(tracked)):
        yield f"git tracks {', '.join(shared)}: your team and worktrees get this once you commit."
    elif plan.remedy.kind != "edit" and any(stays_in_its_checkout(name, tracked) for name in own):
        yield f"A worktree that you make later needs counsel do {plan.item.id} again, or --team."
