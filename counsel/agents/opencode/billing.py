"""Which account pays for OpenCode."""

import os
from pathlib import Path

from counsel.core.text import one_line

LOCAL_PROVIDERS = ("ollama", "lmstudio", "llama.cpp")


def login_file() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
    return data / "opencode/auth.json"


def logins() -> dict[str, str]:
    """The kind of each provider's login. Nothing else of it is decoded."""
    import msgspec

    class Login(msgspec.Struct):
        type: str = ""

    try:
        text = os.environ.get("OPENCODE_AUTH_CONTENT") or login_file().read_bytes()
        found = msgspec.json.decode(text, type=dict[str, Login])
    except (OSError, msgspec.DecodeError):
        return {}
    return {provider: login.type for provider, login in found.items()}


def accounts(provider: str, model: str) -> tuple[str, bool]:
    """Who pays, and whether by the token. Of the plans, only ChatGPT's is known not to be."""
    if provider in LOCAL_PROVIDERS and not model.endswith("cloud"):
        return f"nobody, on your own {provider}", False
    if provider == "openai" and logins().get(provider) == "oauth":
        return "your ChatGPT plan", False
    return f"your account with the provider {one_line(provider, 60)}", True
