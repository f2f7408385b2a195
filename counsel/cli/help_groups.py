"""The commands, in the groups that the help shows. NAME is `command` in `commands/NAME.py`."""

from collections.abc import Iterable
from importlib import import_module
from keyword import iskeyword

import click

MAIN = "counselor"
# Their lines stand here, so that the first help need import none of them.
_MAIN_LINES = {
    "report": "Show what keeps going wrong, with evidence and a fix.",
    "try": "Replay past mistakes with a fix and without it.",
    "do": "Show a suggestion's fix, ask, and apply it or undo it.",
    "results": "Show whether each fix worked, and what it has saved.",
    "share": "Put fixes on a new branch for your team.",
    "review": "Go through what is pending, one key for each.",
    "ledger": "List all suggestions, with what you decided.",
    "dismiss": "Dismiss suggestions for good.",
    "rules": "Audit your agent's instructions, hooks and settings.",
    "sweep": "Have the judge read all that it has not read yet.",
    "setup": "Add the hooks, MCP, /counsel and status line to your agents.",
    "doctor": "Test the logs, store, judge and set-up, and say what to mend.",
}
GROUPS = {
    MAIN: " ".join(_MAIN_LINES),
    "advice": "accept lessons judge",
    "agents": "hook mcp statusline",
    "daily": "limits blame standup compare",
    "history": "sessions show usage search recall semantic",
    "dashboard": "serve open watch stop keys pet state",
    "terminal": "shell init status log annotate llm",
    "upkeep": "sync import rebuild prune uninstall completion help",
}
NAMES = tuple(" ".join(GROUPS.values()).split())


def load(name: str) -> click.Command:
    # These two are the ledger's, and typed too often for its name.
    module, attribute = ("ledger", name) if name in ("accept", "dismiss") else (name, "command")
    found = import_module(f"counsel.cli.commands.{module}{'_' * iskeyword(module)}")
    command: click.Command = getattr(found, attribute)
    return command


def write_commands(formatter: click.HelpFormatter, group: str) -> None:
    with formatter.section(group.capitalize()):
        formatter.write_dl((f"{name:<10}", _line_of(name)) for name in GROUPS[group].split())


def _line_of(name: str) -> str:
    return _MAIN_LINES.get(name) or load(name).get_short_help_str(80)


def write_other_groups(formatter: click.HelpFormatter) -> None:
    with formatter.section("Other groups, which `counsel help GROUP` or `counsel help all` lists"):
        others = (group for group in GROUPS if group != MAIN)
        formatter.write_dl((f"{g:<10}", GROUPS[g].replace(" ", ", ")) for g in others)


def unknown(name: str, names: Iterable[str]) -> click.UsageError:
    from difflib import get_close_matches

    if name == "undo":
        return click.UsageError("To take a fix out: counsel do N --undo")
    near = get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]}?" if near else "`counsel help all` lists them."
    return click.UsageError(f"No such command {name!r}. {hint}")
