"""Working out how a hook of the person's was mended. Up to 0.3.0, only its old matcher was kept."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from counsel.core.documents import listed, table
from counsel.core.errors import CounselError
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Json, parsed
from counsel.remedies.files.backups import past_settings
from counsel.remedies.files.rematch import Handler, Rematch, handlers_of, matcher_of


def recalled(old: Json, folder: Path) -> list[Rematch]:
    """From the backups of the settings, or else from the settings as they are."""
    path, rule = Path(old["path"]), old["rule"]
    found = {
        tuple(handlers_of(group)): _mending(old, place, handlers_of(group))
        for settings in past_settings(folder, path)
        for place, group in _groups(settings, old)
        if matcher_of(group) == rule
    }
    if found:
        return list(found.values())
    with suppress(CounselError, OSError):
        guesses = [
            _mending(old, place, [(key, "") for key, _ in handlers_of(group)])
            for place, group in _groups(parsed(str(path), edits.read(path, old["root"])), old)
            if {condition for _, condition in handlers_of(group)} == {rule}
        ]
        if len(guesses) <= 1:
            return guesses
    return [_mending(old, 0, [])]  # One may be the person's own, so an undo has to refuse.


def _groups(settings: Json, old: Json) -> "enumerate[Any]":
    return enumerate(listed(table(settings.get("hooks")).get(old["event"])))


def _mending(old: Json, place: int, were: list[tuple[int, str]]) -> Rematch:
    rule = old["rule"]
    handlers = tuple(Handler(key, was, (rule,)) for key, was in were)
    tool = rule.partition("(")[0]
    return Rematch(old["path"], old["root"], old["event"], rule, tool, place, handlers)
