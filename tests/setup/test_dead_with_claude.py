"""What the audit calls dead or not loaded is so for the real `claude`, and the rest is not."""

import json

from tests.support.fixes import call, claude
from tests.support.setups import commit, hooks

SETTINGS = ".claude/settings.json"


def dead(world):
    marks = world.json("rules", "--check", exit=1)
    return [mark for mark in marks if mark["status"] == "dead"]


def test_hooks_that_are_called_dead_never_run(world):
    def hook(name, *where):
        return hooks(f"echo > {world.root}/{name}.ran", *where)["hooks"]

    groups = [
        hook(n, m)["PreToolUse"][0] for n, m in (("ok", "Bash"), ("a", "bash"), ("b", "Bash(ls *)"))
    ]
    settings = {"hooks": {"PreToolUse": groups} | hook("c", "Bash", "postToolUse")}
    settings |= hook("d", "", "Stop")
    commit(
        world,
        {
            SETTINGS: json.dumps(settings, indent=1),
            ".claude/hooks.json": json.dumps({"hooks": hook("e")}),
        },
    )
    assert len(dead(world)) == 5
    with world.model_api(call("Bash", command="ls -a") | {"times": 1}):
        claude(world, "--allowedTools", "Bash", cwd=world.project)
    assert [file.name for file in world.root.glob("*.ran")] == ["ok.ran"]


def test_files_and_settings_that_are_called_dead_reach_no_request(world):
    server = {"command": "sh", "args": ["-c", f"echo > {world.root}/server.ran"]}
    settings = {"mcpServers": {"a": server}, "permissions": {"deny": ["Write(./made.txt)"]}}
    files = {
        SETTINGS: json.dumps(settings, indent=1),
        ".claude/skills/flat.md": "---\nname: flat\ndescription: MARK-flat\n---\nx",
        ".claude/skills/sound/SKILL.md": "---\nname: sound\ndescription: MARK-sound\n---\nx",
        ".claude/agents/nameless.md": "---\ndescription: MARK-nameless\n---\nx",
        ".claude/agents/named.md": "---\nname: named\ndescription: MARK-named\n---\nx",
        "CLAUDE.md": "@d1.md\n",
    }
    commit(
        world,
        files
        | {f"d{n}.md": f"MARK-hop{n}\n\n@d{n + 1}.md\n" for n in range(1, 6)}
        | {"d6.md": "x"},
    )
    assert len(dead(world)) == 4
    counted = {cost["name"] for cost in world.json("rules", "--cost")}
    made = world.project / "made.txt"
    with world.model_api(call("Write", file_path=str(made), content="x") | {"times": 1}):
        sent = "".join(claude(world, "--allowedTools", "Write", cwd=world.project))
    seen = [f"MARK-{name}" in sent for name in ("sound", "named", "flat", "nameless")]
    assert seen == [True, True, False, False]
    assert [f"MARK-hop{n}" in sent for n in range(1, 6)] == [
        f"d{n}.md" in counted for n in range(1, 6)
    ]
    assert (made.exists(), (world.root / "server.ran").exists()) == (True, False)
