"""What git knows of a project's files. Nothing that a repository configures is ever run."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from counsel.core.git import ignored as ignored
from counsel.core.git import output_of as output_of
from counsel.core.git import tracked_files as tracked_files

_MOST_VERSIONS = 40


class Fate(NamedTuple):
    """How something left the repository."""

    at: int
    commit: str
    now: str = ""  # its new name, if git saw it move


def attribute(root: str, path: str, name: str) -> str:
    return "".join(output_of(root, "check-attr", "-z", name, "--", path).split("\0")[2:3])


def link_held_as_text(root: str, path: str) -> str:
    """Where a link leads that git checked out as a plain file, as it does by default on Windows."""
    if not root or os.path.islink(path) or not os.path.isfile(path):
        return ""
    mode, _, entry = output_of(root, "ls-files", "--stage", "--", path).partition(" ")
    if mode != "120000":
        return ""
    target = output_of(root, "cat-file", "blob", entry.split()[0])
    # Some tools replace a link with a file of their own.
    is_text = Path(path).read_bytes().split(b"\n")[0].strip() == target.encode()
    return os.path.normpath(os.path.join(os.path.dirname(path), target)) if is_text else ""


def files_with(root: str, texts: Iterable[str]) -> list[str]:
    """Those that have one of these texts, of the files that git does not ignore."""
    sought = (word for text in texts for word in ("-e", text))
    asked = ("grep", "-Ilz", "--untracked", "--no-textconv", "-F", *sought)
    return output_of(root, *asked).split("\0")[:-1]


def last_changes(root: str, names: Iterable[str]) -> dict[str, int]:
    """When each of these files was last committed."""
    if not (asked := list(names)):
        return {}
    log = output_of(
        root, "log", "-n500", "--format=%x00%at", "--name-only", "--relative", "--", *asked
    )
    commits = (commit.split("\n") for commit in reversed(log.split("\0")[1:]))
    return {name: int(at) * 1000 for at, *changed in commits for name in changed if name}


def line_dates(file: Path) -> dict[str, int]:
    """When each line of a file was committed, by its text."""
    # Blaming the working copy would run the repository's filters.
    blame = output_of(
        file.parent, "blame", "--line-porcelain", "--no-textconv", "HEAD", "--", file.name
    )
    entries = re.findall(r"^author-time (\d+)$.*?^\t\ufeff?(.*?)\r?$", blame, re.M | re.S)
    return {line: int(at) * 1000 for at, line in entries}


def fate_of(root: str, name: str) -> Fate | None:
    """Of a file or a folder."""
    last = output_of(
        root, "log", "-n1", "--no-renames", "--diff-filter=D", "--format=%H %at", "--", name
    )
    if not last:
        return None
    commit, at = last.split()
    moves = output_of(root, "diff-tree", "-r", "-M", "--diff-filter=RD", "--name-status", commit)
    changes = (line.split("\t")[1:] for line in moves.splitlines()[1:])
    left = [(old, "".join(new)) for old, *new in changes if f"{old}/".startswith(f"{name}/")]
    ends = ((new, old[len(name) :]) for old, new in left if new)
    places = Counter(new.removesuffix(end) for new, end in ends if new.endswith(end))
    # A folder that was split up, or mostly deleted, has no new name.
    is_whole = len(places) == 1 and 2 * places.total() > len(left)
    return Fate(int(at) * 1000, commit, next(iter(places)) if is_whole else "")


def versions(root: str, name: str, since: int) -> list[tuple[int, str]]:
    """A file's committed texts, the oldest first: as it stood at `since`, and each one after."""
    log = output_of(root, "log", "--first-parent", "-n500", "--format=%H %ct", "--", name).split()
    commits = [(int(at) * 1000, commit) for commit, at in zip(log[::2], log[1::2], strict=True)]
    later = [each for each in commits if each[0] > since]
    chosen = later[:_MOST_VERSIONS] + commits[len(later) :][:1]
    return [
        (at, output_of(root, "cat-file", "blob", f"{c}:./{name}")) for at, c in reversed(chosen)
    ]


def last_mention(root: str, text: str, names: Iterable[str]) -> Fate | None:
    """The commit in which one of these files last gained or lost that text."""
    asked = ("-n1", "--no-textconv", "--format=%H %at", f"-S{text}", "--", *names)
    last = output_of(root, "log", *asked).split()
    return Fate(int(last[1]) * 1000, last[0]) if last else None


def text_before(root: str, name: str, commit: str) -> str:
    return output_of(root, "cat-file", "blob", f"{commit}^:./{name}")


def removed_files(root: str) -> set[str]:
    """Every file that a recent commit deleted or moved away."""
    asked = ("-n3000", "--no-renames", "--diff-filter=D", "--name-only", "--relative", "--format=")
    return set(output_of(root, "log", *asked).splitlines()) - {""}


def state_of(root: str) -> str:
    """Different whenever a commit is made, or a tracked file comes or goes."""
    return output_of(root, "rev-parse", "HEAD") + output_of(
        root, "ls-files", "--cached", "--deleted"
    )


def is_shallow(root: str) -> bool:
    return output_of(root, "rev-parse", "--is-shallow-repository").strip() == "true"
