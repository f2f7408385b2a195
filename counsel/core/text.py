"""Shaping untrusted text."""

import re

from counsel.core.patterns import regex

_ESCAPES = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
# Controls other than tab and newline, and everything that reorders or hides text.
_CONTROLS = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_CODE = regex(r"`[^`]+`")
_SAME_WORDS = 0.7
CUT_ENDING = " characters cut …]"


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def inert(text: str) -> str:
    """Text that a terminal or a file can only display."""
    return _CONTROLS.sub("\ufffd", without_escapes(text).replace("\r\n", "\n"))


def one_line(text: str, limit: int = 200) -> str:
    flat = " ".join(text[: limit * 8].split())
    return flat if len(flat) <= limit else flat[: limit - 1].rstrip() + "…"


def ends(text: str, head: int, tail: int, missing: int = 0) -> str:
    """Keep both ends, where requests and results are. `missing` were cut from it before."""
    cut = len(text) - head - tail
    if cut <= 40:
        return text
    return f"{text[:head]} [… {cut + missing:,}{CUT_ENDING} {text[len(text) - tail :]}"


def content_words(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"\w{4,}|[\u3040-\u9fff]{2}", text.lower())}


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    these, those = content_words(one), content_words(other)
    return 2 * len(these & those) / (len(these) + len(those)) if these and those else 0.0


def restates(text: str, said: str) -> bool:
    """Whether it is much like what was said, and names no other command."""
    return likeness(text, said) >= _SAME_WORDS and {*_CODE.findall(text)} <= {*_CODE.findall(said)}


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def compact(number: float) -> str:
    """1234567 as 1.2M."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.{1 if number < size * 10 else 0}f}{letter}"
    return f"{number:.0f}"
