"""What Codex's settings say about how a request is billed."""

import re
from typing import Any

from counsel.core.events import LOCAL
from counsel.core.patterns import regex

# The first three are built in. People name their own providers after the server.
_LOCAL = regex(r"^oss$|ollama|lm.?studio|llama.?(?:cpp|server)|vllm|mlx|local", re.IGNORECASE)
_NOT_LOCAL = regex("cloud|proxy|gateway|litellm|router", re.IGNORECASE)
_TIERS = {"priority": "priority", "fast": "priority", "flex": "flex"}


def note_tier(memory: dict[str, Any], provider: str | None, tier: str | None) -> None:
    if provider:
        memory["is_local"] = bool(_LOCAL.search(provider)) and not _NOT_LOCAL.search(provider)
    if tier:
        memory["tier"] = _TIERS.get(tier, "")


def tier_in(memory: dict[str, Any]) -> str:
    return LOCAL if memory.get("is_local") else str(memory.get("tier", ""))
