"""counsel's status line in Claude Code's settings, below the user's own if they have one."""

import re
import shlex

from counsel.core.patterns import regex
from counsel.core.shells import git_bash
from counsel.remedies.files.agent_settings import Json, JsonChange, parsed, untouched
from counsel.remedies.hook_command import WINDOWS_ENDING

_KEY = "statusLine"
# Theirs runs first, in the same shell and on the same input, and outlives counsel.
_FEED = """printf '%s\\n' "$counsel_input" | """
_BEFORE = f"""counsel_input=$(cat); counsel_above=$({_FEED}eval """
_BETWEEN = f"""); printf '%s\\n' "$counsel_above"; {_FEED}"""
_AFTER = " 2>/dev/null || true"
_SHARED = regex(f"{re.escape(_BEFORE)}(.*){re.escape(_BETWEEN)}.*{re.escape(_AFTER)}", re.S)
# With no Git Bash, Claude Code uses PowerShell. Only a new one can give theirs the input again.
_PS_BEFORE = (
    "$counsel_input = [IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd(); "
    "$OutputEncoding = [Text.UTF8Encoding]::new(); "
    "$counsel_input | & (Get-Process -Id $PID).Path -NoProfile -OutputFormat Text -EncodedCommand "
    "([Convert]::ToBase64String([Text.Encoding]::Unicode.GetBytes('"
)
_PS_BETWEEN = "'))); ''; $counsel_input | "
_PS_SHARED = regex(f"{re.escape(_PS_BEFORE)}(.*){re.escape(_PS_BETWEEN)}.*", re.S)
_PS_QUOTE = "['‘’‚‛]"
_WINDOWS_WORD = r"""(?:[^\s'"|;&$()`]|'[^']*'|"[^"]*")+"""
_ALONE_ON_WINDOWS = regex(rf"{_WINDOWS_WORD}(?: {_WINDOWS_WORD}){{6}}{re.escape(WINDOWS_ENDING)}")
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
    if shared := _PS_SHARED.fullmatch(command):
        return re.sub(rf"({_PS_QUOTE})\1", r"\1", shared[1])
    is_alone = _ALONE.fullmatch(command) or _ALONE_ON_WINDOWS.fullmatch(command)
    return "" if is_alone and _MENTION.search(command) else command


def _below(theirs: str, ours: str) -> str:
    if ours.endswith(WINDOWS_ENDING) and not git_bash():
        doubled = re.sub(_PS_QUOTE, r"\g<0>\g<0>", theirs)
        return f"{_PS_BEFORE}{doubled}{_PS_BETWEEN}{ours}"
    return f"{_BEFORE}{shlex.quote(theirs)}{_BETWEEN}{ours}{_AFTER}"


def is_ours_in(path: str, text: str | None) -> bool:
    """Whether these settings run counsel's, by itself or from the user's own."""
    return bool(_MENTION.search(_command_in(parsed(path, text))))


def _command_in(settings: Json) -> str:
    entry = settings.get(_KEY)
    command = entry.get("command") if isinstance(entry, dict) else None
    return command if isinstance(command, str) else ""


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
            settings[_KEY] = entry | {"command": _below(own, self.command) if own else self.command}

    def _remove(self, settings: Json) -> None:
        if (own := _theirs(command := _command_in(settings))) != command:
            if own:
                settings[_KEY]["command"] = own
            else:
                del settings[_KEY]
