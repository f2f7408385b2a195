"""Running our hook and our status line as a client would, in each shell that it may use."""

import json
import subprocess
from pathlib import Path

from counsel.core.guards import ECHO
from counsel.core.shells import CMD, in_shell, shells_of_clients
from counsel.core.text import one_line
from counsel.remedies.hook_command import command_for, status_line_command

_SECONDS = 20


def hook_failure(folder: Path) -> str:
    """Empty if it works. It hides every error, so it has to answer to show that it ran."""
    payload = {ECHO: "é"}
    return _failure(command_for("session-start", folder), payload, json.dumps(payload))


def status_line_failure(folder: Path) -> str:
    payload = {"context_window": {"used_percentage": 42}}
    return _failure(status_line_command(folder), payload, "context 42%")


def _failure(command: str, payload: object, answer: str) -> str:
    given = json.dumps(payload, ensure_ascii=False).encode()
    shells = shells_of_clients()  # cmd.exe is only a client's last resort.
    for kind, shell in [each for each in shells if each[0] != CMD] or shells:
        try:
            done = subprocess.run(
                in_shell(kind, shell, command), input=given, capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"in {shell}, it did not answer in {_SECONDS} s"
        if done.returncode or not done.stdout.startswith(answer.encode()):
            said = one_line((done.stderr or done.stdout).decode(errors="replace"))
            return f"in {shell}, it printed {said or 'nothing'}"
    return ""
