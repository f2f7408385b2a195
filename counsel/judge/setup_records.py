"""The setup as the judge first reads it: the instructions whole, and an index of the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from counsel.core import clock
from counsel.core.documents import front_matter
from counsel.core.matching.commands import LOOKS, main_step, stem
from counsel.core.projects import project_name
from counsel.core.text import one_line
from counsel.judge.messages import Record, bytes_in, size_of
from counsel.judge.tools import fitted
from counsel.judge.view import View
from counsel.setup.project import SetupFile
from counsel.store import judging

_OWN_TOOLS = ("Read", "Edit", "Write", "Bash", "Grep", "Glob")
_FOR_EVERY_PROJECT = (
    "is applied in every project, and replaces the like advice of each. It is only for what is "
    "about the person or their machine and shows in several projects, in one lead or in several."
)


def heading(view: View) -> Record:
    sessions = [view.facts.sessions[session] for session in view.sessions]
    own = [f.name for f in view.files if f.kind == "instructions" and f.text.strip()]
    usual = f"the language of {own[0]}" if own else "the language that the person types in"
    pooled: Record = {} if view.project else {"advice_here": _FOR_EVERY_PROJECT}
    return {
        "project": project_name(view.project) or "every project of this person's",
        **pooled,
        "agents": view.agents,
        "sessions": len(sessions),
        "checkouts": len({session.root for session in sessions}),
        "from": clock.day(sessions[0].started),
        "to": clock.day(max(session.ended for session in sessions)),
        "write_in": view.language or usual,
    } | ({} if own else {"note": "there is no instruction file"})


def instructions(view: View, room: int) -> Iterator[Record]:
    """Those that are loaded come first. One that does not fit ends at a line, and says so."""
    readers = set(view.agents)
    files = [file for file in view.files if file.kind == "instructions"]
    for file in sorted(files, key=lambda f: (not f.readers & readers, bytes_in(f.text))):
        head: Record = {"file": file.name, "changed": _changed(view, file)}
        if file.logged:
            head["note"] = "not on this machine now; this is how a log last showed it"
        if not (is_loaded := bool(file.readers & readers)):
            head["note"] = "the agent in these sessions does not load it"
        elif note := file.note_for(readers):
            head["note"] = "; ".join(filter(None, (str(head.get("note", "")), note)))
        lines, more = fitted(file.lines, room if is_loaded else min(room, 1500))
        head |= {"parts": list(_dated(view, file, lines))}
        yield head | ({"more": f"read it from start={len(lines) + 1}"} if more else {})
        room -= size_of([head])


def _changed(view: View, file: SetupFile) -> str:
    return clock.day(min(view.facts.setup.changed[file.name], clock.now()))


def _dated(view: View, file: SetupFile, lines: list[str]) -> Iterator[Record]:
    """Runs of lines, each with the day since which it has stood. Older ones run together."""
    start = view.facts.sessions[view.sessions[0]].started
    own = (rule for rule in view.facts.setup.rules if rule.file == file.path)
    dates = {rule.line: clock.day(rule.since) if rule.since > start else "" for rule in own}
    day = ""
    numbered = [(day := dates.get(n, day), n, line) for n, line in enumerate(lines, 1)]
    for since, group in groupby(numbered, key=lambda each: each[0]):
        run = list(group)
        part: Record = {"line": run[0][1], "text": "\n".join(line for _, _, line in run)}
        yield part | ({"since": since} if since else {})


def index(view: View, room: int) -> list[Record]:
    """All else that steers the agent, and what is run here. The most telling parts come first."""
    records = [*_tasks(view), *_settings(view), *_usage(view)]
    kept = [record for record in records if (room := room - size_of([record])) >= 0]
    uses = _uses(view)
    others = [f for f in view.files if f.kind in ("command", "skill", "subagent", "memory", "hook")]
    others.sort(
        key=lambda f: (-uses[f.title], f.kind not in ("hook", "memory"), not f.is_the_projects)
    )
    entries, more = fitted((_entry(view, file, uses[file.title]) for file in others), room)
    return kept + [{"other_setup_files": entries + [f"{more} more"] * bool(more)}] * bool(others)


def _entry(view: View, file: SetupFile, uses: int) -> str:
    about = front_matter(file.text[:3000]).get("description") or re.sub(r"\A#!.*", "", file.text)
    used = f", used in {uses} sessions" if file.kind in ("command", "skill") else ""
    return f"{file.name} ({_changed(view, file)}{used}): {one_line(str(about).lstrip('-# '), 90)}"


def _tasks(view: View) -> Iterator[Record]:
    setup, names = view.facts.setup, {file.name for file in view.files}
    ci = {name: [one_line(c, 160) for c in checks[:14]] for name, checks in setup.ci.items()}
    if ci := {name: checks for name, checks in ci.items() if name in names}:
        yield {"ci": ci}
    if tasks := [task for task in setup.tasks if task.file in names][:50]:
        yield {"tasks": {t.command: one_line(t.body or " ".join(t.needs), 140) for t in tasks}}


def _settings(view: View) -> Iterator[Record]:
    for file in view.files:
        if file.kind == "settings" and (found := settings_of(file, 20)):
            yield {"file": file.name, "changed": _changed(view, file)} | found


def settings_of(file: SetupFile, most: int = 200) -> Record:
    config = file.config
    fields = {
        "hooks": [f"{h.event} [{h.matcher}] {one_line(h.command, 8 * most)}" for h in config.hooks],
        **{kind: rules[:most] for kind, rules in config.permissions.items()},
        "env": sorted(config.env),
        "mcp_servers": sorted(config.servers),
        "sandbox": config.sandbox,
    }
    return {name: value for name, value in fields.items() if value}


def _uses(view: View) -> Counter[str]:
    """In how many sessions each command or skill was started."""
    started = [e for e in view.facts.turns if e.kind == "slash"]
    started += [e for e in view.facts.skill_calls if not e.error]
    own = (e for e in started if e.session in view.visible and e.text.strip())
    return Counter(
        sorted(name for _, name in {(e.session, e.text.split()[0].lstrip("/")) for e in own})
    )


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
