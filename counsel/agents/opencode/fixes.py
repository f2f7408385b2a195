"""Where OpenCode takes each kind of remedy. It runs plugins of JavaScript, and no command hooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from counsel.agents.fixes import COMMON, File, Fixes, Listing, Prompt, ServerEntry, quoted
from counsel.agents.loading import Look
from counsel.agents.opencode.loading import NAMES, own_instructions, own_settings
from counsel.agents.opencode.profile import opencode_home
from counsel.core.documents import at

# Not in .opencode, since OpenCode installs packages in any folder of that name.
_RULES = ".agents/counsel"


class OpenCodeFixes(Fixes):
    folders = (".agents", ".opencode")
    commented_files = ("opencode/*.json", "opencode/*.jsonc")

    def team_files(self, root: Path) -> list[str]:
        return list(NAMES)

    def own_files(self, checkouts: Sequence[str]) -> list[Path]:
        """A new AGENTS.md of its own would hide the file of Claude Code's that it reads."""
        return [] if checkouts else own_instructions(Look("")) or [opencode_home() / COMMON]

    def rule_file(self, number: int, text: str) -> File:
        return File(f"{_RULES}/rule-{number}.md", f"{text}\n")

    def listing_for_rules(self) -> Listing:
        return Listing(_settings_for("instructions"), "instructions", f"{_RULES}/*.md")

    def command(self, command: Prompt) -> Iterator[list[File]]:
        name, head = f"commands/{command.name}.md", f"description: {quoted(command.description)}\n"
        yield [File(f".opencode/{name}", command.markdown(head), opencode_home() / name)]

    def server(self) -> ServerEntry:
        return ServerEntry(_settings_for("mcp.counsel"), "mcp", {"type": "local"}, is_one_list=True)


FIXES = OpenCodeFixes()


def _settings_for(key: str) -> Path:
    """Of the user's files, the last that has a key decides."""
    files = own_settings(look := Look(""))
    having = [file for file in files if at(look.data(file, ".jsonc"), key) is not None]
    return (having or files or [opencode_home() / "opencode.json"])[-1]
