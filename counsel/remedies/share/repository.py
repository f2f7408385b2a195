"""git's plumbing, with which a branch is made while the checkout and its index stay as they are."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from counsel.core.errors import CounselError
from counsel.core.git import git_program

# Nothing that the repository configures is run, and nothing is fetched.
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "protocol.allow=never"),
    *("core.splitIndex=false", "core.sparseCheckout=false", "user.useConfigOnly=true"),
    "i18n.commitEncoding=UTF-8",
)
_OF_ANOTHER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_NOBODY = {"NAME": "counsel", "EMAIL": "counsel@localhost"}


class Blob(NamedTuple):
    mode: str
    data: bytes


class Repository:
    def __init__(self, root: str) -> None:
        self.root = root

    def run(self, *words: str, given: bytes = b"", **variables: str) -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER}
        options = [word for each in _SETTINGS for word in ("-c", each)]
        try:
            command = [git_program(), *options, *words]
            done = subprocess.run(
                command, cwd=self.root, input=given, env=env | variables, capture_output=True
            )
        except OSError as error:
            raise CounselError(f"Cannot run git: {error.strerror}.") from error
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise CounselError(f"git {words[0]} failed. {said}".strip())
        return done.stdout

    def line(self, *words: str, given: bytes = b"", **variables: str) -> str:
        return os.fsdecode(self.run(*words, given=given, **variables)).strip()

    def ask(self, *words: str) -> str:
        """Empty where git's answer is no."""
        try:
            return self.line(*words)
        except CounselError:
            return ""

    def commit_at(self, name: str) -> str:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")

    @property
    def branch(self) -> str:
        """Empty while HEAD is detached."""
        return self.ask("symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")

    @property
    def branches(self) -> list[str]:
        return self.line("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split()

    @property
    def trunk(self) -> str:
        """The branch that a pull request is merged into, as the remote has it if there is one."""
        named = self.ask("symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD")
        usual = ("origin/main", "origin/master", "main", "master")
        return named or next(filter(self.commit_at, usual), "")

    @property
    def has_identity(self) -> bool:
        return all(self.ask("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))

    def tree_with(self, base: str, files: Mapping[str, Blob]) -> str:
        """It is built in an index of its own."""
        rows = b""
        for name, (mode, data) in files.items():
            blob = self.line("hash-object", "-w", "--no-filters", "--stdin", given=data)
            rows += os.fsencode(f"{mode} {blob}\t{name}\0")
        with tempfile.TemporaryDirectory(prefix="counsel-") as folder:
            index = os.path.join(folder, "index")
            self.run("read-tree", base, GIT_INDEX_FILE=index)
            self.run("update-index", "-z", "--index-info", given=rows, GIT_INDEX_FILE=index)
            return self.line("write-tree", "--missing-ok", GIT_INDEX_FILE=index)

    def commit(self, parent: str, files: Mapping[str, Blob], message: str) -> str:
        roles = () if self.has_identity else ("AUTHOR", "COMMITTER")
        who = {f"GIT_{role}_{part}": value for role in roles for part, value in _NOBODY.items()}
        tree = self.tree_with(parent, files)
        return self.line("commit-tree", tree, "-p", parent, given=message.encode(), **who)

    def create_branch(self, name: str, commit: str) -> None:
        """git refuses if it exists by now."""
        self.run("update-ref", "-m", "counsel share", f"refs/heads/{name}", commit, "")
