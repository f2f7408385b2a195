"""Tools over terminal recordings."""

from typing import Annotated

from pydantic import Field

from counsel.core import clock
from counsel.core.text import one_line
from counsel.mcp.access import MOST_ROWS, Access, EventId, Limit, Offset, page, text_page
from counsel.mcp.history import SessionId
from counsel.mcp.tools import Answer, Tool
from counsel.sessions.markdown import session_markdown as as_markdown
from counsel.store import terminal
from counsel.store.connection import Store
from counsel.terminal import recordings

_MOST_TAIL_LINES, _LONGEST_TAIL = 20, 1500
Lines = Annotated[int, Field(ge=0, le=10**9, description="Give only the last so many lines.")]


def terminal_status(db: Store, access: Access) -> Answer:
    """Whether the user's terminal is being recorded, what is running in it, and what ran last."""
    status = recordings.status_of(db, _wanted(access))
    return {name: status[name] for name in ("open_shells", "commands", "failed", "problem")} | {
        "running": [_row(db, access, command) for command in status["running"]],
        "last": status["last_command"] and _row(db, access, status["last_command"]),
        "hint": None if status["open_shells"] else "The user can record with `counsel shell`.",
    }


def recent_commands(
    db: Store,
    access: Access,
    failed: bool = False,
    containing: Annotated[str | None, Field(description="Text in the command line.")] = None,
    tail: Annotated[int, Field(ge=0, description="Last lines of each output; at most 20.")] = 0,
    limit: Limit = 10,
    offset: Offset = 0,
) -> Answer:
    """Commands that the user ran in their own terminal, the newest first, with summaries and no
    output. Look here before asking them to paste any. Read one with `command_output`."""
    recordings.open_shells(db)
    limit = min(limit, MOST_ROWS)
    wanted = _wanted(access)._replace(failed=failed, containing=containing)
    commands, rows = terminal.recent_commands(db, wanted, offset + limit + 1)[offset:], []
    for command in commands[:limit]:
        output = terminal.output_of(db, command.id) or "" if tail else ""
        last = recordings.last_lines(output, min(tail, _MOST_TAIL_LINES))[-_LONGEST_TAIL:]
        summaries = {"summary": command.summary, "model_summary": command.model_summary}
        rows.append(_row(db, access, command) | summaries | {"tail": last})
    return page("commands", rows, offset, len(commands) > limit)


def command_output(
    db: Store,
    access: Access,
    id: EventId,
    tail: Lines = 0,
    grep: Annotated[str | None, Field(description="Give only lines with this text.")] = None,
    offset: Offset = 0,
) -> Answer:
    """The whole output of a command from `recent_commands`, a page at a time, secrets removed."""
    command, output = recordings.found(db, id, _wanted(access), "Take one from `recent_commands`.")
    if grep:
        lines, wanted = enumerate(output.split("\n"), 1), grep.casefold()
        output = "\n".join(f"{n}: {line}" for n, line in lines if wanted in line.casefold())
    output = recordings.last_lines(output, tail) if tail else output
    return _row(db, access, command) | text_page(output, offset)


def session_markdown(db: Store, access: Access, session: SessionId, offset: Offset = 0) -> Answer:
    """A terminal's or an agent's session as a Markdown document, a page at a time."""
    return text_page(as_markdown(db, access.settings, access.session(db, session).id), offset)


def _wanted(access: Access) -> terminal.Wanted:
    return terminal.Wanted(access.project, for_agent=True)


def _row(db: Store, access: Access, command: terminal.TerminalCommand) -> Answer:
    return {
        "id": command.id,
        "command": one_line(command.text, 300),
        "state": command.state,
        "exit_code": command.exit_code,
        "error": one_line(command.error),
        "at": clock.iso(command.at),
        "took": command.took,
        "cwd": command.cwd,
        "branch": command.branch,
        "output_chars": command.size,
    } | access.named(db, command.session, command.project)


TOOLS: list[Tool] = [terminal_status, recent_commands, command_output, session_markdown]
