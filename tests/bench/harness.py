"""Times counsel beside its peers, in one run. Peers are found on PATH, and skipped if absent."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[3] / "shared"
_RSS_UNITS = 1e6 if sys.platform == "darwin" else 1e3
QUIET_PEERS = {
    "AGENTSVIEW_NO_DAEMON": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
}


@dataclass
class Timing:
    seconds: float
    peak_mb: float = 0.0


class Bench:
    """One home holding `mb` of logs. A topic is a module here with `run(bench)`.

    With no `mb`, the home has the practice histories, each once. Copies would flatter a cache.
    """

    def __init__(self, folder, mb, claude_only=False):
        self.folder, self.mb, self.home = folder, mb, folder / f"home-{mb or 'practice'}"
        self.state, self.label = self.home / "counsel", f"{mb:,} MB" if mb else "practice"
        self.cwd = self.home
        if not self.home.exists():
            archive = "logs/real-logs" if mb else "practice/histories"
            if not (source := folder / Path(archive).name).exists():
                unpack = ["-xf", SHARED / f"{archive}.tar.xz", "-C", folder]
                leave_out = ["--exclude=codex"] if claude_only else []
                subprocess.run(["tar", *leave_out, *unpack], check=True)
            scale = [SHARED / "tools/scale_logs.py", source / "sniffly" if mb == 1 else source]
            scale += ["--home", self.home, *(["--mb", str(mb)] if mb else [])]
            subprocess.run([sys.executable, *scale], check=True, stdout=subprocess.DEVNULL)
        (judge := folder / "bin/claude").parent.mkdir(exist_ok=True)
        stand_in = SHARED / "tools/stand_in_judge.py"
        judge.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{stand_in}" "$@"\n')
        judge.chmod(0o755)
        path = os.pathsep.join(
            [str(judge.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        self.env = {"HOME": str(self.home), "COUNSEL_HOME": str(self.state), "PATH": path}
        self.env |= QUIET_PEERS | {"COUNSEL_JUDGE": "claude"}  # There is no stand-in for codex.

    def forget(self):
        """Remove every tool's state, and keep the logs."""
        for entry in self.home.iterdir():
            if entry.name not in (".claude", ".codex"):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def output(self, command):
        done = subprocess.run(
            command, shell=True, env=self.env, cwd=self.cwd, capture_output=True, check=True
        )
        return done.stdout.decode()

    def time(self, command, *, runs=5, before=None, stdin=""):
        """The median of a shell command's runs, or None if its program is not installed."""
        return self.race(command, runs=runs, before=before, stdin=stdin)[0]

    def race(self, *commands, runs=5, before=None, stdin=""):
        """As `time`, for commands that take turns, since a machine's speed drifts."""
        timings = {command: [] for command in commands if self._is_installed(command)}
        for _ in range(runs):
            for command, own in timings.items():
                if before:
                    before()
                own.append(self._once(command, stdin))
        return [_median(timings[command]) if command in timings else None for command in commands]

    def _is_installed(self, command):
        program = next(word for word in command.split() if "=" not in word).strip("'")
        return shutil.which(program, path=self.env["PATH"])

    def _once(self, command, stdin):
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
            given.write(stdin.encode())
            given.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(
                command,
                shell=True,
                env=self.env,
                cwd=self.cwd,
                stdin=given,
                stdout=said,
                stderr=said,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - start, status
            if status:
                said.seek(0)
                raise RuntimeError(
                    f"{command} failed:\n{said.read()[-2000:].decode(errors='replace')}"
                )
        return Timing(seconds, usage.ru_maxrss / _RSS_UNITS)

    def row(self, job, ours, peer="", theirs=None):
        """Print one line of the Markdown table."""
        # A child's peak is at least this process's size, so a smaller one says nothing.
        floor = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_UNITS
        memory = f"{ours.peak_mb:.0f} MB" if ours.peak_mb > floor else ""
        beside = f"{peer}: {_took(theirs)}" if theirs else peer and f"{peer}: not installed"
        ratio = f"{theirs.seconds / ours.seconds:.2f}x" if theirs else ""
        print(
            f"| {job} | {self.label} | {_took(ours)} | {memory} | {beside} | {ratio} |",
            flush=True,
        )

    def peak(self, job, pid):
        print(f"| {job} | {self.label} | | {peak_mb(pid):.0f} MB | | |", flush=True)


def peak_mb(pid):
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1000
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1000


def _median(timings):
    seconds = statistics.median(timing.seconds for timing in timings)
    return Timing(seconds, max(timing.peak_mb for timing in timings))


def _took(timing):
    return f"{timing.seconds:.2f} s" if timing.seconds >= 1 else f"{timing.seconds * 1000:.1f} ms"
