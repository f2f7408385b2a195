"""The manual says what the product does."""

import json
import re
import subprocess
import tomllib
from dataclasses import asdict
from pathlib import Path

import click
import pytest

from counsel.cli.program import counsel
from counsel.core.settings import Settings, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def commands_in(group, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
        if getattr(command, "invoke_without_command", True) and not command.hidden:
            flags = {flag for p in options for flag in p.opts + p.secondary_opts}
            yield prefix + name, {flag for flag in flags if flag.startswith("--")}
        if isinstance(command, click.Group):
            yield from commands_in(command, f"{name} ")


def test_the_commands_page_lists_every_command_with_exactly_its_options():
    page = (ROOT / "docs/commands.md").read_text()
    filters = re.search(r"FILTERS stands for (.*)", page)[1]
    rows = re.findall(r"^\| `([a-z ]+)`[^|]*\|([^|]*)\|", page, re.MULTILINE)
    listed = {
        name: set(re.findall(r"--[a-z-]+", cell.replace("FILTERS", filters))) for name, cell in rows
    }
    assert listed == dict(commands_in(counsel))


def test_the_settings_page_lists_every_setting_with_its_default(world):
    page = (ROOT / "docs/settings.md").read_text()
    rows = re.findall(r"^\| `([a-z_]+)` \| `(.*?)` \|", page, re.MULTILINE)
    listed = tomllib.loads("\n".join(f"{name} = {default}" for name, default in rows))
    assert listed == json.loads(json.dumps(asdict(Settings())))
    world.settings(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert load_settings().days == 14


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_bash_completes_commands_and_options(world):
    script = """eval "$(counsel completion bash)"
        COMP_WORDS=(counsel le) COMP_CWORD=1; _counsel_completion counsel
        COMP_WORDS=(counsel-sweep --f); _counsel_sweep_completion counsel-sweep
        echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["ledger", "lessons", "--full"]


def test_a_wheel_would_hold_every_package():
    root = Path(__file__).parents[1]
    listed = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (file.parent.relative_to(root) for file in root.glob("counsel/**/__init__.py"))
    assert {".".join(folder.parts) for folder in folders} <= set(listed)
