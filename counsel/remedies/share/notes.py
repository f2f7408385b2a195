"""What the person should know about a branch before they say yes to it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.text import count
from counsel.core.wrapping import listed
from counsel.remedies import applied
from counsel.remedies.files import edits
from counsel.remedies.files.lines import decoded, plain
from counsel.remedies.share import retirement
from counsel.remedies.share.branch import Branch
from counsel.remedies.target import is_bare
from counsel.store.connection import Store
from counsel.store.ledger import Attempt


def notes_on(db: Store, proposal: Branch) -> Iterator[str]:
    git, names = proposal.repository, [n for commit in proposal.commits for n in commit.files]
    if not names:
        return
    trunk = git.trunk
    if trunk and int(ahead := git.ask("rev-list", "--count", f"{trunk}..{proposal.base}") or 0):
        yield (
            f"{proposal.base_name} has {count(int(ahead), 'commit')} that {trunk} lacks, which "
            f"the branch would carry too. To start without: --base {trunk}"
        )
    if not git.has_identity:
        yield "git has no user.name and user.email here, so the commits' author is counsel."
    if is_bare(git.root):
        return
    yield from _what_stands_in_the_way(db, proposal, names)
    if any(retirement.is_personal(write) for write in _writes(db, proposal)):
        yield "Once the branch is merged, counsel retires your own copies and goes on measuring."


def _writes(db: Store, proposal: Branch) -> list[Attempt]:
    shared = {(each.shared.item.id, step) for each in proposal.commits for step in each.changes}
    return [write for write in applied.writes(db) if (write.suggestion, write.step) in shared]


def _what_stands_in_the_way(db: Store, proposal: Branch, names: list[str]) -> Iterator[str]:
    """git merges over no uncommitted change, even one that the branch has too."""
    git, draft = proposal.repository, edits.Draft()
    with suppress(CounselError):
        draft.take_back(db.folder, applied.changes_of(_writes(db, proposal))[::-1])
    without = {os.path.realpath(edit.path): edit.after for edit in draft.edits}
    ours: list[str] = []
    theirs: list[str] = []
    # `git status` would refresh the index, and run the repository's filters.
    asked = ("--literal-pathspecs", "ls-files", "-zco", "--exclude-standard", "--")
    for name in git.line(*asked, *names).split("\0")[:-1]:
        path, committed = Path(git.root, name), plain(git.ask("cat-file", "blob", f"HEAD:{name}"))
        now = decoded(path.read_bytes()) if path.is_file() else ""
        if plain(now).strip() != committed:
            rest = without.get(os.path.realpath(path), now) or ""
            (ours if plain(rest).strip() == committed else theirs).append(name)
    if ours:
        yield (
            f"Your own copy of the fix is uncommitted in {listed(ours)}, and git will not merge "
            f"over it. Just before you merge: git stash push -u -- {shlex.join(ours)}"
        )
    if theirs:
        yield f"Your own changes to {listed(theirs)} are not in it. Commit or stash them to merge."
