"""Where Cursor keeps things, and what it can do."""

from pathlib import Path

from counsel.agents.profile import Agent, Client
from counsel.core.paths import state_dir

SPOOL = "cursor"  # in counsel's own folder


def cursor_home() -> Path:
    return Path("~/.cursor").expanduser()


def cursor_spool() -> Path:
    """Where our hook keeps the outcomes that Cursor's transcripts lack."""
    return state_dir() / SPOOL


def _folders() -> list[Path]:
    # A project's folder holds much else, which is not worth walking at every command.
    projects = cursor_home() / "projects"
    transcripts = sorted(projects.glob("*/agent-transcripts")) if projects.is_dir() else []
    return [*(transcripts or [projects]), *filter(Path.is_dir, [cursor_spool()])]


AGENT = Agent(
    "cursor",
    "counsel.agents.cursor.reader:CursorReader",
    4,
    _folders,
    "cursor-agent --resume {id}",
    loading="counsel.agents.cursor.loading:LOADING",
    name_files=("meta.json",),
    other_name_files=lambda folders: list(cursor_home().glob("chats/*/*/meta.json")),
    skill_folders=(".cursor", ".agents"),
    client=Client(
        title="Cursor",
        program="cursor-agent",
        home=cursor_home,
        fixes="counsel.agents.cursor.fixes:FIXES",
    ),
)
