import os

import click

from counsel.advice import ledger
from counsel.capture.projects.lookup import project_at
from counsel.capture.visibility import Visibility
from counsel.cli.diffs import diff_block
from counsel.cli.output import confirmed, print_blocks, styled, verbatim, warn
from counsel.cli.suggestions import suggestion_number, synced_ledger
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import live_root
from counsel.core.shells import to_type
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.core.text import count
from counsel.core.wrapping import listed
from counsel.remedies.share.branch import Branch, make, propose
from counsel.remedies.share.notes import notes_on
from counsel.remedies.share.pull_request import pull_request
from counsel.store.connection import Store


@click.command("share")
@click.argument("numbers", metavar="[N...]", type=suggestion_number, nargs=-1)
@click.option("--branch", metavar="NAME", help="The new branch.  [default: counsel-fixes]")
@click.option("--base", metavar="REF", help="The commit to start it from.  [default: HEAD]")
@click.option("--quotes", is_flag=True, help="Add titles, reasons and quotes from your logs.")
@click.option("--dry-run", is_flag=True, help="Show the commits and the text, and stop.")
def command(
    numbers: tuple[int, ...], branch: str | None, base: str | None, quotes: bool, dry_run: bool
) -> None:
    """Put fixes on a new branch for your team, and print the text of a pull request.

    With no N, it takes all that are applied in this project. It never pushes.
    """
    db, settings = synced_ledger()
    here = project_at(db, os.getcwd())
    # The pull request gives verdicts as of today.
    ledger.bring_up_to_date(db, clock.last_days(settings.days), _chosen(db, numbers, here)[0])
    project, items = _chosen(db, numbers, here)
    for item in () if numbers else ledger.every(db):
        if item.project == here and item.fix.state == "missing":
            warn(f"#{item.id} is missing from disk, so it is shared only if you name it.")
    root = (live_root(os.getcwd()) if project == here else "") or project
    proposal = propose(db, settings, items, root, branch or "", base or "")
    _show(db, proposal, in_full=dry_run)
    if not proposal.commits:
        raise CounselError("There is nothing to share, so no branch was made.")
    if proposal.is_made:
        warn(f"The branch {proposal.branch} has these very commits already.")
    elif dry_run:
        warn("Dry run: nothing was changed.")
    elif confirmed(f"Make the branch {proposal.branch}?"):
        make(db, settings, proposal)
        warn(f"Made {proposal.branch}. Your checkout is as it was, and nothing was pushed.")
    else:
        warn("Declined. Nothing was changed.")
        return
    if not dry_run:
        there = "" if project == here else f"-C {to_type(root)} "
        warn(f"Next: git {there}push -u origin {to_type(proposal.branch)}\n")
    gate = Visibility.of(db, project) if quotes else None
    verbatim(pull_request([commit.shared for commit in proposal.commits], gate))


def _chosen(db: Store, numbers: tuple[int, ...], here: str) -> tuple[str, list[Suggestion]]:
    if numbers:
        items = [ledger.find(db, number) for number in dict.fromkeys(numbers)]
        if len(projects := sorted({item.project for item in items} - {EVERYWHERE})) > 1:
            message = f"These are for {listed(list(map(shown, projects)))}, and a branch is in one."
            raise CounselError(message, "Share each project's fixes by themselves.")
        return next(iter(projects), here), items
    standing = [item for item in ledger.every(db) if item.applied]
    if any(item.project == here for item in standing):
        return here, [item for item in standing if item.project in (here, EVERYWHERE)]
    others = sorted({shown(item.project) for item in standing if item.project})
    hint = f"Run it in {' or '.join(others)}." if others else "Apply one first: counsel review"
    gone = (s.id for s in ledger.every(db) if s.project == here and s.fix.state == "missing")
    if number := next(gone, 0):
        hint = f"#{number} is missing from disk, so it is shared only if you name it."
    raise CounselError(f"No fix is applied in {shown(here)}.", hint)


def _show(db: Store, proposal: Branch, *, in_full: bool) -> None:
    """On stderr, so that stdout has the pull request alone."""
    commits = [] if proposal.is_made else proposal.commits
    for commit in commits:
        head = styled((f"#{commit.shared.item.id} ", "bold cyan"), (commit.shared.subject, "bold"))
        entries = [] if in_full else commit.hook_files
        diff = "\n".join(edit.diff for edit in commit.edits if str(edit.path) not in entries)
        print_blocks(head, diff_block(diff), stderr=True)
        if entries:
            warn(f"What runs it goes in {listed(entries)}. --dry-run shows that.\n")
    for number, why in proposal.left_out:
        warn(f"#{number} is left out. {why}")
    if commits:
        where = f"{proposal.base_name}, in {shown(proposal.repository.root)}"
        warn(f"That is {count(len(commits), 'commit')} on top of {where}.")
        for note in notes_on(db, proposal):
            warn(note)
