"""Giving a JSON text a new value, so that all that stays the same keeps its bytes."""

import json
import re
from itertools import product
from typing import Any, NamedTuple

from counsel.core.patterns import regex
from counsel.remedies.files.lines import BOM, differing, newline_of

_SPACE = regex(r"[ \t\r\n]*")
_STRING = regex(r'"(?:[^"\\]|\\.)*"')
_COMMENT = regex(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.S)
_LAST_COMMA = regex(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])')
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    before: str  # the space before it
    label: str  # its key and colon, in an object
    text: str
    after: str = ""  # the space before its comma


class _Style(NamedTuple):
    indent: str
    margin: str  # the line end and indent of the line that a value starts on; "" within a line


def rewritten(text: str, value: Any) -> str:
    bare = blanked(text).replace(BOM, " ", text.startswith(BOM))
    start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    body = text[start:end]
    found = re.search(r'\n([ \t]+)"', body)
    style = _Style(found[1] if found else "  ", newline_of(text))
    if not body:
        return text + _fresh(value, style) + style.margin
    return text[:start] + _changed(body, value, style) + text[end:]


def blanked(text: str) -> str:
    """With spaces for each comment and last comma, so that all else keeps its place."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
    return text


def comments_in(text: str) -> list[str]:
    return [found[0] for found in _COMMENT.finditer(text) if not found[1]]


def respelled(text: str) -> str:
    """With one spelling for each string."""
    return _STRING.sub(lambda string: json.dumps(json.loads(string[0])), text)


def _fresh(value: Any, style: _Style) -> str:
    text = json.dumps(value, indent=style.indent if style.margin else None, ensure_ascii=False)
    # A lone surrogate can be written only as the escape that it was read from.
    return text.encode(errors="backslashreplace").decode().replace("\n", style.margin)


def _changed(text: str, new: Any, style: _Style) -> str:
    old = json.loads(blanked(text))
    if json.dumps(old) == json.dumps(new):
        return text
    if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
        return _fresh(new, style)
    members, closing = _members(text)
    gap = members[-1].before
    if gap.strip():  # It has a comment, which is not to be copied.
        gap = "".join(re.findall(r"\r?\n[ \t]*\Z", gap)) or " "
    if len(members) == 1 and "\n" not in gap:
        gap = " "
    values = list(new.values()) if isinstance(new, dict) else new
    kept: list[_Member] = []
    for key, value, place in zip(new, values, _origins(old, new), strict=True):
        member = _Member(gap, "", "") if place is None else members[place]
        if not kept or place == 0:  # The first one's space belongs to the bracket.
            member = member._replace(before=gap if kept else members[0].before)
        margin = re.search(r"\r?\n[ \t]*\Z", member.before)
        inner = style._replace(margin=margin[0] if margin else "")
        if place is None:
            label = f"{_fresh(key, inner)}: " if isinstance(new, dict) else ""
            member = member._replace(label=label, text=_fresh(value, inner))
        else:
            member = member._replace(text=_changed(member.text, value, inner))
        kept.append(member)
    kept[-1] = kept[-1]._replace(after=closing)
    return text[0] + ",".join(map("".join, kept)) + text[-1]


def _origins(old: Any, new: Any) -> list[int | None]:
    """For each new member, the place of the old one that it continues."""
    if isinstance(old, dict):
        places = {key: place for place, key in enumerate(old)}
        return [places.get(key) for key in new]
    if len(old) == len(new):
        return list(range(len(old)))
    first, old_end, new_end = differing(
        *([json.dumps(each) for each in side] for side in (old, new))
    )
    origins: list[int | None] = [
        *range(first),
        *[None] * (new_end - first),
        *range(old_end, len(old)),
    ]
    pairs = product(range(first, old_end), range(first, new_end))
    for was, now in sorted(pairs, key=lambda pair: -_shared(old[pair[0]], new[pair[1]])):
        if origins[now] is None and was not in origins:
            origins[now] = was
    return origins


def _shared(old: Any, new: Any) -> int:
    if isinstance(old, dict) and isinstance(new, dict):
        return sum(key in new and new[key] == value for key, value in old.items())
    return int(old == new)


def _members(text: str) -> tuple[list[_Member], str]:
    """Those of an object or a list that has some, and the space before its closing bracket."""
    bare = blanked(text)

    def past_space(place: int) -> int:
        return found.end() if (found := _SPACE.match(bare, place)) else place

    members, place = [], 1
    while place < len(text):
        label = start = past_space(place)
        if text[0] == "{":
            start = past_space(past_space(_DECODER.raw_decode(bare, label)[1]) + 1)
        end = _DECODER.raw_decode(bare, start)[1]
        comma = past_space(end)
        members.append(
            _Member(text[place:label], text[label:start], text[start:end], text[end:comma])
        )
        place = comma + 1
    return [*members[:-1], members[-1]._replace(after="")], members[-1].after
