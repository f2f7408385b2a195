"""counsel's status line in Claude Code's settings, below the user's own if they have one."""

import re
import shlex

from counsel.core.patterns import regex
from counsel.remedies.files.agent_settings import Json, JsonChange, untouched

_KEY = "statusLine"
# Theirs runs first, in the same shell and on the same input, and outlives counsel.
_FEED = """printf '%s\\n' "$counsel_input" | """
_BEFORE = f"""counsel_input=$(cat); counsel_above=$({_FEED}eval """
_BETWEEN = f"""); printf '%s\\n' "$counsel_above"; {_FEED}"""
_AFTER = " 2>/dev/null || true"
_SHARED = regex(f"{re.escape(_BEFORE)}(.*){re.escape(_BETWEEN)}.*{re.escape(_AFTER)}", re.S)
_WORD = r"""(?:[^\s'"|;&$()`]|'[^']*'|"'")+"""
_ALONE = regex(rf"{_WORD} -I -S {_WORD} {_WORD}|counsel statusline")
_MENTION = regex(r"counsel[/\\]statusline\.py|counsel statusline")


def _theirs(command: str) -> str:
    """The user's own part of a command: all of it, unless counsel wrote it."""
    if shared := _SHARED.fullmatch(command):
        try:
            (own,) = shlex.split(shared[1])
        except ValueError:
            return command
        return own
    return "" if _MENTION.search(command) and _ALONE.fullmatch(command) else command


class StatusLine(JsonChange, frozen=True):
    command: str

    def _add(self, settings: Json) -> None:
        entry = settings.get(_KEY) or {"type": "command", "command": self.command}
        command = entry.get("command") if isinstance(entry, dict) else None
        if not (isinstance(command, str) and command.strip()):
            raise untouched(self.path, f"its {_KEY} has no command")
        own = _theirs(command)
        if not settings.get(_KEY):
            settings[_KEY] = entry
        elif not _MENTION.search(own):  # Otherwise their own script already calls ours.
            shared = f"{_BEFORE}{shlex.quote(own)}{_BETWEEN}{self.command}{_AFTER}"
            settings[_KEY] = entry | {"command": shared if own else self.command}

    def _remove(self, settings: Json) -> None:
        entry = settings.get(_KEY)
        command = entry.get("command") if isinstance(entry, dict) else None
        if isinstance(command, str) and (own := _theirs(command)) != command:
            if own:
                settings[_KEY]["command"] = own
            else:
                del settings[_KEY]
