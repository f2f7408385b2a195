"""What a hook told the agent, or how it failed. A hook that did its job quietly leaves no event."""

from typing import NamedTuple

from counsel.agents.own_hooks import OUR_HOOK
from counsel.agents.reader import Reader
from counsel.core.events import Outcome, key_of
from counsel.core.patterns import regex

# How counsel's own hooks sign their words.
_OUR_WORDS = regex(r"\(counsel (?:guard|hint|hook) \d+\)")
_MOST_REMEMBERED = 50


class Feedback(NamedTuple):
    moment: str  # at which the hook ran, as "Stop" or "PostToolUse:Edit"
    outcome: Outcome  # "blocked" if it sent the agent back, "failed" if it broke, "ok" if it warned
    words: str
    command: str = ""
    exit_code: int | None = None
    waited: int = 0  # milliseconds, for one that ran out of time


def note_feedback(reader: Reader, said: Feedback) -> None:
    """A broken hook fails at every call, so what cost no time is recorded once in a session."""
    state, words = reader.state, said.words.strip()
    if OUR_HOOK.search(said.command) or _OUR_WORDS.search(words[-200:]):
        return
    identity = f"{state.actor}{said.moment.partition(':')[0]}{words[:200]}"
    if said.outcome == "blocked" or said.waited:
        identity += f"{said.command[:200]}{state.at}"
    else:
        identity += state.session
        seen = state.memory.setdefault("hooks", [])
        if (key := key_of(identity)) in seen:
            return
        seen[:] = [*seen[1 - _MOST_REMEMBERED :], key]
    text = f"[{said.command}]: {words}" if said.command else words
    details = {"outcome": said.outcome, "exit_code": said.exit_code, "millis": said.waited}
    reader.add("hook", identity, text, tool=said.moment[:100], **details)
