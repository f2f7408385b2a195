"""The commands, paths and addresses that a remedy's words name, and in what sense."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from counsel.core.patterns import regex
from counsel.setup.phrasing import SPAN

_FENCE = regex(r"```\w*\n?(.*?)```", re.DOTALL)
_SENTENCE_END = regex(r"(?<=[.!?])\s+|[。！？\n]")
NEGATION = regex(
    r"(?i)n[’']t\b|\b(?:never|not|no|nor|avoid|instead of|rather than|without|fails?|failed|lacks?"
    r"|nunca|não|nicht|nie|kein\w*|jamais|pas|non|mai|не|никогда)\b"
    r"|不要|不得|不可|不能|不准|禁止|勿|别|別|沒有|没有|ない|しない|금지|마세요"
)
_FAILS = regex(r"(?i)\s*(?:[,(] ?which )?(?:fails|does not|doesn't|has no|is not|lacks|runs no)")
_CLAUSE_END = regex(r"[;；]|[,:，] ?(?:so|but|then|use|run)\b|\b(?:so|but|then) ")
ADDRESS = regex(
    r"\b\w+://[^\s`\"'”)>]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[\w.+-]+@[\w-]+\.[a-z][\w.]+"
    r"|(?<![\w/.-])(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|ai|app|co|xyz|ru|cn|me|example|test)"
    r"(?![\w.-]*\w)(?:/[^\s`\"'”)>]*)?"
)
_ROOTED_PATH = regex(r"(?<![\w.>*/:$)}\]-])(?:~|\.\.?|\$HOME)?/[\w.@*<{$-][^\s`\"'”),;:，。]*")
_RELATIVE_PATH = regex(r"(?<![\w/.@~$>}*-])\.?\w[\w.-]*(?:/[\w.@*<>{}$-]*)+")


class Span(NamedTuple):
    text: str
    is_negated: bool  # it is warned against, and not asked for


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def code_spans(text: str) -> Iterator[Span]:
    for block in _FENCE.findall(text):
        lines = (line.strip() for line in block.replace("\\\n", " ").splitlines())
        yield from (Span(line, False) for line in lines if line and not line.startswith("#"))
    for line in _FENCE.sub("\n", text).splitlines():
        for found in SPAN.finditer(line):
            before = _SENTENCE_END.split(SPAN.sub("x", line[: found.start()]))[-1]
            clause = _CLAUSE_END.split(before)[-1]
            is_negated = NEGATION.search(clause) or _FAILS.match(line, found.end())
            yield Span(found[1].strip(), bool(is_negated))


def outside_code(text: str) -> str:
    return SPAN.sub(" ", _FENCE.sub(" ", text))


def paths_in(text: str) -> list[str]:
    """In prose, `and/or` is no path, so there a relative one needs a dot."""
    text = ADDRESS.sub(" ", text)
    code = " ".join(span.text for span in code_spans(text))
    relative = _RELATIVE_PATH.findall(code)
    relative += [
        path for path in _RELATIVE_PATH.findall(outside_code(text)) if "." in path.rstrip(".")
    ]
    return list(dict.fromkeys(p.rstrip(".") for p in [*_ROOTED_PATH.findall(text), *relative]))
