"""Whom Copilot CLI sends its requests to, and who pays for them."""

import os

from counsel.core.addresses import host_of, is_loopback, with_scheme

GITHUB = "github"


def own_provider(kind: str, model: str, *, is_local: bool) -> str:
    """The log has no address for the person's own provider, so its model stands for it."""
    return f"{'local' if is_local else 'remote'} {kind} {model}"


def variable(name: str) -> str:
    return os.environ.get(f"COPILOT_PROVIDER_{name}", "").strip()


def provider(model: str) -> str:
    if not variable("BASE_URL"):
        return GITHUB
    is_local = is_loopback(_host())
    return own_provider(variable("TYPE").lower() or "openai", model, is_local=is_local)


def who_pays() -> str:
    """Always by the token: a plan is a budget of credits, and more can be billed beyond it."""
    if variable("BASE_URL"):
        return f"your account with {_host() or 'the provider in COPILOT_PROVIDER_BASE_URL'}"
    return "your GitHub Copilot credits"


def _host() -> str:
    return host_of(with_scheme(variable("BASE_URL"))) or ""
