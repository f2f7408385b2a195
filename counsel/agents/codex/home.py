"""A home for Codex with the user's provider, login and model, and nothing else."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counsel.agents.codex.login import lent_login
from counsel.agents.codex.profile import codex_home
from counsel.core.paths import shown
from counsel.llm.judge import JudgeError
from counsel.llm.process import ClientProcess, Json, table

NAMESPACE = "counsel"

_KEPT = """model model_provider model_providers model_context_window model_catalog_json oss_provider
openai_base_url chatgpt_base_url forced_login_method forced_chatgpt_workspace_id"""
_KEPT_FEATURES = ("respect_system_proxy", "secret_auth_storage")
_LOGIN_FILES = ("auth.json", ".env")
_FEATURES_OFF = """hooks shell_tool unified_exec view_image goals sleep_tool apps plugins
image_generation memories shell_snapshot tool_suggest unbounded_connection_retries code_mode_host"""
_ISOLATION: Json = {
    "approval_policy": "never",
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "notify": [],
    "developer_instructions": "",
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "agents.enabled": False,
    "analytics.enabled": False,
    "otel.exporter": "none",
    "otel.trace_exporter": "none",
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
}
_AS_A_JUDGE: Json = {
    "model_reasoning_effort": "medium",
    "tool_output_token_limit": 100_000,
    "tools.experimental_request_user_input.enabled": False,
    # Called from a script, a tool's result would be cut, and a slow call would need polling.
    "features.code_mode.direct_only_tool_namespaces": [NAMESPACE],
    "features.code_mode.excluded_tool_namespaces": ["functions", "clock"],
    **{f"features.{name}": False for name in _FEATURES_OFF.split()},
}


class Home(NamedTuple):
    folder: Path  # for CODEX_HOME
    options: list[str]
    variables: Mapping[str, str] = {}
    has_environment: bool = False  # in which a tool could reach a file or a shell


def user_config() -> Json:
    import tomllib

    path = codex_home() / "config.toml"
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        # Without it, the text might go to a provider that the user does not use.
        message = f"The judge cannot read {shown(path)}: {error}"
        raise JudgeError(message, "Correct that file.") from error
    return config | table(table(config.get("profiles")).get(str(config.get("profile"))))


def judges_home(process: ClientProcess) -> Home:
    if scratch_home(process, _AS_A_JUDGE):
        return Home(process.scratch, [])
    return own_home(process)  # A keyring entry belongs to the home's path.


def own_home(process: ClientProcess) -> Home:
    """The person's, with the rest switched off in place."""
    features = table(user_config().get("features"))
    off = {f"features.{name}": False for name, on in features.items() if on is True}
    off = {key: False for key in off if not key.endswith(_KEPT_FEATURES)}
    state = dict.fromkeys(("sqlite_home", "log_dir"), str(process.scratch))
    lines = _lines(off | _ISOLATION | _AS_A_JUDGE | state)
    return Home(codex_home().absolute(), [word for line in lines for word in ("-c", line)])


def scratch_home(process: ClientProcess, settings: Json) -> bool:
    """Make a home of the process's folder. False if the person's login would not work there."""
    import tomlkit

    config, own = user_config(), codex_home().absolute()
    if _has_keyring_login(config, own):
        return False
    _link_login(own, process.scratch)
    if lacks(process.scratch, "auth.json"):
        if not lent_login():
            return False
        settings = settings | {"cli_auth_credentials_store": "ephemeral"}
    features = table(config.get("features"))
    kept = {name: config[name] for name in _KEPT.split() if name in config}
    if isinstance(catalog := kept.get("model_catalog_json"), str):
        kept["model_catalog_json"] = str(own / os.path.expanduser(catalog))
    carried = {f"features.{name}": True for name in _KEPT_FEATURES if features.get(name) is True}
    # In a file, a provider's token stays private, and a key that Codex has dropped is no error.
    lines = _lines(_ISOLATION | settings | carried)
    process.file("config.toml", "\n".join([*lines, tomlkit.dumps(kept)]))
    return True


def _lines(settings: Json) -> list[str]:
    return [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]


def _has_keyring_login(config: Json, own: Path) -> bool:
    provider = table(table(config.get("model_providers")).get(str(config.get("model_provider"))))
    if provider and not provider.get("requires_openai_auth"):
        return False
    store = config.get("cli_auth_credentials_store")
    return store == "keyring" or (store == "auto" and not (own / "auth.json").exists())


def lacks(home: Path, name: str) -> bool:
    """Whether the person's own home has a file that this one has not."""
    return (codex_home() / name).exists() and not (home / name).exists()


def _link_login(own: Path, scratch: Path) -> None:
    """Never a copy: when Codex renews a token, the user's own file has to get the new one."""
    for name in _LOGIN_FILES:
        if (own / name).exists():
            with suppress(OSError):  # Then it is lent.
                (scratch / name).symlink_to(own / name)
