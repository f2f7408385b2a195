"""The judge chooses and words. Anything else that it says is dropped here."""

import re

from counsel.advice.playbook import slug
from counsel.core.redaction import redact
from counsel.core.suggestions import Remedy
from counsel.core.text import inert
from counsel.judge.schema import Fix

_LONGEST = {"rule": 700, "stop_guard": 700, "note": 900, "skill": 2500, "subagent": 2500}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TALLY = re.compile(
    r"(?:\d+|three|four|five|six|seven|eight|nine|ten|dozens?|hundreds)(?: of)?(?: [a-z]+)? "
    r"(?:times|sessions|occasions|turns|prompts|hours|minutes|days)\b|\d ?%|\$\d",
    re.IGNORECASE,
)
_CODE = re.compile(r"```\w*(.*?)```|`([^`]+)`", re.DOTALL)
_ADDRESS = re.compile(r"\w+://[^\s`\"')]+|(?<![\w.>*])(?:~|\.\.)?/[\w.-]+/[\w./-]+")
_CODE_WORD = re.compile(r"[A-Za-z][\w-]*")
_PLACEHOLDER = re.compile(r"<[^>]*>|\b[A-Z_]{1,12}\b")
_PIPED_TO_SHELL = re.compile(r"\|\s*(?:sudo\s+)?(?:ba|z)?sh\b|dangerously|bypassPermissions", re.I)
# Everyday words of commands that change nothing, and of the agent's own features.
_EVERYDAY = frozenset(
    _CODE_WORD.findall(
        "git status diff log show stat staged cached oneline name-only branch worktree list add "
        "commit gh pr run issue view checks log-failed comments grep ls cat head tail claude "
        "md agents review plan clear compact"
    )
)


def plain(text: str, limit: int) -> str:
    return " ".join(inert(redact(text)).split())[:limit]


def sentence(text: str, cited: str, shown: str) -> str:
    """The judge's sentence, or "" when it counts, or gives a figure that its evidence lacks."""
    text = plain(text, 320)
    tallies = (tally[0] for tally in _TALLY.finditer(text))
    numbers = set(_NUMBER.findall(text)) <= set(_NUMBER.findall(cited))
    return text if numbers and all(t in cited for t in tallies) and _grounded(text, shown) else ""


def remedy(fix: Fix, shown: str) -> Remedy | None:
    """None for a remedy that brings in a command, path or address that the digest lacks."""
    text = inert(redact(fix.text)).strip()
    if fix.kind in ("rule", "stop_guard"):
        text = " ".join(text.split())
    summary = plain(fix.use_when, 300)
    if not text or len(text) > _LONGEST[fix.kind] or not _grounded(f"{text}\n{summary}", shown):
        return None
    if fix.kind not in ("skill", "subagent"):
        return Remedy(fix.kind, text)
    return Remedy(fix.kind, text, slug(fix.name), summary) if slug(fix.name) and summary else None


def _grounded(text: str, shown: str) -> bool:
    shown = shown.replace("\\u0040", "@").lower()
    if _PIPED_TO_SHELL.search(text):
        return False
    if any(address.rstrip(".,").lower() not in shown for address in _ADDRESS.findall(text)):
        return False
    code = _PLACEHOLDER.sub("", " ".join(block or span for block, span in _CODE.findall(text)))
    return all(word in _EVERYDAY or word in shown for word in _CODE_WORD.findall(code.lower()))
