"""One plan serves both the preview and the act."""

import os
from dataclasses import dataclass, field

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import is_here, project_of
from counsel.core.settings import Settings
from counsel.core.suggestions import Offer, Suggestion, Tier
from counsel.detect.leads import Tally
from counsel.remedies import standing
from counsel.remedies.agent_hooks import TRUST_NOTE
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Hooks
from counsel.remedies.files.changes import Amendment
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.edits import AnyChange, Edit
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.known import Known
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup import git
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
    note: str = ""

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
    step = item.step + stronger
    remedy = remedy_from(item.remedies[step].fields)
    earlier = [attempt for attempt in standing.writes(db, item.id) if attempt.step == step]
    plan = Plan(item, step, remedy.tier, team=team or any(attempt.team for attempt in earlier))
    if plan.tier == "RUN" and remedy.described() != plan.remedy.text:
        raise CounselError("That program is already installed, or can no longer be installed so.")
    if plan.tier != "WRITE":
        return plan
    if item.project and not is_here(item.project):
        note = f"{shown(item.project)} is not on this machine, so this is for you to paste there."
        return Plan(item, step, "COPY", note=note)
    window = clock.last_days(settings.days)
    known = Known(db, Scope(item.project, item.agents, window.since, window.until))
    _test_again(remedy, plan, known)
    _fill(db, plan, remedy, earlier)
    if not plan.changes and not plan.edits and not _wanted(db, plan, remedy):
        return Plan(
            item, step, "COPY", note="That agent has no file for this that counsel can write."
        )
    plan.note = " ".join(_notes(plan))
    return plan


def _test_again(remedy: Remedy, plan: Plan, known: Known) -> None:
    if isinstance(remedy, Guard):
        plan.remedy.backtest = tested = remedy.backtest(known, Tally([]))
        if tested.good:
            raise CounselError(f"That guard is no longer safe: it {tested.summary}.")


def _fill(db: Store, plan: Plan, remedy: Remedy, earlier: list[Attempt]) -> None:
    """What was written for this remedy before is replaced, if it would now be written otherwise."""
    old = [c for c in standing.changes_of(earlier) if not c.root or os.path.isdir(c.root)]
    if any(isinstance(change, Amendment) for change in old):  # The old text is gone by now.
        plan.changes, plan.edits = old, edits.edits_for(db.folder, make=old)
        return
    wanted = _wanted(db, plan, remedy)
    others = standing.changes_of([a for a in standing.writes(db) if a not in earlier])
    # What the user already had is not ours to take back later.
    ours = [*old, *others]
    outdated = [change for change in reversed(old) if change not in wanted + others]
    replaced = {change.path for change in outdated}
    plan.changes = [
        c for c in wanted if c in ours or c.path in replaced or edits.edits_for(db.folder, make=[c])
    ]
    plan.edits = edits.edits_for(
        db.folder, make=plan.changes + standing.shared_hooks(outdated, others), take_back=outdated
    )
    plan.ends = earlier


def _wanted(db: Store, plan: Plan, remedy: Remedy) -> list[AnyChange]:
    item = plan.item
    roots = signals.roots_of(db, item.project)
    clones = {project_of(root) for root in roots if is_here(root)} | {item.project}
    has_one_home = len(clones) == 1 and not os.path.isdir(os.path.join(item.project, ".bare"))
    has_one_home = has_one_home and not item.project.endswith(".git")
    target = Target(item.id, item.project, item.agents, plan.team, db.folder, has_one_home)
    every = list(remedy.changes(target))
    return [change for place, change in enumerate(every) if change not in every[:place]]


def _notes(plan: Plan) -> list[str]:
    notes, project = [], plan.item.project
    if any(isinstance(c, Hooks) and c.path.endswith("hooks.json") for c in plan.changes):
        notes.append(TRUST_NOTE)
    if any(isinstance(change, ConfigValue) and change.root for change in plan.changes):
        notes.append("Codex reads this file only in a folder that you have told it to trust.")
    if project and not plan.team:
        names = {os.path.relpath(edit.path, project) for edit in plan.edits}
        if shared := sorted(names & set(git.tracked_files(project))):
            notes.append(f"git tracks {', '.join(shared)}: your team gets this when you commit.")
    return notes
