"""Editing a TOML file, so that its comments, order and line endings stay."""

from typing import Any

from counsel.core.errors import CounselError
from counsel.core.paths import shown


def parsed_toml(path: str, text: str | None) -> dict[str, Any]:
    return dict(toml_document(path, text).unwrap())


def toml_document(path: str, text: str | None) -> Any:
    import tomlkit

    try:
        return tomlkit.parse((text or "").removeprefix("\ufeff"))
    except tomlkit.exceptions.TOMLKitError as error:
        message = f"Left {shown(path)} untouched: it is not valid TOML ({error})."
        raise CounselError(message, "Correct it, and try again.") from error


def with_first(document: Any, key: str, value: str) -> Any:
    """Left to itself, tomlkit puts a new key between the first table and its comment."""
    import tomlkit

    return tomlkit.parse(tomlkit.dumps({key: value}) + document.as_string())


def toml_text(document: Any, before: str | None) -> str:
    text = str(document.as_string())
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in (before or "") else text
