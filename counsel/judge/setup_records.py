"""A project's setup as the judge reads it, within a given size."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from counsel.core import clock
from counsel.core.events import Event
from counsel.core.matching.commands import LOOKS, main_step, stem
from counsel.core.patterns import regex
from counsel.core.text import one_line
from counsel.judge.questions import Record, size_of
from counsel.judge.view import View
from counsel.setup.agent_config import config_in
from counsel.setup.project import SetupFile
from counsel.setup.rules import CLAUDE
from counsel.store import judging

_DESCRIPTION = regex(r"^description: *[>|\"']?-?\s*(.+)", re.MULTILINE)
_OWN_TOOLS = ("Read", "Edit", "Write", "Bash", "Grep", "Glob")
_SMALL = {"hook": 700, "memory": 1400}  # characters


def setup_records(view: View, room: int) -> list[Record]:
    """The instructions and an index come first. What room is left goes to what is used most."""
    uses = _uses(view)
    records = _within([*_usage(view), *_tasks(view), *_configuration(view)], room // 3)
    instructions = [file for file in view.files if file.kind == "instructions"]
    share = room * 2 // 5
    for place, file in enumerate(sorted(instructions, key=lambda file: len(file.text))):
        records.append(file_record(view, file, share // (len(instructions) - place)))
        share -= size_of(records[-1:])
    others = [f for f in view.files if f.kind in ("command", "skill", "subagent", "memory", "hook")]
    dead = " ".join(hook.command for hook in view.facts.setup.config.hooks if hook.cannot_fire)
    # What a dead hook would do, once mended, decides whether it should be.
    needed = {file.name for file in others if file.kind == "hook" and file.name in dead}
    others.sort(
        key=lambda f: (
            f.name not in needed,
            -uses[f.title],
            f.kind != "memory",
            not f.is_the_projects,
        )
    )
    entries = {file.name: _entry(view, file, uses[file.title]) for file in others}
    entries = dict(zip(entries, _within(list(entries.values()), room // 6), strict=False))
    left = room - size_of([*records, *entries.values()])
    for file in others:
        is_small = len(file.text) < _SMALL.get(file.kind, 0)
        is_wanted = uses[file.title] > 1 or is_small or file.name in needed
        if is_wanted and len(file.text.encode()) + 200 < left:
            entries[file.name] = file_record(view, file) | (
                {"uses": uses[file.title]} if uses[file.title] else {}
            )
            left -= size_of([entries[file.name]])
    return [*records, *entries.values()]


def _within(records: list[Record], room: int) -> list[Record]:
    return [record for record in records if (room := room - size_of([record])) >= 0]


def _entry(view: View, file: SetupFile, uses: int) -> Record:
    about = _DESCRIPTION.search(file.text[:2000])
    gist = one_line(about[1] if about else file.text.lstrip("-#! \n"), 110)
    return {"file": file.name, "not_shown": gist, "changed": _changed(view, file), "uses": uses}


def _changed(view: View, file: SetupFile) -> str:
    return clock.day(min(view.facts.setup.changed[file.name], clock.now()))


def file_record(view: View, file: SetupFile, room: int = 40_000) -> Record:
    head: Record = {"file": file.name, "kind": file.kind, "changed": _changed(view, file)}
    if file.logged:
        head["note"] = "not on this machine now; this is how a log last showed it"
    if file.kind == "settings":  # Its values can be secrets.
        return head | _settings([file])
    if file.kind == "instructions" and CLAUDE not in file.readers:
        head["note"] = "Claude Code does not load it"
        room = min(room, 3000)
    view.shown_files.add(file.name)
    lines = file.text.split("\n")
    if len(file.text.encode()) > room:
        head["cut_from_characters"] = len(file.text)
        lines = _shortened(lines, room)
    if file.kind != "instructions":
        return head | {"text": "\n".join(lines)}
    return head | {"parts": list(_dated(view, file, lines))}


def _shortened(lines: list[str], room: int) -> list[str]:
    """Long lines lose their ends first, so that every section is still there."""
    for widest in (400, 200, 120, 70, 40):
        cut = [line if len(line) <= widest else f"{line[:widest]}…" for line in lines]
        if len("\n".join(cut).encode()) <= room:
            break
    return [line for line in cut if (room := room - len(line.encode()) - 2) >= 0]


def _dated(view: View, file: SetupFile, lines: list[str]) -> Iterator[Record]:
    """Runs of lines, each with the day since which it has stood. Older ones run together."""
    start = min(view.facts.sessions[session].started for session in view.sessions)
    own = (r for r in view.facts.setup.rules if Path(r.file) == Path(file.path))
    dates = {rule.line: clock.day(rule.since) if rule.since > start else "" for rule in own}
    day = ""
    numbered = [(day := dates.get(n, day), n, line) for n, line in enumerate(lines, 1)]
    for since, group in groupby(numbered, key=lambda each: each[0]):
        run = list(group)
        part: Record = {"line": run[0][1], "text": "\n".join(line for _, _, line in run)}
        yield part | ({"since": since} if since else {})


def _tasks(view: View) -> Iterator[Record]:
    setup, names = view.facts.setup, {file.name for file in view.files}
    if ci := {
        name: [one_line(c, 160) for c in checks[:14]]
        for name, checks in setup.ci.items()
        if name in names
    }:
        yield {"ci": ci}
    if tasks := [task for task in setup.tasks if task.file in names][:60]:
        yield {"tasks": {task.command: one_line(task.body, 200) for task in tasks}}


def _configuration(view: View) -> Iterator[Record]:
    for file in view.files:
        if file.kind == "settings" and _settings([file]):
            yield file_record(view, file)


def _settings(files: list[SetupFile]) -> Record:
    config = config_in((file.name, file.text) for file in files)
    fields = {
        "hooks": [f"{h.event} [{h.matcher}] {one_line(h.command, 110)}" for h in config.hooks[:30]],
        **{kind: rules[:25] for kind, rules in config.permissions.items()},
        "env": sorted(config.env),
        "mcp_servers": sorted(config.servers),
    }
    return {name: value for name, value in fields.items() if value}


def _own(view: View, events: list[Event]) -> list[Event]:
    return [event for event in events if event.session in view.visible]


def _uses(view: View) -> Counter[str]:
    """In how many sessions each command or skill was started."""
    started = [e for e in _own(view, view.facts.turns) if e.kind == "slash"]
    started += [e for e in _own(view, view.facts.skill_calls) if not e.error]
    names = {(e.session, e.text.split()[0].lstrip("/")) for e in started if e.text.strip()}
    return Counter(sorted(name for _, name in names))


def _usage(view: View) -> Iterator[Record]:
    runs: dict[str, Counter[str]] = {}
    for command, outcome in judging.commands_in(view.facts.db, view.sessions, LOOKS):
        if step := main_step(command):
            runs.setdefault(stem(step)[:60], Counter())[outcome] += 1
    top = sorted(runs, key=lambda form: -runs[form].total())[:45]
    yield {"commands_run_ok_and_failed": {f: f"{runs[f]['ok']}/{runs[f]['failed']}" for f in top}}
    tools = judging.tools_used(view.facts.db, view.sessions)
    yield {
        "sessions_using_each_skill_or_command": dict(_uses(view).most_common(25)),
        "other_tools_used": [tool for tool in tools if tool not in _OWN_TOOLS][:25],
    }
