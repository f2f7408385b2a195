"""Lending the person's login to a scratch home, where no link to it can be made.

Windows lets few users make a symbolic link, and Codex will not renew a file with a hard link.
So the secret goes through a pipe, and stays in memory. Only the person's own home renews it.
"""

import json
import os
import re

from counsel.agents.codex.profile import codex_home
from counsel.llm.process import Json, table

_VARIABLE = r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(?:"([^"]*)"|'([^']*)'|(\S*))"""


def lent_login() -> Json:
    """As `account/login/start` takes it. Empty if it is of another kind, or there is none."""
    try:
        saved = table(json.loads((codex_home() / "auth.json").read_bytes()))
    except (OSError, ValueError):
        return {}
    key, tokens = saved.get("OPENAI_API_KEY"), table(saved.get("tokens"))
    mode = saved.get("auth_mode") or ("apikey" if key else "chatgpt")
    if mode == "apikey" and key:
        return {"type": "apiKey", "apiKey": key}
    token, account = tokens.get("access_token"), tokens.get("account_id")
    if mode == "chatgpt" and token and account:
        return {"type": "chatgptAuthTokens", "accessToken": token, "chatgptAccountId": account}
    return {}


def lent_variables() -> dict[str, str]:
    """Those of its `.env`, in which a provider's key may be. Codex skips its own there too."""
    file = codex_home() / ".env"
    text = file.read_text("utf-8-sig", "replace") if os.path.isfile(file) else ""
    found = ((name, "".join(values)) for name, *values in re.findall(_VARIABLE, text))
    return {name: value for name, value in found if not name.upper().startswith("CODEX_")}
