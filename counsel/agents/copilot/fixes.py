"""Where Copilot CLI takes each kind of remedy."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from counsel.agents.claude.fixes import TEAM
from counsel.agents.copilot.dialect import INSTRUCTIONS
from counsel.agents.copilot.loading import SETTINGS
from counsel.agents.copilot.profile import copilot_home
from counsel.agents.fixes import SKILL, File, Fixes, Prompt, ServerEntry, skill_text
from counsel.agents.hooking import Hooking
from counsel.agents.loading import Look
from counsel.core.documents import texts
from counsel.core.globs import spellings
from counsel.core.projects import is_within


class CopilotHooking(Hooking):
    template = Path(__file__).with_name("hooks.json")
    file, project_file = "hooks/counsel.json", ".github/hooks/counsel.json"
    # It runs the hooks in Claude Code's file, so one of its own would fire them twice.
    team = TEAM._replace(
        caveat=f"Copilot CLI runs the hooks in {TEAM.file} once you trust the folder.",
        is_read_in_subfolders=True,
    )
    is_versioned = True
    switch = ("disableAllHooks", True)

    def switch_files(self, project: str) -> list[Path]:
        own = [Path(project, name) for name in spellings(SETTINGS) if project]
        return [*own, copilot_home() / "settings.json"]

    def settings_in(self, file: Path) -> dict[str, Any]:
        return Look("").data(file, ".jsonc")

    def distrust_of(self, checkout: str) -> str:
        files = (self.settings_in(copilot_home() / n) for n in ("config.json", "settings.json"))
        trusted = [folder for file in files for folder in texts(file.get("trustedFolders"))]
        if any(is_within(os.path.realpath(checkout), os.path.realpath(f)) for f in trusted):
            return ""
        return "Copilot CLI runs it only once you trust this folder: start `copilot` there."


class CopilotFixes(Fixes):
    hooks = CopilotHooking()
    folders = (".github",)
    reads_every_file = True

    def team_files(self, root: Path) -> list[str]:
        return list(INSTRUCTIONS)

    def command(self, command: Prompt) -> Iterator[list[File]]:
        name = f"skills/{command.name}/{SKILL}"
        yield [File(f".github/{name}", skill_text(command, "/"), copilot_home() / name)]

    def server(self) -> ServerEntry:
        return ServerEntry(
            copilot_home() / "mcp-config.json", more={"type": "local", "tools": ["*"]}
        )


FIXES = CopilotFixes()
