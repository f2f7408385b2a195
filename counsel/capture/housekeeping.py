"""What a sync does besides reading: projects, exclusions and unfinished deletions."""

import sqlite3

from counsel.capture.excluded.reach import exclusion_in, remember_worktrees, repositories_in
from counsel.capture.projects.assignment import assign_projects
from counsel.core.exclusion import Exclusion
from counsel.core.text import count
from counsel.store import withheld
from counsel.store.connection import Store, explained
from counsel.store.upkeep import scrub


def before_reading(db: Store, exclude: list[str]) -> Exclusion:
    if withheld.was_relaxed(db, exclude):
        from counsel.capture.excluded.enforcement import bring_back

        # Otherwise a log could give the same events again, under new ids.
        bring_back(db, exclude)
    remember_worktrees(db, repositories_in(exclude))
    return exclusion_in(db, exclude)


def after_reading(db: Store, exclude: list[str], problems: list[str], notices: list[str]) -> None:
    is_new, private = not withheld.is_enforced(db, exclude), repositories_in(exclude)
    assign_projects(db, exclusion_in(db, exclude), private, afresh=is_new)
    if exclude or is_new:
        from counsel.capture.excluded.enforcement import take_out_excluded

        if moved := take_out_excluded(db, exclude):
            notices.append(
                f"Set aside what is excluded from {count(moved, 'recorded session')}. It returns "
                "if you remove the exclusion; `counsel prune --excluded` erases it."
            )
    try:
        scrub(db)
    except sqlite3.OperationalError as error:
        failure = explained(error)
        problems.append(f"Deleted text is still in the file. {failure.message} {failure.hint}")
