"""The instructions, skills and hooks in force for a project."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from counsel.core import clock
from counsel.core.paths import claude_home, codex_home
from counsel.core.projects import is_here, is_within
from counsel.core.redaction import redact
from counsel.setup.markdown_rules import parse_rules, plain_probe
from counsel.setup.rules import CLAUDE, OTHERS, Readers, Rule, RuleProbe
from counsel.store import rules as stored
from counsel.store.connection import Store

LARGEST_FILE = 1_000_000
_IMPORT = re.compile(r"(?:^|\s)@([\w~./-]+\.md)\b")
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def _claude_files(project: str) -> list[Path]:
    root = Path(project)
    files: list[Path] = []
    if is_here(project):
        files += filter(os.path.isfile, (root / name for name in _CLAUDE_FILES))
        files = files or [root / "AGENTS.md"]
        files += sorted((root / ".claude/rules").rglob("*.md"))
    files += [claude_home() / "CLAUDE.md", *sorted((claude_home() / "rules").rglob("*.md"))]
    return files + [path for file in filter(os.path.isfile, files) for path in _imports(file)]


def _other_files(project: str) -> list[Path]:
    root = Path(project)
    own = (
        [root / "AGENTS.md", *sorted(root.glob(".cursor/rules/*.mdc"))] if is_here(project) else []
    )
    return [*own, codex_home() / "AGENTS.md"]


def instruction_files(project: str) -> dict[Path, set[Readers]]:
    """Each file in force there, the project's first, and which agents read it."""
    files: dict[Path, set[Readers]] = {}
    names: dict[str, Path] = {}  # CLAUDE.md is often a link to AGENTS.md.
    for readers, found in ((CLAUDE, _claude_files(project)), (OTHERS, _other_files(project))):
        for file in filter(os.path.isfile, found):
            files.setdefault(names.setdefault(os.path.realpath(file), file), set()).add(readers)
    return files


def _imports(file: Path) -> Iterator[Path]:
    """Only files beside or below it, so that a repository cannot name the user's own."""
    for name in _IMPORT.findall(_read(file)):
        if is_within(os.path.realpath(file.parent / name), os.path.realpath(file.parent)):
            yield file.parent / name


def _read(file: Path) -> str:
    if not os.access(file, os.R_OK):
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as handle:
        return handle.read(LARGEST_FILE)


def files_stamp(project: str) -> list[tuple[str, int, int]]:
    stats = ((str(file), file.stat()) for file in instruction_files(project))
    return [(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats]


def rules_in_force(db: Store, project: str, agents: Sequence[str] | None = None) -> list[Rule]:
    """Redacted rules, each with its probe and date. None stands for every agent."""
    found = list(_logged_rules(db, project)) if project and not is_here(project) else []
    for file, readers in instruction_files(project).items():
        found.append(
            (_dated(db, file, parse_rules(str(file), _redacted_lines(_read(file)))), readers)
        )
    judged, rules = stored.judged_probes(db), []
    for in_file, readers in found:
        for rule in in_file:
            rule.readers, rule.probe = readers, rule.probe or plain_probe(rule.meaning)
            if not rule.probe and any(answer := judged.get(rule.key, ())):
                rule.probe = RuleProbe(*answer)
            rules.append(rule)
    return [rule for rule in rules if agents is None or rule.is_read_by(agents)]


def _logged_rules(db: Store, project: str) -> Iterator[tuple[list[Rule], set[Readers]]]:
    """From the copies that each agent's own logs showed."""
    wanted = [*((name, CLAUDE) for name in _CLAUDE_FILES), ("AGENTS.md", OTHERS)]
    for name, readers in wanted:
        if copy := stored.logged_copy(db, f"{project}/{name}", by_claude=readers == CLAUDE):
            yield parse_rules(f"{project}/{name}", *copy), {readers}


def _redacted_lines(text: str) -> str:
    """Redact, keeping every line's number."""
    clean = redact(text)
    lost = text.count("\n") - clean.count("\n")
    return clean.replace("[redacted:private-key]", "[redacted:private-key]" + "\n" * lost, 1)


def _dated(db: Store, file: Path, rules: list[Rule]) -> list[Rule]:
    """A rule dates from its commit, or else from the file's last change when first seen."""
    name = redact(str(file))
    seen = stored.first_seen(db, name)
    if new := [rule for rule in rules if rule.key not in seen]:
        latest, blamed = min(int(file.stat().st_mtime * 1000), clock.now()), _blame(file)
        dates = {rule.key: min(blamed.get(rule.line, latest), latest) for rule in new}
        stored.note_seen(db, name, dates)
        seen |= dates
    for rule in rules:
        rule.since = seen[rule.key]
    return rules


def _blame(file: Path) -> dict[int, int]:
    file = Path(os.path.realpath(file))
    blame = [
        "git",
        "-c",
        "core.fsmonitor=false",
        "blame",
        "--line-porcelain",
        "--no-textconv",
        "HEAD",
        "--",
        file.name,
    ]
    try:
        done = subprocess.run(blame, cwd=file.parent, capture_output=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    # Blaming the working copy would run the repository's filters, so lines are matched by text.
    entries = re.findall(rb"^author-time (\d+)$.*?^\t(.*?)\r?$", done.stdout, re.M | re.S)
    times = {line.decode("utf-8-sig", "replace"): int(at) * 1000 for at, line in entries}
    lines = enumerate(_read(file).split("\n"), 1)
    return {number: times[line] for number, line in lines if line in times}


def tools_in_force(project: str) -> dict[str, list[str]]:
    """The names of Claude Code's skills, commands, subagents and hooked events."""
    homes = [claude_home(), *([Path(project) / ".claude"] if is_here(project) else [])]
    found = {
        "skills": [p.parent.name for home in homes for p in home.glob("skills/*/SKILL.md")],
        "commands": [p.stem for home in homes for p in home.glob("commands/*.md")],
        "subagents": [p.stem for home in homes for p in home.glob("agents/*.md")],
        "hooks": [event for s in _settings(homes) for event in _table(s, "hooks")],
    }
    return {kind: sorted(set(map(redact, names)))[:60] for kind, names in found.items() if names}


def _settings(homes: list[Path]) -> Iterator[object]:
    for file in (file for home in homes for file in home.glob("settings*.json")):
        try:
            yield json.loads(_read(file))
        except (ValueError, RecursionError):
            continue


def _table(settings: object, name: str) -> dict[str, object]:
    table = settings.get(name) if isinstance(settings, dict) else None
    return table if isinstance(table, dict) else {}
