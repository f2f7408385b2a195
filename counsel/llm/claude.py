"""`claude -p` as a judge, with no tools, hooks, attachments or saved log."""

import json
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from counsel.core.guards import INSIDE_JUDGE
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.llm.billing import configured_account
from counsel.llm.judge import JudgeError, Question, Reply, TransientJudgeError

# These go in --settings, which beats both the process environment and the user's own settings.
_ISOLATION = {
    "disableAllHooks": True,
    "verbose": False,
    "language": "",
    "env": {
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "DISABLE_PROMPT_CACHING": "1",
    },
}
_TOKENS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_QUEUED = "What it did not read stays queued. Run the command again later, or add --no-judge."


class ClaudeJudge:
    is_local = False
    batch_bytes = 120_000

    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        self.name = f"claude ({settings.judge_model}), paid by {who_pays()}"
        self.workers = settings.judge_workers
        self._program, self._settings, self._folder = program, settings, folder
        self._safe_mode = True
        self._running: set[subprocess.Popen[bytes]] = set()
        self._cancelled = threading.Event()

    def ask(self, question: Question) -> Reply:
        from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

        retrying = Retrying(
            retry=retry_if_exception_type(TransientJudgeError),
            stop=stop_after_attempt(3),
            wait=wait_exponential(),
            sleep=self._pause,
            reraise=True,
        )
        return retrying(self._ask_once, question)

    def cancel(self) -> None:
        self._cancelled.set()
        for process in list(self._running):
            process.kill()

    def _pause(self, seconds: float) -> None:
        self._cancelled.wait(seconds)

    def _ask_once(self, question: Question) -> Reply:
        was_safe = self._safe_mode
        code, out, err = self._run(question)
        if was_safe and code and not out and "--safe-mode" in err:
            # Older clients lack the flag, and the other flags isolate them just as well.
            self._safe_mode = False
            code, out, err = self._run(question)
        return _reply(code, out, err)

    def _run(self, question: Question) -> tuple[int, str, str]:
        self._folder.mkdir(exist_ok=True)
        env = {k: v for k, v in os.environ.items() if k != "CLAUDECODE"} | {INSIDE_JUDGE: "1"}
        pipe, timeout = subprocess.PIPE, self._settings.judge_timeout
        with (
            subprocess.Popen(
                self._arguments(question),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=self._folder,
                env=env,
                start_new_session=True,
            ) as process,
            _ended_with_us(process),
        ):
            self._running.add(process)
            try:
                if self._cancelled.is_set():
                    raise JudgeError("The judge was stopped.", _QUEUED)
                out, err = process.communicate(question.prompt.encode(), timeout)
            except subprocess.TimeoutExpired as error:
                raise JudgeError(f"The judge timed out after {timeout} s.", _QUEUED) from error
            finally:
                self._running.discard(process)
        return process.returncode, out.decode(errors="replace"), err.decode(errors="replace")

    def _arguments(self, question: Question) -> list[str]:
        return [
            self._program,
            *("-p", "--output-format", "json"),
            *(["--safe-mode"] if self._safe_mode else []),
            *("--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--no-session-persistence", "--max-turns", "3"),
            *("--model", self._settings.judge_model, "--effort", "medium"),
            *("--system-prompt", question.system),
            *("--json-schema", json.dumps(question.schema, separators=(",", ":"))),
            *("--settings", json.dumps(_ISOLATION, separators=(",", ":"))),
        ]


@contextmanager
def _ended_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """End the judge's process group on leaving, even by kill -9, which closes the pipe."""
    if os.name != "posix":
        try:
            yield
        finally:
            process.kill()
        return
    watcher = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{process.pid}"]
    null = subprocess.DEVNULL
    with subprocess.Popen(
        watcher, stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True
    ):
        yield


def _reply(code: int, out: str, err: str) -> Reply:
    try:
        result = json.loads(out)
    except (ValueError, RecursionError):
        result = None
    if isinstance(result, list):  # The user's `verbose` setting prints every message.
        result = next(
            (r for r in result if isinstance(r, dict) and r.get("type") == "result"), None
        )
    if not isinstance(result, dict):
        reason = one_line(err.strip() or out, 300) or f"it exited with {code} and printed nothing"
        raise JudgeError(f"The judge failed: {reason}", _QUEUED)
    if result.get("is_error") or code:
        raise _failure(result)
    if result.get("structured_output") is None:
        raise JudgeError("The judge failed: it gave no answer in the required form.", _QUEUED)
    usage, usd = result.get("usage"), result.get("total_cost_usd")
    counts = [usage.get(name) for name in _TOKENS] if isinstance(usage, dict) else []
    tokens = sum(count for count in counts if isinstance(count, int))
    return Reply(result["structured_output"], tokens, usd if isinstance(usd, int | float) else 0)


def _failure(result: dict[str, Any]) -> JudgeError:
    said = one_line(str(result.get("result") or result.get("errors") or result.get("subtype")), 300)
    cause, status = result.get("api_error"), result.get("api_error_status")
    message = f"The judge failed: {said}"
    if cause == "no_credential" or status == 401 or said.startswith("Not logged in"):
        return JudgeError(message, "Log in with `claude auth login`. The work stays queued.")
    overloaded = status in (429, 500, 502, 503, 504, 529) or said.startswith("API Error: 5")
    out_of_quota = cause == "usage_limit_reached" or "usage limit" in said.lower()
    if (overloaded or cause == "connection_failed") and not out_of_quota:
        return TransientJudgeError(message, _QUEUED)
    return JudgeError(message, _QUEUED)


def who_pays() -> str:
    return configured_account() or "the account that claude is logged in to"
