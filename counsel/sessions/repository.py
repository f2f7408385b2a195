"""What a repository says about a commit or a line."""

import re
from typing import NamedTuple

from counsel.core.projects import is_here
from counsel.core.redaction import redact
from counsel.setup.git import output_of


class Revision(NamedTuple):
    sha: str
    authored: int  # It survives a rebase, a cherry-pick and an amendment.
    committed: int
    subject: str


def revision(root: str, name: str) -> Revision | None:
    if not is_here(root) or name.startswith(("-", "^")) or ".." in name or "\0" in name:
        return None
    said = output_of(root, "log", "-n1", "--format=%H %at %ct %s", f"{name}^{{commit}}", "--")
    if not (found := re.match(r"(\w+) (\d+) (\d+) (.*)", said)):
        return None
    return Revision(found[1], int(found[2]) * 1000, int(found[3]) * 1000, redact(found[4]).strip())


def added_lines(root: str, sha: str) -> dict[str, set[str]]:
    """By file, without their indentation."""
    patch = output_of(
        root, "diff-tree", "-p", "-U0", "--root", "--no-ext-diff", "--no-textconv", sha
    )
    files = re.split(r"^\+\+\+ b/(.*?)\t?$", patch, flags=re.MULTILINE)[1:]
    return {
        name: {line[1:].strip() for line in hunks.split("\n") if line.startswith("+")}
        for name, hunks in zip(files[::2], files[1::2], strict=True)
    }


def commit_of_line(root: str, name: str, number: int, text: str) -> str | None:
    """None for a line that has not been committed."""
    # Blaming the working copy would run the repository's filters.
    blame = output_of(root, "blame", "--porcelain", "--no-textconv", "HEAD", "--", name)
    lines = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:[^\t].*\n)*\t(.*)", blame, re.MULTILINE)
    same = [(abs(int(at) - number), sha) for sha, at, line in lines if line.strip() == text]
    return str(min(same)[1]) if same else None
