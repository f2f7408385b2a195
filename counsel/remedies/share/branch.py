"""Working out a branch with one commit for each fix. It changes nothing until `make` is called."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.path_spellings import relative
from counsel.core.paths import shown
from counsel.core.projects import is_here, live_root
from counsel.core.settings import Settings
from counsel.core.suggestions import TAKEN, Suggestion
from counsel.remedies import applied
from counsel.remedies.files import edits
from counsel.remedies.files.changes import Block, OwnFile
from counsel.remedies.files.edits import AnyChange, FileEdit
from counsel.remedies.files.inclusions import Inclusion, ignoring
from counsel.remedies.files.lines import decoded, plain
from counsel.remedies.files.scripts import ScriptSupport
from counsel.remedies.generated_files import made_to_last
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.plan import check_again, facts_for, target_for
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.remedies.share import retirement
from counsel.remedies.share.copy import Copy
from counsel.remedies.share.pull_request import Shared, commit_message
from counsel.remedies.share.repository import Blob, Repository
from counsel.remedies.target import Target
from counsel.remedies.team import check_that_it_may_be_seen, seen_by_git
from counsel.store import scores
from counsel.store.connection import Store

_BRANCH = "counsel-fixes"


@dataclass
class Commit:
    shared: Shared
    files: dict[str, Blob] = field(default_factory=dict)
    edits: list[FileEdit] = field(default_factory=list)  # with paths from the repository's root
    changes: dict[int, list[AnyChange]] = field(default_factory=dict)  # for each step

    @property
    def hook_files(self) -> list[str]:
        """Those that gain nothing but what runs the team's script."""
        changes = [change for each in self.changes.values() for change in each]
        others = {change.path for change in changes if not isinstance(change, ScriptSupport)}
        only = {relative(c.path, c.root) for c in changes if c.path not in others}
        return [str(edit.path) for edit in self.edits if str(edit.path) in only]

    @property
    def message(self) -> str:
        return commit_message(self.shared)


@dataclass
class Branch:
    repository: Repository
    base: str
    base_name: str
    branch: str = ""
    is_made: bool = False  # that branch is there already, with these very changes
    commits: list[Commit] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)


def propose(
    db: Store, settings: Settings, items: Sequence[Suggestion], root: str, branch: str, base: str
) -> Branch:
    """`root` is a checkout of their project."""
    git = _repository_at(root)
    if not (commit := git.commit_at(base or "HEAD")):
        if base:
            raise CounselError(f"git knows no commit called {base}.")
        raise CounselError(f"{shown(root)} has no commit to build on.", "Make a first commit.")
    if branch:
        _check_the_name(git, branch)
    proposal = Branch(git, commit, base or git.branch or commit[:7], branch)
    with tempfile.TemporaryDirectory(prefix="counsel-") as folder:
        copy = Copy(git, commit, folder)
        # One edit may build on an earlier one.
        for item in sorted(items, key=lambda item: (not item.fix.at, item.fix.at, item.id)):
            _add(db, settings, proposal, copy, item)
        files = {name: blob for each in proposal.commits for name, blob in each.files.items()}
        if files and not branch:
            _name(proposal, copy.git.tree_with(commit, files))
    proposal.left_out.sort()
    return proposal


def make(db: Store, settings: Settings, proposal: Branch) -> None:
    if not settings.execution:
        message = "Execution is off, so counsel writes and runs nothing."
        raise CounselError(message, "Unset COUNSEL_EXECUTION.")
    git, tip = proposal.repository, proposal.base
    for commit in proposal.commits:
        tip = git.commit(tip, commit.files, commit.message)
    git.create_branch(proposal.branch, tip)
    with db.writing():
        for commit in proposal.commits:
            for step, changes in commit.changes.items():
                retirement.note_shared(db, commit.shared.item, step, changes, proposal.branch)


def _repository_at(root: str) -> Repository:
    if not is_here(root):
        raise CounselError(f"{shown(root)} is not on this machine.")
    git = Repository(root)
    if live_root(root) != root or not git.ask("rev-parse", "--git-dir"):
        hint = "counsel do N --team writes a fix in the files that a team would share."
        raise CounselError(f"{shown(root)} is no git repository, so it can have no branch.", hint)
    return git


def _check_the_name(git: Repository, branch: str) -> None:
    if branch.startswith("-") or git.ask("check-ref-format", "--branch", branch) != branch:
        raise CounselError(f"git does not allow a branch called {branch}.")
    if branch.partition("/")[0] in ("refs", *git.ask("remote").split(), "origin") and "/" in branch:
        raise CounselError(f"git would mistake a branch called {branch} for another.")
    for other in git.branches:
        if f"{other}/".startswith(f"{branch}/") or branch.startswith(f"{other}/"):
            hint = "counsel changes no branch that exists. Give another name with --branch."
            raise CounselError(f"There is already a branch called {other}.", hint)


def _name(proposal: Branch, tree: str) -> None:
    git, branches = proposal.repository, proposal.repository.branches
    for name in (_BRANCH if n == 1 else f"{_BRANCH}-{n}" for n in count(1)):
        start = git.commit_at(f"refs/heads/{name}~{len(proposal.commits)}")
        is_same = start == proposal.base and git.ask("rev-parse", f"refs/heads/{name}:") == tree
        is_pushed = git.ask("for-each-ref", f"refs/remotes/*/{name}")
        if is_same or not (is_pushed or any(f"{b}/".startswith(f"{name}/") for b in branches)):
            proposal.branch, proposal.is_made = name, is_same
            return


def _add(db: Store, settings: Settings, proposal: Branch, copy: Copy, item: Suggestion) -> None:
    """A suggestion's remedies go in one commit. One that cannot does not hold back the others."""
    savings = scores.kept(db, scores.Score, item.id).savings
    commit = Commit(Shared(item, days_out=savings.days_out if savings else 0))
    target = replace(target_for(db, item, team=True), project=copy.root)
    written = {min(write.step, len(item.remedies) - 1) for write in applied.writes(db, item.id)}
    steps = sorted(written or {item.step})
    for step in steps:
        try:
            remedy = _shareable(db, settings, item, step)
            changes = _changes(target, remedy)
            if not (planned := edits.edits_for(db.folder, make=changes)):
                raise CounselError(f"It is already in {proposal.base_name}.")
            files = copy.blobs(planned)
            _check_that_a_merge_loses_nothing(db, proposal, copy, item, files)
        except CounselError as error:
            part = f"Its {item.remedies[step].kind} only. " if steps[1:] else ""
            hint = error.hint if error.hint.startswith(("Keep", "counsel ", "Move")) else ""
            said = f"{part}{error.message} {hint}".strip()
            proposal.left_out.append((item.id, said.replace(f"{shown(copy.root)}{os.sep}", "")))
            continue
        copy.keep(files)
        commit.files |= files
        commit.edits += [replace(edit, path=Path(copy.name_of(edit.path))) for edit in planned]
        commit.changes[step] = [
            retirement.moved(c, item.project) for c in changes if not isinstance(c, Inclusion)
        ]
        commit.shared.remedies.append(
            (remedy_from(target.from_the_root(item.remedies[step].fields)), step)
        )
        commit.shared.files = list(commit.files)
        commit.shared.were_ignored += [c.name for c in changes if isinstance(c, Inclusion)]
    if commit.files:
        proposal.commits.append(commit)


def _shareable(db: Store, settings: Settings, item: Suggestion, step: int) -> Remedy:
    if not item.project:
        raise CounselError("It is for all of your projects, so no team's file holds it.")
    if item.remedies[step].is_everywhere:  # Its retirement would take it out of all the others.
        hint = f"counsel do {item.id} --undo, and then counsel do {item.id}, keeps it to this one."
        raise CounselError("It is applied in all of your projects.", hint)
    if item.status not in TAKEN:
        verb = "ledger reopen" if item.status == "dismissed" else "accept"
        raise CounselError(f"It is {item.status}.", f"counsel {verb} {item.id}")
    if item.is_refused:
        raise CounselError(item.warning)
    if (offer := item.remedies[step]).tier == "RUN":
        raise CounselError("It installs a program on one machine, which no commit can do.")
    if offer.tier == "COPY" or (item.applied and not applied.writes(db, item.id)):
        raise CounselError("counsel does not write it, so commit it as you would any change.")
    remedy = remedy_from(offer.fields)
    check_again(facts_for(db, settings, item), offer, remedy)
    check_that_it_may_be_seen(db, item, remedy)
    return remedy


def _changes(target: Target, remedy: Remedy) -> list[AnyChange]:
    if isinstance(remedy, Edit) and not (remedy := remedy.left_to_make(target.project)).edits:
        return []
    if not (wanted := list(remedy.changes(target))):
        raise CounselError("Its agent has no committed file that this would change.")
    changes = made_to_last([each for n, each in enumerate(wanted) if each not in wanted[:n]])[0]
    # A teammate may have shared the same rule, under a number of their own.
    changes = [c for c in changes if not (isinstance(c, Block) and _has_the_words(c))]
    edits.edits_for(target.folder, make=changes)  # It refuses a link that leaves the project.
    return [*changes, *seen_by_git(target.project, changes, ())]


def _has_the_words(rule: Block) -> bool:
    return rule.body in plain(edits.read(Path(rule.path), rule.root) or "").split("\n")


def _check_that_a_merge_loses_nothing(
    db: Store, proposal: Branch, copy: Copy, item: Suggestion, files: dict[str, Blob]
) -> None:
    """git overwrites an ignored file without a word."""
    written = applied.changes_of(applied.writes(db, item.id))
    ours = {c.path: plain(c.content) for c in written if isinstance(c, OwnFile)}
    for root in dict.fromkeys([proposal.repository.root, item.project]):
        for name, blob in files.items():
            path = Path(root, name)
            if name in copy.modes or not path.is_file() or not ignoring(root, name)[0]:
                continue
            if plain(decoded(path.read_bytes())) not in (ours.get(str(path)), decoded(blob.data)):
                raise CounselError(
                    f"git ignores {shown(path)}, which has your own text in it, and merging the "
                    "branch would overwrite that.",
                    "Move that file, or commit it with git add -f.",
                )
