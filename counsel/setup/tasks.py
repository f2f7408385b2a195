"""The tasks that a project defines, and the checks that its CI runs."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from counsel.core.matching.commands import CHECKS, action_of
from counsel.setup.documents import data_in, listed, table, texts

_LOCK_FILES = {"bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_TARGET = re.compile(r"^([A-Za-z][\w.-]*)[^:=\n]*:(?!=)([^\n]*)((?:\n[ \t]+[^\n]*)*)", re.MULTILINE)
_TASK_FOLDERS = ("mise-tasks/", ".mise/tasks/")


class Task(NamedTuple):
    command: str  # what starts it
    body: str
    file: str


def tasks_in(name: str, text: str, tracked: Collection[str]) -> Iterator[Task]:
    """`name` is the file's path from the project's root."""
    if name == "package.json":
        manager = next((tool for file, tool in _LOCK_FILES.items() if file in tracked), "npm")
        for task, body in table(data_in(name, text).get("scripts")).items():
            yield Task(f"{manager} run {task}", str(body), name)
    elif name.endswith("mise.toml"):
        for task, body in table(data_in(name, text).get("tasks")).items():
            yield Task(f"mise run {task}", " && ".join(texts(table(body).get("run", body))), name)
    elif name.startswith(_TASK_FOLDERS):
        task = name.partition("tasks/")[2].removesuffix("/_default").replace("/", ":")
        lines = (line.strip() for line in text.splitlines() if not line.startswith(("#!", "# ")))
        yield Task(f"mise run {task}", "; ".join(filter(None, lines)), name)
    elif name == "Taskfile.yml":
        for task, body in table(data_in(name, text).get("tasks")).items():
            yield Task(f"task {task}", " && ".join(texts(table(body).get("cmds", body))), name)
    else:
        runner = "make" if name == "Makefile" else "just"
        for task, first, recipe in _TARGET.findall(text):
            lines = (line.strip().lstrip("@") for line in recipe.splitlines() if line.strip())
            body = " && ".join(line for line in lines if not line.startswith("echo"))
            yield Task(f"{runner} {task}", body or first.partition("#")[0].strip(), name)


def checks_in_ci(name: str, text: str) -> list[str]:
    """The commands and actions that judge a change. A release's steps are left out."""
    workflow = data_in(name, text)
    triggers = workflow.get("on", "pull_request")
    if "pull_request" not in (*table(triggers), *texts(triggers)):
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
