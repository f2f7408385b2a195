"""What a command really runs, behind the names of its tasks and scripts. The hook imports this."""

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import glob
from typing import NamedTuple

from counsel.core.git import output_of, tracked_files
from counsel.core.matching.commands import CHECKS, LOOKS, is_a_tool, step_action
from counsel.core.matching.routes import route
from counsel.core.matching.shell import Step, unquoted
from counsel.core.path_spellings import as_on_disk, relative
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.setup.tasks import Task, tasks_in

_FILES = {
    "package": ("package.json",),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml"),
    "task": ("Taskfile.yml",),
}
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_ALL_PACKAGES = ("turbo", "nx", "lerna", "workspaces", "workspace", "-r", "-w", "-F", "-ws")
_IN_TURN = ("run-s", "run-p", "npm-run-all", "concurrently")
_ON_INSTALL = ("preinstall", "install", "postinstall", "prepare")
_LAUNCHERS = (
    *(["npx"], ["bunx"], ["uvx"], ["cross-env"], ["dotenv"], ["xargs"], ["doppler", "run"]),
    *([manager, "exec"] for manager in ("npm", "pnpm", "yarn", "bundle")),
    *([manager, "run"] for manager in ("uv", "poetry", "pipenv", "pdm")),
)
_SCRIPT = regex(r"\.(?:[cm]?[jt]s|py|rb|php|pl|sh|ps1)$")
# How a script names its own folder.
_BESIDE = regex(
    r'\$\(dirname "?\$\{?(?:0|BASH_SOURCE\S*?)\}?"?\)|\$\{?(?:SCRIPTS?_DIR|DIR|HERE)\b\}?'
)
_DEFINED = regex(r"^define (\w+).*\n((?:.*\n)*?)endef", re.MULTILINE)
_VARIABLE = regex(r"^(?:export )?(\w+) *[:?+]?= *(.*)", re.MULTILINE)
_SENDS = regex(r"(?<![a-z])(?:deploy|publish|release|push|upload|destroy)(?![a-z])")
_SENDERS = frozenset(
    "ssh scp sftp vercel netlify surge gh-pages heroku aws gcloud gsutil az kubectl pulumi np "  # noqa: SIM905
    "sudo ansible-playbook".split()
)
_CHANGES = ("terraform apply", "tofu apply", "helm install", "helm upgrade", "git reset")
_HELPERS = ("rimraf", "shx", "husky", "tsup", "tsdown", "rollup", "swc", "babel", "tsgo", "knip")
_DEEPEST, _LARGEST = 12, 1_000_000


class Behind(NamedTuple):
    tasks: dict[str, str]  # each task or script that is reached, with what it says to run
    steps: list[Step]  # the programs that are run in the end


def behind(command: str, root: str) -> Behind:
    found = Behind({}, [])
    _follow(command, root, os.path.realpath(root), found, 0)
    return found


def hazard_in(command: str, root: str) -> str:
    """How it reaches beyond this machine's checkout. Only counsel's own words are quoted."""
    for step in behind(command, root).steps:
        if "--dry-run" not in step.words and (word := hazard_of(step)):
            return f"`{command}` leads to “{word}”, which is not safe to run unasked"
    return ""


def is_transparent(command: str, root: str) -> bool:
    """Whether all that it runs is known to check, build or install, whatever it is called."""
    return all(map(_is_understood, behind(command, root).steps))


def hazard_of(step: Step) -> str:
    words = [step.program, *map(unquoted, step.words[1:])]
    if senders := _SENDERS.intersection([step.program, *step.lead]):
        return min(senders)
    if step.program == "rm" and any(word.startswith(("~", "$HOME", "../..")) for word in words):
        return "rm"
    if step.program == "rsync" and any(":" in word for word in words):
        return "rsync"
    if (start := " ".join(words[:2])) in _CHANGES or (step.program == "gh" and "create" in words):
        return start
    if is_a_tool(step.program) and step_action(step) not in ("git", "web"):
        return ""  # Its arguments are only files.
    is_plain = step_action(step) in CHECKS
    verbs = (w for w in words if w[:1] != "-" or w in ("--push", "--publish", "--deploy"))
    verbs = (w for w in verbs if not (is_plain and "/" in w and not _SCRIPT.search(w)))
    found = (match[0] for word in verbs if (match := _SENDS.search(word)))
    return next((word for word in found if not (is_plain and word == "release")), "")


def _is_understood(step: Step) -> bool:
    action = step_action(step)
    if is_a_tool(step.program):
        return action in (*CHECKS, *LOOKS, "write") and step.program not in ("source", ".")
    if step.program in _HELPERS or _installs(step.words):
        return True
    is_opaque = "/" in step.words[0] or any(_SCRIPT.search(word) for word in step.words[:3])
    is_a_runner = step.program in (*_MANAGERS, *_FILES, *_ALL_PACKAGES)
    is_buns = step.program == "bun" and step.words[1:2] in (["test"], ["build"])
    return is_buns or (action in CHECKS and not is_opaque and not is_a_runner)


def _installs(words: list[str]) -> bool:
    verbs = [word for word in words[1:] if word[0] != "-"]
    is_bare = verbs in (["install"], ["i"], ["ci"], ["sync"], ["restore"], ["deps.get"])
    return words[0] not in _FILES and (is_bare or words == ["yarn"] or verbs == ["mod", "download"])


def _follow(command: str, folder: str, root: str, found: Behind, depth: int) -> None:
    for stop in route(command, folder)[0]:
        step, here = _unwrapped(stop.step), (*stop.acts_in, folder)[0]
        inner = list(_started_by(step, here, root)) if depth < _DEEPEST else []
        if not inner or _installs(step.words):
            found.steps.append(step)
        for name, body, place in inner:
            if name not in found.tasks:
                found.tasks[name] = body
                _follow(body, place, root, found, depth + 1)


def _unwrapped(step: Step) -> Step:
    for launcher in _LAUNCHERS:
        if step.words[: len(launcher)] == launcher:
            rest = step.words[len(launcher) :]
            rest = rest[rest.index("--") + 1 :] if launcher[0][0] == "d" and "--" in rest else rest
            first = next((n for n, w in enumerate(rest) if w[0] != "-" and "=" not in w), None)
            if first is not None:
                inner = Step(step.before)
                inner.lead, inner.writes = step.lead, step.writes
                inner.run(rest[first:])
                return _unwrapped(inner)
    return step


def _started_by(step: Step, folder: str, root: str) -> Iterator[tuple[str, str, str]]:
    """Each task or shell script that a step starts: its name, its body, and where that runs."""
    words = [unquoted(word) for word in step.words]
    program, names = step.program, [word for word in words[1:] if word[:1] not in ("-", "")]
    if program == "concurrently":
        for each in names:
            yield each, re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", each), folder
    elif program in ("sh", "bash", "zsh", "source", ".") or "/" in words[0]:
        path = os.path.join(folder, words[0] if "/" in words[0] else "".join(names[:1]))
        text = _text(path, root)
        if text and ("/" not in words[0] or re.match(r"#!.*\b(?:ba|z)?sh\b|(?!#!)", text)):
            yield (
                relative(path, root),
                _BESIDE.sub(lambda _: os.path.dirname(path), text),
                folder,
            )
    elif program in _FILES:
        yield from _tasks(program, names, folder, root)
    elif program in (*_MANAGERS, *_IN_TURN, *_ALL_PACKAGES):
        if program == "bun" and words[1:2] in (["test"], ["build"]):
            return
        wanted = list(_ON_INSTALL) if _installs(words) else [n.rpartition("#")[2] for n in names]
        wanted += ["test"] * (names[:1] == ["t"])
        folders = [folder]
        if any(w in _ALL_PACKAGES or w.startswith(("--filter", "--work", "--rec")) for w in words):
            every = output_of(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0")
            packages = (name for name in every if name.endswith("/package.json"))
            folders = [os.path.join(root, os.path.dirname(name)) for name in packages]
        for each in folders if wanted else ():
            yield from _tasks("package", wanted, each, root)


def _tasks(runner: str, names: list[str], folder: str, root: str) -> Iterator[tuple[str, str, str]]:
    defined = list(_defined(runner, folder, root))
    wanted = [name for name in names if "=" not in name]
    wanted = wanted or [task.command.split()[-1] for task in defined[:1]]
    inside = relative(folder, root)
    for pattern in wanted:
        for task in (each for each in defined if _is_called(each, pattern)):
            wanted += [name for name in task.needs if name not in wanted]
            file = posixpath.normpath(posixpath.join(inside, task.file))
            yield f"{file}: {task.command.split()[-1]}", task.body, folder


def _is_called(task: Task, pattern: str) -> bool:
    """Either may stand for several: `build:*` among scripts, and `env-%` among targets."""
    name = task.command.split()[-1]
    return fnmatchcase(name, pattern) or fnmatchcase(pattern, name.replace("%", "*"))


def _defined(runner: str, folder: str, root: str) -> Iterator[Task]:
    names = list(_FILES[runner])
    if runner in ("make", "just"):  # Where case is ignored, two of their names are one file.
        spelled = (as_on_disk(os.path.join(folder, name)) for name in names)
        names = list(dict.fromkeys(map(os.path.basename, spelled)))
    if runner == "mise":
        names += [n for n in tracked_files(root) if n.startswith(("mise-tasks/", ".mise/tasks/"))]
    for name in names:
        text = _text(os.path.join(folder, name), root)
        if text and runner in ("make", "just"):
            for more in " ".join(re.findall(r"^(?:-?include|import\??) (.*)", text, re.M)).split():
                for each in glob(unquoted(more).rstrip(")"), root_dir=folder):
                    text += "\n" + _text(os.path.join(folder, each), root)
            text = _filled(_filled(text))
        if text and runner == "task":
            _allow_packages()
        merged: dict[str, Task] = {}
        for task in tasks_in(name, text, ()) if text else ():  # A target may have several rules.
            old = merged.get(task.command, task._replace(body="", needs=()))
            body = " && ".join(filter(None, (old.body, task.body)))
            merged[task.command] = task._replace(body=body, needs=old.needs + task.needs)
        yield from merged.values()


def _filled(text: str) -> str:
    values = {name: unquoted(value) for name, value in _VARIABLE.findall(text)} | {"MAKE": "make"}
    values |= {name: " && ".join(body.splitlines()) for name, body in _DEFINED.findall(text)}
    used = r"\$[({](?:call )?(\w+)(?:,[^()\n]*)?[)}]|\{\{ *(\w+) *\}\}"
    return re.sub(used, lambda name: values.get(name[1] or name[2], name[0])[:500], text[:_LARGEST])


def _allow_packages() -> None:
    """The hook starts without them, and a Taskfile is YAML."""
    import site
    import sys

    if sys.flags.no_site:
        site.main()


def _text(path: str, root: str) -> str:
    if not (os.path.isfile(path) and is_within(os.path.realpath(path), root)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_LARGEST)
