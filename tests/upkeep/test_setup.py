"""`counsel setup`, with `doctor` and `uninstall`, on the files that each agent keeps."""

import json
import subprocess
import tomllib

import pytest

from counsel.upkeep.environment import VARIABLES
from counsel.upkeep.parts import PLUGIN
from tests.support.habits import files_in

OWN_LINE = """read -r given; echo "mine: $given" | tr -d '"' # it's mine"""
SETTINGS = {"model": "opus", "statusLine": {"type": "command", "command": OWN_LINE, "padding": 1}}
CONFIG = '# mine\nmodel = "big"\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\ntheme = "dark"'


def write(world, name, text):
    (file := world.home / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def read(world, name):
    return json.loads((world.home / name).read_bytes())


def users_files(world):
    return {path: data for path, data in files_in(world.home).items() if data}


def checks(world):
    world.settings('judge = "off"')
    world.save(world.session().prompt("hello"))
    done = world.spawn("doctor", "--json").communicate()[0]
    return {check["name"]: check for check in json.loads(done)["checks"]}


def status_line(world):
    command = read(world, ".claude/settings.json")["statusLine"]["command"]
    given = '{"context_window": {"used_percentage": 42}}'
    return subprocess.run(command, shell=True, input=given, capture_output=True, text=True)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_every_agent_is_set_up_once_and_left_as_it_was(world, ending, mark):
    for name, text in {
        ".claude/settings.json": json.dumps(SETTINGS, indent=4),
        ".claude.json": '{"mcpServers": {"docs": {"command": "docs"}},\n"numStartups": 3}',
        ".codex/config.toml": CONFIG,
        ".cursor/mcp.json": '{"mcpServers": {}}',
    }.items():
        write(world, name, mark + text.replace("\n", ending))
    before = users_files(world)
    assert world.run("setup", "--yes").stdout.count("Added.") == 9
    assert world.run("setup").stdout.count("already set up") == 9
    servers = [
        read(world, ".claude.json")["mcpServers"],
        read(world, ".cursor/mcp.json")["mcpServers"],
        tomllib.loads((world.home / ".codex/config.toml").read_text("utf-8-sig"))["mcp_servers"],
    ]
    assert [each["counsel"]["env"] for each in servers] == [{"COUNSEL_HOME": str(world.state)}] * 3
    said = world.run("uninstall", "--yes").stdout
    assert "hooks, /counsel and status line from ~/.claude/settings.json" in said
    assert users_files(world) == before


def test_each_change_is_shown_and_made_only_on_a_yes(world):
    world.claude.mkdir()
    for options in (["--dry-run"], []):
        said = world.run("setup", *options, input="y\n" * 4 if options else "").stdout
        assert "+++ ~/.claude.json" in said and "Nothing was changed." in said
    assert (users_files(world), world.state.exists()) == ({}, False)
    world.run("setup", input="n\ny\nn\nn\n")
    assert list(users_files(world)) == [world.home / ".claude.json"]
    assert (world.home / ".claude.json").stat().st_mode & 0o077 == 0


def test_the_users_status_line_stays_first_and_outlives_counsel(world):
    file = write(world, ".claude/settings.json", json.dumps(SETTINGS))
    world.run("setup", "--only", "statusline", "--yes")
    mine = "mine: {context_window: {used_percentage: 42}}\n"
    assert status_line(world).stdout == f"{mine}context 42%\n"
    file.write_text(file.read_text().replace(" -I -S ", "-gone -I -S ").replace("opus", "haiku"))
    assert (status_line(world).stdout, status_line(world).returncode) == (mine, 0)
    world.run("uninstall", "--yes")
    assert read(world, ".claude/settings.json") == SETTINGS | {"model": "haiku"}


def test_a_status_line_that_already_calls_ours_is_left_alone(world):
    own = json.dumps({"statusLine": {"type": "command", "command": "counsel statusline | rev"}})
    file = write(world, ".claude/settings.json", own)
    world.run("setup", "--only", "statusline", "--yes")
    world.run("uninstall", "--yes")
    assert file.read_text() == own


def test_a_server_that_was_registered_by_hand_keeps_its_options_and_is_removed(world):
    entry = {"command": "counsel", "args": ["mcp", "--all-projects"]}
    project = {"mcpServers": {"counsel": entry}, "trusted": True}
    known = {"mcpServers": {"counsel": entry}, "projects": {"/shop": project}}
    write(world, ".claude.json", json.dumps(known))
    assert not checks(world)["mcp: claude-code"]["passed"]
    world.run("setup", "--only", "mcp", "--yes")
    home = {"env": {"COUNSEL_HOME": str(world.state)}}
    assert read(world, ".claude.json")["mcpServers"]["counsel"] == entry | home
    world.run("uninstall", "--yes")
    assert "counsel" not in (world.home / ".claude.json").read_text()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".claude.json", '{"mcpServers": {"counsel": {"command": "law"}}}', "another MCP server"),
        (".claude.json", '{"mcpServers": []}', "not a table"),
        (".claude.json", '{"a": 1,}', "not valid JSON"),
        (".claude.json", '{"a": 1}'.encode("utf-16"), "not UTF-8"),
        (".claude/skills/counsel/SKILL.md", "Ask my counsel.", "other words"),
        (".claude/commands/counsel.md", "Ask my counsel.", "of your own"),
    ],
)
def test_what_is_not_ours_stops_only_its_own_part(world, name, text, cause):
    write(world, name, text)
    world.claude.mkdir(exist_ok=True)
    before = users_files(world)
    done = world.run("setup", "--yes", exit=1)
    assert (cause in done.stderr, done.stdout.count("Added.")) == (True, 3)
    world.run("uninstall", "--yes")
    assert users_files(world) == before


def test_doctor_checks_each_part_and_setup_mends_it(world):
    names = [f"{part}: claude-code" for part in ("hooks", "mcp", "command", "statusline")]

    def found():
        every = checks(world)
        return {(every[name]["passed"], every[name]["fix"]) for name in names}

    again = "counsel setup --agent claude-code"
    assert found() == {(True, again)}
    world.run("setup", "--yes")
    for file in (world.home / ".claude.json", world.claude / "settings.json"):
        file.write_text(file.read_text().replace("/bin/python", "/moved/python"))
    assert found() == {(False, again)}
    world.run("setup", "--yes")
    assert found() == {(True, "")}


def test_claudes_own_folder_variable_moves_its_files(world, monkeypatch):
    (folder := world.root / "work").mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    world.run("setup", "--yes")
    entry = json.loads((folder / ".claude.json").read_text())["mcpServers"]["counsel"]
    assert (entry["env"]["CLAUDE_CONFIG_DIR"], users_files(world)) == (str(folder), {})


def test_the_plugin_has_our_version_and_passes_on_every_variable():
    project = tomllib.loads((PLUGIN.parents[1] / "pyproject.toml").read_text())["project"]
    plugin = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())
    server = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"]["counsel"]
    assert (plugin["version"], server["env_vars"]) == (project["version"], list(VARIABLES))
