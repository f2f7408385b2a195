"""Tracing a checkout that is gone to its repository, by its commits, branches and files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from counsel.capture.projects.groups import Group, plain_name
from counsel.core.git import git_output
from counsel.core.matching.shell import steps, unquoted
from counsel.core.path_spellings import comparable, joined
from counsel.core.patterns import regex
from counsel.core.projects import git_folder, is_here, project_name
from counsel.core.worktrees import layout_of
from counsel.store import clues
from counsel.store.connection import Store

_USUAL_BRANCHES = frozenset(["", "HEAD", "main", "master", "develop", "dev", "trunk", "staging"])
# Names that unrelated projects share, above all those made from one template.
_USUAL_FILES = regex(
    r"\..*|[A-Z_-]+(?:\.\w+)?|.*(?:config|lock|file|env\.d|requirements).*|(?:index|main|app|lib|mod"
    r"|page|layout|globals?|setup|manage|package|pyproject|cargo|go|pom|build|settings|__init__|src"
    r"|tests?|spec|docs?|public|static|assets|scripts|dist|bin|cmd|pkg|internal|node_modules|utils"
    r"|components|pages|styles|vendor|target|packages|apps|examples|db|log|tmp|App|Cargo)(?:\..*)?"
)
_LEADING_PATH = regex(r"[\w./-]*[./][\w-]+(?=:|$)")
_MOST_COMMITS = 60


class Tracer:
    def __init__(self, db: Store, groups: list[Group], roots: dict[str, str]) -> None:
        self._db, self._groups, self._roots = db, groups, roots
        by_session = {session.id: group for group in groups for session in group.sessions}
        self._commits: dict[Group, set[str]] = defaultdict(set)
        for session, commit in clues.commits(db):
            if session in by_session and re.fullmatch("[0-9a-f]{7}", commit):
                self._commits[by_session[session]].add(commit)
        self._branches = cache(_branches)

    def trace(self, lost: list[Group]) -> Iterator[tuple[Group, Group]]:
        """Each lost group whose evidence points to exactly one other."""
        asked = {group: set(sorted(self._commits[group])[:_MOST_COMMITS]) for group in lost}
        wanted = set().union(*asked.values())
        known = {
            group: self._commits[group].union(*(_known(main, wanted) for main in group.live))
            for group in self._groups
        }
        for group in lost:
            others = [other for other in self._groups if other is not group]
            found = _by_commits(group, asked[group], {other: known[other] for other in others})
            if not found and not group.remotes:
                found = self._by_likeness(group, [other for other in others if other.live])
            if len(found) > 1:
                found = [other for other in found if _is_namesake(group, other)]
            if len(found) == 1:
                yield group, found[0]

    def _by_likeness(self, group: Group, live: list[Group]) -> list[Group]:
        """A name is never enough: a branch, the files or a tool's layout must agree with it."""
        if any(is_here(self._roots[session.id]) for session in group.sessions):
            return []
        branches = {session.branch for session in group.sessions} - _USUAL_BRANCHES
        named_for = {b for b in branches for f in group.folders if _ends_with_branch(f, b)}
        managed = {layout.name for f in group.folders if (layout := layout_of(f)) and layout.name}
        files = cache(lambda: self._files(group))
        found = []
        for other in live:
            is_namesake = _is_namesake(group, other)
            telling = branches if is_namesake else named_for
            if not (telling or is_namesake):
                continue
            there = [f for f in files() if any(os.path.lexists(f"{m}/{f}") for m in other.live)]
            if len(files()) >= 4 and not there:
                continue
            has_branch = any(telling & self._branches(main) for main in other.live if telling)
            has_files = is_namesake and len(there) >= max(4, 0.7 * len(files()))
            if has_branch or has_files or managed & set(map(project_name, other.live)):
                found.append(other)
        return found

    def _files(self, group: Group) -> set[str]:
        """The less usual paths that were seen in it, relative to its root."""
        roots = {comparable(self._roots[session.id]) for session in group.sessions}
        paths: list[str] = []
        for cwd, path, command, output in clues.files_seen(
            self._db, [s.id for s in group.sessions]
        ):
            paths += [joined(cwd, path)] if path else _listed(cwd, command, output)
        return {
            path[len(root) + 1 :]
            for path in paths
            for root in roots
            if comparable(path).startswith(f"{root}/")
            and not _USUAL_FILES.fullmatch(project_name(path))
        }


def _by_commits(group: Group, asked: set[str], known: dict[Group, set[str]]) -> list[Group]:
    scores = {}
    for other, commits in known.items():
        shared = len(asked & commits)
        if group.remotes and other.remotes:
            # A renamed repository has nearly all of its history in common; a fork has the start.
            is_enough = shared >= 3 and shared > len(asked) / 2
        else:
            is_enough = shared > 0 and 2 * shared >= min(len(asked), 4)
        if is_enough:
            scores[other] = (bool(other.live), shared)
    return [other for other, score in scores.items() if score == max(scores.values())]


def _is_namesake(group: Group, other: Group) -> bool:
    """Whether one of its folders is called after the other, as `shop-fix` is after `shop`."""
    names = {plain_name(name) for name in (*other.live, *other.remotes)} - {""}
    for folder in group.folders:
        above = folder[: -len(project_name(folder)) - 1]
        if plain_name(above) in names or any(plain_name(folder).startswith(n) for n in names):
            return True
    return False


def _ends_with_branch(folder: str, branch: str) -> bool:
    """`git worktree add PATH` calls the branch after the folder, and people do the reverse."""
    return plain_name(folder) in (plain_name(branch), plain_name(branch.replace("/", "")))


def _listed(cwd: str, command: str, output: str) -> list[str]:
    """The paths that `ls` or a search printed."""
    found = [step for step in steps(command) if not step.is_filter]
    if len(found) != 1:
        return []
    lines = [line for line in output.splitlines() if line.strip() and "…" not in line]
    if found[0].program != "ls":
        return [joined(cwd, path[0]) for line in lines if (path := _LEADING_PATH.match(line))]
    folders = [unquoted(word) for word in found[0].words[1:] if word[0] != "-"] or ["."]
    names = [line.split()[-1] for line in lines if not line.startswith("total ")]
    return [joined(joined(cwd, folders[0]), name) for name in names if len(folders) == 1]


def _known(main: str, commits: set[str]) -> set[str]:
    if not commits:
        return set()
    asked = sorted(commits)
    answers = _git(main, "cat-file", "--batch-check=%(objecttype)", given="\n".join(asked) + "\n")
    return {commit for commit, kind in zip(asked, answers, strict=False) if kind == "commit"}


def _branches(main: str) -> set[str]:
    names = _git(main, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin")
    return {name.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/") for name in names}


def _git(main: str, *words: str, given: str = "") -> list[str]:
    # Asked for an object that it lacks, a partial clone would go to the network.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    return git_output(f"--git-dir={git_folder(main)}", *words, given=given, env=env).splitlines()
