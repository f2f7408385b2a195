"""Replace the secrets in a text with `[redacted:KIND]` markers.

One RE2 automaton reads the text once and names the rules worth running, which for most texts is
none. Each of those rules then points at values, which `proofs` judges.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

from counsel.core.redaction.secret_patterns import ROTATE_KINDS, RULES, VENDOR_RULES, Proof
from counsel.core.redaction.validation import (
    Value,
    judge,
    judge_named,
    judge_nearby,
    may_speak_of_a_secret,
    regex,
)

_MARKER = r"\[redacted:([a-z0-9-]{1,40})\]"
# Real text settles in one or two passes; the cap keeps contrived text linear.
_MAX_PASSES = 8
# How far back into a refused value the search resumes. All the way back would be quadratic.
_RESCAN = 200

# Where a bare value ends. A separator stays inside it unless another field follows.
_STOP = r"""[\s"'`\\\xff\x1b]|[&;,<](?:[\w .-]{1,40}=|[\s/"']|$)|\Z"""
_VALUE = (
    r"""[bru@]?(?P<q>\\{0,7}["'`]|&quot;)(?:(?P=q){2})?"""
    r"""((?:(?!(?P=q))(?:[^\\\n\xff]|\\["']|\\(?!["']))){1,4096})(?P=q)"""
    rf"""|\\{{0,7}}["'`]?(?!{_STOP})(.+?)(?={_STOP})"""
)


class _Found(NamedTuple):
    start: int
    rank: int
    end: int
    kind: str


def redact(text: str) -> str:
    """Return `text` with each secret value, and only the value, replaced by a marker."""
    data, passes = text.encode("utf-8", "surrogatepass"), 0
    # A marker changes what its neighbours look like, so repeat until nothing more is found.
    while (ranks := _gate()(data)) and passes < _MAX_PASSES and (found := _find_all(data, ranks)):
        passes += 1
        data = _replace(data, found if passes < _MAX_PASSES else _whole_lines(data, found))
    return data.decode("utf-8", "surrogatepass") if passes else text


def leaks(redacted_text: str) -> list[str]:
    """Return the kind of each marker that stands for a key the user should rotate, in order."""
    if "[redacted:" not in redacted_text:
        return []
    return [kind for kind in regex(_MARKER).findall(redacted_text) if kind in ROTATE_KINDS]


def key_prints(text: str) -> list[str]:
    """Something that tells each leaked key from another, and is far too short to give it away."""
    data = text.encode("utf-8", "surrogatepass")
    keys = (each for each in _find_all(data, _gate()(data) or []) if each.kind in ROTATE_KINDS)
    return [f"key:{key.kind}:{crc32(data[key.start : key.end]) & 0xFFFF:04x}" for key in keys][:20]


def may_leak(text: str) -> bool:
    """False when `text` surely has no key of a kind that `leaks` names. Quicker than `redact`."""
    return bool(_leak_gate()(text.encode("utf-8", "surrogatepass")))


@cache
def _re2() -> tuple[Any, Any]:
    # Imported late: most commands never redact.
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 64 << 20  # A ceiling: with less, the automaton keeps forgetting its states.
    options.log_errors = False
    return re2, options


@cache
def _gate() -> Callable[[bytes], list[int] | None]:
    """Gives the ranks of the rules that may match."""
    # The last rules start anywhere in any word, which multiplies the states of the others.
    split = next(rank for rank, rule in enumerate(RULES) if rule.proof is Proof.SPOKEN)
    cues = [rule.gate or rule.cue for rule in RULES]
    first, last = _any_of(cues[:split]), _any_of(cues[split:])

    def ranks(data: bytes) -> list[int] | None:
        if loose := last(data):
            return [*(first(data) or ()), *(split + rank for rank in loose)]
        return first(data)

    return ranks


@cache
def _leak_gate() -> Callable[[bytes], list[int] | None]:
    prefixes = "|".join(rule.gate for rule in VENDOR_RULES)
    return _any_of([rf"(?:{prefixes})[\w.+/=-]{{14}}|PRIVATE KEY|Private-Lines"])


def _any_of(patterns: list[str]) -> Callable[[bytes], list[int] | None]:
    re2, options = _re2()
    gates = re2.Set.SearchSet(options)
    for pattern in patterns:
        gates.Add(pattern.encode())
    gates.Compile()
    match: Callable[[bytes], list[int] | None] = gates.Match
    return match


@cache
def _cue(rank: int) -> Any:
    re2, options = _re2()
    return re2.compile(RULES[rank].cue.encode(), options)


def _find_all(data: bytes, ranks: list[int]) -> list[_Found]:
    # Latin-1 keeps one character to a byte, so that RE2 and `re` agree on offsets.
    view = data.decode("latin-1")
    if "[redacted:" in view:
        view = regex(_MARKER).sub(lambda marker: "\xff" * len(marker[0]), view)
        data = view.encode("latin-1")
    return [found for rank in ranks for found in _find(rank, data, view)]


def _find(rank: int, data: bytes, view: str) -> Iterator[_Found]:
    rule = RULES[rank]
    if rule.proof is Proof.NEARBY and not may_speak_of_a_secret(view):
        return
    cues, position = _cue(rank), 0
    last, reader = cues.groups, regex(rule.value or _VALUE)
    while cue := cues.search(data, position):
        (cue_start, cue_end), start = cue.span(), cue.start(last)
        position = max(start, cue_start + 1, cue_end - _RESCAN)
        if not (read := reader.match(view, start)):
            continue
        start, end = read.span(read.lastindex or 0)
        text, quoted = view[start:end], read.lastindex == 2
        if not quoted:
            # Punctuation at the end closes the sentence or the call around the value.
            text = text.rstrip(".,:;)]}>")
        lead = view[max(0, cue_start - 40) : start]
        value = Value(text, quoted, lead, ends_line=view[end : end + 1] in "\r\n")
        if rule.proof is Proof.NAMED:
            kind = judge_named(value, link_size=start - cue.end(1))
        elif rule.proof is Proof.NEARBY:
            kind = judge_nearby(text, view[max(0, start - 160) : start], view[end : end + 60])
        else:
            kind = judge(value, rule)
        if kind:
            yield _Found(start, rank, start + len(text), kind)
        position = max(position, end if kind else end - _RESCAN)


def _whole_lines(data: bytes, found: list[_Found]) -> list[_Found]:
    """A line that is still giving up secrets on the last pass may hold more, so all of it goes."""
    lines, end = [], 0
    for each in sorted(found):
        if each.end > end:
            start = data.rfind(b"\n", end, each.start) + 1 or end
            end = stop if (stop := data.find(b"\n", each.end)) >= 0 else len(data)
            lines.append(each._replace(start=start, end=end))
    return lines


def _replace(data: bytes, found: list[_Found]) -> bytes:
    pieces, done = [], 0
    for start, _, end, kind in sorted(found):
        if start >= done:
            pieces += [data[done:start], f"[redacted:{kind}]".encode()]
        done = max(done, end)
    return b"".join([*pieces, data[done:]])
