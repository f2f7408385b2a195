"""Mending a hook of the user's, so that it fires."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from counsel.core.documents import listed, table
from counsel.core.events import key_of
from counsel.remedies.files.agent_settings import Json, JsonChange
from counsel.setup.hook_rules import conditions_for, dead_in_matcher, mended


class Handler(NamedTuple):
    key: int  # Its command may hold a secret, so only this is kept.
    was: str  # its `if`
    now: tuple[str, ...]  # the `if` of each copy


class Rematch(JsonChange, frozen=True):
    """Gives one group the tools' names as its `matcher`, and each handler one rule as its `if`."""

    event: str
    rule: str  # the matcher as it was
    matcher: str
    place: int
    handlers: tuple[Handler, ...]

    @classmethod
    def all_in(cls, path: str, root: str, settings: Json) -> Iterator[Self]:
        for event, groups in table(settings.get("hooks")).items():
            for place, group in enumerate(listed(groups) if "Tool" in event else ()):
                rule = matcher_of(group)
                handlers = tuple(
                    Handler(key, was, tuple(mended(rule, was))) for key, was in handlers_of(group)
                )
                matcher = _matcher_for(rule, handlers)
                is_changed = matcher != rule or any(each.now != (each.was,) for each in handlers)
                if handlers and is_changed and all(each.now for each in handlers):
                    yield cls(path, root, event, rule, matcher, place, handlers)

    def _add(self, settings: Json) -> None:
        for group in self._groups(settings):
            if self._is_dead(group):
                pairs = zip(group["hooks"], self.handlers, strict=True)
                group["hooks"] = [_with(each, rule) for each, ours in pairs for rule in ours.now]
                if self.matcher != self.rule:
                    group["matcher"] = self.matcher

    def _remove(self, settings: Json) -> None:
        if not self.handlers:  # It is not known which they were.
            raise self._edited_since()
        groups = self._groups(settings)
        ours = [n for n, group in enumerate(groups) if self._is_dead(group) or self._has(group)]
        if not ours:
            rules = {rule for each in self.handlers for rule in each.now}
            there = handlers_of(groups[self.place]) if self.place < len(groups) else []
            if rules <= {rule for _, rule in there}:
                raise self._edited_since()
            return
        place = min(ours, key=lambda n: abs(n - self.place))
        if self._is_dead(group := groups[place]):
            return
        left, restored = list(group["hooks"]), []
        for key, was, now in self.handlers:
            copies = [left.pop(handlers_of({"hooks": left}).index((key, rule))) for rule in now]
            restored.append(_with(copies[0], was))
        if left:  # What the user has added to the group goes on working.
            groups.insert(place + 1, group | {"hooks": left})
        group["hooks"] = restored
        if self.matcher != self.rule:
            group["matcher"] = self.rule

    def _groups(self, settings: Json) -> list[Any]:
        return listed(table(settings.get("hooks")).get(self.event))

    def _is_dead(self, group: Any) -> bool:
        were = [each[:2] for each in self.handlers]
        return bool(were) and matcher_of(group) == self.rule and handlers_of(group) == were

    def _has(self, group: Any) -> bool:
        wanted = [(each.key, rule) for each in self.handlers for rule in each.now]
        found = handlers_of(group)
        is_whole = all(found.count(each) >= wanted.count(each) for each in wanted)
        return is_whole and matcher_of(group) == self.matcher


def matcher_of(group: Any) -> str:
    return str(table(group).get("matcher", ""))


def handlers_of(group: Any) -> list[tuple[int, str]]:
    """Each one's key and `if`. Empty for a group that is not well formed."""
    handlers = listed(table(group).get("hooks"))
    if not all(isinstance(each, dict) for each in handlers):
        return []
    said = (
        json.dumps([each.get(key) for key in ("command", "prompt", "url")]) for each in handlers
    )
    conditions = (str(each.get("if", "")) for each in handlers)
    return [(key_of(text) & 0xFFFF, rule) for text, rule in zip(said, conditions, strict=True)]


def _with(handler: Json, rule: str) -> Json:
    return handler | {"if": rule} if rule else {k: v for k, v in handler.items() if k != "if"}


def _matcher_for(matcher: str, handlers: Iterable[Handler]) -> str:
    """It names every tool that a mended rule is about."""
    rules = [rule for each in handlers if each.now != (each.was,) for rule in each.now]
    if dead_in_matcher(matcher):
        rules = conditions_for(matcher) + rules
    elif rules and re.fullmatch(r"\w+(?:\|\w+)*", matcher) and all(h.was for h in handlers):
        rules = matcher.split("|") + rules
    else:
        return matcher
    return "|".join(dict.fromkeys(rule.partition("(")[0] for rule in rules))
