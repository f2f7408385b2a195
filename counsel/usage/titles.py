"""What to call a session that its agent gave no title."""

import re
from collections.abc import Sequence
from itertools import takewhile

from counsel.agents.harness import own_words
from counsel.agents.slash_commands import only_steers
from counsel.core.events import Event
from counsel.core.patterns import regex
from counsel.core.wrapping import clipped

IMAGE = regex(r"\[Image[^\]\n]{0,300}\]")
_REPLY_BYTES = 16
# What a client wraps around a plan or a delegated task.
_WRAPPING = regex(
    r"\A(?:please )?implement th(?:e following|is) plan:|<(\w+_id)>[^<]*</\1>|</?\w+>|^#+ ",
    re.IGNORECASE | re.MULTILINE,
)


def opening_of(events: Sequence[Event]) -> str:
    """The first thing that was asked for. A bare slash command is only a last resort."""
    first = next(filter(_request, events), None)
    asked = _request(first) if first else ""
    if len(asked.encode()) < _REPLY_BYTES:  # Such as "approved", in answer to a command.
        earlier = takewhile(lambda event: event is not first, events)
        commands = (e.text for e in earlier if e.kind == "slash" and not only_steers(e.text))
        asked = next(commands, asked)
    return clipped(asked or (own_words(events[0].text) if events else ""), 160)


def _request(event: Event) -> str:
    if event.kind == "brief":
        return _WRAPPING.sub("", own_words(event.text)).strip().partition("\n")[0]
    is_request = event.kind == "prompt" or (event.kind == "slash" and len(event.text.split()) > 3)
    return IMAGE.sub("", event.text).strip() if is_request else ""
