"""Removing a client's scratch folder. On Windows this also runs alone, to outlive a kill."""

import os
import shutil
import stat
import sys
import time
from contextlib import suppress

_TRIES, _PAUSE_SECONDS = 20, 0.25


def remove(folder: str) -> bool:
    """False if something is left, as a file that is still open is on Windows."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.name == "nt":  # It keeps a read-only file too, and git makes many.
        for above, _, names in os.walk(folder):
            for path in (os.path.join(above, name) for name in names):
                with suppress(OSError):
                    if os.lstat(path).st_nlink == 1 and not os.path.islink(path):
                        os.chmod(path, stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)
    return not os.path.lexists(folder)


if __name__ == "__main__":
    sys.stdin.buffer.read()  # Even a kill closes the pipe, and the job then ends the client.
    for _ in range(_TRIES):
        if remove(sys.argv[1]):
            break
        time.sleep(_PAUSE_SECONDS)
