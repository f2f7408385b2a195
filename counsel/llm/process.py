"""An agent's client in a process that ends with us, and a private folder that goes with it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from counsel.core.guards import INSIDE_JUDGE
from counsel.core.processes import ProcessTree, detached
from counsel.core.shims import startable
from counsel.core.text import one_line, without_escapes
from counsel.llm import cleanup
from counsel.llm.judge import JudgeError

Json = dict[str, Any]

QUEUED = "What it did not read stays queued. Run the command again later, or add --no-judge."
_GRACE_SECONDS = 2
_STALE_SECONDS = 24 * 3600
# It is told the client's id, and then waits for its pipe to close, which even kill -9 does.
# A dying client may still be writing, hence the second try.
_WATCHER = """read pid; read end; [ -n "$pid" ] && kill -s KILL -- "-$pid"
rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"""


class ClientProcess:
    """One run of a client that speaks JSON lines. Only `stop` may be called from another thread."""

    def __init__(self, scratch: Path, watcher: IO[bytes] | None, patience: int) -> None:
        self.scratch, self._watcher, self._patience = scratch, watcher, patience
        self._tree: ProcessTree | None = None
        self._read: SimpleQueue[bytes] = SimpleQueue()
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        self._stopped = False
        self.has_headers = False  # each message follows its length, and is not a line
        self._stray = ""  # the last line that was not an event

    def file(self, name: str, text: str) -> Path:
        """Other users of the machine can read a command line, but not this."""
        path = self.scratch / name
        path.touch(0o600, exist_ok=False)
        path.write_bytes(text.encode(errors="replace"))
        return path

    def start(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: str | None = None
    ) -> None:
        """With `stdin`, that is all its input, and nothing can be sent."""
        with ExitStack() as files:
            errors = files.enter_context(self.file("stderr", "").open("wb"))
            given = stdin is not None and files.enter_context(self.file("stdin", stdin).open("rb"))
            try:
                self._tree = ProcessTree(
                    startable(command),
                    stdin=given or subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=cwd,
                    env={**env, INSIDE_JUDGE: "1"},
                )
            except OSError as error:
                raise JudgeError(f"The judge could not be started: {error}", QUEUED) from error
        process = self._tree.process
        if self._watcher:
            self._watcher.write(b"%d\n" % process.pid)
        # A full or silent pipe must not keep us from timing out.
        for pump, pipe in ((self._pump_out, process.stdout), (self._pump_in, process.stdin)):
            if pipe:
                threading.Thread(target=pump, args=(pipe,), daemon=True).start()

    def send(self, message: Json) -> None:
        # Clients refuse an escaped lone surrogate.
        line = json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
        self._unsent.put(b"Content-Length: %d\r\n\r\n" % len(line) * self.has_headers + line)

    def post(self, event: Json) -> None:
        """Add one to its events, from any thread."""
        self._read.put(json.dumps(event).encode())

    def events(self) -> Iterator[Json]:
        """Never ends quietly. Time that the caller spends on an event is not silence."""
        while True:
            try:
                line = b"" if self._stopped else self._read.get(timeout=self._patience)
            except Empty:
                message = f"The judge timed out after {self._patience} s."
                raise JudgeError(message, QUEUED) from None
            if self._stopped:
                raise JudgeError("The judge was stopped.", QUEUED)
            if not line:
                raise JudgeError(f"The judge failed: {self._last_words()}", QUEUED)
            try:
                found = json.loads(line)
            except (ValueError, RecursionError):
                self._stray = line.decode(errors="replace").strip() or self._stray
                continue
            # With the user's `verbose` setting, claude can print its events as one list.
            several = found if isinstance(found, list) else [found]
            yield from (event for event in several if isinstance(event, dict))

    def stop(self) -> None:
        self._stopped = True
        self._read.put(b"")
        self._signal()

    def finish(self) -> None:
        """Let a client that has done its work tidy up and leave."""
        self._unsent.put(b"")
        self._wait()

    def end(self) -> None:
        self._signal()
        self._wait()
        if self._tree:
            self._tree.end()  # Whatever it started may outlive it.
            self._tree.process.wait()
            self._tree.let_go()
        # Last, since a client whose input closes during a call tells its model, which is paid for.
        self._unsent.put(b"")

    def _signal(self) -> None:
        if self._tree and self._tree.process.poll() is None:
            self._tree.end(gently=True)

    def _wait(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._tree.process.wait(_GRACE_SECONDS) if self._tree else None
        return None

    def _last_words(self) -> str:
        code = self._wait()
        said = (self.scratch / "stderr").read_text(encoding="utf-8", errors="replace")
        lines = [line for line in said.splitlines() if not line.startswith("WARNING")]
        reason = one_line(without_escapes("\n".join(lines[-8:]).strip() or self._stray), 300)
        return reason or f"it exited with {code} and gave no answer"

    def _pump_out(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                size = line.removeprefix(b"Content-Length:").strip() if self.has_headers else b""
                self._read.put(pipe.read(int(size) + 2) if size.isdigit() else line)
        self._read.put(b"")

    def _pump_in(self, pipe: IO[bytes]) -> None:
        # If it has gone, its output says why.
        with suppress(OSError), pipe:
            while line := self._unsent.get():
                pipe.write(line)
                pipe.flush()


@contextmanager
def client_process(folder: Path, patience: int) -> Iterator[ClientProcess]:
    """Not yet started. It times out after `patience` seconds of silence."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    _remove_stale(folder)
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="run-", dir=folder)).absolute()
        watcher = stack.enter_context(_watching(scratch))
        stack.callback(cleanup.remove, str(scratch))
        process = ClientProcess(scratch, watcher, patience)
        stack.callback(process.end)
        yield process


@contextmanager
def _watching(scratch: Path) -> Iterator[IO[bytes] | None]:
    if os.name == "nt":
        watch, env = [sys.executable, "-I", "-S", cleanup.__file__], None
    else:
        path = os.defpath + os.pathsep + os.environ.get("PATH", "")
        watch, env = ["/bin/sh", "-c", _WATCHER], {"PATH": path}
    with detached(
        [*watch, str(scratch)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=env,
    ) as watcher:
        try:
            yield watcher.stdin
        finally:
            if not scratch.exists():
                watcher.kill()


def _remove_stale(folder: Path) -> None:
    """What was left when the watcher died too, as in a power cut."""
    for scratch in folder.glob("run-*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _STALE_SECONDS:
                cleanup.remove(str(scratch))


def table(value: object) -> Json:
    """A field of an event that ought to be an object."""
    return value if isinstance(value, dict) else {}
