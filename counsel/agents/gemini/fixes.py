"""Where Gemini CLI takes each kind of remedy."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from counsel.agents.fixes import File, Fixes, Prompt, ServerEntry, quoted
from counsel.agents.gemini.loading import index_in, memory_folders
from counsel.agents.gemini.profile import gemini_home
from counsel.agents.hooking import Hooking, Team
from counsel.agents.loading import Look
from counsel.core.documents import at, texts
from counsel.core.paths import shown
from counsel.core.projects import live_root


class GeminiHooking(Hooking):
    template = Path(__file__).with_name("hooks.json")
    file, project_file = "settings.json", ".gemini/settings.json"
    team = Team(
        project_file,
        template,
        "Gemini CLI runs these hooks only when it is started at the repository's root, and "
        "once you trust that folder.",
    )
    switch = ("hooksConfig.enabled", False)

    def switch_files(self, project: str) -> list[Path]:
        return [*[Path(project, self.project_file)] * bool(project), gemini_home() / self.file]

    def settings_in(self, file: Path) -> dict[str, Any]:
        return Look("").data(file, ".jsonc")

    def switched_off_note(self, project: str) -> str:
        for file in self.switch_files(project):
            if "counsel" in texts(at(self.settings_in(file), "hooksConfig.disabled")):
                return f"It does nothing while {shown(file)} has counsel in hooksConfig.disabled."
        return super().switched_off_note(project)


class GeminiFixes(Fixes):
    hooks = GeminiHooking()
    folders = (".gemini",)
    attaches_after_any_at = True
    commented_files = (hooks.project_file,)

    def team_files(self, root: Path) -> list[str]:
        return ["GEMINI.md"]

    def own_files(self, checkouts: Sequence[str]) -> list[Path]:
        """Its private memory, of which each folder that it was started in has its own.

        A hook's words would go before the first prompt, which could then start no command.
        """
        if not checkouts:
            return [gemini_home() / "GEMINI.md"]
        return [
            index_in(memory)
            for folder, memory in memory_folders(Look("")).items()
            if Path(folder).is_dir() and {folder, live_root(folder)} & {*checkouts}
        ]

    def why_no_rule(self, checkouts: Sequence[str]) -> str:
        why = "Gemini CLI can take a personal rule only once you have started it in this project."
        return "" if self.own_files(checkouts) else why

    def command(self, command: Prompt) -> Iterator[list[File]]:
        # It would run what follows `!{`, and send the file that follows `@{`.
        text = command.text.replace("!{", "! {").replace("@{", "@ {")
        text = text.replace("{{args}}", "{ {args} }").replace("$ARGUMENTS", "{{args}}")
        prompt = quoted(text) if "'''" in text else f"'''\n{text}\n'''"
        name = f"commands/{command.name}.toml"
        toml = f"description = {quoted(command.description)}\nprompt = {prompt}\n"
        yield [File(f".gemini/{name}", toml, gemini_home() / name)]

    def server(self) -> ServerEntry:
        return ServerEntry(gemini_home() / "settings.json")


FIXES = GeminiFixes()
