"""Changes to an agent's JSON settings that touch only our own entries."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from counsel.agents.fixes import every_fixes
from counsel.agents.own_hooks import OUR_HOOK
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.remedies.files.changes import Change
from counsel.remedies.files.json_layout import blanked, comments_in, rewritten

Json = dict[str, Any]
Entry = tuple[str, str, str]  # a hook of ours: its file, event and action
_VACANT: Json = {"hooks": []}


def parsed(path: str, text: str | None) -> Json:
    def unique(pairs: list[tuple[str, Any]]) -> Json:
        if len(table := dict(pairs)) < len(pairs):
            raise ValueError("a key appears twice")
        return table

    text = blanked(text or "") if _takes_comments(path) else text or ""
    try:
        settings = json.loads(text.lstrip("\ufeff").strip() or "{}", object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise untouched(path, f"it is not valid JSON ({error})") from error
    if not isinstance(settings, dict):
        raise untouched(path, "it is not a JSON object")
    return settings


def _takes_comments(path: str) -> bool:
    names = (name for fixes in every_fixes().values() for name in fixes.commented_files)
    return bool(path) and any(map(Path(path).match, names))


def untouched(path: str, why: str) -> CounselError:
    return CounselError(f"Left {shown(path)} untouched: {why}.", "Correct it, and try again.")


def pruned(value: Any) -> Any:
    """Without empty tables and lists, which mean the same as absent ones."""
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := pruned(item)) not in ({}, [])}


class JsonChange(Change, frozen=True):
    def made(self, text: str | None) -> str | None:
        self._add(settings := parsed(self.path, text))
        return self._written(settings, text)

    def taken_back(self, text: str | None) -> str | None:
        self._remove(settings := parsed(self.path, text))
        return self._written(settings, text)

    def _add(self, settings: Json) -> None:
        raise NotImplementedError

    def _remove(self, settings: Json) -> None:
        raise NotImplementedError

    def _list(self, settings: Json, table: str, name: str) -> list[Any]:
        section = settings.setdefault(table, {})
        entries = section.setdefault(name, []) if isinstance(section, dict) else None
        if not isinstance(entries, list):
            raise untouched(self.path, f"{table}.{name} is not where a list can go")
        return entries

    def _tidy(self, settings: Json, table: str, name: str) -> None:
        if not settings[table][name]:
            del settings[table][name]
        if not settings[table]:
            del settings[table]

    def _written(self, settings: Json, before: str | None) -> str | None:
        if pruned(settings) == pruned(parsed(self.path, before)):
            return before
        comments = comments_in(before or "")
        after = rewritten(before or "", settings) if settings or comments else None
        if comments_in(after or "") != comments:
            raise untouched(self.path, "a comment stands where counsel has to write")
        return after


class Permission(JsonChange, frozen=True):
    kind: str  # allow, ask or deny
    rule: str

    def _add(self, settings: Json) -> None:
        if self.rule not in (rules := self._list(settings, "permissions", self.kind)):
            rules.append(self.rule)

    def _remove(self, settings: Json) -> None:
        if self.rule in (rules := self._list(settings, "permissions", self.kind)):
            rules.remove(self.rule)
        self._tidy(settings, "permissions", self.kind)


class Variable(JsonChange, frozen=True):
    name: str
    value: str

    def _add(self, settings: Json) -> None:
        env = settings.setdefault("env", {})
        if not isinstance(env, dict) or env.setdefault(self.name, self.value) != self.value:
            raise untouched(self.path, f"it already gives {self.name} another value")

    def _remove(self, settings: Json) -> None:
        if isinstance(env := settings.get("env"), dict) and env.get(self.name) == self.value:
            del env[self.name]
            if not env:
                del settings["env"]


class ListItem(JsonChange, frozen=True):
    key: str
    item: str

    def _add(self, settings: Json) -> None:
        if not isinstance(items := settings.setdefault(self.key, []), list):
            raise untouched(self.path, f"{self.key} is not a list")
        if self.item not in items:
            items.append(self.item)

    def _remove(self, settings: Json) -> None:
        if isinstance(items := settings.get(self.key), list) and self.item in items:
            items.remove(self.item)
            if not items:
                del settings[self.key]


class Hooks(JsonChange, frozen=True):
    """Our entries, known by their action. An entry is a handler, or a group of them."""

    events: dict[str, list[Json]]
    versioned: bool = False

    @property
    def entries(self) -> set[Entry]:
        return self._entries_in(self.events)

    def without(self, entries: set[Entry]) -> Self:
        events = {
            event: [group for group in groups if not self._entries_in({event: [group]}) & entries]
            for event, groups in self.events.items()
        }
        return replace(self, events=pruned(events))

    def is_in(self, text: str | None) -> bool:
        hooks = parsed(self.path, text).get("hooks")
        return isinstance(hooks, dict) and self.entries <= self._entries_in(hooks)

    def _entries_in(self, events: Json) -> set[Entry]:
        handlers = ((event, each) for event in events for each in our_handlers(events[event]))
        return {(self.path, event, action_of_handler(each)) for event, each in handlers}

    def _add(self, settings: Json) -> None:
        if self.versioned:
            settings.setdefault("version", 1)
        for event, wanted in self.events.items():
            entries = self._list(settings, "hooks", event)
            for entry in wanted:
                # Codex trusts a hook by its position, so ours is updated where it stands.
                if handler := next(_like(entries, [entry]), None):
                    handler.update(next(our_handlers([entry])))
                else:
                    entries.append(entry)

    def _remove(self, settings: Json) -> None:
        for event, wanted in self.events.items():
            entries = self._list(settings, "hooks", event)
            ours = list(_like(entries, wanted))
            for entry in list(entries):
                group = entry.get("hooks") if isinstance(entry, dict) else None
                if isinstance(group, list) and any(handler in ours for handler in group):
                    group[:] = [handler for handler in group if handler not in ours]
                    if not group:
                        vacate(self.path, entries, entry)
                elif entry in ours:
                    entries.remove(entry)
            self._tidy(settings, "hooks", event)
        if self.versioned and list(settings) == ["version"]:
            settings.clear()


def vacate(path: str, entries: list[Any], group: Json) -> None:
    """An empty group keeps its place, if the client would distrust every hook after it."""
    if not is_trusted_by_place(path):
        entries.remove(group)
        return
    group.clear()
    group.update(hooks=[])
    while entries and entries[-1] == _VACANT:
        entries.pop()


def is_trusted_by_place(path: str) -> bool:
    hookings = (fixes.hooks for fixes in every_fixes().values())
    return any(
        each and each.is_trusted_by_place and Path(path).match(each.file) for each in hookings
    )


def our_handlers(entries: object) -> Iterator[Json]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            if OUR_HOOK.search(str(entry.get("command", ""))):
                yield entry
            yield from our_handlers(entry.get("hooks"))


def action_of_handler(handler: Json) -> str:
    found = OUR_HOOK.search(str(handler.get("command", "")))
    return (found and found[1]) or "record"


def action_with_dialect(handler: Json) -> str:
    action = action_of_handler(handler)
    found = re.search(rf" {action}\.\w+", str(handler.get("command", "")))
    return found[0].strip() if found else action


def _like(entries: list[Any], wanted: list[Json]) -> Iterator[Json]:
    actions = set(map(action_of_handler, our_handlers(wanted)))
    return (each for each in our_handlers(entries) if action_of_handler(each) in actions)
