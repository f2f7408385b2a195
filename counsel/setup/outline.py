"""The structure of a Markdown file: its sections, and its passages with what stands above them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from counsel.core.documents import without_front_matter
from counsel.core.patterns import regex

if TYPE_CHECKING:
    from markdown_it.token import Token

_COMMENT = regex(r"<!--.*?-->", re.S)
_LONGEST_LINE = 4000
_PLAIN = str.maketrans({"\r": None, "\xa0": " "})
_FULL_LINE = 60  # Only a line so long was wrapped.


class Passage(NamedTuple):
    kind: Literal["heading", "item", "paragraph", "row", "code"]
    line: int  # from 1
    last_line: int
    text: str  # as written, without its bullet
    heading: str = ""
    lead_in: str = ""  # the line that introduces its list or code block
    language: str = ""  # of a code block
    level: int = 0  # of a heading


class Section(NamedTuple):
    title: str
    line: int
    last_line: int
    text: str


@lru_cache(maxsize=256)
def passages(markdown: str) -> tuple[Passage, ...]:
    from markdown_it import MarkdownIt

    body = without_front_matter(markdown)
    lines = [line[:_LONGEST_LINE].translate(_PLAIN) for line in body.split("\n")]
    # An XML tag round a list would make the whole of it one block of HTML.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    return tuple(_passages(parser.parse(_without_comments(_unnested(lines))), lines))


def _unnested(lines: list[str]) -> list[str]:
    """People nest code blocks with fences of one length. An agent reads that as it was meant."""
    plain, depth = list(lines), 0
    for place, line in enumerate(lines):
        if fence := re.fullmatch(r"\s*```(\w*)\s*", line):
            opens = bool(fence[1]) or not depth
            depth += 1 if opens else -1
            if depth > opens:
                plain[place] = ""
    return lines if depth or any("````" in line for line in lines) else plain


def _without_comments(lines: list[str]) -> str:
    text = "\n".join(lines)
    head, close, rest = text.rpartition("-->")  # None starts after the last one's end.
    return _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), head + close) + rest


def _passages(tokens: list["Token"], lines: list[str]) -> Iterator[Passage]:
    heading = last = ""
    lead_ins: list[str] = []  # one for each list that is open
    for place, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        above = " ".join(filter(None, lead_ins))
        introduced = last if last.rstrip("*_ ").endswith((":", "：")) else ""
        if token.type.endswith("list_open"):
            lead_ins.append(introduced)
        elif token.type.endswith("list_close"):
            lead_ins.pop()
            last = ""
        elif token.type == "list_item_open":
            last = ""
        elif token.type == "heading_open":
            heading, last = tokens[place + 1].content.strip(), ""
            yield Passage("heading", start + 1, end, heading, level=int(token.tag[1]))
        elif token.type == "tr_open" and tokens[place + 1].type == "td_open":
            yield Passage("row", start + 1, end, lines[start].strip(), heading, introduced)
        elif token.type in ("fence", "code_block"):
            first = start + 1 + (token.type == "fence")
            code, language = token.content.rstrip("\n"), token.info.strip().lower()
            if token.type == "code_block":
                language = "text"
            lead_in, last = f"{above} {introduced}".strip(), ""
            final = first + code.count("\n")
            yield Passage("code", first, final, code, heading, lead_in, language)
        elif token.type == "paragraph_open":
            for first, final, last in _statements(tokens[place + 1].content, start + 1):
                yield Passage(
                    "item" if lead_ins else "paragraph", first, final, last, heading, above
                )


def _statements(paragraph: str, first: int) -> Iterator[tuple[int, int, str]]:
    """People often put one rule on each line, with no blank line between them."""
    held: list[str] = []
    lines = [line.strip() for line in paragraph.split("\n")]
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), first):
        held.append(line)
        is_open = len(line) > _FULL_LINE or following[:1].islower()
        if not following or not is_open or line.endswith((".", "!", ":")) or len(held) > 50:
            yield number - len(held) + 1, number, " ".join(held)
            held = []


def sections(markdown: str) -> list[Section]:
    """Split at the highest level of heading that there is more than one of."""
    headings = [passage for passage in passages(markdown) if passage.kind == "heading"]
    levels = [heading.level for heading in headings]
    level = next((n for n in range(1, 7) if sum(each <= n for each in levels) > 1), 6)
    lines = markdown.rstrip("\n").split("\n")
    starts = {1: "(the start)"} | {h.line: h.text for h in headings if h.level <= level}
    ends = [*list(starts)[1:], len(lines) + 1]
    found = (
        Section(title, line, end - 1, "\n".join(lines[line - 1 : end - 1]))
        for (line, title), end in zip(starts.items(), ends, strict=True)
    )
    return [section for section in found if section.text.strip()]


def plain_text(markdown: str) -> str:
    """Without its code and its HTML, comments included."""
    from markdown_it import MarkdownIt

    parts = (part for block in MarkdownIt().parse(markdown) for part in block.children or ())
    return " ".join(part.content for part in parts if part.type == "text")
