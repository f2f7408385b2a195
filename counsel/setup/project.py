"""A project's whole setup. Each part is read when it is first asked for."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from posixpath import basename

from counsel.agents.loading import Kind, Look, known_agents, loading_of
from counsel.capture.visibility import Visibility
from counsel.core.events import TERMINAL
from counsel.core.matching.matcher import from_root
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import runs
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.projects import is_here, project_of
from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.agent_config import AgentConfig, merged
from counsel.setup.file import SetupFile as SetupFile
from counsel.setup.instructions import add_judged_probes, dated
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.places import Loads, likely_agents, redacted_text, survey
from counsel.setup.rules import COMMIT, SetupRule
from counsel.setup.tasks import Task, checks_in_ci, tasks_in
from counsel.store import rules as stored
from counsel.store.connection import Store

PROSE: tuple[Kind, ...] = ("instructions", "command", "skill", "subagent", "memory")
_DOCUMENT = regex(r"(?<=[(`])(?:\./)?([\w.][\w./-]*\.md)(?=[)`#])")
_MOST_GUIDES = 40


class Setup:
    def __init__(self, db: Store, project: str, *, is_alone: bool = False) -> None:
        """`is_alone` leaves out all that is not in the checkout, such as the user's own files."""
        self._db, self.project = db, project
        self.is_here, self.look = is_here(project), Look(project, is_alone=is_alone)

    @cached_property
    def agents(self) -> list[str]:
        """Those in use here. No other agent's files are part of the setup."""
        seen = stored.agents_in(self._db, self.project) - {TERMINAL}
        if not seen and self.is_here:  # It may be a worktree.
            seen = stored.agents_in(self._db, project_of(self.project)) - {TERMINAL}
        known = [agent for agent in known_agents() if agent in seen]
        return [*known, *sorted(seen - {*known})] or likely_agents(self.project)

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility.of(self._db, self.project)

    @cached_property
    def files(self) -> list[SetupFile]:
        """Those that may be seen."""
        places = survey(self.look, self.agents).items()
        every = [self._file(str(place.path), place.kind, loads) for place, loads in places]
        shown = {
            *self.visibility.files((f.path for f in every if _is_own(f)), even_if_ignored=True)
        }
        shown |= {*self.visibility.files(f.path for f in every if not _is_own(f))}
        found = [file for file in every if file.path in shown]
        hooks = merged(file.config for file in found if file.kind == "settings").hooks
        scripts = {basename(script) for hook in hooks for script in hook.scripts}
        names = {file.name for file in every}
        logged = [f for f in self._logged() if f.name not in names]
        found += [file for file in logged if not self.visibility.hides(file.path)]
        return [file for file in found if self._is_setup(file, scripts)]

    def _file(self, path: str, kind: Kind, loads: Loads) -> SetupFile:
        return SetupFile(path, self.name_of(path), kind, loads, self.visibility)

    def _is_setup(self, file: SetupFile, scripts: set[str]) -> bool:
        """A hook keeps its data beside its script, and a note may be about excluded work."""
        if file.kind == "hook" and "/hooks/" in file.name:
            is_shared = file.name in self.tracked and not basename(file.name).startswith(".")
            return is_shared or basename(file.name) in scripts
        if file.kind != "memory" or not self.visibility.exclusion:
            return True
        whole = file.logged[0] if file.logged else redacted_text(Path(file.path))
        return not self.visibility.names_excluded(whole)

    def _logged(self) -> Iterator[SetupFile]:
        """Files that this machine lacks. One that git saw deleted is no longer in force."""
        for path, root, session, _, text, at in stored.logged_copies(self._db, self.project):
            name = from_root(path, root) or shown(path)
            copies = {a: loading_of(a).copy(name, Path(path), text) for a in self.agents}
            loads = {agent: [copy] for agent, copy in copies.items() if copy}
            for (copy,) in list(loads.values())[:1]:
                if not (self.is_here and self._is_outdated(name, path, copy.kind)):
                    yield SetupFile(
                        path, name, copy.kind, loads, self.visibility, (text, at), session
                    )

    def _is_outdated(self, name: str, path: str, kind: Kind) -> bool:
        if kind == "memory":
            return os.path.isdir(os.path.dirname(path))
        is_on_disk = os.path.lexists(os.path.join(self.project, name))
        return is_on_disk or not git.ignored(self.project, [name])

    def name_of(self, path: str) -> str:
        return redact((self.project and from_root(path, self.project)) or shown(path))

    def of_kind(self, *kinds: Kind) -> list[SetupFile]:
        return [file for file in self.files if file.kind in kinds]

    def file(self, name: str) -> SetupFile | None:
        return next((file for file in self.files if name in (file.name, file.path)), None)

    @cached_property
    def rules(self) -> list[SetupRule]:
        """Those in force, each with its probe and date."""
        files = (f for f in self.of_kind("instructions") if not (f.logged and self.is_here))
        rules = [rule for f in files if f.readers for rule in self.rules_of(f) if rule.readers]
        add_judged_probes(self._db, self.project, rules)
        return self.with_equivalents(rules)

    def with_equivalents(self, rules: list[SetupRule]) -> list[SetupRule]:
        for rule in rules:
            needs = steps(rule.probe.needs) if rule.probe else ()
            typed = (" ".join(step.words) for step in needs if step.program != "cd")
            rule.equivalents = {need: self.tasks_that_run(need) for need in typed}
        return rules

    @cached_property
    def tracked(self) -> set[str]:
        return set(git.tracked_files(self.project)) if self.is_here else set()

    @cached_property
    def changed(self) -> dict[str, int]:
        """When each file last changed, by its name."""
        on_disk = {f.name: int(os.path.getmtime(f.path) * 1000) for f in self.files if not f.logged}
        logged = {file.name: file.logged[1] for file in self.files if file.logged}
        return on_disk | logged | git.last_changes(self.project, on_disk.keys() & self.tracked)

    @cached_property
    def tasks(self) -> list[Task]:
        return [t for f in self.of_kind("tasks") for t in tasks_in(f.name, f.text, self.tracked)]

    @cached_property
    def ci(self) -> dict[str, list[str]]:
        found = {file.name: checks_in_ci(file.name, file.text) for file in self.of_kind("ci")}
        return {name: checks for name, checks in found.items() if checks}

    @cached_property
    def config(self) -> AgentConfig:
        return merged(file.config for file in self.of_kind("settings"))

    @cached_property
    def guides(self) -> list[SetupFile]:
        """Documents with rules that no agent loads at the start: linked, nested, or for people."""
        own = [file for file in self.of_kind("instructions") if file.is_the_projects]
        named = ["CONTRIBUTING.md", ".github/CONTRIBUTING.md"]
        named += [name for file in own for name in _DOCUMENT.findall(file.text)]
        named += sorted(name for name in self.tracked if self.nested_readers(name))
        names = dict.fromkeys(
            name for name in named if name in self.tracked and not self.file(name)
        )
        paths = (os.path.join(self.project, name) for name in list(names)[:_MOST_GUIDES])
        plain = (path for path in paths if os.path.isfile(path) and not os.path.islink(path))
        return [self._file(p, "instructions", {}) for p in self.visibility.files(plain)]

    def nested_readers(self, name: str) -> set[str]:
        """The agents that load a subfolder's file once they work there."""
        return self._nested.get(basename(name), set()) if "/" in name else set()

    @cached_property
    def _nested(self) -> dict[str, set[str]]:
        pairs = [(name, agent) for agent in self.agents for name in loading_of(agent).nested]
        return {name: {agent for each, agent in pairs if each == name} for name, _ in pairs}

    def rules_of(self, file: SetupFile) -> list[SetupRule]:
        """Dated, for a file of any kind."""
        if file.logged:
            rules = parse_rules(file.path, file.text, file.logged[1])
        else:
            rules = dated(self._db, Path(file.path), parse_rules(file.path, file.text))
        for rule in rules:
            rule.readers, rule.only_under = file.readers_at(rule.line), file.scope
        return rules

    def hook_that_keeps(self, rule: SetupRule) -> str:
        """The name of a git hook that runs all that a rule wants before a commit or a push."""
        if not (rule.probe and rule.equivalents):
            return ""
        if rule.probe.parts > 1:
            return ""
        moments = ["pre-commit"] if COMMIT in rule.probe.moments else ["pre-commit", "pre-push"]
        for file in self.of_kind("hook"):
            is_shared = file.name in ("lefthook.yml", ".pre-commit-config.yaml")
            is_run = (
                any(
                    form in file.text if is_shared else runs(file.text, form)
                    for form in (need, *same)
                )
                for need, same in rule.equivalents.items()
            )
            if (is_shared or file.title in moments) and all(is_run):
                return file.name
        return ""

    def tasks_that_run(self, command: str) -> list[str]:
        """The tasks that take a command in, and the body of the task that it starts."""
        wider = [task.command for task in self.tasks if runs(task.body, command)]
        return wider + [
            task.body for task in self.tasks if task.body and runs(command, task.command)
        ]

    @cached_property
    def removed(self) -> set[str]:
        """Files that git once had, and has no more."""
        return git.removed_files(self.project) - self.tracked if self.tracked else set()

    def has_path(self, name: str) -> bool:
        """Whether it names something in the repository, from its root or from a subfolder."""
        name = name.removeprefix("./").strip("/")
        if self.is_here and ".." not in name and os.path.lexists(os.path.join(self.project, name)):
            return True
        return any(
            f"/{path}".endswith(f"/{name}") for path in self._by_name.get(basename(name), ())
        )

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold a tracked file, at any depth."""
        inner = {name.rpartition("/")[0] for name in self.tracked}
        return {
            "/".join(p[:n])
            for f in inner
            if f
            for p in [f.split("/")]
            for n in range(1, len(p) + 1)
        }

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self.tracked, *self.folders):
            found.setdefault(basename(path), []).append(path)
        return found


def _is_own(file: SetupFile) -> bool:
    """An agent's own file may be one that git ignores. An import could name any private file."""
    is_document = file.kind != "instructions" or file.path.lower().endswith((".md", ".mdc"))
    return is_document and file.kind in (*PROSE, "settings")
