"""One session, and its events, as text."""

from collections.abc import Sequence
from textwrap import fill, indent
from typing import TYPE_CHECKING

import click

from counsel.cli.output import fitted
from counsel.cli.tables import Column, line, local, painted, resume_lines, table, terminal_width
from counsel.core.paths import shown
from counsel.core.text import compact, count
from counsel.core.wrapping import clipped, screen_width
from counsel.sessions.detail import SessionDetail
from counsel.sessions.project_names import file_names
from counsel.sessions.story import Use
from counsel.usage.figures import cost, duration

if TYPE_CHECKING:
    from counsel.sessions.events import EventItem, EventPage

_ROWS = 12
_FEW_LINES = 4  # of each sign, in a list of events
_TAG = 6  # the last characters of a subagent's id, since Codex's start with the time


def print_detail(detail: SessionDetail, full: bool) -> None:
    width = min(terminal_width(), 100)
    line(fill(clipped(detail.title or detail.id, 300), width), "bold")
    for recap in filter(None, [detail.written_recap, detail.recap]):
        line(fill(recap, width))
    line()
    table([Column("", color="dim"), Column("", shrinks=True, overflows=True)], _facts(detail))
    most = None if full else _ROWS
    _models(detail)
    _phases(detail, most)
    _files(detail, most)
    _subagents(detail, most)
    columns = [Column("Friction", shrinks=not full), Column("Event", right=True, color="cyan")]
    _section(columns, [[friction.text, str(friction.event)] for friction in detail.friction], most)
    if detail.friction:
        line(f"See one with: counsel show {detail.short_id} --around EVENT", "dim")
    for finding in detail.findings:
        line(f"\n{fill(finding.text, width)}", "yellow")
    if detail.resume:
        line("\nResume", "dim")
        line("\n".join(resume_lines(detail.resume)))


def _facts(detail: SessionDetail) -> list[tuple[str, str]]:
    totals, counts = detail.totals, detail.counts
    start, end = local(detail.started), local(detail.ended)
    failed = f" ({totals.failures:,} failed)" if totals.failures else ""
    branch = f" ({detail.branch})" if detail.branch else ""
    work = [
        count(totals.prompts, "prompt"),
        count(totals.calls, "call") + failed,
        count(counts.subagents, "subagent") if counts.subagents else "",
        count(counts.compactions, "compaction") if counts.compactions else "",
    ]
    facts = {
        "Session": detail.id,
        "Agent": ", run by ".join(filter(None, [detail.agent, detail.user])),
        "Project": shown(detail.project) + branch,
        "Topic": detail.topic or "",
        "Time": f"{start} to {end.removeprefix(start[:11])}, "
        f"active for {duration(totals.active_seconds)}",
        "Work": ", ".join(filter(None, work)),
        "Actions": ", ".join(f"{times:,} {action}" for action, times in counts.actions.items()),
        "Cost": f"{cost(totals)} for {compact(totals.tokens)} tokens" if totals.requests else "",
        "Skills": _used(detail.skill_uses),
        "Commands": _used(detail.slash_commands),
        "MCP tools": _used(detail.mcp_tools).replace("mcp__", ""),
    }
    return [(name, fact) for name, fact in facts.items() if fact]


def _used(uses: list[Use]) -> str:
    return ", ".join(f"{use.name} ×{use.uses}" if use.uses > 1 else use.name for use in uses)


def _models(detail: SessionDetail) -> None:
    heads = ("Input", "Output", "Cache write", "Cache read", "Cost")
    rows = [
        [m.key, *map(compact, (m.input, m.output, m.cache_write, m.cache_read)), cost(m)]
        for m in detail.by_model
    ]
    _section([Column("Model", shrinks=True), *(Column(head, right=True) for head in heads)], rows)


def _phases(detail: SessionDetail, most: int | None) -> None:
    columns = [
        Column("Phase"),
        Column("At"),
        Column("Active", right=True),
        Column("Calls", right=True),
        Column("Failed", right=True, color="red"),
        Column("Event", right=True, color="cyan"),
        Column("Files", shrinks=True),
    ]
    is_one_day = local(detail.started)[:10] == local(detail.ended)[:10]
    rows = [
        [
            phase.name,
            local(phase.started)[11 if is_one_day else 5 :],
            duration(phase.active_seconds),
            f"{phase.calls:,}",
            str(phase.failures or ""),
            str(phase.first_event),
            ", ".join(file_names(phase.files)),
        ]
        for phase in detail.phases
    ]
    _section(columns, rows, most)


def _files(detail: SessionDetail, most: int | None) -> None:
    columns = [
        Column("File", shrinks=most is not None, keeps_end=True),
        Column("Reads", right=True, spare=1),
        Column("Writes", right=True, spare=1),
        Column("Labels", shrinks=True, overflows=True),
    ]
    rows = [
        [shown(f.path), str(f.reads or ""), str(f.writes or ""), ", ".join(f.labels)]
        for f in detail.files
    ]
    _section(columns, rows, most)
    columns = [
        Column("Worked on together", shrinks=True, keeps_end=True),
        Column("", shrinks=True, keeps_end=True),
        Column("Times", right=True),
    ]
    links = detail.links[: most and most // 3]
    _section(columns, [[shown(link.one), shown(link.other), str(link.times)] for link in links])


def _subagents(detail: SessionDetail, most: int | None) -> None:
    columns = [
        Column("Subagent", color="cyan"),
        Column("Call", right=True, color="cyan", spare=1),
        Column("Calls", right=True, spare=2),
        Column("Cost", right=True),
        Column("Task", shrinks=True),
        Column("Report", shrinks=True),
    ]
    rows = [
        [
            s.id[-_TAG:],
            str(task.call or ""),
            f"{s.totals.calls:,}" if s.events and not place else "",
            "" if place else cost(s.totals),
            task.title,
            task.report,
        ]
        for s in detail.subagents
        for place, task in enumerate(s.tasks)
    ]
    _section(columns, rows, most)
    if rows:
        line(f"Follow one with: counsel show {detail.short_id} --subagent ID", "dim")


def _section(columns: list[Column], rows: Sequence[list[str]], most: int | None = None) -> None:
    if rows:
        line()
        table(columns, rows[:most])
    if most and len(rows) > most:
        line(f"… and {len(rows) - most:,} more. Add --full to see all.", "dim")


def print_events(page: "EventPage", chosen: int | None, full: bool) -> None:
    """The chosen event, and what was said, are shown whole."""
    day, lines, room = "", [], max(40, terminal_width() - 36)
    for event in page.events:
        today, _, time = local(event.at).partition(" ")
        if today != day:
            lines.append(painted(day := today, "bold"))
        mark = "▶" if event.id == chosen else " "
        whole = full or event.id == chosen or event.kind != "call"
        head = painted(f"{mark}{event.id:>7} {time} ", "dim")
        lines.append(head + _event(event, None if whole else room))
        if event.why_cut or (whole and event.cut):
            why = event.why_cut or "Add --full to read the rest from the log."
            lines.append(painted(indent(fill(why, room), " " * 17), "dim"))
    if not page.events:
        lines.append(f"No events to show ({page.total:,} in all).")
    elif len(page.events) < page.total:
        last = page.offset + len(page.events)
        lines.append(painted(f"{page.offset + 1:,} to {last:,} of {page.total:,} events.", "dim"))
    click.echo("\n".join(lines))


def _event(event: "EventItem", room: int | None) -> str:
    from counsel.sessions.events import ending, gist, result_of, speaker

    who = clipped(speaker(event), 60)
    if event.actor:
        who = f"↳ {clipped(event.actor[-_TAG:], _TAG)} {who}"
    color = "green" if who.startswith("you") else "cyan" if event.kind == "call" else "magenta"
    outcome = f" [{ending(event)}]" if ending(event) else ""
    tone = "dim" if event.outcome == "ok" else "red"
    text, result = gist(event), result_of(event)
    if room:
        text, result = clipped(text, room), clipped(event.error, room)
    width = max(20, screen_width() - 17)
    text = fitted(f"{who}{outcome} {text}", width).removeprefix(who + outcome).removeprefix(" ")
    result = fitted(result, width)
    # Further lines are indented, so that log text cannot pass for an event.
    first, _, rest = painted(text).partition("\n")
    parts = [f"{painted(who, color)}{painted(outcome, tone)} {first}".rstrip()]
    if rest:
        parts.append(indent(rest, " " * 17))
    parts += _changes(event.diff, room)
    if result:
        parts.append(painted(indent(result, " " * 17), tone))
    return "\n".join(parts)


def _changes(diff: str, room: int | None) -> list[str]:
    lines = diff.splitlines()
    if room:
        removed, added = ([line for line in lines if line[:1] == sign] for sign in "-+")
        if len(lines) > 2 * _FEW_LINES:
            lines = [*removed[:_FEW_LINES], *added[:_FEW_LINES], "… Add --full for more lines."]
        lines = [line if len(line) <= room else f"{line[: room - 1]}…" for line in lines]
    colors = {"-": "red", "+": "green"}
    return [" " * 17 + painted(line, colors.get(line[:1], "dim")) for line in lines]
