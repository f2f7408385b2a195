"""A rule."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from counsel.agents.claude.profile import claude_home
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.guards import load_guards
from counsel.core.projects import is_within
from counsel.core.text import inert, restates
from counsel.detect.leads import Tally
from counsel.remedies.agent_hooks import status
from counsel.remedies.facts import Facts
from counsel.remedies.files.changes import CREATED, Block
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup import git
from counsel.setup.generated import source_of, why_generated
from counsel.setup.places import instruction_files, why_unread
from counsel.setup.rules import CLAUDE

_ANY_OTHER = "any agent that reads AGENTS.md"
_LONGEST = 800
# Past 10,000, a client gives the model only a part of what a hook says.
_MOST_SAID = 9_000


class Rule(Remedy, frozen=True, tag="rule"):
    """A preference or fact that the agent needs beforehand: a few imperative sentences."""

    label = "Add a rule"

    text: str

    def lesson(self) -> str:
        return self.text

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if len(self.text) > _LONGEST:
            yield f"a rule is paid for in every request, so keep it under {_LONGEST} characters"
        for rule in facts.setup.rules:
            is_same = self.text in rule.text or restates(self.text, rule.text)
            if is_same and rule.is_read_by(tally.agents):
                yield f"{facts.setup.name_of(rule.file)} line {rule.line} already says so"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        words = inert(target.shareable(" ".join(self.text.split())))
        text = as_instruction(words)
        if target.team:
            files = _team_files(target, len(text.encode()))
            for file in dict.fromkeys(_followed(target.project, file) for file in files):
                yield _block(target, file, text)
            return
        agents = target.agents
        if not target.project and CLAUDE in agents:
            yield _block(target, claude_home() / "CLAUDE.md", text)
            agents = [agent for agent in agents if agent != CLAUDE]
        if target.project and "cursor" in agents:
            name = f".cursor/rules/counsel-{target.number}.mdc"
            yield from target.checkout_file(name, f"---\nalwaysApply: true\n---\n{text}\n")
        if agents:
            _check_that_there_is_room(target, words)
        # No personal file reaches every worktree and subagent without hiding the team's own.
        yield from replace(target, agents=agents).through_our_hook("rule", "rule", message=words)


def _check_that_there_is_room(target: Target, text: str) -> None:
    others = [r for r in load_guards(str(target.folder), "rule") if r["id"] != str(target.number)]
    # Every agent with the hook gets every rule, and Codex counts bytes.
    in_bytes = (
        "codex" in target.agents or "SessionStart" in status("codex", None, target.folder).events
    )
    for project in {target.project} if target.project else {"", *(r["project"] for r in others)}:
        said = "\n- ".join([*(r["message"] for r in others if r["project"] in ("", project)), text])
        if len(said.encode() if in_bytes else said) > _MOST_SAID:
            unit = "bytes" if in_bytes else "characters"
            raise CounselError(
                f"Your personal rules here would pass {_MOST_SAID:,} {unit}, and be cut off.",
                "Shorten this one, undo another, or move one to the team's file with --team.",
            )


def _block(target: Target, path: Path, text: str) -> Block:
    body = f"- {text}"
    # Ledgers number from 1, and a team's file may hold a teammate's blocks.
    name = f"counsel:{target.number} {key_of(body) & 0xFFFFFF:06x}"
    return Block(str(path), target.project, f"<!-- {name} -->", body, f"<!-- /{name} -->", CREATED)


def _team_files(target: Target, size: int) -> list[Path]:
    root = Path(target.project)
    agents_md, files = root / "AGENTS.md", []
    shared = [root / name for name in _claudes_names(root)]
    # A file of the team's shows that someone's agent reads it.
    shown_by = {CLAUDE: shared[:1], _ANY_OTHER: [agents_md]}
    agents = {
        *target.agents,
        *(a for a, own in shown_by.items() if any(_is_the_teams(root, f) for f in own)),
    }
    if agents - {CLAUDE}:
        if "codex" in agents:
            _check_that_codex_would_see(target, size)
        files.append(agents_md)
    real = os.path.realpath(agents_md)
    loaded = (f for f, readers in instruction_files(target.project).items() if CLAUDE in readers)
    reads_agents_md = any(os.path.realpath(file) == real for file in loaded)
    if CLAUDE in agents and not (files and (reads_agents_md or not shared)):
        # A new CLAUDE.md would hide AGENTS.md.
        files.append(
            shared[0] if shared else agents_md if agents_md.exists() else root / "CLAUDE.md"
        )
    return files


def _is_the_teams(root: Path, file: Path) -> bool:
    """And not private, or written by a program from a source that is out of sight."""
    if not (file.exists() and is_within(os.path.realpath(file), os.path.realpath(root))):
        return False
    lasts = not why_generated(str(root), str(file)) or source_of(str(root), str(file), "")
    return bool(lasts) and not git.ignored(str(root), [file.relative_to(root).as_posix()])


def _claudes_names(root: Path) -> list[str]:
    """As the team spells them, which may be in lower case."""
    there = [*root.glob("*.md"), *root.glob(".claude/*.md")]
    names = (path.relative_to(root).as_posix() for path in there if path.exists())
    found = [name for name in names if name.lower() in ("claude.md", ".claude/claude.md")]
    return sorted(found, key=lambda name: (name.islower(), len(name)))


def _followed(root: str, file: Path) -> Path:
    """Where the team's link leads, if this checkout has it only as text."""
    target = git.link_held_as_text(root, str(file))
    return Path(target) if target.endswith(".md") and is_within(target, root) else file


def _check_that_codex_would_see(target: Target, size: int) -> None:
    if why := why_unread(target.project, "codex", Path(target.project, "AGENTS.md"), size + 100):
        raise CounselError(why, "Leave out --team, which works all the same.")
