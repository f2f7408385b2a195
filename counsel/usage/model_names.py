"""The names that gateways, proxies and local servers give to models."""

from counsel.core.patterns import regex

# An Ollama tag such as `:14b`, a file, or a local server's prefix. Ollama also relays to a cloud.
_FREE = regex(
    r":(?:latest|free|e?\d+(?:\.\d+)?(?:x\d+)?[bm]\b|i?q\d)|\.gguf$"
    r"|^(?:ollama(?:_chat)?|lm_?studio(?:-community)?|mlx-community|local|hf\.co)/"
)
_EFFORT = regex(
    r"(?:[-:](?:thinking|think|reasoning|minimal|low|medium|x?high|max|latest|1m|\d+k)|\(\w+\))$"
)
_FAST = regex(r"((?:claude|gpt)-.*)-fast\b(.*)")
_VERSION_FIRST = regex(r"claude-([4-9](?:[.-]\d)?)-(opus|sonnet|haiku)")


def is_relayed(name: str) -> bool:
    return name.endswith((":cloud", "-cloud"))


def is_free(name: str) -> bool:
    return bool(_FREE.search(name))


def is_fast(name: str) -> bool:
    return bool(_FAST.search(name))


def spellings(name: str) -> list[str]:
    """The name, and then what it may be an alias of, the nearest first."""
    # Gateways put the vendor in front.
    bare = _FAST.sub(r"\1\2", name.rpartition("/")[2].removesuffix("[1m]"))
    found = [bare]
    if "claude-" in bare and "anthropic." not in bare:
        found.append(bare := _VERSION_FIRST.sub(r"claude-\2-\1", bare[bare.index("claude-") :]))
    while (shorter := _EFFORT.sub("", bare)) != bare:
        found.append(bare := shorter)
    return found
