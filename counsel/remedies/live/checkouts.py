"""The state of a checkout's files, and the state in which a check last saw them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b

from counsel.core.git import output_of
from counsel.core.guards import CHECKED
from counsel.core.matching.commands import is_checked_by, is_source
from counsel.core.matching.matcher import SCRATCH
from counsel.core.path_spellings import relative


class Checkout:
    def __init__(self, folder: str, root: str, check: str) -> None:
        self._root, self._check = root, check
        self._file = os.path.join(folder, CHECKED, _digest(f"{root}\0{check}"))

    def state(self, *, of_source: bool = False) -> str:
        """Different after any write."""
        stats = self._stats(filter(self._is_source if of_source else None, self._names()))
        return _digest(repr([(n, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for n, s in stats]))

    def is_as_it_was(self, started: int, ended: int) -> bool:
        """Since a run of the check. That may make caches; a deletion shows only in its folder."""
        names = self._names()
        times = ((names, started), ({"", *map(os.path.dirname, names)}, ended))
        return all(
            max(stat.st_mtime_ns, stat.st_ctime_ns) <= time
            for some, time in times
            for _, stat in self._stats(some)
        )

    def _stats(self, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
        for name in names:
            with suppress(OSError):
                yield name, os.lstat(os.path.join(self._root, name))

    def kept(self, what: str) -> str:
        try:
            with open(f"{self._file}.{what}", encoding="ascii") as file:
                return file.read()
        except FileNotFoundError:
            return ""

    def passed(self, state: str) -> None:
        """`state` is from before the check ran, so an edit made meanwhile is still owed it."""
        self._keep("passed", state)
        self.settle()

    def failed(self) -> None:
        self._keep("failed", output_of(self._root, "rev-parse", "HEAD"))

    def has_failed_on_this_commit(self) -> bool:
        return bool(then := self.kept("failed")) and then == output_of(
            self._root, "rev-parse", "HEAD"
        )

    def settle(self) -> None:
        """The agent has heard all that there is to say about this source."""
        self._keep("settled", self.state(of_source=True))

    def has_new_source(self) -> bool:
        if settled := self.kept("settled"):
            return settled != self.state(of_source=True)
        # With nothing to compare, work is what git has not got yet, or has only just been given.
        if not (last := output_of(self._root, "log", "-g", "-n1", "--format=%gs")):
            return any(map(self._is_source, self._names()))
        since = "HEAD~" if last.startswith("commit:") else "HEAD"
        changed = output_of(self._root, "diff", "--name-only", "-z", since).split("\0")
        if any(map(self._is_source, changed + _listed(self._root, "--others"))):
            return True
        self.settle()
        return False

    def _is_source(self, name: str) -> bool:
        return is_source(name) and is_checked_by(name, self._check) and not name.startswith(SCRATCH)

    def _names(self) -> list[str]:
        return sorted(set(_files_in(self._root)))

    def _keep(self, what: str, state: str) -> None:
        os.makedirs(os.path.dirname(self._file), exist_ok=True)
        with open(f"{self._file}.{what}", "w", encoding="ascii") as file:
            file.write(state)


def _files_in(root: str) -> list[str]:
    """All that git would take, submodules included. Where git cannot say, all that there are."""
    names = []
    for name in _listed(root, "--cached", "--others"):
        inner = os.path.join(root, name)
        is_a_repository = os.path.exists(os.path.join(inner, ".git")) and not os.path.islink(inner)
        # An untracked one, such as a worktree inside the checkout, is no part of it.
        if not is_a_repository:
            names.append(name)
        elif not name.endswith("/"):
            names += (f"{name}/{each}" for each in _files_in(inner))
    return names or [
        relative(os.path.join(folder, name), root)
        for folder, _, files in os.walk(root)
        for name in files
    ]


def _listed(root: str, *which: str) -> list[str]:
    return output_of(root, "ls-files", "-z", "--exclude-standard", *which).split("\0")[:-1]


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()
