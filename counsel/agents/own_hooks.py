"""Telling counsel's own hooks from the others that an agent runs."""

from counsel.core.patterns import regex

# Its group is the hook's action, where the command names one.
OUR_HOOK = regex(
    r"(?:counsel[/\\]hook\.py['\"]?|-m counsel hook run) ([\w-]+)|-m counsel\.capture\.cursor_hook"
)
