"""How a client takes command hooks. Its `fixes.py` fills this in."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from counsel.agents.loading import Look
from counsel.core.documents import at
from counsel.core.paths import shown

Handlers = Callable[[Any], Iterable[Any]]  # those of a group that matter
# It starts the team's SCRIPT with an ACTION, from any folder of their repository.
TEAM_COMMAND = (
    'python3 -I -S "$(git rev-parse --show-cdup 2>/dev/null)SCRIPT" ACTION 2>/dev/null || true'
)


class Team(NamedTuple):
    """How a client takes hooks from a repository. Two may read one file."""

    file: str
    template: Path
    caveat: str
    is_read_in_subfolders: bool = False  # when a session starts in one
    command: str = TEAM_COMMAND


class Hooking:
    # For each purpose, its entries by event. Each has an action in the place of its command.
    template: Path
    file: str  # in the client's home
    project_file: str
    is_personal_in_projects = False  # A fix's hook goes in `project_file`, and not in `file`.
    team: Team | None = None
    is_versioned = False  # The file must state its format's version.
    trust_note = ""  # if it waits for trust before it runs a new hook
    is_trusted_by_place = False  # so no hook in its file may move
    counts_bytes = False  # and not characters, in what a hook tells the model
    switch: tuple[str, bool] = ("", True)  # the setting and the value that turn every hook off

    def switch_files(self, project: str) -> list[Path]:
        """The first that has the switch decides."""
        return []

    def settings_in(self, file: Path) -> dict[str, Any]:
        return Look("").data(file)

    def switched_off(self, project: str) -> Path | None:
        """The file that tells the client to run no hooks there."""
        for file in self.switch_files(project):
            if isinstance(value := at(self.settings_in(file), self.switch[0]), bool):
                return file if value is self.switch[1] else None
        return None

    def switched_off_note(self, project: str) -> str:
        file = self.switched_off(project)
        return f"It does nothing while {shown(file)} has {self.switch_words}." if file else ""

    @property
    def switch_words(self) -> str:
        return self.switch[0] if self.switch[1] else f"{self.switch[0]} set to false"

    def untrusted(self, file: Path, events: dict[str, Any], ours: Handlers) -> list[str]:
        """Of the `events` in a file, those with a hook of ours that waits for trust."""
        return []

    def distrust_of(self, checkout: str) -> str:
        """Why it would run none of the hooks that are committed there, if it would not."""
        return ""

    def untrusted_in_plugin(self, plugin: str) -> list[str]:
        return []


def purposes_in(template: Path) -> dict[str, dict[str, list[Any]]]:
    purposes: dict[str, dict[str, list[Any]]] = json.loads(template.read_bytes())
    return purposes
