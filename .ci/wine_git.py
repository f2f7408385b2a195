"""git for the tests under wine, where no Windows build of it is at hand.

It hands each call to the machine's own git, with paths translated. wine can start a Unix program
but cannot wait for it or give it pipes, so the two talk through files.
"""

import _winapi
import os
import re
import shlex
import sys
import tempfile
import time
from pathlib import Path

DRIVES = Path(sys.prefix, "drives").read_text("utf-8").strip()  # wine's links to them


def unix(word):
    if re.match(r"[A-Za-z]:[\\/]", word):
        return f"{DRIVES}/{word[:2].lower()}{word[2:]}".replace("\\", "/")
    return word.replace("=nul", "=/dev/null")


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, words = Path(name), sys.argv[1:]
        reads = {"--stdin", "--index-info", "commit-tree"} & set(words)
        reads = reads or any(word.startswith("--batch") for word in words)
        (folder / "in").write_bytes(sys.stdin.buffer.read() if reads else b"")
        if (borrowed := Path(".git/objects/info/alternates")).exists():
            borrowed.write_bytes(unix(borrowed.read_text("utf-8")).encode())
        variables = [f"{k}={unix(v)}" for k, v in os.environ.items() if k.startswith("GIT_")]
        git = shlex.join(
            ["env", f"HOME={unix(name)}", *variables, "/usr/bin/git", *map(unix, words)]
        )
        script = f"""cd {shlex.quote(unix(name))}; PATH=/usr/bin:/bin
        (cd {shlex.quote(unix(os.getcwd()))} && {git}) <in >out 2>err; echo $? >c; mv c code"""
        (folder / "script").write_bytes(script.encode())
        line = f'sh "{unix(str(folder / "script"))}"'
        _winapi.CreateProcess("Z:\\bin\\sh", line, None, None, False, 0, None, None, None)
        while not (folder / "code").exists():
            time.sleep(0.005)
        sys.stdout.buffer.write((folder / "out").read_bytes())
        sys.stderr.buffer.write((folder / "err").read_bytes())
        return int((folder / "code").read_text())


sys.exit(main())
