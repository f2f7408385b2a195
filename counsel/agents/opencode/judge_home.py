"""A home for OpenCode with the person's provider, login and model, and nothing else."""

import json
import os
import re
from pathlib import Path

from counsel.agents.loading import raw_text
from counsel.agents.opencode.billing import login_file
from counsel.agents.opencode.profile import opencode_home
from counsel.core.documents import at, data_in, listed
from counsel.llm import exchange
from counsel.llm.dialogue import LONGEST_RESULT
from counsel.llm.process import Json, table
from counsel.llm.tool_server import NAME

AGENT = "counsel"
_KEPT = ("OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT", "OPENCODE_MODELS_PATH", "OPENCODE_MODELS_URL")
_OFF = "PROJECT_CONFIG CLAUDE_CODE EXTERNAL_SKILLS AUTOUPDATE AUTOCOMPACT PRUNE MODELS_FETCH"
_ISOLATION = {
    "share": "disabled",
    "snapshot": False,
    "lsp": False,
    "formatter": False,
    # Beyond these, a result is put in a file and the model gets its start.
    "tool_output": {"max_lines": LONGEST_RESULT + 1, "max_bytes": 4 * LONGEST_RESULT},
}
_A_DAY = 86_400_000  # A call can take minutes, and has to be waited for.


def user_config() -> Json:
    """The settings that hold in every project."""
    files = [opencode_home() / name for name in ("config.json", "opencode.json", "opencode.jsonc")]
    files += map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG")]))
    for folder in filter(None, [Path.home() / ".opencode", os.environ.get("OPENCODE_CONFIG_DIR")]):
        files += [Path(folder, name) for name in ("opencode.json", "opencode.jsonc")]
    config: Json = {}
    for file in files:
        config = _merged(config, data_in(".jsonc", _anchored(raw_text(file), file.parent)))
    return _merged(config, data_in(".jsonc", os.environ.get("OPENCODE_CONFIG_CONTENT", "")))


def _anchored(text: str, folder: Path) -> str:
    """A key can be given as `{file:PATH}`, from the folder of the settings."""
    start = json.dumps(folder.absolute().as_posix())[1:-1]
    return re.sub(r"\{file:(?![~/\\{]|\w:)", lambda _: f"{{file:{start}/", text)


def _merged(old: Json, new: Json) -> Json:
    both = (key for key in new if isinstance(old.get(key), dict) and isinstance(new[key], dict))
    return old | new | {key: _merged(old[key], new[key]) for key in both}


def chosen_model(config: Json) -> str:
    """As PROVIDER/MODEL. Left to itself, OpenCode would take any that it can reach."""
    chosen = at(config, "agent.build.model") or config.get("model")
    if isinstance(chosen, str):
        return re.sub(r"\{env:([^}]+)\}", lambda found: os.environ.get(found[1], ""), chosen)
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    recent = listed(data_in(".json", raw_text(state / "opencode/model.json")).get("recent"))
    return "/".join(str(at(each, key)) for each in recent[:1] for key in ("providerID", "modelID"))


def make_home(home: Path) -> tuple[Path, dict[str, str]]:
    """The folder to run in, and the environment. The cache stays, for its list of models."""
    folder, apart = exchange.empty_project(home)
    exchange.link_login(login_file(), home / "data/opencode/auth.json")
    env = exchange.environment_without("OPENCODE_") | apart
    env |= {name: os.environ[name] for name in _KEPT if name in os.environ}
    env |= {f"XDG_{name.upper()}_HOME": str(home / name) for name in ("config", "data", "state")}
    env |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF.split()}
    env |= dict.fromkeys(("OPENCODE_TEST_HOME", "TMPDIR", "TEMP", "TMP"), str(home))
    # In a new home it would download its package for plugins.
    return folder, env | {"npm_config_offline": "true", "npm_config_cache": str(home / "npm")}


def judges_config(config: Json, provider: str, system: Path, server: list[str]) -> str:
    """It goes in the environment, so that a key in the person's settings is written nowhere."""
    permission = {"*": "deny", f"{NAME}_*": "allow"}
    agent = {"mode": "primary", "prompt": f"{{file:{system.as_posix()}}}", "permission": permission}
    own = table(config.get("provider")).get(provider)
    return json.dumps(
        _ISOLATION
        | {"enabled_providers": [provider], "provider": {provider: own} if own else {}}
        | {"disabled_providers": listed(config.get("disabled_providers"))}
        | {"agent": {AGENT: agent}}
        | {"mcp": {NAME: {"type": "local", "command": server, "timeout": _A_DAY}} if server else {}}
    )
