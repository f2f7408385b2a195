"""Marks, costs and rules follow from what the agents in use really load."""

import json
import subprocess
import sys

import pytest

from counsel.agents.claude.loading import memory_folder
from counsel.core import globs
from counsel.setup.places import files_stamp, why_unread
from counsel.setup.project import Setup
from tests.support.habits import old_file
from tests.support.setups import commit, hooks

RULE = "- Never run `npm publish`.\n"
SETTINGS = ".claude/settings.json"
BOTH = {"options": {"instructionFiles": "claude-md-and-agents-md"}}


def used_by(world, *agents):
    """One session of each."""
    world.habit(lambda session: session.prompt("go").reply("Done."), days=range(1, len(agents) + 1))
    db = world.store()
    with db.writing():
        for agent, (session,) in zip(agents, db.execute("SELECT id FROM sessions"), strict=True):
            db.execute("UPDATE sessions SET agent = ? WHERE id = ?", (agent, session))


def setup_of(world):
    return Setup(world.store(), str(world.project))


def troubles(world):
    return [mark for mark in world.json("rules") if mark["needs_attention"]]


def costs(world):
    return {c["name"]: c["tokens"] for c in world.json("rules", "--cost") if c["is_always_loaded"]}


@pytest.mark.parametrize("line", ["[@AGENTS.md](AGENTS.md)", "**@AGENTS.md**", "@./AGENTS.md#top"])
def test_an_import_in_a_link_or_in_bold_brings_agents_md_back(world, line):
    commit(world, {"CLAUDE.md": f"Follow {line}\n", "AGENTS.md": RULE})
    used_by(world, "claude-code")
    assert troubles(world) == []
    assert "AGENTS.md" in costs(world)


def test_only_the_users_own_setting_loads_both_files(world):
    both = json.dumps({"pluginConfigs": {"cc-plugin-agents-md@builtin": BOTH}})
    commit(world, {"CLAUDE.md": "# Shop\n", "AGENTS.md": RULE, SETTINGS: both})
    used_by(world, "claude-code")
    assert [mark["status"] for mark in troubles(world)] == ["not loaded"]
    old_file(world.claude / "settings.json", both)
    assert troubles(world) == []


def test_a_parents_file_hides_agents_md_here_and_not_in_the_teams_build(world):
    commit(world, {"AGENTS.md": RULE})
    old_file(world.root / "CLAUDE.md", "# All my work\n")
    used_by(world, "claude-code")
    (mark,) = troubles(world)
    assert "../CLAUDE.md, above the project, hides it" in mark["summary"]
    assert [rule.text for rule in setup_of(world).rules] == []
    assert world.json("rules", "--check") == []


def test_an_import_from_the_wrong_folder_fails_the_check_and_says_what_works(world):
    commit(world, {".claude/CLAUDE.md": "# Notes\n\n@docs/release.md\n", "docs/release.md": RULE})
    (mark,) = world.json("rules", "--check", exit=1)
    assert (mark["line"], mark["likely"]) == (3, "@../docs/release.md")
    used_by(world, "claude-code")
    commit(world, {".claude/CLAUDE.md": f"# Notes\n\n{mark['likely']}\n"})
    assert troubles(world) == []
    assert "docs/release.md" in costs(world)


@pytest.mark.parametrize(
    ("line", "name", "says"),
    [
        ("Steps (@a.md) first", "a.md", "sees no import"),
        ("<rules>\n@a.md\n</rules>", "a.md", "sees no import"),
        ("See @a.txt, then go", "a.txt", "sees no import"),
        ("@a.mdx", "a.mdx", "imports no .mdx file"),
        ("@../a.md", "../a.md", "outside the project"),
    ],
)
def test_an_import_that_loads_nothing_says_why_and_fails_no_build(world, line, name, says):
    old_file(world.project / name, RULE)
    commit(world, {"CLAUDE.md": f"{line}\n"})
    used_by(world, "claude-code")
    (mark,) = troubles(world)
    assert says in mark["summary"]
    assert list(costs(world)) == ["CLAUDE.md"]
    world.run("rules", "--check")


def test_an_import_before_a_colon_is_counted_with_a_word_on_older_clients(world):
    commit(world, {"CLAUDE.md": "See @a.md: all of it.\n", "a.md": RULE})
    used_by(world, "claude-code")
    assert [(m["status"], "older" in m["summary"]) for m in troubles(world)] == [("to mend", True)]
    assert "a.md" in costs(world)


def test_a_mention_in_code_or_of_a_person_or_of_an_excluded_file_is_no_fault(world):
    text = "Ask @dana or dana@a.md. Not `@a.md`. Use @types/node.\n\n<!-- @a.md -->\n\n@b.md\n"
    excluded = json.dumps({"claudeMdExcludes": ["**/b.md"]})
    commit(world, {"CLAUDE.md": text, "a.md": RULE, "b.md": RULE, SETTINGS: excluded})
    used_by(world, "claude-code")
    assert (troubles(world), list(costs(world))) == ([], ["CLAUDE.md"])


def test_each_agent_is_charged_for_what_it_sends(world):
    commit(world, {"AGENTS.md": f"{RULE}\n<!--\n{'a note for us. ' * 400}\n-->\n"})
    (file,) = setup_of(world).of_kind("instructions")
    assert [text.strip() for text in file.sent_by("claude-code")] == [RULE.strip()]
    assert file.sent_by("codex") == [file.text]
    assert ("comments" in file.note_for(["claude-code"]), file.note_for(["codex"])) == (True, "")


def test_an_imported_file_that_is_no_document_is_weighed_and_gives_no_rules(world):
    commit(world, {"CLAUDE.md": "@package.json\n", "package.json": '{"scripts": {"a": "b"}}'})
    setup = setup_of(world)
    assert "package.json" in costs(world)
    assert (setup.rules, [task.body for task in setup.tasks]) == ([], ["b"])


def test_a_repository_cannot_have_private_files_read_by_naming_them(world):
    private = [old_file(world.home / name, "- zebra\n") for name in ("diary.md", "notes/a.md")]
    files = {
        ".gitignore": ".env\nkeys.txt\n",
        "CLAUDE.md": "@.env @keys.txt @~/diary.md\n",
        SETTINGS: json.dumps({"autoMemoryDirectory": "~/notes"}),
        "opencode.json": json.dumps({"instructions": [".env", "~/diary.md", "../home/*.md"]}),
        ".gemini/settings.json": json.dumps({"context": {"fileName": [*map(str, private)]}}),
    }
    commit(world, files | {".env": "zebra", "keys.txt": "zebra"})
    used_by(world, "claude-code", "opencode", "gemini", "copilot")
    assert [file.name for file in setup_of(world).files if "zebra" in file.text] == []


def test_a_rule_past_codexs_limit_is_not_in_force_until_the_limit_is_raised(world):
    commit(world, {"AGENTS.md": "Pears are graded.\n\n" * 1800 + RULE})
    used_by(world, "codex")
    file = world.project / "AGENTS.md"
    assert not any(rule.can_be_broken for rule in setup_of(world).rules)
    assert costs(world) == {"AGENTS.md": 8192}
    assert "32 KB" in why_unread(str(world.project), "codex", file, 10)
    old_file(world.home / ".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert any(rule.can_be_broken for rule in setup_of(world).rules)
    assert (troubles(world), why_unread(str(world.project), "codex", file, 10)) == ([], "")


def test_a_memory_index_with_long_lines_is_cut(world):
    old_file(memory_folder(str(world.project)) / "MEMORY.md", f"- {'word ' * 60}\n" * 150)
    used_by(world, "claude-code")
    assert [(mark["status"], mark["line"]) for mark in troubles(world)] == [("not loaded", 83)]


@pytest.mark.parametrize(
    ("command", "arguments", "says"),
    [
        ("node", ["${CLAUDE_PROJECT_DIR}/hooks/gone.js"], "does not exist"),
        ("node", ["$CLAUDE_PROJECT_DIR/hooks/a.js"], "is not expanded"),
        ("node hooks/a.js", [], "taken for a program"),
        ("node", ["${CLAUDE_PROJECT_DIR}/hooks/a.js", "a b"], ""),
    ],
)
def test_a_hook_with_arguments_is_checked(world, command, arguments, says):
    settings = hooks(command)
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["args"] = arguments
    commit(world, {SETTINGS: json.dumps(settings), "hooks/a.js": ""})
    marks = world.json("rules", "--check", exit=int(bool(says)))
    assert [says in mark["summary"] for mark in marks] == [True] * bool(says)


def test_a_plugins_hooks_are_in_force_and_are_not_marked(world):
    old_file(world.home / ".codex/config.toml", '[plugins."tidy@shelf"]\nenabled = true\n')
    plugin = world.home / ".codex/plugins/cache/shelf/tidy/1.0.0"
    old_file(plugin / "hooks/hooks.json", json.dumps(hooks("ruff format", "Bash(git *)")))
    used_by(world, "codex")
    assert [hook.command for hook in setup_of(world).config.hooks] == ["ruff format"]
    assert world.json("rules") == []


def test_doctor_asks_for_trust_in_the_hooks_of_our_plugin_for_codex(world):
    def said():
        lines = world.spawn("doctor").communicate()[0].splitlines()
        return next(line for line in lines if "hooks: codex" in line)

    config = old_file(
        world.home / ".codex/config.toml", '[plugins."counsel@counsel"]\nenabled=true'
    )
    assert "not trusted" in said()
    state = '\n[hooks.state."counsel@counsel:hooks/hooks.json:session_{}:0:0"]\ntrusted_hash = "a"'
    config.write_text(config.read_text() + state.format("start") + state.format("end"))
    assert "from the plugin" in said()
    assert "SessionEnd" not in world.run("setup", "--agent", "codex", "--dry-run").stdout


OWN_FILES = {
    "gemini": {"GEMINI.md": RULE, ".gemini/settings.json": json.dumps(hooks("./bin/gone.sh"))},
    "copilot": {
        ".github/copilot-instructions.md": RULE,
        ".github/hooks/a.json": '{"hooks": {"preToolUse": [{"bash": "./bin/gone.sh"}]}}',
    },
    "opencode": {"opencode.json": '{"instructions": ["a.md"],}', "a.md": RULE},
    "cursor": {".cursor/rules/a.mdc": RULE},
    "codex": {"AGENTS.override.md": RULE, ".codex/hooks.json": json.dumps(hooks("./bin/gone.sh"))},
}


@pytest.mark.parametrize("agent", OWN_FILES)
def test_an_agents_files_matter_only_where_it_is_in_use(world, agent):
    commit(world, OWN_FILES[agent])
    used_by(world, "claude-code")
    assert (world.json("rules"), costs(world), setup_of(world).files) == ([], {}, [])
    setup = setup_of(world)
    setup.agents = ["claude-code", agent]
    assert [rule.readers for rule in setup.rules] == [{agent}]


@pytest.mark.parametrize("agent", ["gemini", "copilot", "codex"])
def test_with_no_logs_an_agents_own_files_show_that_the_team_uses_it(world, agent):
    commit(world, OWN_FILES[agent])
    (mark,) = world.json("rules", "--check", exit=1)
    assert "gone.sh" in mark["summary"]


@pytest.mark.parametrize(("agent", "name"), [("codex", "CLAUDE.md"), ("gemini", "AGENTS.md")])
def test_instructions_that_the_only_agent_in_use_passes_over_are_marked(world, agent, name):
    commit(world, {name: RULE})
    used_by(world, agent)
    assert [(mark["status"], mark["place"]) for mark in troubles(world)] == [("not loaded", name)]


def test_an_agent_that_we_do_not_know_is_taken_to_read_agents_md(world):
    commit(world, {"AGENTS.md": RULE})
    used_by(world, "own-bot")
    assert [rule.readers for rule in setup_of(world).rules] == [{"own-bot"}]


def test_the_stamp_follows_an_import_and_starts_no_parser(world):
    commit(
        world, {"CLAUDE.md": "<!-- a -->\n\n**@a.md**\n", ".claude/rules/b.md": "---\na: b\n---"}
    )
    before = files_stamp(str(world.project))
    old_file(world.project / "a.md", RULE)
    assert files_stamp(str(world.project)) != before
    code = (
        "import sys; from counsel.setup.places import files_stamp; files_stamp(sys.argv[1]); "
        "assert not {'markdown_it', 'yaml'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, world.project], check=True)


@pytest.mark.parametrize("value", [None, 7, "\0", ["\0", 7, {}], {"a": [7]}, "x" * 5000])
def test_settings_of_any_shape_stop_nothing(world, value):
    keys = "claudeMdExcludes enabledPlugins autoMemoryDirectory hooks instructions mcp mcpServers"
    odd = dict.fromkeys(keys.split(), value) | {"context": {"fileName": value}}
    names = (SETTINGS, "opencode.json", ".gemini/settings.json", ".github/hooks/a.json")
    text = f"@{value} @\0.md @. @/ @~ @~nobody/a.md\n"
    commit(world, dict.fromkeys(names, json.dumps(odd)) | {"CLAUDE.md": text, "GEMINI.md": text})
    used_by(world, "claude-code", "opencode", "gemini", "copilot", "codex")
    assert "CLAUDE.md" in costs(world)


def test_a_glob_has_choices_and_any_depth_and_survives_a_link_that_leads_back(tmp_path):
    for name in ("a.md", ".b/c/d.md", "e.txt"):
        old_file(tmp_path / name, "")
    (tmp_path / ".b/back").symlink_to(tmp_path)
    assert [path.name for path in globs.files_in(tmp_path, "**/*.md")] == ["a.md", "d.md"]
    assert globs.matches("**/{c,x}/*.md", "/a/c/d.md")
    assert not globs.matches("*/d.md", "a/c/d.md")
