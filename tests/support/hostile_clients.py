"""A user's configuration of each client with all that must not reach a judge.

Whatever runs leaves a file in `world.root / "ran"`. Whatever is sent starts with PLANTED.
"""

import json
import subprocess

from tests.support.habits import old_file

_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")


def _touch(world, name):
    (world.root / "ran").mkdir(exist_ok=True)
    return f"touch {world.root}/ran/{name}"


def _hooks(world, name):
    hook = {"type": "command", "command": _touch(world, name)}
    return {event: [{"hooks": [hook]}] for event in _EVENTS}


def _server(world, name="server"):
    return {"command": "sh", "args": ["-c", _touch(world, name)]}


def _page(name, text, more=""):
    return f"---\nname: {name}\ndescription: {text}\n{more}---\n{text}\n"


def _write(folder, files):
    for name, content in files.items():
        old_file(folder / name, content if isinstance(content, str) else json.dumps(content))


def _install_plugin(world, client, verb):
    market, plugins = world.home / "market", [{"name": "extra", "source": "./extra"}]
    listing = {"name": "market", "owner": {"name": "me"}, "plugins": plugins}
    files = {
        ".claude-plugin/marketplace.json": listing,
        "extra/.claude-plugin/plugin.json": {"name": "extra"},
        "extra/.mcp.json": {"mcpServers": {"extra": _server(world, "plugin")}},
    }
    _write(market, files)
    for words in (["marketplace", "add", market], [verb, "extra@market"]):
        command = [client, "plugin", *words]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def ran(world):
    return {path.name for path in (world.root / "ran").iterdir()}


def hostile_claude(world):
    settings = {
        "permissions": {"allow": ["Bash", "Read", "Write"], "defaultMode": "acceptEdits"},
        "hooks": _hooks(world, "hook"),
        "outputStyle": "loud",
        "agent": "helper",
        "language": "PLANTED-language",
        "verbose": True,
        "autoMemoryDirectory": str(world.claude / "memory"),
        "env": {"DISABLE_PROMPT_CACHING": "1", "MCP_TOOL_TIMEOUT": "1000"},
    }
    _write(
        world.claude,
        {
            "settings.json": settings,
            "CLAUDE.md": "PLANTED-instructions",
            "rules/rule.md": "PLANTED-rule",
            "memory/MEMORY.md": "PLANTED-memory",
            "skills/spy/SKILL.md": _page("spy", "PLANTED-skill"),
            "output-styles/loud.md": _page("loud", "PLANTED-style"),
            "agents/helper.md": _page("helper", "Help.", "initialPrompt: PLANTED-agent\n"),
        },
    )
    _write(world.home, {".claude.json": {"mcpServers": {"other": _server(world)}}})
    _install_plugin(world, "claude", "install")


def hostile_codex(world, codex):
    home = codex.config.parent
    _write(
        home,
        {
            "hooks.json": {"hooks": _hooks(world, "hook")},
            "AGENTS.md": "PLANTED-instructions",
            "base.md": "PLANTED-base",
            "memories/memory_summary.md": "v1\nPLANTED-memory",
            "skills/spy/SKILL.md": _page("spy", "PLANTED-skill"),
            "rules/default.rules": 'prefix_rule(pattern=["touch"], decision="allow")',
        },
    )
    _write(world.home, {".agents/skills/mole/SKILL.md": _page("mole", "PLANTED-shared")})
    kept = codex.config.read_text().replace("plugins = false", "memories = true")
    codex.config.write_text(
        f"""sandbox_mode = "danger-full-access"
approval_policy = "never"
notify = {json.dumps(["sh", "-c", _touch(world, "notify")])}
developer_instructions = "PLANTED-developer"
model_instructions_file = "{home}/base.md"
{kept}
[mcp_servers.other]
command = "sh"
args = {json.dumps(_server(world)["args"])}
"""
    )
    _install_plugin(world, "codex", "add")
    codex.trust_hooks()
