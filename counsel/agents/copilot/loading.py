"""What Copilot CLI loads, in a folder that is trusted."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from counsel.agents.copilot.dialect import INSTRUCTIONS
from counsel.agents.copilot.profile import copilot_home
from counsel.agents.loading import (
    MOST_OF_A_KIND,
    HookForm,
    Imports,
    Kind,
    Loaded,
    Loading,
    Look,
    beside,
    first_line,
    globs_in,
    has_bom,
    kind_of,
    name_of,
    unsent,
)
from counsel.core.documents import front_matter, front_matter_end, texts, without_front_matter
from counsel.core.globs import spellings
from counsel.core.patterns import regex
from counsel.core.projects import is_within

_HOPS = 8
_IMPORT = regex(r"""(?<![A-Za-z0-9._+-])@([^\s<>"'`]+)""")
_CODE = regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`", re.M | re.S)
_HOOKS = HookForm(is_flat=True)  # It knows each event by two spellings.
_IN_PROJECT: dict[str, Kind] = {
    ".github/skills/**/SKILL.md": "skill",
    ".agents/skills/**/SKILL.md": "skill",
    ".claude/skills/**/SKILL.md": "skill",
    ".claude/commands/*.md": "command",
    ".github/agents/**/*.md": "subagent",
    ".claude/agents/**/*.md": "subagent",
}
SETTINGS = "{.claude,.github/copilot}/settings{.local,}.json"


class CopilotLoading(Loading):
    names = INSTRUCTIONS
    signs = (INSTRUCTIONS[0], ".github/instructions", ".github/hooks")
    keys: Mapping[str, str] = {"servers": "mcpServers"}

    def files(self, look: Look) -> Iterator[Loaded]:
        home = copilot_home()
        folders = look.upward()
        yield from _instructions(look, home, folders)
        for folder in folders:
            yield from _rules(look, folder, ".github/instructions/**/*.instructions.md")
            yield from _rules(look, folder, ".claude/rules/**/[!.]*.md")
        yield from _rules(look, home, "instructions/**/*.instructions.md")
        for rank, (glob, kind) in enumerate(_IN_PROJECT.items(), 1):
            for folder in folders:
                yield from look.each(folder, {glob: kind}, rank=rank)
        yield from look.each(home, {"agents/**/*.md": "subagent"})
        yield from look.each(home, {"skills/**/SKILL.md": "skill"}, rank=10)
        yield from look.each(Path.home(), {".agents/skills/**/SKILL.md": "skill"}, rank=11)
        settings = [path for name in spellings(SETTINGS) for path in look.files(look.root, name)]
        settings = [path for path in settings if not has_bom(path)]  # It cannot read those.
        switches = (look.data(path).get("disableAllHooks") for path in settings)
        hooks = None if next((on for on in switches if on is not None), False) else _HOOKS
        for path in (*settings, *look.files(look.root, ".github/hooks/*.json")):
            yield Loaded(path, "settings", hooks=hooks, has_servers=False)
        yield from look.each(look.root, {".mcp.json": "settings"})
        yield from look.each(home, {"hooks/*.json": "settings"}, hooks=hooks)
        yield from look.each(home, {"settings.json": "settings"}, hooks=hooks, has_comments=True)
        yield from look.each(home, {"mcp-config.json": "settings"})

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        if file.kind != "command" and not front_matter_end(text):
            return None
        head = front_matter(text)
        name = str(head.get("name") or name_of(file))
        if head.get("disable-model-invocation") == "true":
            return name, ""
        return name, f"{name} {head.get('description') or first_line(without_front_matter(text))}"


LOADING = CopilotLoading()


def _instructions(look: Look, home: Path, folders: list[Path]) -> Iterator[Loaded]:
    files = [(path, home) for path in look.files(home, "copilot-instructions.md")]
    for folder in folders:
        for name in INSTRUCTIONS:  # It finds a name in any case.
            any_case = name if "/" in name else "".join(f"[{c.upper()}{c.lower()}]" for c in name)
            files += [(path, folders[-1]) for path in look.files(folder, any_case)[:1]]
    said: set[str] = set()
    for path, bounds in files:
        text = look.text(path).strip()
        is_copy, hops = text in said, 0 if path.name.upper() == "GEMINI.MD" else _HOPS
        said.add(text)
        if is_copy:  # The same words are sent once, whichever files have them.
            yield Loaded(path, trimmed=unsent)
        elif hops:
            yield from _with_imports(look, path, bounds, hops, {os.path.realpath(path)})
        else:
            yield Loaded(path)


def _with_imports(
    look: Look, path: Path, bounds: Path, hops: int, taken: set[str]
) -> Iterator[Loaded]:
    imports, text = Imports(), look.text(path)
    yield Loaded(path, kind_of(path), imports=imports)
    for written in _IMPORT.findall(_CODE.sub(" ", text)) if "@" in text else ():
        name = written.rstrip(".,:;!?)]}")
        target = beside(path, name)
        if not (re.search(r"[./]", name) and not name.endswith("/") and look.sees(target)):
            continue
        if name.startswith(("~", "/")):
            imports[name] = "Copilot CLI imports only by a relative path"
        elif not is_within(real := os.path.realpath(target), os.path.realpath(bounds)):
            imports[name] = "Copilot CLI imports nothing from outside the project"
        elif not hops:
            imports[name] = f"Copilot CLI follows imports for only {_HOPS} hops"
        else:
            imports[name] = ""
            if real not in taken and len(taken) < MOST_OF_A_KIND:
                taken.add(real)
                yield from _with_imports(look, target, bounds, hops - 1, taken)


def _rules(look: Look, folder: Path, glob: str) -> Iterator[Loaded]:
    for path in look.files(folder, glob):
        head = look.head(look.text(path))
        top = folder / glob.partition("/**")[0]
        is_linked = any(os.path.islink(up) for up in path.parents if top in up.parents)
        if not is_linked and "coding-agent" not in texts(head.get("excludeAgent")):
            globs = globs_in(head.get("applyTo") or head.get("paths"))
            is_for_all = globs in (("**",), ("**/*",), ("*",)) or "".join(globs).isdecimal()
            yield Loaded(path, scope=() if is_for_all else globs)
