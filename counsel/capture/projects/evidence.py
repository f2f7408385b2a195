"""Clues to a session's repository: from the disk while it is there, and from what git printed."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from counsel.core.events import TERMINAL, ClueKind, Session
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.path_spellings import comparable, joined, native
from counsel.core.patterns import regex
from counsel.core.projects import is_here, live_root, project_of, remote_of
from counsel.core.redaction import redact
from counsel.core.remotes import normalised

Found = Iterator[tuple[ClueKind, str]]

_TRANSFERRED = regex(r"^(?:To|From) (\S+)$", re.M)
_MOVED = regex(r"(?:repository moved\..*|was moved to.*|redirecting to)\s+(?:remote:\s+)*(\S+)")
_LISTED_ORIGIN = regex(r"^origin\s+(\S+) \(fetch\)", re.M)
_PULL = regex(r"^(https://\S+?)/pull/\d+$", re.M)
_COMMIT = regex(r"^(?:commit |\[[^\s\]]+ |[* |]*)([0-9a-f]{7})[0-9a-f]{0,33}(?:[ \]]|$)", re.M)
_LISTED_WORKTREE = regex(r"^(\S.*?) +(?:[0-9a-f]{7,40} [\[(]|\(bare\))|^worktree (.+)$", re.M)
_HELD = regex(r"(?:already checked out|used by worktree) at '([^']+)'")
_MAIN = regex(r"(?:^|[\s'\"])((?:[A-Za-z]:)?/[^\s'\"]+)/\.git/worktrees/")
_OF_A_PLACE = ("://", "To ", "From ", "worktree", "checked out")
_ENOUGH_COMMITS = 8  # for one session
_ELSEWHERE = ("--git-dir", "--work-tree", "--repo", "-R", "GIT_DIR=", "GH_REPO=")
_OTHER_REPOSITORIES = ("clone", "submodule", "subtree", "ls-remote", "init")


def start_of(session: Session) -> str:
    """The folder that decides a session's project."""
    return native(session.root if session.agent == TERMINAL else session.cwd)


def on_disk(folder: str) -> Found:
    yield "folder", folder
    if is_here(folder) and (root := live_root(folder)):
        yield "root", root
        if (main := project_of(folder)) != root:
            yield "main", redact(main)
        if remote := remote_of(folder):
            yield "origin", redact(remote)


def in_calls(home: str, calls: Iterable[tuple[str, str, str]]) -> Found:
    """Each call is its folder, command and output. Most show nothing, and are not parsed."""
    commits = 0
    for cwd, command, output in calls:
        wants_commits = commits < _ENOUGH_COMMITS and _COMMIT.search(output)
        is_asked = "worktree" in command or "remote" in command
        if wants_commits or is_asked or any(clue in output for clue in _OF_A_PLACE):
            for kind, value in _in_call(home, cwd, command, output):
                commits += kind == "commit"
                yield kind, value


def _in_call(home: str, cwd: str, command: str, output: str) -> Found:
    """What a command shows about the checkout at `home`. One that looks elsewhere shows nothing."""
    calls = _own_calls(comparable(home), cwd or home, command)
    verbs = {words[0] for words in calls}
    transfers = [words for words in calls if words[0] in ("push", "pull", "fetch")]
    if transfers and all(map(_is_to_origin, transfers)):
        yield from _transferred(output)
    if "remote" in verbs:
        yield from _remotes("origin", _LISTED_ORIGIN.findall(output))
    if calls in ([["remote", "get-url", "origin"]], [["config", "--get", "remote.origin.url"]]):
        yield from _remotes("origin", [output])
    if any(words[:2] == ["pr", "create"] for words in calls):
        yield from _remotes("pulls", _PULL.findall(output))
    if verbs & {"log", "commit", "show", "rev-parse"}:
        hashes = [found for found in _COMMIT.findall(output) if not found.isdecimal()]
        yield from (("commit", found) for found in hashes[:5])
    if calls:
        yield from (("main", native(path)) for path in _MAIN.findall(output))
        yield from (("worktree", native(path)) for path in _HELD.findall(output))
    for words in calls:
        yield from (("worktree", native(joined(home, path))) for path in _worktrees(words, output))


def _own_calls(home: str, cwd: str, command: str) -> list[list[str]]:
    """The arguments of each git or gh step; none at all if any is about another repository."""
    calls = []
    for step in steps(command):
        if step.program in ("cd", "pushd", "popd"):
            cwd = joined(cwd, unquoted(step.words[-1]))
        elif step.program in ("git", "gh"):
            folder, words = _arguments(step, cwd)
            is_aimed = any(word.startswith(_ELSEWHERE) for word in (*step.lead, *step.words))
            if is_aimed or comparable(folder) != home or set(words[:2]) & {*_OTHER_REPOSITORIES}:
                return []
            if words:
                calls.append(words)
    return calls


def _arguments(step: Step, cwd: str) -> tuple[str, list[str]]:
    words = [unquoted(word) for word in step.words[1:]]
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option in ("-C", "-c") and words:
            value = words.pop(0)
            cwd = joined(cwd, value) if option == "-C" else cwd
    return cwd, words


def _is_to_origin(words: list[str]) -> bool:
    named = [word for word in words[1:] if not word.startswith("-")]
    return named[:1] in ([], ["origin"]) and "--all" not in words


def _transferred(output: str) -> Found:
    # A second address is a submodule's.
    for _, remote in _remotes("origin", _TRANSFERRED.findall(output)[:1]):
        yield "origin", remote
        for _, new in _remotes("moved", _MOVED.findall(output)):
            yield "moved", f"{remote} {new}"


def _remotes(kind: ClueKind, urls: list[str]) -> Found:
    return ((kind, remote) for url in urls if (remote := normalised(url)))


def _worktrees(words: list[str], output: str) -> list[str]:
    if words[:2] == ["worktree", "list"]:
        return [plain or porcelain for plain, porcelain in _LISTED_WORKTREE.findall(output)]
    if words[0] != "worktree" or words[1:2] not in (["add"], ["remove"]) or "fatal:" in output:
        return []
    valued = ("-b", "-B", "--reason")
    paths = [w for before, w in pairwise(words[1:]) if w[:1] != "-" and before not in valued]
    return [path for path in paths[:1] if "$" not in path]
