"""Redacting a text that a faulty redactor has already been over."""

import re

from counsel.core.patterns import regex
from counsel.core.redaction import redact

_MARKER = regex(r"\[redacted:[a-z0-9-]{1,40}\]")
# Of a quoted secret, only the first word may have gone.
_BEGUN = regex(r"""(["'`]|&quot;)\[redacted:(?:password|secret|token)\](?!\1)([^\n]{1,4096}?)\1""")
_STAND_IN = "Xk3v9Qm2Zt7Lp4Rw"
_CONTEXT = 200


def redact_again(text: str) -> str:
    return redact(_BEGUN.sub(_finished, text) if "[redacted:" in text else text)


def _finished(begun: re.Match[str]) -> str:
    """The rest goes too if, with a secret in the marker's place, all that is quoted would go."""
    quote, rest = begun.groups()
    closing = rest[len(rest.rstrip("\\")) :] + quote
    before = begun.string[max(0, begun.start() - _CONTEXT) : begun.start()]
    tried = redact(f"{before}{quote}{_STAND_IN}{_MARKER.sub(_STAND_IN, rest)}{quote}")
    is_secret = _MARKER.sub("\0", tried).endswith(f"{quote}\0{closing}")
    return begun[0].removesuffix(rest + quote) + closing if is_secret else begun[0]


def values_removed(before: str, after: str) -> set[str]:
    """What the markers in `after` stand for, as far as `before` shows it."""
    first, *pieces = _MARKER.split(after)
    values, start = set(), len(first)
    for piece in pieces:
        end = before.find(piece, start + 1) if piece else len(before)
        if end < 0:
            break
        values.update(_MARKER.split(before[start:end]))
        start = end + len(piece)
    return {value.strip() for value in values} - {""}
