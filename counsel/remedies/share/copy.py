"""A scratch copy of one commit's setup, in which fixes are written as in any checkout.

So nothing that is uncommitted, ignored or personal can get into a branch.
"""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.files import write_atomically
from counsel.remedies.files.edits import FileEdit
from counsel.remedies.files.lines import encoded
from counsel.remedies.live.copies import SCRIPTS
from counsel.remedies.share.repository import Blob, Repository

_TEXTS = (".md", ".mdc", ".markdown", ".txt", ".gitignore", ".gitattributes")
_LINK, _SUBMODULE, _FILE = "120000", "160000", "100644"


class Copy:
    def __init__(self, source: Repository, commit: str, folder: str) -> None:
        self.root = os.path.realpath(folder)
        self.git = git = Repository(self.root)
        kind = source.ask("rev-parse", "--show-object-format")
        git.run("init", "-q", "--template=", GIT_DEFAULT_HASH=kind or "sha1")
        objects = os.path.join(source.root, source.line("rev-parse", "--git-path", "objects"))
        Path(self.root, ".git/objects/info/alternates").write_bytes(os.fsencode(objects))
        git.run("config", "core.excludesFile", os.devnull)
        git.run("read-tree", commit)
        rows = (os.fsdecode(row) for row in git.run("ls-files", "-sz").split(b"\0")[:-1])
        entries = {name: head.split() for head, name in (row.split("\t", 1) for row in rows)}
        self.modes = {name: mode for name, (mode, *_) in entries.items()}
        for parent in {os.path.dirname(name) for name in entries}:
            with suppress(OSError):  # This system may not be able to hold every name.
                Path(self.root, parent).mkdir(parents=True, exist_ok=True)
        # Links come last, so that nothing is written through one.
        wanted = sorted(filter(self._is_wanted, entries), key=lambda n: self.modes[n] == _LINK)
        asked = "".join(f"{entries[name][1]}\n" for name in wanted)
        answers = io.BytesIO(git.run("cat-file", "--batch", given=asked.encode()))
        for name in wanted:
            if (size := answers.readline().split()[-1]).isdigit():  # A partial clone lacks some.
                self._put(name, answers.read(int(size) + 1)[:-1])

    def _is_wanted(self, name: str) -> bool:
        is_setting = name.startswith(".") and name.endswith((".json", ".toml", ".yaml"))
        is_text = is_setting or name.startswith(SCRIPTS) or name.lower().endswith(_TEXTS)
        return self.modes[name] == _LINK or (is_text and self.modes[name] != _SUBMODULE)

    def _put(self, name: str, data: bytes) -> None:
        path = Path(self.root, name)
        if self.modes[name] == _LINK:
            with suppress(OSError, ValueError):  # Where there are no links, git writes it as text.
                return path.symlink_to(os.fsdecode(data))
        with suppress(OSError), path.open("xb") as file:
            file.write(data)
        return None

    def name_of(self, path: Path | str) -> str:
        """As git has it, with links followed."""
        return Path(os.path.realpath(path)).relative_to(self.root).as_posix()

    def blobs(self, edits: Sequence[FileEdit]) -> dict[str, Blob]:
        found = {}
        for edit in edits:
            name = self.name_of(edit.path)
            if inside := [n for n in self.modes if name.startswith(f"{n}/")]:
                raise CounselError(
                    f"{inside[0]} is a submodule or a file, so {name} cannot be added."
                )
            if edit.before is None and name.lower() in map(str.lower, self.modes):
                raise CounselError(f"git has {name} in a form that counsel cannot read here.")
            if not self.git.line("check-attr", "filter", "--", name).endswith(
                ("unspecified", "unset")
            ):
                raise CounselError(
                    f"git passes {name} through a filter, which counsel does not run."
                )
            found[name] = Blob(self.modes.get(name, _FILE), encoded(edit.after or ""))
        return found

    def keep(self, files: dict[str, Blob]) -> None:
        """The next fix builds on these."""
        for name, blob in files.items():
            write_atomically(Path(self.root, name), blob.data)
