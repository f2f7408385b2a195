"""What must hold before anything is written in files that a team commits."""

import os
from collections.abc import Iterator, Sequence

from counsel.capture.visibility import WITHHELD, Visibility
from counsel.core.errors import CounselError
from counsel.core.path_spellings import relative
from counsel.core.patterns import regex
from counsel.core.suggestions import Suggestion
from counsel.remedies.files.changes import Exclusion, OwnFile
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.inclusions import Inclusion, ignoring, inclusion_of
from counsel.remedies.files.lines import MARKER, masked
from counsel.remedies.files.scripts import ScriptEntry, ScriptFile
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.remedy import Remedy
from counsel.store import record
from counsel.store.connection import Store

_ID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def check_that_it_may_be_seen(db: Store, item: Suggestion, remedy: Remedy) -> None:
    """A judge wrote its words from the logs. Paths are for `Target.shareable`."""
    words = remedy.prose() if isinstance(remedy, Edit) else remedy.described()
    # An edit keeps a line's own secret where it is, and the ledger has only its marker.
    is_secret = masked(words) != words or (MARKER.search(words) and not isinstance(remedy, Edit))
    faults = {
        "names a place that you have excluded": Visibility.of(db, item.project).names_excluded(
            words
        ),
        "holds a secret, or what is left of one": is_secret or WITHHELD in words,
        "names one of your sessions": any(record.session(db, each) for each in _ID.findall(words)),
    }
    if fault := next((fault for fault, is_so in faults.items() if is_so), ""):
        hint = f"Keep it personal, or reword it with: counsel ledger edit {item.id}"
        raise CounselError(f"It {fault}.", hint)


def seen_by_git(
    root: str, changes: Sequence[AnyChange], old: Sequence[AnyChange]
) -> Iterator[AnyChange]:
    """What lets git see those of their files that it ignores. `old` is what counsel wrote."""
    freed = {entry for each in old if isinstance(each, Exclusion) for entry in each.entries}
    for path in dict.fromkeys(change.path for change in changes if change.root):
        name = relative(os.path.realpath(path), os.path.realpath(root))
        yield from (each for each in old if isinstance(each, Inclusion) and each.file == path)
        source, pattern = ignoring(root, name)
        if not source or pattern in freed:
            continue
        if os.path.lexists(path) and not any(_is_all_ours(each, path) for each in old):
            raise CounselError(
                f"git ignores {name}, which has text of your own that your team would get too.",
                "Leave out --team, or commit that file first with git add -f.",
            )
        yield inclusion_of(root, name, source, path)


def _is_all_ours(change: AnyChange, path: str) -> bool:
    return isinstance(change, OwnFile | ScriptEntry | ScriptFile) and change.path == path
