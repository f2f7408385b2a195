"""Setups made at random. Each line that could be sent has a mark that is found nowhere else."""

import json
import os
import random
import re
import subprocess

MARK = re.compile(r"QQ[0-9]{5}Q")
_SPELLINGS = (
    *["@F"] * 8,
    *("See @F now", "See @F: it helps", "See @F, then go", "See @F.", "(@F)", "(see @F)"),
    *("**@F**", "_@F_", "*a*@F", "[@F](x)", "[a](@F)", "![@F](x)", "@F#top", "@./F", "@F's"),
    *('"@F"', "a@F", "\\@F", "~~@F~~", "# @F", "> @F", "a  \n@F", "a\t@F", "@F @F"),
    *("`@F`", "`a`@F", "a `b @F c`", "``a ` @F ``", "```\n@F\n```", "~~~\n@F\n~~~", "    @F"),
    *("````md\n```\n@F\n```\n````", "- a\n  ```\n  @F\n  ```", "> ```\n> @F\n> ```"),
    *("- @F", "1. **@F**: x", "- a `b @F c`", "- a\n\n- b `c @F d`", "- a\n  - @F"),
    *("<!-- @F -->", "<!-- a --> @F", "a <!-- @F --> b", "- a <!-- @F --> b", "<!--\n@F\n-->"),
    *("<div>\n@F\n</div>", "<rules>\n\n@F\n\n</rules>", "a <b>@F</b>", "| a |\n|-|\n| @F |"),
)
_PASSAGES = (
    *["- M"] * 4,
    *("M", "# M", "<!-- M -->", "<!--\nM\n\nM\n-->", "a <!-- M --> M", "<!-- M --> M <!-- M -->"),
    *("- <!-- M -->", "> <!-- M -->", "```\n<!-- M -->\n```", "M\n<!-- M -->\nM", "  <!-- M -->"),
    *("<div>\n<!-- M -->\n</div>", "M é 漢字", "---\nM\n---"),
)
_HEADS = (
    *("paths: src/**", 'paths: "**"', 'paths:\n  - "**/*"', "paths: []", "paths: **/*.ts"),
    *("globs: src/**", "paths: a, b\nalwaysApply: true", 'paths: ["**", "a"]', "description: M"),
    *('applyTo: "**"', "applyTo: src/**", "applyTo: **", 'applyTo: "**, a"', "paths:"),
    'applyTo: "**"\nexcludeAgent: coding-agent',
)
# With how likely each is. `~` is the home folder, and the project is ~/org/shop.
_INSTRUCTIONS = {
    0.55: "CLAUDE.md AGENTS.md GEMINI.md .github/copilot-instructions.md",
    0.3: "~/.claude/CLAUDE.md ~/.codex/AGENTS.md ~/.gemini/GEMINI.md ~/.config/opencode/AGENTS.md "
    "~/.copilot/copilot-instructions.md TEAM.md CONTEXT.md",
    0.12: ".claude/CLAUDE.md CLAUDE.local.md AGENTS.override.md .claude/AGENTS.md ../CLAUDE.md "
    "../AGENTS.md ../GEMINI.md ../CLAUDE.local.md ~/AGENTS.md ~/.codex/AGENTS.override.md "
    "src/CLAUDE.md src/AGENTS.md src/GEMINI.md ~/.gemini/AGENTS.md",
}
_RULES = (
    ".claude/rules/a.md .claude/rules/b.md .claude/rules/deep/c.md .claude/rules/.d.md "
    ".claude/rules/e.txt ../.claude/rules/f.md ~/.claude/rules/g.md team/h.md .cursor/rules/i.mdc "
    ".github/instructions/j.instructions.md .github/instructions/deep/k.instructions.md "
    ".github/instructions/l.md ~/.copilot/instructions/m.instructions.md"
)
_DOCUMENTS = (
    "docs/a.md docs/b.md docs/deep/c.md d.md docs/e.txt docs/f.json docs/g.mdx docs/h_i.md "
    "../j.md ~/k.md ~/.claude/l.md ~/.gemini/m.md ~/.copilot/n.md"
)
_FOLDERS = ".claude .agents .codex .github .gemini .opencode ~/.claude ~/.agents ~/.codex ~/.gemini"


class Generated:
    """A home with one project in it. `start` is where the client starts."""

    def __init__(self, home, seed, agent):
        self.home, self.root, self.random = home, home / "org/shop", random.Random(seed)
        self._marks, self.start = 0, self.root
        self._is_flat = agent == "copilot"  # in what it takes from a hook, even from Claude's
        self.root.mkdir(parents=True)
        self._instructions()
        self._offered()
        self._checkout()
        for settings in (self._claude, self._codex, self._copilot, self._opencode, self._gemini):
            settings()

    def maybe(self, chance=0.3):
        return self.random.random() < chance

    def some(self, names, chance=0.3):
        return [name for name in names.split() if self.maybe(chance)]

    def marked(self, text):
        def mark(_):
            self._marks += 1
            return f"QQ{self._marks:05}Q"

        return re.sub(r"\bM\b", mark, text)

    def path(self, name):
        whole = self.home / name[2:] if name.startswith("~/") else self.root / name
        return type(whole)(os.path.normpath(whole))

    def write(self, name, text, *, oddly=False):
        text = text if isinstance(text, str) else json.dumps(text, indent=1)
        if oddly and self.maybe(0.15):
            text = text.replace("\n", "\r\n")
        if oddly and self.maybe(0.1):
            text = "\ufeff" + text
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_bytes(text.encode())

    def filler(self, lines, width):
        return self.marked("".join(f"- M {'wörd ' * (width // 5)}\n" for _ in range(lines)))

    def _import(self, name):
        target = self.random.choice([*_DOCUMENTS.split(), "AGENTS.md", "hop1.md", "gone.md"])
        path = self.path(target)
        spelled = self.random.choice(
            [
                *[os.path.relpath(path, self.path(name).parent)] * 5,
                target,
                str(path),
                f"~/{path.relative_to(self.home)}",
            ]
        )
        return self.random.choice(_SPELLINGS).replace("F", spelled)

    def _document(self, name, imports, head=0.1):
        parts = [self.marked(self.random.choice(_PASSAGES)) for _ in range(3)]
        parts += [self._import(name) for _ in range(self.random.randint(0, imports))]
        self.random.shuffle(parts)
        text = self.random.choice(["\n\n", "\n\nText.\n\n"]).join(parts) + "\n"
        if self.maybe(head):
            text = f"---\n{self.marked(self.random.choice(_HEADS))}\n---\n{text}"
        self.write(name, self.random.choice([text] * 20 + ["", " \n"]), oddly=True)

    def _instructions(self):
        for chance, names in _INSTRUCTIONS.items():
            for name in self.some(names, chance):
                self._document(name, 7)
        for name in self.some(_RULES, 0.5):
            self._document(name, 2, 0.7)
        for name in _DOCUMENTS.split():
            self._document(name, 1)
        for hop in range(1, 11):
            self.write(f"hop{hop}.md", self.marked(f"M\n\n@hop{hop + 1}.md\n"))
        if self.maybe(0.15):
            self.write("AGENTS.md", self.filler(self.random.randint(250, 400), 100), oddly=True)
        links = {"CLAUDE.md": "AGENTS.md", "GEMINI.md": "docs/a.md", ".claude/rules/team": "team"}
        for name, target in links.items():
            if self.maybe(0.2) and self.path(target).exists():
                (link := self.path(name)).parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(os.path.relpath(self.path(target), link.parent))

    def _offered(self):
        more = ["", "", "", "disable-model-invocation: true\n", "paths: src/**\n"]
        for number, folder in enumerate(_FOLDERS.split()):
            kinds = "skills/N/SKILL.md skills/deep/N/SKILL.md commands/N.md agents/N.md"
            for place, name in enumerate(self.some(kinds)):
                title = self.marked("M").lower() + f"x{number}{place}"
                extra = self.random.choice(more) if "SKILL" in name else ""
                text = f"---\nname: {title}\ndescription: Does M\n{extra}---\nM\n"
                self.write(f"{folder}/{name.replace('N', title)}", self.marked(text))
        if self.maybe() and (folder := self.path(".claude/skills")).exists():
            skill = self.marked("---\nname: linked\ndescription: M\n---\n")
            self.write("shared/linked/SKILL.md", skill)
            (folder / "linked").symlink_to("../../shared/linked")

    def _checkout(self):
        if self.maybe(0.1):
            return
        self._git("init", "-q")
        if self.maybe(0.25):
            self._git("add", "--", ".", ":!CLAUDE.local.md")
            self._git("commit", "-qm", "Start")
            self.start = self.path(self.random.choice(["../shop-fix", ".claude/worktrees/fix"]))
            self._git("worktree", "add", "-q", str(self.start))
            self.write("docs/f.json", "")  # Outside a project, counsel reads only documents.

    def _git(self, *words):
        who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *who, *words], cwd=self.root, check=True, capture_output=True)

    def _own(self, name):
        return os.path.relpath(self.start / name, self.root)

    def _hooks(self, *, flat=False, arguments=False):
        """One that says its mark, in the way of any client."""
        mark = self.marked("M")
        inner = {"hookEventName": "SessionStart", "additionalContext": mark}
        said = json.dumps(inner if flat or self._is_flat else {"hookSpecificOutput": inner})
        handler = {"type": "command", "command": f"echo '{said}'"}
        if arguments and self.maybe(0.5):
            handler |= {"command": "echo", "args": [said]}
        if flat:
            return {"version": 1, "hooks": {"sessionStart": [handler]}}
        return {"hooks": {"SessionStart": [{"hooks": [handler]}]}}

    def _claude(self):
        files = [self._own(".claude/settings.json"), ".claude/settings.local.json"]
        settings = {name: {} for name in (*files, "~/.claude/settings.json")}
        globs = f"**/a.md **/CLAUDE.md **/rules/deep/** b.md {self.start}/AGENTS.md **/{{c,h}}.md"
        for each in settings.values():
            each |= self._hooks(arguments=True) if self.maybe(0.4) else {}
            each |= {"claudeMdExcludes": self.some(globs)} if self.maybe(0.2) else {}
            each |= {"disableAllHooks": self.maybe(0.5)} if self.maybe(0.1) else {}
            each |= {"autoMemoryEnabled": self.maybe(0.5)} if self.maybe(0.1) else {}
            if self.maybe():
                mode = self.random.choice(["claude-md", "claude-md-and-agents-md"])
                options = {"options": {"instructionFiles": mode}}
                each["pluginConfigs"] = {"cc-plugin-agents-md@builtin": options}
        if self.maybe(0.4):
            self._plugin(self.random.choice(list(settings.values())))
        for name, each in settings.items():
            self.write(name, each, oddly=True)
        if self.maybe():
            approved = {"hasClaudeMdExternalIncludesApproved": True}
            self.write("~/.claude.json", {"projects": {str(self.root): approved}})
        notes = f"~/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(self.root))}/memory"
        self.write(f"{notes}/other.md", self.marked("M"))
        head = self.random.choice(["", "\n\n", "---\na: b\n---\n", "a\n<!-- b\nc -->\n\n"])
        size = self.random.choice([(5, 20), (230, 20), (150, 300)])
        self.write(f"{notes}/MEMORY.md", head + self.filler(*size), oddly=True)

    def _plugin(self, settings):
        folder, market = "~/.claude/plugins/cache/shelf/tool/1.0.0", "~/shelf"
        hooks, skill = self._hooks(arguments=True), self.marked("---\ndescription: M\n---\nM")
        for copy in (folder, f"{market}/tool"):
            self.write(f"{copy}/.claude-plugin/plugin.json", {"name": "tool", "version": "1.0.0"})
            self.write(f"{copy}/hooks/hooks.json", hooks)
            self.write(f"{copy}/skills/mend/SKILL.md", skill)
        offered = {"owner": {"name": "x"}, "plugins": [{"name": "tool", "source": "./tool"}]}
        self.write(f"{market}/.claude-plugin/marketplace.json", {"name": "shelf", **offered})
        place = str(self.path(market))
        source = {"source": {"source": "directory", "path": place}, "installLocation": place}
        source["lastUpdated"] = "2026-01-01T00:00:00.000Z"
        self.write("~/.claude/plugins/known_marketplaces.json", {"shelf": source})
        copy = {"scope": "user", "installPath": str(self.path(folder)), "version": "1.0.0"}
        installed = {"version": 2, "plugins": {"tool@shelf": [copy]}}
        self.write("~/.claude/plugins/installed_plugins.json", installed)
        settings["enabledPlugins"] = {"tool@shelf": self.maybe(0.8)}

    def _codex(self):
        def settings():
            limit = self.random.choice([0, 60, 200, 65536])
            names = json.dumps(self.some("TEAM.md CLAUDE.md docs/a.md", 0.6))
            lines = [
                f"project_doc_max_bytes = {limit}",
                f"project_doc_fallback_filenames = {names}",
            ]
            return "".join(f"{line}\n" for line in lines if self.maybe(0.4))

        self.write(self._own(".codex/config.toml"), settings())
        trust = self.random.choice(["trusted"] * 4 + ["untrusted", ""])
        marker = 'project_root_markers = [".top"]\n' if self.maybe(0.15) else ""
        self.write("../.top", "")
        project = f'[projects."{self.root}"]\ntrust_level = "{trust}"\n' if trust else ""
        self.write("~/.codex/config.toml", settings() + marker + project)

    def _copilot(self):
        self.write("~/.copilot/config.json", {"trustedFolders": [str(self.root), str(self.start)]})
        for name in self.some(f"{self._own('.github/hooks/a.json')} ~/.copilot/hooks/a.json"):
            self.write(name, self._hooks(flat=True))

    def _opencode(self):
        files = f"{self._own('opencode.json')} {self._own('opencode.jsonc')} "
        files += "~/.config/opencode/opencode.json ~/.config/opencode/opencode.jsonc"
        for name in self.some(files):
            globs = self.some(
                "docs/*.md docs/**/c.md {d,TEAM}.md AGENTS.md docs/f.json .claude/rules/*"
            )
            globs += self.some("~/k.md", 0.5 * name.startswith("~"))
            self.write(name, "// Ours\n" + json.dumps({"instructions": globs}))

    def _gemini(self):
        for name in (self._own(".gemini/settings.json"), "~/.gemini/settings.json"):
            names = self.random.choice(["AGENTS.md", ["TEAM.md", "AGENTS.md"]])
            settings = {"context": {"fileName": names}} if self.maybe() else {}
            self.write(name, settings | (self._hooks() if self.maybe() else {}))
        self.write("~/.gemini/projects.json", {"projects": {str(self.start): "shop"}})
        self.write("~/.gemini/tmp/shop/.project_root", str(self.start))
        if self.maybe():
            self.write("~/.gemini/tmp/shop/memory/MEMORY.md", self.filler(230, 20))
