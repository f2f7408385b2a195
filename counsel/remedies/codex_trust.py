"""Whether the user has told Codex to trust our hooks. It skips the others without a word."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from counsel.agents.codex.profile import codex_home
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.remedies.files.agent_settings import our_handlers, parsed
from counsel.remedies.files.edits import read

Handlers = Callable[[Any], Iterable[Any]]  # those of a group that matter


def untrusted_events(file: Path, ours: Handlers | None = None) -> list[str]:
    """Events whose hook was never trusted, or is switched off.

    A hook that changed after it was trusted is not noticed: only Codex can check its hash.
    """
    trusted = _trusted()
    names = {str(file), os.path.realpath(file)}
    return [
        event
        for event, groups in parsed(str(file), read(file, "")).get("hooks", {}).items()
        for place in _our_places(groups, ours or (lambda group: our_handlers(group.get("hooks"))))
        if not any(f"{name}:{_snake(event)}:{place}" in trusted for name in names)
    ]


def _trusted() -> set[str]:
    config = codex_home() / "config.toml"
    try:
        state: Any = tomllib.loads(read(config, "") or "")
    except tomllib.TOMLDecodeError as error:
        raise CounselError(f"{shown(config)} is not TOML: {error}", "Correct that file.") from error
    for table in ("hooks", "state"):
        state = state[table] if isinstance(state.get(table), dict) else {}
    return {
        key
        for key, entry in state.items()
        if isinstance(entry, dict) and entry.get("trusted_hash") and entry.get("enabled", True)
    }


def _our_places(groups: Any, ours: Handlers) -> list[str]:
    """Each as "GROUP:HANDLER", which is how Codex names a hook."""
    return [
        f"{number}:{group['hooks'].index(handler)}"
        for number, group in enumerate(groups if isinstance(groups, list) else ())
        if isinstance(group, dict)
        for handler in ours(group)
    ]


def _snake(event: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
