"""The calls in a script. Codex's `exec` tool takes JavaScript that calls the real tools.

The script is never run, so only arguments that are written out as literals can be known.
"""

import json
import re
from typing import Any

from counsel.core.patterns import regex

# Each lookahead keeps a string from ending early when what follows it does not fit.
_STRING = r"""
      "[^"\\\n]*(?:\\.[^"\\\n]*)*(?=["\n]|\\?\Z)"?
    | '[^'\\\n]*(?:\\.[^'\\\n]*)*(?=['\n]|\\?\Z)'?
    | `[^`\\]*(?:\\.[^`\\]*)*(?=`|\\?\Z)`?"""
_TOKEN = regex(
    rf"""//[^\n]*
    | \btools\.(?P<tool>\w+)\s*\(\s*(?:(?P<only>{_STRING}|\w+)(?=\s*\)))?
    | \b(?:const|let|var)\s+(?P<name>\w+)\s*=\s*(?P<constant>{_STRING})(?!\s*[+.])
    | ["']?\b(?P<key>\w+)["']?\s*:\s*(?P<value>{_STRING}|\w+)(?=\s*[,}}])
    | {_STRING} | \w+""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = regex(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_LONGEST = 1_000_000
_MOST_CALLS = 100


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each tool's name and arguments. A single unnamed argument is called "input"."""
    calls: list[tuple[str, dict[str, Any]]] = []
    constants: dict[str, str] = {}
    for token in _TOKEN.finditer(script, 0, _LONGEST):
        if token.lastgroup is None:
            continue
        if token["name"]:
            constants[token["name"]] = token["constant"]
        elif token["tool"]:
            only = _value(constants.get(token["only"], token["only"] or ""))
            calls.append((token["tool"], {} if only is None else {"input": only}))
        elif calls and (value := _value(constants.get(token["value"], token["value"]))) is not None:
            calls[-1][1].setdefault(token["key"], value)
    return calls[:_MOST_CALLS]


def _value(literal: str) -> str | None:
    if literal.isdecimal():
        return literal
    if not literal.startswith(('"', "'", "`")) or (literal[0] == "`" and "${" in literal):
        return None
    try:
        return str(json.loads(literal, strict=False)).encode(errors="replace").decode()
    except ValueError:  # JavaScript has more ways to quote and escape than JSON has.
        return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), literal[1:-1])
