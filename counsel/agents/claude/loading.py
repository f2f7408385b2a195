"""What Claude Code loads."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from counsel.agents.claude.markdown import BOM, GONE, imports_in, without_notes
from counsel.agents.claude.profile import claude_home
from counsel.agents.loading import (
    MOST_OF_A_KIND,
    Cut,
    HookForm,
    Imports,
    Kind,
    Loaded,
    Loading,
    Look,
    beside,
    described,
    first_line,
    globs_in,
    has_bom,
    kind_of,
    name_of,
    opening,
    unsent,
)
from counsel.core.documents import (
    at,
    data_in,
    front_matter,
    front_matter_end,
    listed,
    table,
    texts,
    without_front_matter,
)
from counsel.core.globs import matches
from counsel.core.projects import is_within, project_of

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AGENTS_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
_LOWER_CASE = "Claude Code finds it only on a disk that ignores case, and this one does not."
_HOPS, _MEMORY_LINES, _MEMORY_CHARACTERS = 4, 200, 25_000
_PUNCTUATION = ".,:;!?)]}"
_AGENTS_PLUGIN = "cc-plugin-agents-md@builtin"
_TEXT_ENDINGS = (  # noqa: SIM905
    "md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv html htm css scss sass "
    "less js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc "
    "cxx h hpp hxx cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf config properties sql "
    "graphql gql proto vue svelte astro ejs hbs pug jade php pl pm lua r dart ex exs erl hrl clj "
    "cljs cljc edn hs lhs elm ml mli f f90 f95 for cmake make makefile gradle sbt lock log diff "
    "patch"
).split()
_HOOKS = HookForm(
    tuple(
        "PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SessionStart SessionEnd Stop "  # noqa: SIM905
        "StopFailure SubagentStart SubagentStop PreCompact PostCompact Notification "
        "PermissionRequest".split()
    ),
    ("Bash", "Edit", "Write", "Read", "Grep", "Glob", "WebFetch", "WebSearch", "Task", "Agent"),
    "CLAUDE_PROJECT_DIR",
    has_conditions=True,
    has_arguments=True,
)
_OFFERED: dict[str, Kind] = {
    "commands/**/*.md": "command",
    "skills/*/SKILL.md": "skill",
    "agents/**/*.md": "subagent",
}
_SCRIPTS: dict[str, Kind] = {"hooks/*.*": "hook", "*.local.md": "hook"}  # and a plugin's rules
_LOGGED: dict[str, Kind] = {
    r"\.claude/settings(?:\.local)?\.json": "settings",
    r"\.claude/commands/.*\.md": "command",
    r"~/\.claude/projects/[^/]+/memory/.*\.md": "memory",
}
# A file that is never read, and where its contents belong.
_UNREAD = {
    r"\.claude/hooks(?:/hooks)?\.json": "the `hooks` key of .claude/settings.json",
    r"\.claude/\.?mcp\.json": ".mcp.json, at the project's root",
    r"\.claude/skills/(?!README)[^/]+\.md": ".claude/skills/NAME/SKILL.md",
    r"\.claude/(?:command|agent|skill|rule)/.+\.md": "a folder whose name ends in s",
}


class ClaudeLoading(Loading):
    names = _NAMES
    nested = ("CLAUDE.md",)
    hides: Mapping[str, str] = {"CLAUDE.md": "AGENTS.md"}
    is_assumed = True
    movable = _NAMES[:2]
    keys: Mapping[str, str] = {"env": "env", "servers": "mcpServers"} | {
        kind: f"permissions.{kind}" for kind in ("allow", "ask", "deny")
    }

    def files(self, look: Look) -> Iterator[Loaded]:
        start = _Start(look)
        yield from start.instructions()
        yield from start.notes()
        for folder in look.upward():
            is_bare = folder == look.root and not os.path.isdir(folder / ".claude")
            own = (start.main if is_bare else folder) / ".claude"
            if own != claude_home():
                yield from look.each(own, _OFFERED | _SCRIPTS, rank=1)
        for file in look.each(claude_home(), _OFFERED | _SCRIPTS):
            yield file._replace(rank=2) if file.kind == "subagent" else file
        hooks = _HOOKS if start.runs_hooks() else None
        yield from (
            Loaded(path, "settings", hooks=hooks, has_servers=False) for path in start.settings
        )
        yield from look.each(look.root, {".mcp.json": "settings"})
        for plugin in start.plugins():
            own_hooks: dict[str, Kind] = {"hooks/hooks.json": "settings"}
            yield from look.each(plugin, own_hooks, hooks=hooks, is_plugins=True)
            if not look.is_quick:
                yield from look.each(plugin, dict.fromkeys(_OFFERED, "listed"), is_plugins=True)

    def copy(self, name: str, path: Path, text: str) -> Loaded | None:
        if name in _NAMES:
            return Loaded(path, trimmed=without_notes)
        kind = next((kind for each, kind in _LOGGED.items() if re.fullmatch(each, name)), None)
        if kind == "memory":
            return _note(path, text)
        return Loaded(path, kind, hooks=_HOOKS) if kind else super().copy(name, path, text)

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        head, name = front_matter(text), name_of(file)
        if file.kind == "subagent":
            return described(text)
        if head.get("disable-model-invocation") == "true" or _scope(head):
            return name, ""
        about = head.get("description") or first_line(without_front_matter(text))
        # A plugin's names, and those of commands in a folder, are told apart by a prefix.
        is_apart = file.is_plugins or (
            file.kind == "command" and file.path.parent.name != "commands"
        )
        return str(file.path) if is_apart else name, f"{name} {about} {head.get('when_to_use', '')}"

    def private_servers(self, look: Look) -> Iterator[tuple[str, Path]]:
        return ((name, _state_file()) for name in sorted(table(_state(look).get("mcpServers"))))

    def servers_off(self, look: Look) -> set[str]:
        keys = ("disabledMcpServers", "disabledMcpjsonServers")
        return {name for key in keys for name in texts(_state(look).get(key))}

    def mistakes(self, file: Loaded, text: str) -> Iterator[tuple[str, str]]:
        if file.kind == "subagent":
            is_meant = file.path.parent.name == "agents" and file.path.stem != "README"
            if is_meant and "name" not in front_matter(text):
                yield "", "Claude Code skips a subagent that has no `name` in its front matter."
        elif file.kind == "settings" and file.path.name.startswith("settings"):
            yield from _misplaced(data_in(file.path.name, text))

    def place_for(self, name: str) -> str:
        return next((place for each, place in _UNREAD.items() if re.fullmatch(each, name)), "")


LOADING = ClaudeLoading()


class _Start:
    """One start of the client, with the files that it has taken so far."""

    def __init__(self, look: Look) -> None:
        self.look, self._taken = look, set[str]()
        is_worktree = look.is_here and not look.is_alone and os.path.isfile(look.root / ".git")
        self.main = Path(project_of(look.project)) if is_worktree else look.root
        self._users = claude_home() / "settings.json"
        local = ".claude/settings.local.json"
        files = (look.root / local, self.main / local, look.root / ".claude/settings.json")
        self.settings = [path for path in dict.fromkeys((*files, self._users)) if look.sees(path)]
        self._excluded = [glob for each in self._values("claudeMdExcludes") for glob in texts(each)]

    def _values(self, key: str) -> list[Any]:
        every = (self.look.data(path).get(key) for path in self.settings)
        return [value for value in every if value is not None]

    def setting(self, key: str) -> Any:
        return next(iter(self._values(key)), None)

    def runs_hooks(self) -> bool:
        """The team's file can switch them off, but not on again."""
        for path in self.settings:
            is_off = self.look.data(path).get("disableAllHooks")
            if is_off is True or (is_off is False and path.name == "settings.local.json"):
                return not is_off
        return True

    def _enabled(self) -> dict[str, Any]:
        return {
            k: v for each in self._values("enabledPlugins")[::-1] for k, v in table(each).items()
        }

    def plugins(self) -> Iterator[Path]:
        installed = claude_home() / "plugins/installed_plugins.json"
        for name in (name for name, is_on in self._enabled().items() if is_on is True):
            copies = map(table, listed(table(self.look.data(installed).get("plugins")).get(name)))
            for copy in copies:
                if copy.get("projectPath") in (None, self.look.project, str(self.main)):
                    yield Path(str(copy.get("installPath")))
                    break

    def instructions(self) -> Iterator[Loaded]:
        look, home = self.look, claude_home()
        key = f"pluginConfigs.{_AGENTS_PLUGIN}.options.instructionFiles"
        is_on = self._enabled().get(_AGENTS_PLUGIN) is not False
        mode = at(look.data(self._users), key) if is_on else "claude-md"
        if mode == "managed-only":
            return
        folders = look.upward((), or_all=True)[::-1]
        shared = [folder for folder in folders if not self._is_outer_checkout(folder)]
        for path in look.files(home, "CLAUDE.md"):
            yield from self._take(path, is_users=True)
        yield from self._rules(home, is_users=True)
        own: list[Loaded] = []
        hiding: list[Path] = []
        for folder in folders:
            for path in self._own_files(folder, _NAMES if folder in shared else _NAMES[2:]):
                doubt = "" if path.name.startswith("CLAUDE") else _LOWER_CASE
                own += (f._replace(doubt=doubt) if f.path == path else f for f in self._take(path))
                is_the_projects = path != home / "CLAUDE.md" and not self._is_excluded(path)
                hiding += [path] if is_the_projects and self._words(path) else []
            own += self._rules(folder / ".claude") if folder in shared else ()
        yield from own
        others = [path for folder in shared for path in self._own_files(folder, _AGENTS_NAMES)]
        if mode == "claude-md-and-agents-md" or not (hiding or mode == "claude-md"):
            yield from self._added(others, own)
            return
        for path in others:
            if is_within(str(path), look.project) and self._is_new(path):
                yield self._hidden(path, [] if mode == "claude-md" else hiding)

    def _added(self, paths: list[Path], own: list[Loaded]) -> Iterator[Loaded]:
        """A plugin of the client's reads AGENTS.md afresh, and then leaves out what is sent."""
        said = {self._words(file.path) for file in own if paths and not file.scope}
        earlier, self._taken = self._taken, set()
        for file in (file for path in paths for file in self._take(path)):
            if os.path.realpath(file.path) not in earlier:
                yield file._replace(trimmed=unsent) if self._words(file.path) in said else file

    def _own_files(self, folder: Path, names: tuple[str, ...]) -> list[Path]:
        found = [folder / name for name in names if self.look.sees(folder / name)]
        if found or names != _NAMES or folder != self.look.root:
            return found
        # A team on macOS or Windows may never notice that its name is in lower case.
        return [path for name in names if self.look.sees(path := folder / name.lower())]

    def _words(self, path: Path) -> str:
        return "" if self.look.is_quick else without_notes(self.look.text(path)).strip()

    def _is_outer_checkout(self, folder: Path) -> bool:
        """A worktree inside the main checkout has its own copy of what the team shares."""
        is_inside = self.main != self.look.root and is_within(self.look.project, str(self.main))
        return is_inside and folder != self.look.root and is_within(str(folder), str(self.main))

    def _hidden(self, path: Path, hiding: list[Path]) -> Loaded:
        if own := [each for each in hiding if is_within(str(each), self.look.project)]:
            why = f"the project has a {own[0].name} that hides it"
        elif hiding:
            why = f"{os.path.relpath(hiding[-1], self.look.root)}, above the project, hides it"
        else:
            why = "your settings say to load only CLAUDE.md"
        why = f"Claude Code does not load it, since {why}."
        by = own[0] if own else self.look.root / "CLAUDE.md"
        return Loaded(path, is_skipped=True, why=why, hidden_by=by)

    def _rules(self, folder: Path, *, is_users: bool = False) -> Iterator[Loaded]:
        for path in self.look.files(folder, "rules/**/*.md"):
            plain = os.path.join(os.path.realpath(folder), path.relative_to(folder))
            real = Path(os.path.realpath(path))
            is_allowed = is_users or str(real) == plain or self._may_take(path)
            if is_allowed and not self._is_excluded(real):
                yield from self._take(path, is_users=is_users, is_rule=True)

    def _is_excluded(self, path: Path) -> bool:
        return any(matches(glob, str(path)) for glob in self._excluded)

    def _is_new(self, path: Path) -> bool:
        return os.path.realpath(path) not in self._taken and not self._is_excluded(path)

    def _may_take(self, path: Path) -> bool:
        return self.look.holds(path) or bool(
            _state(self.look, self.main).get("hasClaudeMdExternalIncludesApproved")
        )

    def _take(
        self, path: Path, hops: int = 0, *, is_users: bool = False, is_rule: bool = False
    ) -> Iterator[Loaded]:
        if not self._is_new(path) or len(self._taken) > 5 * MOST_OF_A_KIND:
            return
        self._taken.add(os.path.realpath(path))
        text, imports = self.look.text(path), Imports()
        scope = _scope(self.look.head(text)) if is_rule else ()
        # The client leaves that mark in, so that nothing on the first line opens a block.
        is_marked = text and not front_matter_end(text) and has_bom(path)
        lead, real = BOM if is_marked else "", self.look.resolved(path) if "@" in text else path
        yield Loaded(path, kind_of(path), scope, partial(without_notes, lead=lead), imports=imports)
        for written in imports_in(lead + text, is_quick=self.look.is_quick):
            is_exact = self.look.sees(beside(real, written))
            name = written if is_exact else written.rstrip(_PUNCTUATION + "_" * self.look.is_quick)
            target = beside(real, name)
            if not (self.look.sees(target) and (is_exact or name.lower().endswith(".md"))):
                continue
            if self._is_excluded(target):
                imports[name] = None
            elif refusal := self._refusal(target, hops, is_users=is_users):
                imports[name] = refusal
            else:
                doubt = f"older versions of Claude Code read `@{written}` as the name, and skip it"
                imports[name] = "" if is_exact or imports.get(name) == "" else doubt
                yield from self._take(target, hops + 1, is_users=is_users, is_rule=is_rule)

    def _refusal(self, target: Path, hops: int, *, is_users: bool) -> str:
        if target.suffix and target.suffix[1:].lower() not in _TEXT_ENDINGS:
            return f"Claude Code imports no {target.suffix} file"
        if not (is_users or self._may_take(target)):
            return "it is outside the project, and Claude Code has not been allowed such imports"
        is_too_deep = hops == _HOPS and not self.look.is_quick
        return f"Claude Code follows imports for only {_HOPS} hops" if is_too_deep else ""

    def notes(self) -> Iterator[Loaded]:
        if not self.look.project or self.setting("autoMemoryEnabled") is False:
            return
        folder = memory_folder(str(self.main))
        own = self.setting("autoMemoryDirectory")
        folder = beside(self._users, own) if isinstance(own, str) else folder
        # A repository's settings must not be able to name the user's other documents.
        is_users = own == self.look.data(self._users).get("autoMemoryDirectory")
        for path in self.look.files(folder, "*.md" if is_users else "MEMORY.md"):
            text = "" if self.look.is_quick or path.name != "MEMORY.md" else self.look.text(path)
            has_returns = bool(text) and "<!--" not in text and b"\r\n" in opening(path)
            yield _note(path, text, 1 + has_returns)


def _note(path: Path, text: str, line_end: int = 1) -> Loaded:
    if path.name != "MEMORY.md":
        return Loaded(path, "memory")
    cut = _end_of_index(without_notes(text), line_end)
    return Loaded(path, "memory", trimmed=without_notes, cut=cut, is_index=True)


def memory_folder(project: str) -> Path:
    slug = re.sub(r"[^A-Za-z0-9]", "-", project)[:255]  # No folder has a longer name.
    return claude_home() / "projects" / slug / "memory"


def _end_of_index(text: str, line_end: int) -> Cut | None:
    lines, size = text.rstrip().split("\n"), -1
    kept = [(n, line) for n, line in enumerate(lines, 1) if line != GONE]
    first = next((place for place, (_, line) in enumerate(kept) if line.strip()), 0)
    for count, (number, line) in enumerate(kept[first:]):
        if count == _MEMORY_LINES:
            return Cut(number, 0, f"Claude Code loads only its first {_MEMORY_LINES} lines")
        size += len(line.encode("utf-16-le", "replace")) // 2 + line_end
        if size > _MEMORY_CHARACTERS:
            why = f"Claude Code loads only its first {_MEMORY_CHARACTERS:,} characters"
            return Cut(number, 0 if count else _MEMORY_CHARACTERS, why)
    return None


def _state_file() -> Path:
    return (claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def _state(look: Look, main: Path | None = None) -> dict[str, Any]:
    return table(table(look.data(_state_file()).get("projects")).get(str(main or look.project)))


def _scope(head: dict[str, Any]) -> tuple[str, ...]:
    globs = tuple(glob for glob in globs_in(head.get("paths")) if not glob.isdecimal())
    return () if all(glob.removesuffix("/**") in ("**", "") for glob in globs) else globs


def _misplaced(data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    belongs = dict.fromkeys(_HOOKS.events, "under `hooks`") | {"mcpServers": "in .mcp.json"}
    belongs |= dict.fromkeys(("allow", "ask", "deny"), "under `permissions`")
    for key in (key for key in belongs if data.get(key)):
        yield key, f"`{key}` does nothing here. It belongs {belongs[key]}."
    for event, groups in table(data.get("hooks")).items():
        if any("command" in table(g) and "hooks" not in table(g) for g in listed(groups)):
            yield event, f"A command for `{event}` has to be in a `hooks` list of its own."
    for rules in map(texts, table(data.get("permissions")).values()):
        for rule in rules:
            meant = rule.replace("Write(", "Edit(", 1)
            if rule.startswith("Write(") and meant not in rules:
                yield rule, f"`{rule}` does nothing. `{meant}` covers Write too."
