"""The slash commands that come with a client."""

from counsel.core.events import Kind

_JOINERS = str.maketrans("", "", "-_:")
# These say nothing about the work.
HOUSEKEEPING = frozenset(
    "/clear /exit /quit /resume /login /logout /status /cost /usage /config /help /model /context "  # noqa: SIM905
    "/plugin /plugins /mcp /doctor /theme /reload-plugins /effort /fast /rename /compact".split()
)
# The others ask for no work either, but typing one again and again can be friction.
STEERING = HOUSEKEEPING | frozenset(
    "/add-dir /agents /copy /export /extra-usage /hooks /ide /memory /permissions /rewind /skills "  # noqa: SIM905
    "/rate-limit-options /remote-control /stats".split()
)


def only_steers(text: str) -> bool:
    return text.startswith("/") and text.split(maxsplit=1)[0] in STEERING


def kind_of(typed: str) -> Kind:
    """For a client that logs a command as it was typed. A path has a second slash."""
    name = typed.split(maxsplit=1)[0]
    is_command = name[0] == "/" and name[1:].translate(_JOINERS).isalnum()
    return "slash" if is_command else "prompt"
