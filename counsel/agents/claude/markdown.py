"""How Claude Code reads Markdown: what it leaves out, and where it looks for imports."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from counsel.core.documents import (
    front_matter_end,
    without_front_matter,
)
from counsel.core.patterns import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_IMPORT = regex(r"(?<![^\s\ufeff])@((?:~/|[A-Za-z0-9._/-])(?:[^\s\\#]|\\ )*)")
_ANY_IMPORT = regex(r"@([\w~./-](?:[^\s\\#*\]<`]|\\ )*)")
_COMMENT = regex(r"<!--.*?-->", re.S)
_LONGEST_PARAGRAPH = 20_000
BOM = "\ufeff"
GONE = " "  # a line that is taken out, as against one that is empty


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("text_join")  # An escaped `@` stays apart.


@lru_cache(maxsize=64)
def _blocks(body: str) -> list["Token"]:
    """Their own text is not parsed, since that is slow and seldom needed."""
    blocks: list[Token] = []
    _parser().block.parse(body, _parser(), {}, blocks)
    return blocks


def _is_comment(block: "Token") -> bool:
    is_html = block.type == "html_block"
    return is_html and block.content.lstrip().startswith("<!--") and "-->" in block.content


def _body(text: str) -> str:
    """The client takes the space after front matter for a part of it."""
    body = without_front_matter(text)
    return re.sub(r"\A(\n*)[ \t]+", r"\1", body) if front_matter_end(text) else body


def without_notes(text: str, lead: str = "") -> str:
    """Without its front matter, and the comments that are blocks of their own."""
    body = _body(text)
    lines = body.split("\n")
    for block in _blocks(lead + body) if "<!--" in body else ():
        if block.map and not block.level and _is_comment(block):
            start, end = block.map
            rest = _uncommented("\n".join(lines[start:end])).split("\n")
            lines[start:end] = [line if line.strip() else GONE for line in rest]
            while not "".join(rest).strip() and end < len(lines) and not lines[end]:
                lines[end], end = GONE, end + 1
    return "\n".join(lines)


def _uncommented(text: str) -> str:
    head, close, rest = text.rpartition("-->")  # None starts after the last one's end.
    return _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), head + close) + rest


def imports_in(text: str, *, is_quick: bool) -> list[str]:
    names = _ANY_IMPORT.findall(text)
    if names and not is_quick:
        names = [name for part in _prose(text) for name in _IMPORT.findall(part)]
    return list(dict.fromkeys(name.replace("\\ ", " ") for name in names))


def _prose(text: str) -> Iterator[str]:
    """The runs of text in which the client looks for imports."""
    inside: list[str] = []
    for block in _blocks(_body(text)):
        if block.nesting:
            inside = [*inside, block.type] if block.nesting > 0 else inside[:-1]
        elif _is_comment(block):
            yield _uncommented(block.content)
        elif block.type == "inline" and "@" in block.content:
            if inside[-2:] == ["list_item_open", "paragraph_open"]:
                yield block.content  # It reads a list's item whole, code and all.
            (line,) = _parser().parseInline(block.content[:_LONGEST_PARAGRAPH].lstrip(BOM))
            yield from (part.content for part in line.children or () if part.type == "text")
