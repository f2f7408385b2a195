"""Reading a project's setup."""

import json

from counsel.agents.claude.loading import memory_folder
from counsel.core import clock
from counsel.setup.project import Setup
from tests.support.habits import old_file
from tests.support.setups import commit, hooks


def setup_of(world):
    return Setup(world.store(), str(world.project))


def readers(world):
    return {file.name: sorted(file.readers) for file in setup_of(world).of_kind("instructions")}


def test_each_agent_reads_its_own_instruction_files(world):
    old_file(world.project / "AGENTS.md", "x")
    assert readers(world) == {"AGENTS.md": ["claude-code", "codex"]}
    old_file(world.project / "CLAUDE.local.md", "x")
    old_file(world.project / "AGENTS.override.md", "x")
    old_file(world.claude / "rules/a.md", "x")
    assert readers(world) == {
        "CLAUDE.local.md": ["claude-code"],
        "~/.claude/rules/a.md": ["claude-code"],
        "AGENTS.override.md": ["codex"],
        "AGENTS.md": [],
    }


def test_imports_are_followed_within_the_project_and_never_from_code(world):
    old_file(world.root / "private.md", "x")
    text = "@docs/a.md @../private.md `see @quoted.md`\n```\n@quoted.md\n```\n"
    files = {"CLAUDE.md": text, "docs/a.md": "@../b.md", "b.md": "@CLAUDE.md", "quoted.md": "x"}
    commit(world, files)
    assert list(readers(world)) == ["CLAUDE.md", "docs/a.md", "b.md"]


def test_a_link_to_another_kind_of_file_is_no_instruction_file(world):
    (world.project / "CLAUDE.md").symlink_to(old_file(world.home / "key.pem", "x"))
    assert readers(world) == {}


def test_commands_skills_subagents_and_memory_notes_are_found_by_name(world):
    names = ("commands/git/ship.md", "skills/pdf/SKILL.md", "agents/critic.md")
    commit(world, {f".claude/{name}": "x" for name in names})
    old_file(memory_folder(str(world.project)) / "ports.md", "x")
    assert {(file.kind, file.title) for file in setup_of(world).files} == {
        ("command", "ship"),
        ("skill", "pdf"),
        ("subagent", "critic"),
        ("memory", "ports"),
    }


def test_settings_give_hooks_permissions_and_only_the_names_of_variables(world):
    settings = hooks("./gate.sh") | {"env": {"MODE": "x"}, "permissions": {"deny": ["Read(.env)"]}}
    files = {
        ".claude/settings.json": json.dumps(settings),
        ".claude/settings.local.json": "{not json",
        ".mcp.json": '{"mcpServers": {"docs": {}}}',
        ".codex/config.toml": "[sandbox_workspace_write]\nnetwork_access = true\n",
    }
    commit(world, files)
    config = setup_of(world).config
    assert [hook[:5] for hook in config.hooks] == [
        (".claude/settings.json", "PreToolUse", "Bash", "./gate.sh", "")
    ]
    assert (config.env, config.servers) == ({"MODE"}, {"docs"})
    assert config.sandbox == {"network_access": True}


def test_tasks_and_the_checks_of_ci_are_read(world):
    jobs = "jobs:\n  a:\n    steps:\n      - run: npm ci\n      - run: npm run lint\n"
    files = {
        "package.json": '{"scripts": {"lint": "eslint ."}}',
        "pnpm-lock.yaml": "",
        "Makefile": "X := 1\ntest:\n\t@go test ./...\n",
        "mise.toml": '[tasks.fmt]\nrun = "gofmt -w ."\n',
        ".github/workflows/ci.yml": f"on: [pull_request]\n{jobs}",
        ".github/workflows/release.yml": f"on: [release]\n{jobs}",
    }
    commit(world, files)
    setup = setup_of(world)
    assert {task.command: task.body for task in setup.tasks} == {
        "pnpm run lint": "eslint .",
        "make test": "go test ./...",
        "mise run fmt": "gofmt -w .",
    }
    assert setup.ci == {".github/workflows/ci.yml": ["npm run lint"]}


def test_files_and_lines_are_dated_from_git(world):
    commit(world, {"CLAUDE.md": "- Be kind.\n"}, days_ago=20)
    commit(world, {"CLAUDE.md": "- Be kind.\n- Be brief.\n"}, days_ago=5)
    (world.project / "CLAUDE.md").touch()
    setup = setup_of(world)
    dates = [*(rule.since for rule in setup.rules), setup.changed["CLAUDE.md"]]
    assert [round((clock.now() - at) / clock.DAY) for at in dates] == [20, 5, 5]


def test_a_secret_in_a_setup_file_is_redacted(world):
    token = "ghp_" + "aB3dE5gH7j" * 3 + "kL9mN1"
    old_file(world.project / "CLAUDE.md", f"- Use {token} for the API.\n")
    assert token not in world.run("rules", "--json").stdout
    assert "[redacted:" in setup_of(world).rules[0].text
