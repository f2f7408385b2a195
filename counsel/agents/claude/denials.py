"""The files that the person's own settings forbid their agent to read."""

import json
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from counsel.agents.claude.profile import claude_home
from counsel.core.path_spellings import comparable, composed
from counsel.core.projects import project_of


class Denials:
    """Claude Code's `Read` deny rules. Where one could be meant in two ways, both are covered."""

    def __init__(self, root: str, start: str = "") -> None:
        root, start = root.replace("\0", ""), start.replace("\0", "")  # A log can say anything.
        roots = [root, start or root, project_of(root), os.path.realpath(root)]
        self._roots = list(dict.fromkeys(roots))
        folders = [
            str(claude_home()),
            *(os.path.join(each, ".claude") for each in self._roots if root),
        ]
        names = ("settings.json", "settings.local.json")
        files = (os.path.join(folder, name) for folder in folders for name in names)
        self.globs = sorted({glob for file in files for glob in _globs_in(file)})
        self._patterns = [_folded(p) for glob in self.globs for p in self._meanings(glob)]

    def __bool__(self) -> bool:
        return bool(self.globs)

    def may_be_named_in(self, text: str) -> bool:
        """A quick look, since most commands have no word of any rule."""
        names = (max(re.split(r"[*?/\[\]~]", _folded(glob)), key=len) for glob in self.globs)
        return any(name in composed(text).lower() for name in names)

    def covers(self, path: str) -> bool:
        if not (self and path) or "\0" in path:
            return False
        forms = {_folded(path), _folded(os.path.realpath(path))}
        return any(fnmatchcase(f"{f}/", f"{p}/*") for f in forms for p in self._patterns)

    def _meanings(self, glob: str) -> Iterator[str]:
        glob = glob.replace("**/", "*").rstrip("/")
        if glob.startswith(("/", "~")):
            whole = os.path.expanduser("/" + glob.lstrip("/") if glob[0] == "/" else glob)
            yield from (whole, os.path.realpath(whole))
        if not glob.startswith(("//", "~")):
            inside = glob.removeprefix("./").lstrip("/")
            for root in (re.sub(r"[\[*?]", r"[\g<0>]", each) for each in self._roots):
                yield from (f"{root}/{inside}", f"{root}/*/{inside}")


def _globs_in(file: str) -> Iterator[str]:
    try:
        with open(file, "rb") as handle:
            data = json.load(handle)
    except (OSError, ValueError, RecursionError):  # The client passes over such a file too.
        return
    yield from _texts_at(data, "sandbox", "filesystem", "denyRead")
    for rule in _texts_at(data, "permissions", "deny"):
        if found := re.fullmatch(r"Read(?:\((.*)\))?", rule.strip()):
            yield (found[1] or "**").strip()


def _texts_at(node: Any, *keys: str) -> list[str]:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return [each for each in node if isinstance(each, str)] if isinstance(node, list) else []


def _folded(path: str) -> str:
    return comparable(path).lower()
