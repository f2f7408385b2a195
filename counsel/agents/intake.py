"""The one step between any source and the store: redact, classify, then cut."""

from functools import lru_cache

from counsel.agents import diffs
from counsel.agents.classifying import interpret, reason_in, telling_lines
from counsel.agents.cut_texts import cut_from, original_of
from counsel.core.commits_made import announcements
from counsel.core.events import SHELL, Event, Outcome
from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.matching.failures import hook_complaints
from counsel.core.redaction import key_prints, leaks, may_leak, redact
from counsel.core.redaction.printed import without_printed
from counsel.core.text import CUT_ENDING, ends, without_escapes

# Characters kept from the start and the end.
_WORDS = (12_000, 4_000)
_COMMAND = (3_000, 1_000)
_INPUT = (300, 0)
_OUTPUT = (300, 300)
_FAILED_OUTPUT = (700, 900)
_HOOK = (1_200, 800)
_REPORT = (6_000, 2_000)
_INSTRUCTIONS = (40_000, 0)
# Nothing further than this from either end can be kept, or reveal a secret in what is.
_MARGIN = 200_000
# How far from a secret the words that reveal it can be, private keys apart.
_CONTEXT = 200


def admit(event: Event) -> Event:
    """Make a new event fit to store. A call's result follows through `settle`."""
    text = event.text
    event.size = len(text)
    if event.path:
        event.path = redacted_name(event.path)
    if not text:
        return event
    if event.tool == SHELL:
        command = _redacted(event, text)
        event.action = event.action or action_of(command)
        event.text = ends(command, *_COMMAND)
    elif event.kind == "call":
        near, missing = _near_ends(text, *_INPUT)
        event.text = ends(_redacted(event, near), *_INPUT, missing)
    elif event.kind == "hook":
        event.text = ends(_redacted(event, text), *_HOOK)
        if event.outcome in ("failed", "blocked"):
            event.error = reason_in(event)
    else:
        event.text = ends(_redacted(event, text), *_WORDS)
    event.text = cut_from(text, event.text)
    return event


def settle(event: Event, outcome: Outcome, output: str) -> Event:
    """Give an admitted call its result."""
    event.size, event.outcome, missing = len(output), outcome, 0
    printed = output
    if outcome == "ok" and event.path and event.action in ("read", "write"):
        if may_leak(output):  # A file's text is not kept, but a key in it is worth a warning.
            _redacted(event, output)
        return event
    if outcome == "ok" and event.subagent:
        event.output = cut_from(printed, ends(_redacted(event, output).strip(), *_REPORT))
        return event
    is_news = bool(announcements(event.command, output))
    is_blocked = bool(hook_complaints(event.command, output))
    if outcome == "ok" and event.action not in CHECKS and not (is_news or is_blocked):
        output, missing = _near_ends(output, *_OUTPUT)
    output = without_printed(event.command, _redacted(event, output)).strip()
    telling = telling_lines(event, output) if event.tool == SHELL and not missing else []
    is_failure = event.tool == SHELL and (outcome == "failed" or len(telling) > 1)
    kept = ends(output, *(_FAILED_OUTPUT if is_failure else _OUTPUT), missing)
    # They go between the ends, since a check's summary has to stay last.
    telling = [*telling, *announcements(event.command, output)] if is_news else telling
    lost = "".join(f"\n{line}" for line in telling if line not in kept)
    kept = kept.replace(f"{CUT_ENDING} ", f"{CUT_ENDING} {lost}\n", 1) if lost else kept
    event.output = cut_from(printed, kept)
    interpret(event)
    return event


def cut_fields(event: Event) -> list[str]:
    """Those of which the record has only a part."""
    cut = [name for name in ("text", "output") if CUT_ENDING in getattr(event, name)]
    return cut + ["diff"] * diffs.is_cut(event.diff)


def in_full(event: Event, name: str) -> str:
    """A field of an event that was read while `cuts.remembering`, redacted and not cut."""
    original = original_of(getattr(event, name))
    if name == "diff":
        return original if isinstance(original, str) else diffs.whole_diff(original)
    text = redact(without_escapes(original))
    if name == "output" and event.command:
        text = without_printed(in_full(event, "text"), text)
    return text.strip() if name == "output" else text


@lru_cache(maxsize=8192)
def redacted_name(name: str) -> str:
    """A path or an id. These repeat, so each is redacted once."""
    return redact(name[:4096])


def _near_ends(text: str, head: int, tail: int) -> tuple[str, int]:
    """Drop whole lines that are far from what will be kept, unless they may hold a key."""
    if len(text) < 1500:
        return text, 0
    start = text.find("\n", head + _CONTEXT)
    end = text.rfind("\n", 0, len(text) - tail - _CONTEXT) if tail else len(text)
    if not 0 < start < end or may_leak(text):
        return text, 0
    return text[:start] + text[end:], end - start


def keep_instructions(event: Event, text: str) -> None:
    """Keep an instruction file: the only sight of it when the project is on another machine."""
    event.output = cut_from(text, ends(_redacted(event, text), *_INSTRUCTIONS))
    event.mark("instructions")


def _redacted(event: Event, text: str) -> str:
    if len(text) > 2 * _MARGIN:
        text = f"{text[:_MARGIN]}\n{text[-_MARGIN:]}"
    # Colour codes go first, since one can sit between a secret and the word that reveals it.
    raw = without_escapes(text)
    if "[redacted:" in (text := redact(raw)) and (kinds := leaks(text)):
        event.leaks = " ".join(sorted({*event.leaks.split(), *kinds}))
        event.marks = " ".join(dict.fromkeys([*event.marks.split(), *key_prints(raw)]))
    return text
