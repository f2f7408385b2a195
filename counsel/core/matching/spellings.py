"""Whether a command is a given one, in any ordinary spelling. The hook imports this."""

from functools import lru_cache

from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.matching.shell import Step, steps, unquoted

# A short flag means different things to different commands.
_LONG_FLAGS = {
    "git push": {"f": "force", "u": "set-upstream", "d": "delete", "n": "dry-run"},
    "git commit": {"n": "no-verify", "a": "all", "m": "message", "s": "signoff"},
    "git add": {"A": "all", "f": "force", "u": "update", "p": "patch"},
    "git clean": {"f": "force", "n": "dry-run"},
    "git checkout": {"f": "force"},
    "git branch": {"d": "delete", "f": "force"},
    "git rebase": {"i": "interactive"},
    "rm": {"r": "recursive", "R": "recursive", "f": "force"},
    "sed": {"i": "in-place"},
    "docker": {"i": "interactive", "t": "tty", "d": "detach"},
    "kubectl": {"n": "namespace", "A": "all-namespaces"},
    "npm": {"g": "global", "D": "save-dev", "f": "force"},
    "pnpm": {"g": "global", "D": "save-dev", "r": "recursive"},
    "pip": {"U": "upgrade", "e": "editable", "r": "requirement"},
    "cargo": {"p": "package", "r": "release"},
}
_ALIASES = {"i": "install", "t": "test", "run-script": "run", "un": "uninstall"}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
# These are the package manager's own commands, so `run` before them means something else.
_BUILT_IN = frozenset(["install", "add", "publish", "version", "update", "audit", "pack", "ci"])
_SHELLS = ("bash", "sh", "zsh")


def command_matches(command: str, pattern: str, *, literal: bool = False) -> bool:
    """Whether a step starts with the pattern's words and has its flags, wherever they stand.

    With `literal`, a program that is named by its path is another program.
    """
    return bool(matching_steps(command, pattern, literal=literal))


def is_same_command(one: str, other: str) -> bool:
    """Whether two steps differ only in their spelling."""
    return _spelled(tuple(one.split()), False) == _spelled(tuple(other.split()), False)


def matching_steps(command: str, pattern: str, *, literal: bool = False) -> list[Step]:
    if not (wanted := pattern.split()) or wanted[0].rpartition("/")[2] not in command:
        return []
    if literal and wanted[0] not in command:
        return []
    by_path = literal or "/" in wanted[0]
    start, flags = _spelled(tuple(wanted), by_path)
    fixed = next((n for n, word in enumerate(start) if n and word[0] == "-"), len(start))
    values = {word for word in start[fixed:] if word[0] != "-"}

    program = start[0].rpartition("/")[2]

    def fits(typed: list[str]) -> bool:
        if program not in typed[0]:  # Most steps end here.
            return False
        words, given = _spelled(tuple(typed), by_path)
        return _starts_with(words, start[:fixed]) and flags <= given and values <= set(words)

    return [s for s in _all_steps(command) if fits(s.words) or (s.lead and fits(s.lead + s.words))]


def _all_steps(command: str) -> list[Step]:
    found = list(steps(command))
    for step in steps(command):
        if step.words[1:2] in (["-c"], ["-lc"]) and step.program in _SHELLS:
            found += steps(unquoted(step.words[-1]))
    return found


@lru_cache(maxsize=4096)
def _spelled(typed: tuple[str, ...], by_path: bool) -> tuple[tuple[str, ...], frozenset[str]]:
    """A step's words in one spelling, and its flags."""
    words = [unquoted(word) or word for word in typed]
    program = words[0].rpartition("/")[2] or words[0]
    words[0] = (words[0].removeprefix("./") or program) if by_path else program
    if program in _SCRIPT_RUNNERS and words[1:]:
        words[1] = _ALIASES.get(words[1], words[1])
        is_own = words[2:] and (
            words[2] in _BUILT_IN or (program == "bun" and words[2] in ("test", "build"))
        )
        if words[1] == "run" and words[2:] and not is_own:
            del words[1]
    tables = (_LONG_FLAGS.get(f"{program} {word}") for word in words[1:6])
    long = next(filter(None, tables), None) or _LONG_FLAGS.get(program)
    flags = set()
    for word, raw in zip(words[:0:-1], typed[:0:-1], strict=False):
        if raw[0] != "-":
            continue
        if long and word[1:].isalpha():
            flags |= {
                f"--{long[letter]}" if letter in long else f"-{letter}" for letter in word[1:]
            }
        else:
            flags |= {word, word.partition("=")[0]}
    return tuple(words), frozenset(flags)


def _starts_with(words: tuple[str, ...], start: tuple[str, ...]) -> bool:
    """Flags, each with perhaps a value, may come between: `kubectl -n prod delete`."""
    matched, after_flag = 0, False
    for word in words:
        if word == start[matched]:
            if (matched := matched + 1) == len(start):
                return True
        elif not matched or not (after_flag or word[0] == "-"):
            return False
        after_flag = word[0] == "-" and "=" not in word and word != "--"
    return False


def flag_spellings(command: str, flag: str) -> list[str]:
    """A flag, and its short or long forms."""
    known = _LONG_FLAGS.get(command) or _LONG_FLAGS.get(command.partition(" ")[0], {})
    pairs = ((f"-{short}", f"--{long}") for short, long in known.items())
    forms = [flag, *(form for pair in pairs if flag in pair for form in pair)]
    if len(flag) == 3 and all(letter in known for letter in flag[1:]):
        forms.append(f"-{flag[:0:-1]}")
    return list(dict.fromkeys(forms))


def runs(command: str, wanted: str) -> bool:
    """Whether a command does all that another does and waits for it, however it is wrapped."""
    if any(step.after == "&" for step in steps(command)):
        command = _waited_for(steps(command))
    needed = [" ".join(step.words) for step in steps(wanted) if step.program != "cd"]
    return bool(needed) and all(_runs_step(command, step) for step in needed)


def _waited_for(found: tuple[Step, ...]) -> str:
    """Without each list of steps that ends in `&`."""
    kept: list[str] = []
    in_background = False
    for step in reversed(found):
        if step.after in ("", ";", "\n", "&"):
            in_background = step.after == "&"
        if not in_background:
            kept.insert(0, " ".join(step.lead + step.words))
    return "; ".join(kept)


def _runs_step(command: str, wanted: str) -> bool:
    if found := matching_steps(command, wanted):
        return any("--help" not in step.words for step in found)
    return action_of(wanted) in CHECKS and any(
        f" {wanted} " in f" {' '.join(step.words)} " and action_of(command) in CHECKS
        for step in steps(command)
    )
