"""Where each kind of remedy goes for an agent, and what `counsel setup` adds to it.

Each agent's folder fills this shape in. It only names files and texts: `remedies/` writes them.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from counsel.agents.hooking import Hooking
from counsel.agents.registry import CLIENTS
from counsel.core.documents import front_matter, without_front_matter

COMMON = "AGENTS.md"
SKILL = "SKILL.md"


class File(NamedTuple):
    """One that is all counsel's."""

    name: str  # in a checkout
    text: str
    everywhere: Path | None = None  # where it goes to reach every project


class Prompt(NamedTuple):
    """A command or a subagent. Its words make no client run or import anything."""

    name: str
    description: str
    text: str  # $ARGUMENTS stands for what the person types after a command
    arguments: str = ""

    @classmethod
    def of_skill(cls, text: str) -> "Prompt":
        head = front_matter(text)
        return cls(head["name"], head["description"], without_front_matter(text).strip())

    def markdown(self, head: str) -> str:
        return f"---\n{head}---\n\n{self.text}\n"


class Listing(NamedTuple):
    """An item in a list of the client's JSON settings."""

    file: Path
    key: str
    item: str


class ServerEntry(NamedTuple):
    """How a client is told of an MCP server, in JSON or in TOML."""

    file: Path
    table: str = "mcpServers"
    more: Mapping[str, object] = {}  # keys that its entry needs
    options: tuple[str, ...] = ()  # for `counsel mcp`
    is_one_list: bool = False  # `command` has the arguments too, and `env` is `environment`
    is_private: bool = False  # The client goes on to keep its login in that file.
    by_hand: str = ""  # the start of the client's own command for it


class Fixes:
    """As it stands, this is an agent of which we know only that it keeps to AGENTS.md."""

    hooks: Hooking | None = None
    folders: tuple[str, ...] = (".agents",)  # that it reads only in the checkout it runs in
    inherited = ""  # A worktree gets each subfolder of this that it lacks from its main checkout.
    personal_files: tuple[str, ...] = ()  # in a checkout. Whoever has one soon makes the others.
    commented_files: tuple[str, ...] = ()  # patterns for its JSON files that may have comments
    reads_every_file = False  # of its `team_files`, and not only the first that is there
    scoped_rules = ""  # the folder for instructions that load only with some paths
    options: tuple[str, ...] = ()  # of the remedy `setting`
    settings_note = ""  # for a change to a project's settings
    attaches_after_any_at = False  # in a prompt. Others send a file only if @ starts a word.
    command_sign = "/"
    plugin_verbs: tuple[str, str] | None = None  # to add a plugin, and to remove one

    def team_files(self, root: Path) -> list[str]:
        """The committed files from which it takes a rule, the best first."""
        return [COMMON]

    def own_files(self, checkouts: Sequence[str]) -> list[Path]:
        """The person's files that take a rule for these checkouts, or with none for every project.

        Without any, a personal rule goes in `rule_file`, or else through the hook.
        """
        return []

    def why_no_rule(self, checkouts: Sequence[str]) -> str:
        """What the person has to do before a personal rule can reach it."""
        return ""

    def rule_file(self, number: int, text: str) -> File | None:
        """For one project."""
        return None

    def listing_for_rules(self) -> Listing | None:
        """What has the client load each `rule_file`."""
        return None

    def command(self, command: Prompt) -> Iterator[list[File]]:
        """The files of each form that would do, the best first."""
        # Codex fills nothing in, and hides a skill from its model only by this second file.
        texts = {
            SKILL: skill_text(command, "$"),
            "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
        }
        names = {f".agents/skills/{command.name}/{name}": text for name, text in texts.items()}
        yield [File(name, text, Path.home() / name) for name, text in names.items()]

    def subagent(self, subagent: Prompt) -> File | None:
        return None

    def settings_file(self, root: str, *, is_teams: bool) -> Path:
        """For its `options`, in a checkout or with "" for every project."""
        raise NotImplementedError

    def server(self) -> ServerEntry | None:
        return None

    def own_command(self, skill: Mapping[str, str]) -> dict[Path, str]:
        """The files of /counsel, given those of the plugin's skill."""
        files = next(self.command(Prompt.of_skill(skill[SKILL])))
        return {file.everywhere: file.text for file in files if file.everywhere}

    def rival_command(self) -> Path | None:
        """Where else the person could have a /counsel of their own."""
        return None

    def has_plugin(self, plugin: str) -> bool:
        return False


PLAIN = Fixes()


def fixes_of(agent: str) -> Fixes:
    client = CLIENTS.get(agent)
    found: Fixes = resolve_name(client.fixes) if client and client.fixes else PLAIN
    return found


def every_fixes() -> dict[str, Fixes]:
    return {agent: fixes_of(agent) for agent in CLIENTS}


def quoted(text: str) -> str:
    """One value of front matter, or of TOML."""
    return json.dumps(text, ensure_ascii=False)


def skill_text(command: Prompt, sign: str) -> str:
    """For a client that fills nothing into a skill."""
    words = command.text.replace("$ARGUMENTS", f"(what the user wrote after {sign}{command.name})")
    head = f"name: {command.name}\ndescription: {quoted(command.description)}\n"
    return command._replace(text=words).markdown(f"{head}disable-model-invocation: true\n")
