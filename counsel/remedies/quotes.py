"""Quotes. They always come from the store, never from the judge."""

import re
from collections.abc import Sequence

from counsel.core.events import Event
from counsel.core.projects import project_name
from counsel.core.suggestions import Evidence
from counsel.core.text import one_line

_MOST_LISTED = 20
# A commit's message says nothing of why the commit failed.
_HERE_DOCUMENT = re.compile(
    r"""["']?\$\(cat <<-?['"]?(\w+)['"]?\n.*?(?:\n\s*\1\s*\)["']?|\Z)""", re.S
)


def cited(event: Event) -> Evidence:
    return Evidence(event.id, event.session, event.at, quote(event))


def latest(events: Sequence[Event]) -> list[Evidence]:
    return [cited(event) for event in events[-_MOST_LISTED:]]


def gist(call: Event) -> str:
    """What a call was asked to do, with paths from where it ran."""
    text = call.command or f"{call.tool} {project_name(call.path) or call.text}"
    text = _HERE_DOCUMENT.sub('"…"', text).replace(" 2>&1", "")
    return text.replace(f"{call.cwd}/", "") if len(call.cwd) > 1 else text


def quote(event: Event) -> str:
    if event.leaks and (line := _around_marker(event)):
        return line
    if event.kind != "call":
        return one_line(event.text, 240)
    if event.error and event.outcome in ("ok", "failed", "denied"):
        return f"{one_line(gist(event), 110)} → {one_line(event.error, 130)}"
    ended = f" → {event.outcome}" if event.outcome not in ("", "ok") else ""
    return one_line(gist(event), 200) + ended


def _around_marker(event: Event) -> str:
    marker = f"[redacted:{event.leaks.split()[0]}]"
    for text in (event.text, event.output):
        before, found, after = text.partition(marker)
        if found:
            return one_line(before[-70:].rpartition("\n")[2] + marker + after.partition("\n")[0])
    return ""
