"""A setup's JSON, TOML and YAML files as data. One that cannot be read says nothing."""

import json
import re
from typing import Any


def data_in(name: str, text: str) -> dict[str, Any]:
    try:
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


def lines_in(name: str, text: str) -> dict[str, Any]:
    """A JSON file's data, with the number of its line in place of each value that is text."""
    if not name.endswith(".json"):
        return {}
    line, place = 1, 0

    def numbered(found: re.Match[str]) -> str:
        nonlocal line, place
        line, place = line + text.count("\n", place, found.start()), found.start()
        return found[0] if found[1] else f'"{line}"'

    return data_in(name, re.sub(r'"(?:[^"\\]|\\.)*"(\s*:)?', numbered, text))


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if isinstance(value, str) else []


def texts(value: object) -> list[str]:
    return [item for item in listed(value) if isinstance(item, str)]


def front_matter_end(text: str) -> int:
    """Where a Markdown file's body starts."""
    end = text.find("\n---", 3) if text.startswith("---") else -1
    return end + 4 if end > 0 else 0


def front_matter(text: str) -> dict[str, Any]:
    """Clients also take values that YAML would refuse, such as a glob that is not quoted."""
    if not (end := front_matter_end(text)):
        return {}
    head = text[3 : end - 4]
    loose = (line.partition(":") for line in head.split("\n") if line[:1].isalpha())
    return data_in(".yaml", head) or {name: value.strip() for name, _, value in loose}
