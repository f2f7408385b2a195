"""Which account pays for `claude -p`. An API key silently wins over a subscription."""

import json
import os
import subprocess
from typing import Any

from counsel.agents.claude.profile import claude_home
from counsel.core.addresses import host_of, with_scheme

CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "apiKeyHelper")


def who_pays() -> str:
    return configured_account() or "the account that claude is logged in to"


def configured_account() -> str:
    """The metered account that the environment or the user's settings name, if any."""
    given = _configured()
    for name in (*CLOUDS, *_KEYS):
        if str(given.get(name) or "").lower() not in ("", "0", "false"):
            if name in CLOUDS:
                return f"your cloud account ({name})"
            return f"the API account behind {name}, not a subscription"
    return ""


def custom_host() -> str:
    """Where requests go, if the person has sent them elsewhere than to Anthropic."""
    url = str(_configured().get("ANTHROPIC_BASE_URL") or "")
    host = url and (host_of(with_scheme(url)) or "the address in ANTHROPIC_BASE_URL")
    return "" if host == "api.anthropic.com" else host


def _configured() -> dict[str, Any]:
    file = claude_home() / "settings.json"
    own = _table(file.read_bytes()) if os.access(file, os.R_OK) else {}
    return {**os.environ, **own, **(own["env"] if isinstance(own.get("env"), dict) else {})}


def logged_in_account(program: str) -> str:
    """A Console login, or a key in managed settings, is billed by the token too."""
    command = [program, "auth", "status"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return "an account that claude would not name"
    status = _table(done.stdout)
    is_metered = (
        status.get("apiKeySource") or status.get("apiProvider", "firstParty") != "firstParty"
    )
    if is_metered or status.get("authMethod") in ("api_key", "api_key_helper", "third_party"):
        return "the API account that claude is logged in to"
    return ""


def _table(data: bytes) -> dict[str, Any]:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
