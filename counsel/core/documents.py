"""A setup's JSON, TOML and YAML files as data. One that cannot be read says nothing."""

import json
import re
from typing import Any

from counsel.core.patterns import regex

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = regex(rf"({_STRING}?)|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_LAST_COMMA = regex(rf"({_STRING}?)|,(?=\s*[]}}])")
_FRONT_MATTER = regex(r"---[ \t]*\r?\n(?:.*?\n)??---", re.S)


def data_in(name: str, text: str) -> dict[str, Any]:
    try:
        if name.endswith(".jsonc"):
            return table(json.loads(plain_json(text)))
        if name.endswith(".json"):
            return table(json.loads(text))
        if name.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}
    import yaml

    try:
        return table(yaml.load(text, yaml.BaseLoader))  # Every value stays text.
    except (yaml.YAMLError, RecursionError):
        return {}


def plain_json(text: str) -> str:
    """Without comments and last commas. Every line keeps its number."""
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return _LAST_COMMA.sub(lambda found: found[1] or "", text)


def lines_in(name: str, text: str) -> dict[str, Any]:
    """A JSON file's data, with the number of its line in place of each value that is text."""
    if not name.endswith((".json", ".jsonc")):
        return {}
    line, place = 1, 0

    def numbered(found: re.Match[str]) -> str:
        nonlocal line, place
        line, place = line + text.count("\n", place, found.start()), found.start()
        return found[0] if found[1] else f'"{line}"'

    return data_in(name, re.sub(rf"{_STRING}(\s*:)?", numbered, plain_json(text)))


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def at(data: object, keys: str) -> Any:
    """The value under keys with dots between them, or None."""
    for key in keys.split("."):
        data = table(data).get(key)
    return data


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if isinstance(value, str) else []


def texts(value: object) -> list[str]:
    return [item for item in listed(value) if isinstance(item, str)]


def front_matter_end(text: str) -> int:
    """Where a Markdown file's body starts."""
    return found.end() if (found := _FRONT_MATTER.match(text)) else 0


def without_front_matter(text: str) -> str:
    """Every line keeps its number."""
    end = front_matter_end(text)
    return "\n" * text.count("\n", 0, end) + text[end:]


def front_matter(text: str) -> dict[str, Any]:
    """Clients also take values that YAML would refuse, such as a glob that is not quoted."""
    if not (end := front_matter_end(text)):
        return {}
    head = text[3 : end - 3]
    if data := data_in(".yaml", head):
        return data
    entries = (entry for entry in re.split(r"\n(?=[A-Za-z])", head) if entry[:1].isalpha())
    for entry in entries:
        name, _, value = entry.partition("\n")[0].partition(":")
        data |= data_in(".yaml", entry) or {name: value.strip()}
    return data
