"""Where Cursor takes each kind of remedy, by its manual."""

from collections.abc import Mapping
from pathlib import Path

from counsel.agents.cursor.profile import cursor_home
from counsel.agents.fixes import File, Fixes, ServerEntry
from counsel.agents.hooking import Hooking


class CursorHooking(Hooking):
    template = Path(__file__).with_name("hooks.json")
    file, project_file = "hooks.json", ".cursor/hooks.json"
    is_versioned = True


class CursorFixes(Fixes):
    hooks = CursorHooking()
    folders = (".agents", ".cursor")

    def rule_file(self, number: int, text: str) -> File:
        return File(f".cursor/rules/counsel-{number}.mdc", f"---\nalwaysApply: true\n---\n{text}\n")

    def server(self) -> ServerEntry:
        # It starts a user's servers outside the project.
        return ServerEntry(cursor_home() / "mcp.json", options=("--project", "${workspaceFolder}"))

    def own_command(self, skill: Mapping[str, str]) -> dict[Path, str]:
        return {}


FIXES = CursorFixes()
