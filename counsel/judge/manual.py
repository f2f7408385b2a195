"""A judge that waits for someone to play it, through `counsel judge play`.

Each question or conversation is a folder. The player's moves and their results are files in it.
"""

import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from counsel.core.errors import CounselError
from counsel.core.files import write_atomically
from counsel.judge.messages import line_of
from counsel.llm.judge import Conversation, JudgeError, Question, Reply

FOLDER = "play"
ROLES = ("reader", "investigator", "doubter", "safety")
_PAUSE = 0.05


class ManualJudge:
    name = "whoever runs `counsel judge play`"
    is_local = False  # A model may be playing.
    batch_bytes, window_bytes, workers = 120_000, 500_000, 3

    def __init__(self, folder: Path) -> None:
        self._folder, self._cancelled = folder / FOLDER, threading.Event()

    def ask(self, question: Question) -> Reply:
        form = f"=== Give one `answer`, which fits this schema ===\n{line_of(question.schema)}"
        with self._job(question.role, question.system, form, question.prompt) as moves:
            for move, tool, arguments in moves:
                _write(
                    move.with_suffix(".result"), "Taken." if tool == "answer" else "Give `answer`."
                )
                if tool == "answer":
                    return Reply(arguments)
        raise JudgeError("The judge was stopped.")

    def converse(self, conversation: Conversation) -> Reply:
        tools = (f"{t.name}: {t.description}\n{line_of(t.schema)}" for t in conversation.tools)
        form = "\n".join(["=== Tools. To end your turn, call `done` ===", *tools])
        with self._job(conversation.role, conversation.system, form, conversation.prompt) as moves:
            for move, tool, arguments in moves:
                said = "The conversation is over."
                try:
                    if tool != "done":
                        said = conversation.call(tool, arguments)
                    elif more := conversation.reminder():
                        said = more
                    else:
                        return Reply(None)
                finally:
                    _write(move.with_suffix(".result"), said)
        raise JudgeError("The judge was stopped.")

    def cancel(self) -> None:
        self._cancelled.set()

    def is_logged_out(self) -> bool:
        return False

    def metered_account(self) -> str:
        return "nobody, since nobody would be playing"

    @contextmanager
    def _job(
        self, role: str, system: str, form: str, prompt: str
    ) -> Iterator[Iterator[tuple[Path, str, Any]]]:
        job = self._folder / f"{role}-{time.time_ns()}"
        job.mkdir(mode=0o700, parents=True)
        _write(job / "brief", f"=== You are ===\n{system}\n{form}\n=== Message ===\n{prompt}\n")
        try:
            yield self._moves(job)
        finally:
            (job / "brief").unlink(missing_ok=True)

    def _moves(self, job: Path) -> Iterator[tuple[Path, str, Any]]:
        while not self._cancelled.wait(_PAUSE):
            for move in sorted(job.glob("*.move")):
                tool, arguments = json.loads(move.read_bytes())
                move.unlink()
                yield move, tool, arguments


def waiting(folder: Path, role: str = "*") -> list[Path]:
    """The oldest first."""
    return sorted(brief.parent for brief in (folder / FOLDER).glob(f"{role}-*/brief"))


def play(job: Path, tool: str, arguments: object, is_running: Callable[[], bool]) -> str:
    move = job / f"{time.time_ns()}-{os.getpid()}.move"
    _write(move, json.dumps([tool, arguments]))
    while not (result := move.with_suffix(".result")).exists():
        if not is_running() and not result.exists():
            raise CounselError("The sweep has ended.", "counsel judge play")
        time.sleep(_PAUSE)
    said = result.read_text(encoding="utf-8")
    result.unlink()
    return said


def clear(folder: Path) -> None:
    shutil.rmtree(folder / FOLDER, ignore_errors=True)


def _write(file: Path, text: str) -> None:
    write_atomically(file, text.encode(errors="replace"), 0o600)
