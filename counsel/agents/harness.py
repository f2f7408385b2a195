"""Parting a person's words from what a client, an editor or a harness wrapped around them."""

import re

from counsel.core.patterns import regex

# Tools run one agent inside another's harness, so every agent's prompts are checked for all.
_TAGS = "|".join(
    [
        r"system[-_](?:reminder|instructions?|notification|message)",
        r"ide[-_]\w+",
        r"[\w-]+[-_](?:notification|hook)",
        r"(?:teammate|agent|cross-session)-message",
        r"(?:environment|in-app-browser|codex_internal|goal|additional)[-_]context",
        r"local-command-\w+|scheduled-task|ci-monitor-event|fork-boilerplate",
        r"(?:uploaded|attached|image)_files|additional_data|external_links|browser_instruction",
        r"user_info|user_instructions|git_status|open_and_recently_viewed_files|environment_details",
        r"recommended_plugins|turn_aborted|hook_prompt|permissions instructions|collaboration_mode",
    ]
)
# Only at the start of a line: in the middle of one, a person is talking about the tag.
_BLOCK = regex(rf"^[ \t]*<({_TAGS})(?:\s[^<>]{{0,500}})?>", re.MULTILINE)
_REQUEST = regex(r"^## My request(?: for \w+)?:[ \t]*", re.MULTILINE)
_CONTEXT = regex(
    r"# (?:Context from my IDE|Files? (?:mentioned|pasted)|In.app browser|Selected text"
    r"|(?:Diff|Browser) comments|Applications? mentioned|Response annotations|Chrome tabs)"
)
_NOTICES = (
    "[SYSTEM NOTIFICATION",
    "Another Claude session sent a message",
    "Continue from where you left off.",
    "Your tool call was malformed",
    "This session is being continued from",
    "Another language model started to solve this problem",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "Briefly inform the user about the task result",
    "# AGENTS.md instructions for ",
    "<skill>\n<name>",
    "<channel source=",
    "<command-message>",
    "<command-name>",
)
_WHOLE_NOTICES = ("Tool loaded.", "Tools loaded.", "(no content)", "No response requested.")


def own_words(text: str) -> str:
    """What the person typed; "" if they typed none of it."""
    if "<" in text:
        text = _without_blocks(text)
    if text.startswith(("# ", "## My request")) and (request := _REQUEST.search(text)):
        text = text[request.end() :].strip()
    elif _CONTEXT.match(text) and "\n## " in text:
        return ""
    return "" if text.startswith(_NOTICES) or text in _WHOLE_NOTICES else text


def _without_blocks(text: str) -> str:
    kept, position = [], 0
    while opening := _BLOCK.search(text, position):
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            break
        kept.append(text[position : opening.start()])
        position = end + len(closing)
        if text[position : position + 1] == "<":  # The next may follow on the same line.
            text, position = text[position:], 0
    return ("".join(kept) + text[position:]).strip()
