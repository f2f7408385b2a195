"""The one gate for what may run: where a hook's command is approved, and what it may do.

A remote or a folder's name approves nothing, since anyone can write those.
"""

import os

from counsel.core.guards import guard_file
from counsel.core.path_spellings import as_on_disk, real_path
from counsel.core.projects import git_folder, live_root, project_of, remote_of, worktrees_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.remedies.live.payloads import Payload

RUNNING_KINDS = ("format", "prepare", "check")


def approvals(clones: "list[str]") -> "Payload":
    """What a guard file keeps of the repositories that the person says yes to."""
    approved = {real_path(clone): _born(clone) for clone in clones}
    return {"approved": approved, "oldest": [_oldest(clone, "st_mtime_ns") for clone in clones]}


def checkout_for(entry: "Payload", place: str) -> str:
    """The root of the checkout around a place, if the person approved that repository's path."""
    place = real_path(place)
    root = live_root(place)
    for clone in map(as_on_disk, _approved(entry)):
        if root == clone or (root and _is_a_worktree(root, clone)):
            return root
        if not root and f"{place}{os.sep}".startswith(clone + os.sep):  # It is no repository.
            return clone
    return ""


def refusal(folder: str, kind: str, entry: "Payload", root: str) -> str:
    """Why the command may not run in a checkout that `checkout_for` gave."""
    from counsel.setup.task_steps import hazard_in

    number, clone = entry["id"], project_of(root)
    agreed = os.stat(guard_file(folder, number, kind)).st_mtime_ns
    births = {as_on_disk(path): born for path, born in _approved(entry).items()}
    then, now = births.get(as_on_disk(clone)), _born(clone)
    # A chmod or a restored backup changes `now`, but not this time, which no stranger can know.
    oldest = _oldest(clone, "st_mtime_ns")
    is_restored = oldest % 10**9 and oldest in entry.get("oldest", ())  # An archive has seconds.
    is_same = then is not None and (then <= now <= agreed or is_restored)
    if not is_same or not _has_its_remote(entry, clone):
        return (
            f"Hook {number} does not run, because {clone} may not be the repository that you "
            f"approved it for. To approve this one: counsel do {number}"
        )
    if hazard := hazard_in(entry["run"], root):
        return (
            f"Hook {number} does not run, because {hazard}. Take it out: counsel do {number} --undo"
        )
    return ""


def _approved(entry: "Payload") -> dict[str, int]:
    """A file from before 0.4.0 names only its project."""
    named = {real_path(entry["project"]): 0} if entry["project"] else {}
    approved: dict[str, int] = entry.get("approved", named)
    return approved


def _has_its_remote(entry: "Payload", clone: str) -> bool:
    """Such a file has no time of birth either, so an older repository could be moved there."""
    return "approved" in entry or entry.get("remote", "") in ("", remote_of(clone))


def _born(clone: str) -> int:
    """When a repository came to this disk, or 0 for a plain folder.

    An archive can set a file's other times but not this one, and git never changes some files.
    """
    return _oldest(clone, "st_ctime_ns")


def _oldest(clone: str, time: str) -> int:
    if live_root(clone) != clone or not os.path.isdir(shared := git_folder(clone)):
        return 0
    with os.scandir(shared) as entries:
        own = (each for each in entries if each.name != "info")  # counsel writes there itself.
        return min((getattr(each.stat(follow_symlinks=False), time) for each in own), default=0)


def _is_a_worktree(root: str, clone: str) -> bool:
    """Each of the two has to name the other, as git itself requires."""
    is_linked = os.path.isfile(os.path.join(root, ".git"))
    shares = is_linked and real_path(git_folder(root)) == real_path(git_folder(clone))
    return shares and root in map(real_path, worktrees_of(clone))
