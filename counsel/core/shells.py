"""The shells that run a command line on each system, and how each wants its words."""

import os
import re
import shlex
import sys
from shutil import which

POSIX, POWERSHELL, CMD = "sh", "PowerShell", "cmd.exe"


def on_path(program: str) -> str:
    """Its full path, or "". Windows would look in the current folder first, which is anyone's."""
    if os.name != "nt" or os.path.dirname(program):
        found = which(program)
        return os.path.abspath(found) if found else ""
    endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    names = [program] if program.lower().endswith(".exe") else [program + e for e in endings if e]
    folders = (folder.strip('"') for folder in os.environ.get("PATH", "").split(os.pathsep))
    paths = (os.path.join(f, name) for f in folders if os.path.isabs(f) for name in names)
    return next(filter(os.path.isfile, paths), "")


def git_bash() -> str:
    """As Claude Code finds it. The `bash` on a Windows PATH is WSL's, which is another machine."""
    places = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    if git := on_path("git"):  # It is in Git's cmd, bin or mingw64/bin.
        above = os.path.dirname(os.path.dirname(git))
        places += [os.path.join(top, "bin", "bash.exe") for top in (above, os.path.dirname(above))]
    if programs := os.environ.get("PROGRAMFILES"):
        places.append(os.path.join(programs, "Git", "bin", "bash.exe"))
    return next(filter(os.path.isfile, places), "")


def command_prompt() -> str:
    return os.path.join(os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32", "cmd.exe")


def shell_for_commands() -> "tuple[str, str]":
    """The kind and path of the one for a project's command, which came from an agent's calls.

    Windows PowerShell 5 is passed over: it has no `&&`, and by default it refuses to run npm.
    """
    if os.name != "nt":
        return POSIX, "/bin/sh"
    if bash := git_bash():
        return POSIX, bash
    return (POWERSHELL, pwsh) if (pwsh := on_path("pwsh")) else (CMD, command_prompt())


def shells_of_clients() -> "list[tuple[str, str]]":
    """Each one here in which an agent's client may run a hook."""
    if os.name != "nt":
        return [(POSIX, "/bin/sh")]
    found = [(POSIX, git_bash()), (POWERSHELL, on_path("pwsh") or on_path("powershell"))]
    return [(kind, path) for kind, path in [*found, (CMD, command_prompt())] if path]


def in_shell(kind: str, path: str, line: str) -> "list[str] | str":
    """What to start, so that a shell runs the line. cmd.exe reads its own command line."""
    if kind == CMD:
        return f'"{path}" /d /e:on /v:off /s /c "{line}"'
    options = ["-NoProfile", "-NonInteractive", "-Command"] if kind == POWERSHELL else ["-c"]
    return [path, *options, line]


def quoted(word: str, kind: str) -> str:
    if kind == POSIX:
        return shlex.quote(word)
    if re.fullmatch(r"[\w:./\\-]+", word):
        return word
    if kind == POWERSHELL:  # It takes curly quotes for quotes too.
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A backslash would escape a quote, and an empty slice of a variable disarms a percent sign.
    inside = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""').replace("%", "%%cd:~,%")
    return f'"{inside}"'


def to_type(word: str) -> str:
    """For a command that we show. On Windows, every shell takes a path in double quotes."""
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w:./-]+", word) else f'"{word}"'


def for_every_shell(word: str) -> str:
    """For all three on Windows. It starts unquoted, or PowerShell would not run it."""
    word = word.replace("\\", "/")
    if re.fullmatch(r"[\w:./-]+", word):
        return word
    split = len(word) - len(re.sub(r"^/*[\w:=.-]*", "", word))
    # Git Bash and PowerShell act on these even in double quotes. cmd.exe cannot have them too.
    rest = re.sub("[$`“”„]", r'''"'\g<0>'"''', word[split:])
    return word[:split] + f'"{rest}"'.replace('""', "")
