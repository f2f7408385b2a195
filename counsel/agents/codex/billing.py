"""Which account pays for Codex."""

from contextlib import suppress

from counsel.agents.codex.home import user_config
from counsel.core.text import one_line
from counsel.llm.judge import JudgeError
from counsel.llm.process import Json, table


def who_pays() -> str:
    return configured_account() or "the account that codex is logged in to"


def configured_account() -> str:
    """The provider that the user's settings name, if it does not use Codex's own login."""
    with suppress(JudgeError):  # The judge says so when it is asked something.
        config = user_config()
        name = str(config.get("model_provider", "openai"))
        provider = table(table(config.get("model_providers")).get(name))
        has_own_key = provider.get("env_key") or provider.get("experimental_bearer_token")
        if name != "openai" and (has_own_key or not provider.get("requires_openai_auth")):
            return f"your account with the provider {one_line(name, 60)}, not a subscription"
    return ""


def logged_in_account(status: Json) -> str:
    """From Codex's answer to `account/read`. Only a ChatGPT plan is not billed by the token."""
    if not status.get("requiresOpenaiAuth"):
        return "your account with the provider that codex is set to use"
    if table(status.get("account")).get("type") in (None, "chatgpt"):
        return ""
    return "the API account that codex is logged in to"
