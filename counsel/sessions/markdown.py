"""A session as a Markdown document, in which log text can only be text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from counsel.core.patterns import regex
from counsel.core.settings import Settings
from counsel.core.text import count, inert, one_line
from counsel.sessions.detail import SessionDetail, session_detail
from counsel.sessions.events import EventItem, ending, gist, list_events, result_of, speaker
from counsel.store.connection import Store
from counsel.usage.figures import cost, duration

_MARKUP = regex(
    r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    r"|(?:(?<=^\d)|(?<=^\d\d)|(?<=\d\d\d))[.)](?= )"
)


def session_markdown(
    db: Store, settings: Settings, given: str, *, events: bool = True, full: bool = False
) -> str:
    detail = session_detail(db, settings, given)
    blocks, whole = list(_summary(detail)), settings if full else None
    if events and (log := list_events(db, detail.id, limit=None, whole=whole).events):
        blocks += ["## Log", *(block for event in log for block in _event(event))]
    return inert("\n\n".join(blocks)) + "\n"


def _summary(detail: SessionDetail) -> Iterator[str]:
    totals = detail.totals
    yield f"# {plain(detail.title or detail.id)}"
    yield from map(plain, filter(None, [detail.written_recap, detail.recap]))
    about = {
        "Session": detail.id,
        "Agent": detail.agent,
        "User": detail.user,
        "Project": detail.project,
        "Branch": detail.branch,
        "Topic": detail.topic,
        "Time": f"{detail.started} to {detail.ended}, active for {duration(totals.active_seconds)}",
        "Work": f"{count(totals.prompts, 'prompt')}, {count(totals.calls, 'call')}",
        "Cost": totals.requests and cost(totals),
        "Skills": ", ".join(detail.skills),
        "Slash commands": ", ".join(use.name for use in detail.slash_commands),
        "MCP tools": ", ".join(use.name for use in detail.mcp_tools),
    }
    yield "\n".join(f"- **{name}:** {plain(value)}" for name, value in about.items() if value)
    yield from _table(
        "Models",
        ["Model", "Input", "Output", "Cache write", "Cache read", "Cost"],
        [(m.key, m.input, m.output, m.cache_write, m.cache_read, cost(m)) for m in detail.by_model],
    )
    yield from _table(
        "Phases",
        ["Phase", "Started", "Calls", "Failed", "Files"],
        [(p.name, p.started, p.calls, p.failures, ", ".join(p.files)) for p in detail.phases],
    )
    yield from _table(
        "Files",
        ["File", "Reads", "Writes", "Labels", "Worked on with"],
        [
            (f.path, f.reads, f.writes, ", ".join(f.labels), ", ".join(f.worked_with))
            for f in detail.files
        ],
    )
    yield from _table(
        "Subagents",
        ["Subagent", "Task", "Calls", "Cost", "Report"],
        [
            (s.id, task.title, *(("", "") if n else (s.totals.calls, cost(s.totals))), task.report)
            for s in detail.subagents
            for n, task in enumerate(s.tasks)
        ],
    )
    friction = [(str(friction.event), friction.text) for friction in detail.friction]
    yield from _table("Friction", ["Event", "What happened"], friction)
    if detail.findings:
        yield from ["## Findings", *(plain(finding.text) for finding in detail.findings)]
    if detail.resume:
        yield from ["## Resume", _fenced(detail.resume, "sh")]


def _event(event: EventItem) -> Iterator[str]:
    notes = [event.at, f"event {event.id}", event.actor and f"subagent {event.actor}"]
    notes.append(ending(event))
    yield f"**{plain(speaker(event))}** ({plain(', '.join(filter(None, notes)))})"
    yield from (_fenced(text) for text in (gist(event), result_of(event)) if text)
    if event.diff:
        yield _fenced(event.diff, "diff")
    if event.why_cut:
        yield f"*{plain(event.why_cut)}*"


def _table(title: str, heads: list[str], rows: Sequence[Iterable[object]]) -> Iterator[str]:
    if rows:
        lines = [heads, ["---"] * len(heads), *([plain(cell) for cell in row] for row in rows)]
        yield f"## {title}"
        yield "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain(value: object) -> str:
    text = f"{value:,}" if isinstance(value, int) else one_line(inert(str(value)), 2000)
    return _MARKUP.sub(r"\\\g<0>", text)


def _fenced(text: str, language: str = "text") -> str:
    text = inert(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def code(text: str) -> str:
    """One line of it."""
    return f"`{one_line(inert(text)).replace('`', chr(39))}`"
