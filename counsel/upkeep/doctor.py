"""Testing the whole path from logs to hooks. No check spends anything or stops the others."""

import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from counsel.advice import ledger
from counsel.agents.registry import CLIENTS, agent_name
from counsel.capture.logs import find_logs, log_folders
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.documents import data_in
from counsel.core.errors import CounselError
from counsel.core.guards import GUARDS
from counsel.core.paths import settings_file, shown, state_dir
from counsel.core.settings import Settings, load_settings
from counsel.core.shims import startable
from counsel.core.suggestions import Suggestion
from counsel.core.text import count, one_line
from counsel.judge.choice import Seat, absence, seats
from counsel.llm.models import has_local_model
from counsel.remedies import agent_hooks as hooks
from counsel.remedies import applied
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Hooks, action_with_dialect, our_handlers
from counsel.remedies.files.agent_settings import parsed as read_settings_file
from counsel.remedies.hook_command import command_for
from counsel.store import sources, upkeep
from counsel.store.connection import FILE_NAME, Store, explained
from counsel.sweep.pipeline import LAST_ERROR
from counsel.terminal.presence import last_problem
from counsel.upkeep.hook_runs import hook_failure, status_line_failure
from counsel.upkeep.parts import PLUGIN_ID, Part, commands_to_remove_plugin, has_plugin, parts_of
from counsel.upkeep.store_opening import ready_store

_LOGIN_SECONDS = 30
_REINSTALL = "Install counsel again, in a folder with a plain name, and run counsel setup."


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str
    fix: str = ""  # for one that passed, something optional


def examine() -> Iterator[Check]:
    settings, db = None, None

    def read_settings() -> Iterator[Check]:
        nonlocal settings
        loaded = load_settings()
        log_folders(loaded)  # It checks the agents' names.
        settings, file = loaded, settings_file()
        yield Check("settings", True, shown(file) if file.exists() else "the defaults")

    def read_store() -> Iterator[Check]:
        nonlocal db
        opened = ready_store()
        yield (check := _store(opened))
        db = opened if check.passed else None

    yield from _guarded("settings", read_settings)
    yield from _guarded("store", read_store)
    # Without the settings, a sync could record a project that they exclude.
    if settings:
        yield from _guarded("logs", partial(_logs, db, settings))
        yield from _guarded("judge", partial(_judge, settings))
    for agent in hooks.installed_agents():
        yield from _guarded(f"hooks: {agent}", partial(_hooks, agent))
        for part in parts_of(agent, state_dir()):
            if part.name != "hooks":
                yield from _guarded(f"{part.name}: {agent}", partial(_part, part))
    if db:
        yield from _guarded("guards", partial(_guards, db, settings))
        yield from _guarded("background", partial(_background, db))
    if problem := last_problem(clock.now() - clock.DAY):
        yield Check(
            "terminal", False, problem, "Mend that. This clears a day after it last happens."
        )


def _guarded(name: str, checks: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from checks()
    except CounselError as error:
        yield Check(name, False, error.message, error.hint)
    except sqlite3.DatabaseError as error:
        yield Check(name, False, explained(error).message, explained(error).hint)
    except OSError as error:
        yield Check(name, False, str(error), "Check that file's owner and permissions.")


def _store(db: Store) -> Check:
    file = db.folder / FILE_NAME
    if damage := upkeep.damage(db):
        fix = f"Restore a backup, or salvage it with `sqlite3 {shown(file)} .recover`."
        return Check("store", False, f"{shown(file)} is damaged: {one_line(damage[0])}", fix)
    upkeep.try_writing(db)
    if os.name == "posix" and file.stat().st_mode & 0o077:
        detail = f"other accounts may read {shown(file)}"
        return Check("store", False, detail, f"chmod 600 {shown(file)}")
    return Check("store", True, f"{shown(file)} is intact, writable and private")


def _logs(db: Store | None, settings: Settings) -> Iterator[Check]:
    folders, problems = log_folders(settings), list[str]()
    agents = [log.agent for log in find_logs(folders, problems)]
    for problem in sync(db, settings).problems if db else problems:
        yield Check("logs", False, problem, "Make it readable, or move it out of that folder.")
    for extra in settings.log_folders:
        if not os.path.isdir(os.path.expanduser(extra.path)):
            fix = f"Correct log_folders in {shown(settings_file())}."
            yield Check("logs", False, f"there is no folder {extra.path}", fix)
    sessions = upkeep.count_sessions(db) if db else 0
    if not (agents or sessions):
        places = ", ".join(shown(folder.path) for folder in folders)
        moved = ", ".join(name for client in CLIENTS.values() for name in client.variables)
        fix = f"Run an agent once, or set {moved} or log_folders."
        yield Check("logs", False, f"none in {places}", fix)
        return
    facts = [count(agents.count(agent), f"{agent} log") for agent in dict.fromkeys(agents)]
    if db:
        facts.append(f"{count(sessions, 'session')} on record")
    if db and (skipped := sources.skipped_lines(db)):
        facts.append(f"{count(skipped, 'unreadable line')} skipped")
    yield Check("logs", True, ", ".join(facts))


def _judge(settings: Settings) -> Iterator[Check]:
    local_only = f'set judge = "off" in {shown(settings_file())} for local findings only.'
    if settings.judge == "off":
        yield Check("judge", True, "switched off, so findings are local")
    elif settings.judge == "local" and not has_local_model(settings):
        fix = f"Set one up with `counsel llm`, or {local_only}"
        yield Check("judge", False, "there is no local model", fix)
    elif found := seats(settings, state_dir()):
        # An installed client that is not in use is no fault, so long as another can judge.
        checks = [_seat(seat, settings) for seat in found]
        yield from [check for check in checks if check.passed] or checks
    else:
        yield Check(
            "judge", False, absence(settings), f"Install Claude Code or Codex, or {local_only}"
        )


def _seat(seat: Seat, settings: Settings) -> Check:
    if not seat.agent or settings.judge == "manual":
        return Check("judge", True, f"set to {seat.judge.name}")
    client = CLIENTS[seat.agent]
    if obstacle := seat.obstacle():
        return Check("judge", False, obstacle, "See what a report says about another judge.")
    if not client.login[0]:  # It has no command that says who is logged in.
        if seat.judge.is_logged_out():
            log_in = f"{client.program} {client.login[1]}"
            return Check("judge", False, f"{client.program} is not logged in", log_in)
        return Check("judge", True, f"{', '.join(seat.reads)} sessions go to {seat.judge.name}")
    status, log_in = (f"{client.program} {words}" for words in client.login)
    try:
        done = subprocess.run(
            startable(status.split()),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_LOGIN_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Check(
            "judge", False, f"{client.program} did not answer in {_LOGIN_SECONDS} s", status
        )
    said = data_in(".json", done.stdout)
    if done.returncode or (said and not said.get("loggedIn")):
        detail = f"`{status}` printed {one_line(done.stderr or done.stdout) or 'nothing'}"
        is_plain = said or "logged in" in done.stdout + done.stderr
        if is_plain:
            return Check("judge", False, f"{client.program} is not logged in", log_in)
        return Check("judge", False, detail, f"{client.program} update")
    sees = ", ".join(seat.reads) or "no"
    return Check(
        "judge", True, f"{client.program} is logged in and sees {sees} sessions: {seat.judge.name}"
    )


def _hooks(agent: str) -> Iterator[Check]:
    name, hooking = f"hooks: {agent}", hooks.hookings().get(agent)
    if not hooking:
        yield Check(name, True, f"{agent_name(agent)} runs none, so sweeps run only when you ask")
        return
    status = hooks.status(agent, None, state_dir())
    install = f"counsel setup --agent {agent}"
    if status.switched_off and status.events:
        yield Check(name, False, status.summary, f"Take that out of {shown(status.file)}.")
    elif status.has_session_hooks and has_plugin(agent):
        fix = f"{commands_to_remove_plugin(agent)[0]}, and then {install}"
        yield Check(name, False, "the plugin's and those of counsel setup would both fire", fix)
    elif has_plugin(agent):
        waiting = hooking.untrusted_in_plugin(PLUGIN_ID)
        yield _untrusted(agent, waiting) if waiting else _from_plugin(name)
    elif not status.has_session_hooks:
        yield Check(name, True, "not installed, so sweeps run only when you ask", install)
    elif not status.complete:
        yield Check(name, False, "they are incomplete, or run another copy of counsel", install)
    elif waiting := hooks.untrusted_events(hooking, status.file):
        yield _untrusted(agent, waiting)
    elif why := hook_failure(state_dir()):
        yield Check(name, False, f"they do not run: {why}", _REINSTALL)
    else:
        yield Check(name, True, status.summary)


def _untrusted(agent: str, events: list[str]) -> Check:
    detail = f"not trusted for {', '.join(dict.fromkeys(events))}"
    return Check(f"hooks: {agent}", False, detail, hooks.hooking_of(agent).trust_note)


def _part(part: Part) -> Iterator[Check]:
    name, again = f"{part.name}: {part.agent}", f"counsel setup --agent {part.agent}"
    present = part.to_remove(state_dir())
    if part.is_from_plugin and present:
        detail = f"the plugin and counsel setup each added the {part.label}"
        yield Check(name, False, detail, "counsel uninstall, and then counsel setup")
    elif part.is_from_plugin:
        yield _from_plugin(name)
    elif not present:
        yield Check(name, True, "not set up", again)
    elif part.to_add(state_dir()):
        detail = f"the {part.label} is incomplete, or runs another copy of counsel"
        yield Check(name, False, detail, again)
    elif part.name == "statusline" and (why := status_line_failure(state_dir())):
        yield Check(name, False, f"it does not run: {why}", _REINSTALL)
    else:
        yield Check(name, True, f"{part.label} in {shown(present[0].path)}")


def _from_plugin(name: str) -> Check:
    if shutil.which("counsel"):
        return Check(name, True, "from the plugin")
    fix = f"Add {shown(Path(sys.executable).parent)} to PATH."
    return Check(name, False, "the plugin needs counsel on PATH", fix)


def _guards(db: Store, settings: Settings | None) -> Iterator[Check]:
    """Every fix that counsel wrote, of which guards are the ones that fail without a word."""
    if settings:
        ledger.review_if_asked(db, settings)
    written = [item for item in ledger.every(db) if item.fix.files]
    faults = [check for item in written for check in _fix_faults(db, item)]
    has_hooks = any(Path(path).parent.name == GUARDS for item in written for path in item.fix.files)
    if has_hooks and (why := hook_failure(db.folder)):
        faults.append(Check("guards", False, f"their hook does not run: {why}", _REINSTALL))
    guards = sum(item.remedy.kind == "guard" for item in written)
    fixes = count(len(written), "applied fix", "applied fixes")
    detail = f"{fixes} in place, with {count(guards, 'guard')}" if written else "no fix is applied"
    yield from faults or [Check("guards", True, detail)]


def _fix_faults(db: Store, item: Suggestion) -> Iterator[Check]:
    again, name = f"counsel do {item.id}", f"fix {item.id}"
    if item.project and not os.path.isdir(item.project):
        hint = f"If you moved it, run {again} --undo there, and apply it again after a session."
        yield Check("guards", False, f"{name} is for {shown(item.project)}, which is gone", hint)
        return
    if not item.applied:
        detail = f"{name} is missing from disk (--undo would forget it)"
        yield Check("guards", False, detail, again)
        return
    if item.warning:
        yield Check("guards", False, f"{name} should not stay as it is", item.warning)
    if item.fix.obstacle:
        yield Check("guards", False, f"{name} is written, and does not run", item.fix.obstacle)
    for change in applied.changes_of(applied.writes(db, item.id), item.project):
        if isinstance(change, Hooks) and not _runs_this_counsel(db, change):
            detail = f"the hook of {name} in {shown(change.path)} runs another copy of counsel"
            yield Check("guards", False, detail, again)


def _runs_this_counsel(db: Store, change: Hooks) -> bool:
    installed = read_settings_file(change.path, edits.read(Path(change.path), change.root))["hooks"]
    return all(
        command_for(action_with_dialect(each), db.folder)
        in (handler["command"] for handler in our_handlers(installed[event]))
        for event, entries in change.events.items()
        for each in our_handlers(entries)
    )


def _background(db: Store) -> Iterator[Check]:
    if error := db.get(LAST_ERROR):
        yield Check("background", False, f"the last sweep failed: {error}", "counsel sweep")
    else:
        yield Check("background", True, "no failed sweep on record")
