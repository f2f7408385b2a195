"""Where each kind of remedy goes, for each agent that had the friction."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.guards import guard_file
from counsel.core.paths import claude_home, codex_home, shown
from counsel.core.projects import is_within
from counsel.core.redaction import redact
from counsel.core.suggestions import Remedy, Suggestion
from counsel.core.text import inert
from counsel.remedies.agent_hooks import hook_file, hooks_change
from counsel.remedies.files.agent_settings import Permission
from counsel.remedies.files.changes import CREATED, KEEP_AGENTS, Amendment, Block, OwnFile
from counsel.remedies.files.edits import AnyChange, read
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.rules import exemption, respelled

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_SAFE_PATTERN = re.compile(r"[\w./:=@+ -]+")


def as_instruction(text: str) -> str:
    """Text that the agent's client will only read: it imports no file and runs no command."""
    text = inert(text).replace("<!--", "<!").replace("-->", "->")
    text = text.replace("!`", "! `").replace("```!", "``` !")
    lines = []
    for line in text.split("\n"):
        parts = (line if line.count("`") % 2 == 0 else line.replace("`", "'")).split("`")
        parts[::2] = [re.sub(r"(?<!\w)@\S+", r" `\g<0>` ", part) for part in parts[::2]]
        lines.append(line if line.startswith("```") and "@" not in line else "`".join(parts))
    return "\n".join(lines)


@dataclass
class Placement:
    item: Suggestion
    remedy: Remedy
    team: bool  # in files that are committed, instead of personal ones
    folder: Path  # counsel's own

    @property
    def root(self) -> str:
        return self.item.project

    def changes(self) -> list[AnyChange]:
        kind = self.remedy.kind
        if kind == "correction":
            return [self._correction()]
        if kind in ("allow", "ask", "deny"):
            return list(self._permission())
        if kind in ("guard", "stop_guard"):
            return list(self._guard())
        place = self._rule if kind == "rule" else self._definition
        return [change for agent in self.item.agents for change in place(agent)]

    def _rule(self, agent: str) -> Iterator[AnyChange]:
        if agent == "claude-code":
            yield from self._claude_rule()
        elif agent == "codex" and not (self.team and self.root):
            # Codex has no personal file in a project, so the user's own names the project.
            where = f"In `{self.root}`: " if self.root else ""
            yield self._block(codex_home() / "AGENTS.md", "", lead=where)
        elif agent == "cursor" and self.root:
            path = Path(self.root, f".cursor/rules/counsel-{self.item.id}.mdc")
            text = f"---\nalwaysApply: true\n---\n{as_instruction(self.remedy.text)}\n"
            yield from self._personal(OwnFile(str(path), self.root, text))
        elif self.root and self.team:
            yield self._block(Path(self.root, "AGENTS.md"), self.root)

    def _claude_rule(self) -> Iterator[AnyChange]:
        if not self.root:
            yield self._block(claude_home() / "CLAUDE.md", "")
            return
        local, agents = Path(self.root, "CLAUDE.local.md"), Path(self.root, "AGENTS.md")
        shared = [path for name in _CLAUDE_FILES if (path := Path(self.root, name)).exists()]
        hides_agents = local.exists() and KEEP_AGENTS not in (read(local, self.root) or "")
        reads_agents = agents.exists() and not shared and not hides_agents
        if not self.team:
            header = f"{CREATED}\n{KEEP_AGENTS}" if reads_agents else CREATED
            yield from self._personal(self._block(local, self.root, header))
        else:
            default = agents if reads_agents else Path(self.root, _CLAUDE_FILES[0])
            yield self._block(shared[0] if shared else default, self.root)

    def _block(self, path: Path, root: str, header: str = CREATED, lead: str = "") -> Block:
        name, body = f"counsel:{self.item.id}", f"- {as_instruction(lead + self.remedy.text)}"
        # Ledgers number from 1, and a team's file may hold a teammate's blocks.
        name += f" {_fingerprint(body)}"
        return Block(str(path), root, f"<!-- {name} -->", body, f"<!-- /{name} -->", header)

    def _definition(self, agent: str) -> Iterator[AnyChange]:
        name, is_skill = self.remedy.name, self.remedy.kind == "skill"
        if agent != "claude-code" and not is_skill:
            return
        if agent == "claude-code":
            home = Path(self.root, ".claude") if self.root else claude_home()
        else:
            home = Path(self.root or Path.home(), ".agents")
        path = home / (f"skills/{name}/SKILL.md" if is_skill else f"agents/{name}.md")
        summary = json.dumps(as_instruction(self.remedy.summary), ensure_ascii=False)
        body = as_instruction(self.remedy.text)
        text = f"---\nname: {name}\ndescription: {summary}\n---\n\n{body}\n"
        yield from self._personal(OwnFile(str(path), self.root, text))

    def _permission(self) -> Iterator[AnyChange]:
        pattern, kind = self.remedy.command, self.remedy.kind
        if not _SAFE_PATTERN.fullmatch(pattern):
            raise CounselError(f"`{pattern}` cannot be written as a permission rule.")
        start, dash, flags = pattern.partition(" -")
        if kind == "deny":
            rule = f"Read({'/' if pattern.startswith('/') else './'}{pattern})"
        else:
            rule = f"Bash({start} *-{flags}*)" if dash else f"Bash({pattern} *)"
        path = hook_file("claude-code", self.root)
        path = path.with_name("settings.json") if self.team else path
        yield from self._personal(Permission(str(path), self.root, kind, rule))

    def _guard(self) -> Iterator[AnyChange]:
        remedy = self.remedy
        data = {
            "id": str(self.item.id),
            "project": self.root,
            "command": remedy.command,
            "unless": exemption(remedy.command, remedy.working),
            "message": remedy.text,
        }
        path = guard_file(str(self.folder), self.item.id, remedy.kind)
        yield OwnFile(path, "", json.dumps(data, indent=2) + "\n")
        if "claude-code" in self.item.agents:
            change = hooks_change("claude-code", self.root, remedy.kind, self.folder)
            yield from self._personal(change, always=True)
        if "codex" in self.item.agents:
            yield hooks_change("codex", None, remedy.kind, self.folder)

    def _correction(self) -> Amendment:
        remedy, path = self.remedy, Path(self.remedy.file)
        root = self.root if self.root and is_within(remedy.file, self.root) else ""
        text = read(path, root) or ""
        rules = parse_rules(remedy.file, text.removeprefix("\ufeff"))
        if not (rule := next((r for r in rules if redact(r.text) == remedy.original), None)):
            raise CounselError(
                f"That line is no longer in {shown(path)}.", "counsel-report --no-judge"
            )
        original = "\n".join(text.split("\n")[rule.line - 1 : rule.last_line]).removesuffix("\r")
        if remedy.text.startswith(remedy.original):
            corrected = original.rstrip() + remedy.text.removeprefix(remedy.original)
        else:
            corrected = respelled(original, remedy.command, remedy.working, rule.is_example)
        return Amendment(remedy.file, root, rule.line, original, corrected)

    def _personal(self, change: AnyChange, *, always: bool = False) -> Iterator[AnyChange]:
        """A change, after what keeps a file that it creates out of the team's commits."""
        exclude = Path(self.root, ".git/info/exclude")
        if self.root and (always or not self.team) and exclude.parent.parent.is_dir():
            entry = f"/{Path(change.path).relative_to(self.root).as_posix()}"
            opening = f"# counsel keeps {entry} personal"
            if not os.path.exists(change.path) or opening in (read(exclude, self.root) or ""):
                yield Block(str(exclude), self.root, opening, entry, "", "# Made by counsel.")
        yield change


def _fingerprint(text: str) -> str:
    return f"{key_of(text) & 0xFFFFFF:06x}"
