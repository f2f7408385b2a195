"""Where Claude Code takes each kind of remedy."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from counsel.agents.claude.profile import claude_home
from counsel.agents.fixes import COMMON, SKILL, File, Fixes, Prompt, ServerEntry, quoted
from counsel.agents.hooking import TEAM_COMMAND, Hooking, Team
from counsel.agents.loading import Look
from counsel.core.documents import table

_TEMPLATE = Path(__file__).with_name("hooks.json")
TEAM = Team(
    ".claude/settings.json",
    _TEMPLATE,
    "Claude Code runs these hooks only when it is started at the repository's root.",
    command=f'cd "${{CLAUDE_PROJECT_DIR:-.}}" && {TEAM_COMMAND}',
)


class ClaudeHooking(Hooking):
    template, team = _TEMPLATE, TEAM
    file, project_file = "settings.json", ".claude/settings.local.json"
    is_personal_in_projects = True
    switch = ("disableAllHooks", True)

    def switch_files(self, project: str) -> list[Path]:
        own = [Path(project, name) for name in (self.project_file, TEAM.file) if project]
        return [*own, claude_home() / self.file]


class ClaudeFixes(Fixes):
    hooks: Hooking = ClaudeHooking()
    folders = ()
    inherited = ".claude"
    personal_files = (hooks.project_file, "CLAUDE.local.md")
    scoped_rules = ".claude/rules"
    options = ("env", "allow", "ask", "deny_read", "hook_matchers")
    plugin_verbs = ("install", "uninstall")

    def team_files(self, root: Path) -> list[str]:
        """As the team spells them, which may be in lower case."""
        there = [*root.glob("*.md"), *root.glob(".claude/*.md")]
        names = (path.relative_to(root).as_posix() for path in there if path.exists())
        found = [name for name in names if name.lower() in ("claude.md", ".claude/claude.md")]
        found.sort(key=lambda name: (name.islower(), len(name)))
        return [*(found or ["CLAUDE.md"]), COMMON]

    def own_files(self, checkouts: Sequence[str]) -> list[Path]:
        """No file for one project reaches every worktree and subagent, and hides no other."""
        return [] if checkouts else [claude_home() / "CLAUDE.md"]

    def command(self, command: Prompt) -> Iterator[list[File]]:
        hint = f"argument-hint: {quoted(command.arguments)}\n" if command.arguments else ""
        head = f"description: {quoted(command.description)}\n{hint}"
        text = command.markdown(f"{head}disable-model-invocation: true\n")
        yield [_file(f"commands/{command.name}.md", text)]
        # A skill is started in the same way, and may reach worktrees that a command would not.
        yield [_file(f"skills/{command.name}/{SKILL}", text)]

    def subagent(self, subagent: Prompt) -> File:
        head = f"name: {subagent.name}\ndescription: {quoted(subagent.description)}\n"
        return _file(f"agents/{subagent.name}.md", subagent.markdown(head))

    def settings_file(self, root: str, *, is_teams: bool) -> Path:
        name = TEAM.file if is_teams else self.hooks.project_file
        return Path(root, name) if root else claude_home() / self.hooks.file

    def server(self) -> ServerEntry:
        folder = claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        return ServerEntry(
            folder / ".claude.json",
            more={"type": "stdio"},
            is_private=True,
            by_hand="claude mcp add --scope user",
        )

    def own_command(self, skill: Mapping[str, str]) -> dict[Path, str]:
        return {claude_home() / "skills/counsel" / SKILL: skill[SKILL]}

    def rival_command(self) -> Path:
        return claude_home() / "commands/counsel.md"

    def has_plugin(self, plugin: str) -> bool:
        settings = Look("").data(claude_home() / self.hooks.file)
        return bool(table(settings.get("enabledPlugins")).get(plugin))


FIXES = ClaudeFixes()


def _file(name: str, text: str) -> File:
    return File(f".claude/{name}", text, claude_home() / name)
