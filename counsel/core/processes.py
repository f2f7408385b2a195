"""Starting a process that outlives us, or one that can be ended with all that it starts."""

import os
import subprocess
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# With a hidden console of its own, it gets no Ctrl-C, and its children open no window.
_APART = 0x0800_0000 | 0x200
_OUT_OF_OUR_JOB = 0x0100_0000
_SUSPENDED = 0x4
_KILL_ON_CLOSE = 0x2000


def detached(command: "Sequence[str]", **options: "Any") -> "subprocess.Popen[Any]":
    """It goes on when our terminal closes, or when whatever started us is ended."""
    if sys.platform == "win32":
        with suppress(PermissionError):  # A job need not let anything leave it.
            return subprocess.Popen(command, creationflags=_APART | _OUT_OF_OUR_JOB, **options)
        return subprocess.Popen(command, creationflags=_APART, **options)
    return subprocess.Popen(command, start_new_session=True, **options)


class ProcessTree:
    """A process group, or on Windows a job, which the system also ends if we are killed."""

    def __init__(self, command: "Sequence[str] | str", **options: "Any") -> None:
        self.process: subprocess.Popen[bytes]
        if sys.platform == "win32":
            # It must start nothing before it is in the job.
            self.process = subprocess.Popen(command, creationflags=_APART | _SUSPENDED, **options)
            self._job = _windows_call("kernel32", "CreateJobObjectW", 0, 0)
            self._limit(_KILL_ON_CLOSE)
            handle = self.process._handle  # type: ignore[attr-defined]
            _windows_call("kernel32", "AssignProcessToJobObject", self._job, handle)
            _windows_call("ntdll", "NtResumeProcess", handle)
        else:
            self.process = subprocess.Popen(command, start_new_session=True, **options)

    def end(self, *, gently: bool = False) -> None:
        """Windows has no gentle way."""
        if sys.platform == "win32":
            _windows_call("kernel32", "TerminateJobObject", self._job, 1)
            self.process.kill()  # in case that it could not be put in the job
        else:
            import signal

            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGTERM if gently else signal.SIGKILL)

    def let_go(self) -> None:
        """Whatever still runs, such as a build's daemon, may outlive us."""
        if sys.platform == "win32":
            self._limit(0)
            job, self._job = self._job, 0
            _windows_call("kernel32", "CloseHandle", job)

    def _limit(self, flags: int) -> None:
        if sys.platform == "win32":
            import ctypes

            # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))(0, 0, 0, 0, flags)
            place, size = ctypes.addressof(limits), ctypes.sizeof(limits)
            _windows_call("kernel32", "SetInformationJobObject", self._job, 9, place, size)


def _windows_call(library: str, name: str, *words: int) -> int:
    """Each of its arguments fits in a pointer, and its result in 32 bits, as every handle does."""
    if sys.platform == "win32":
        import ctypes

        return int(getattr(ctypes.WinDLL(library), name)(*map(ctypes.c_void_p, words)))
    return 0
