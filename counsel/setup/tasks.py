"""The tasks that a project defines, and the checks that its CI runs."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from counsel.core.documents import data_in, listed, table, texts
from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.matching.shell import Step
from counsel.core.patterns import regex

_LOCK_FILES = {"bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_TARGET = regex(
    r"^@?([A-Za-z_%][^:=\n]*(?:=['\"][^:\n]*)?)::?(?![:=])([^\n]*)"
    r"((?:\n+(?:[ \t#]|if|else|endif)[^\n]*)*)",
    re.MULTILINE,
)
_SAYS = regex(r"#.*|echo [^;&|>`]*|(?:ifn?eq|ifn?def|else|endif)\b.*")
_WORD = regex(r"\$[({]\w+[)}]|[\w][\w:./*-]*")
_TASK_FOLDERS = ("mise-tasks/", ".mise/tasks/")
# The files in which each runner finds its tasks.
MANIFESTS = {
    "package": r"(?:^|/)package\.json$",
    "make": r"(?:^|/)(?:(?:GNUm|[Mm])akefile|[^/]*\.mk)$",
    "just": r"(?:^|/)(?:\.?[Jj]ustfile|[^/]*\.just)$",
    "mise": r"(?:^|/)\.?mise\.toml$|^(?:mise-|\.mise/)tasks/",
}
_OWN_COMMANDS = frozenset(
    "install i add remove update upgrade publish pack link exec dlx x create init audit version "  # noqa: SIM905
    "why list outdated test build start setup deploy prune store workspace workspaces".split()
)


class Task(NamedTuple):
    command: str  # what starts it
    body: str
    file: str
    needs: tuple[str, ...] = ()  # the names of the tasks that its runner starts with it


def tasks_in(name: str, text: str, tracked: Collection[str]) -> Iterator[Task]:
    """`name` is the file's path from the project's root."""
    if name == "package.json":
        manager = next((tool for file, tool in _LOCK_FILES.items() if file in tracked), "npm")
        scripts = table(data_in(name, text).get("scripts"))
        for task, body in scripts.items():
            around = tuple(each for each in (f"pre{task}", f"post{task}") if each in scripts)
            yield Task(f"{manager} run {task}", str(body), name, around)
    elif name.endswith("mise.toml"):
        for task, body in table(data_in(name, text).get("tasks")).items():
            needs = (*texts(table(body).get("depends")), *texts(table(body).get("depends_post")))
            yield Task(
                f"mise run {task}", " && ".join(texts(table(body).get("run", body))), name, needs
            )
    elif name.startswith(_TASK_FOLDERS):
        task = name.partition("tasks/")[2].removesuffix("/_default").replace("/", ":")
        lines = (line.strip() for line in text.splitlines() if not line.startswith("#"))
        needs = tuple(_WORD.findall(" ".join(re.findall(r"MISE\]? depends\w*=(.*)", text))))
        yield Task(f"mise run {task}", "; ".join(filter(None, lines)), name, needs)
    elif name == "Taskfile.yml":
        for task, body in table(data_in(name, text).get("tasks")).items():
            parts = [*listed(table(body).get("cmds", body)), *listed(table(body).get("cmd"))]
            commands = [table(part).get("cmd", part) for part in parts]
            others = [table(part).get("task", part) for part in listed(table(body).get("deps"))]
            others += [table(part).get("task") for part in parts]
            yield Task(f"task {task}", " && ".join(texts(commands)), name, tuple(texts(others)))
    else:
        runner = "just" if name.lower().endswith(("justfile", ".just")) else "make"
        for heads, first, recipe in _TARGET.findall(text.replace("\\\n", " ")):
            others, _, inline = first.partition("#")[0].partition(";")
            lines = (line.strip().lstrip("@-+") for line in [inline, *recipe.splitlines()])
            body = " && ".join(each for each in lines if each and not _SAYS.fullmatch(each))
            for task in heads.split()[: 1 if runner == "just" else None]:
                yield Task(f"{runner} {task}", body, name, tuple(_WORD.findall(others)))


def runner_and_task(step: Step) -> tuple[str, str, bool]:
    """A key of `MANIFESTS`, the task that a step starts, and whether it can only be a task."""
    program, *rest = step.words
    is_explicit = rest[:1] == ["run"] and program != "make"
    task = "".join(rest[is_explicit : is_explicit + 1])
    if not re.fullmatch(r"[a-z][\w:-]*", task):
        return "", "", False
    if program in ("make", "just") or (program == "mise" and is_explicit):
        return program, task, True
    is_bare = program in ("pnpm", "yarn", "bun") and task not in _OWN_COMMANDS
    if program in ("npm", "pnpm", "yarn", "bun") and (is_explicit or is_bare):
        return "package", task, is_explicit
    return "", "", False


def task_names(files: Iterable[tuple[str, str]]) -> set[str] | None:
    """From each file's name and text. None if there may be more than the files spell out."""
    names = set()
    for name, text in files:
        base = name if name.startswith(_TASK_FOLDERS) else name.rpartition("/")[2]
        names |= {task.command.split()[-1] for task in tasks_in(base, text, ())}
        if not base.endswith((".json", ".toml")) and base == name.rpartition("/")[2]:
            if re.search(r"^(?:-?include |import |mod |[^\s#=]*[%$][^=\n]*:(?!=))", text, re.M):
                return None
            heads = re.findall(r"^(?:alias )?@?([^\s#:][^:\n]*):", text, re.M)
            names |= {word for head in heads for word in head.split()}
    return names


def checks_in_ci(name: str, text: str) -> list[str]:
    """The commands and actions that judge a change. A release's steps are left out."""
    workflow = data_in(name, text)
    triggers = workflow.get("on", "pull_request")
    events = {*table(triggers), *texts(triggers)}
    on_push = "push" in events and "tags" not in table(table(triggers).get("push"))
    if "pull_request" not in events and not on_push:
        return []
    found = []
    for job in map(table, table(workflow.get("jobs", workflow)).values()):
        scripts = texts(job.get("script"))
        for step in map(table, listed(job.get("steps"))):
            scripts += texts(step.get("run"))
            found += [f"uses {action}" for action in texts(step.get("uses")) if "lint" in action]
        lines = (line.strip() for script in scripts for line in script.splitlines())
        found += [line for line in lines if action_of(line) in CHECKS]
    return list(dict.fromkeys(found))
