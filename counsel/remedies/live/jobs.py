"""Running a project's command: a formatter after an edit, or an install in a new checkout."""

import os

from counsel.core.guards import load_guards
from counsel.remedies.live.payloads import calls_in, caught, context, cwd_of, notice, start_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.remedies.live.payloads import Payload

SECONDS, _FORMAT_SECONDS = 600, 60
_SHOWN_CHARACTERS = 3000


def format_files(folder: str, payload: "Payload") -> "Payload | None":
    if not (entries := load_guards(folder, "format")):
        return None
    from counsel.core.matching.matcher import is_under
    from counsel.core.path_spellings import real_path
    from counsel.remedies.live.approval import checkout_for, refusal
    from counsel.remedies.live.copies import is_first

    paths = [real_path(c.path) for c in calls_in(payload) if os.path.isfile(c.path)]
    refused = ""
    for entry in entries:
        jobs = {
            (_with_file(entry["run"], path), root): None
            for path in paths
            if (root := checkout_for(entry, os.path.dirname(path)))
            if any(is_under(path, root, glob) for glob in entry["files"])
        }
        for each, root in jobs:
            if why := refusal(folder, "format", entry, root):
                refused = why
            elif is_first(folder, entry, payload):
                run(each, root, _FORMAT_SECONDS)
    return notice(refused)


def _with_file(command: str, path: str) -> str:
    from counsel.core.shells import POSIX, quoted, shell_for_commands

    kind, _ = shell_for_commands()
    word = quoted(path.replace(os.sep, "/") if kind == POSIX else path, kind)
    # Its own quotes would undo ours.
    return (
        command.replace('"{file}"', "{file}").replace("'{file}'", "{file}").replace("{file}", word)
    )


def prepare(folder: str, payload: "Payload") -> "Payload | None":
    if not (entries := load_guards(folder, "prepare")):
        return None
    from counsel.remedies.live.approval import checkout_for, refusal
    from counsel.remedies.live.copies import is_first

    lines, refused = [], ""
    for entry in entries:
        root = checkout_for(entry, cwd_of(payload))
        # The session's own checkout had its turn when the session started.
        is_new = "agent_id" not in payload or root != checkout_for(entry, start_of(payload))
        if not (root and is_new) or os.path.exists(os.path.join(root, entry["absent"])):
            continue
        if why := refusal(folder, "prepare", entry, root):
            refused = why
            continue
        if not is_first(folder, entry, payload):
            continue
        failure = run(entry["run"], root, SECONDS)
        ending = f"which failed:\n{failure}" if failure else "so it is ready"
        said = f"This checkout had no {entry['absent']}. `{entry['run']}` was run, {ending}"
        lines.append(caught(folder, entry, "hook", said))
    return (context(payload, lines) or {}) | (notice(refused) or {})


def run(command: str, root: str, seconds: float) -> str:
    """The end of its output if it failed or took too long. Ask `approval` first."""
    import signal
    import subprocess
    import sys
    import tempfile

    from counsel.core.processes import ProcessTree
    from counsel.core.shells import CMD, in_shell, shell_for_commands

    kind, shell = shell_for_commands()
    line = in_shell(kind, shell, _for_cmd(command) if kind == CMD else command)
    # The client ends the hook when the person interrupts, and the command has to end with it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # A file, unlike a pipe, is not held open by a daemon that the command leaves behind.
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log.fileno(), "stderr": log.fileno()}
        tree = ProcessTree(line, cwd=root, **streams)
        try:
            code = tree.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return f"It did not finish in {SECONDS // 60} minutes, and was ended."
        finally:
            if tree.process.poll() is None:
                tree.end()
            tree.let_go()
        log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_CHARACTERS))
        output = log.read().decode(errors="replace").strip()
    return (output or f"It exited with {code}.") if code else ""


def _for_cmd(command: str) -> str:
    """It knows no single quotes, and no forward slash in the path of a program."""
    import re

    from counsel.core.shells import CMD, quoted

    def mended(found: "re.Match[str]") -> str:
        if found[1] is not None:
            return quoted(found[1], CMD)
        return found[0].replace("/", "\\") if found[2] else found[0]

    return re.sub(r""""[^"]*"|'([^']*)'|((?:^|&&|\|\|) *[\w.-]+/[\w./-]+)""", mended, command)
