"""Paths, tasks, skills and dependencies that a setup names and the repository lacks.

A line may tell of what is gone on purpose, or give an example. So it counts only if git once had
the thing and the line is older than its removal, or if it is a link, an import or a plain order.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from counsel.core import clock
from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.setup import git
from counsel.setup.fault import Fault
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.outline import passages
from counsel.setup.phrasing import SPAN
from counsel.setup.places import imports_in, raw_text
from counsel.setup.project import Setup, SetupFile
from counsel.setup.tasks import MANIFESTS, runner_and_task, task_names

_MOST_ABSENT, _MOST_TRACED = 500, 60
_PATH = regex(r"(?:\./)?([\w.][\w.@-]*(?:/[\w.@-]+)+|[\w.-]+(?=/$)|[\w-][\w.-]*\.\w+)/?(?::\d+)?")
_LINK = regex(r"\]\(([\w.][\w./-]*)(?:#[^)]*)?\)")
_HOME = regex(
    r"(?<![\w.:/-])/(?:Users|home)/(?!(?:you\w*|user\w*|me|name|runner)/)[\w.-]+/[\w./-]+"
)
_VERSIONED = regex(r"(?<![\w/.@-])([a-z@][\w/.@-]{2,}) v?\d+(?:\.\d+)*\b")
_DEPENDENCY_FILES = regex(r"(?:^|/)(?:Cargo\.toml|package\.json|pyproject\.toml|go\.mod|Gemfile)$")
_SKILL_FILE = regex(r"\.\w+/(?:skills/([^/]+)/SKILL|(?:commands|agents)/([^/]+))\.md")


@dataclass
class _Past:
    """What git knows of a setup file's lines."""

    root: str
    file: SetupFile
    _before: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def _dates(self) -> dict[str, int]:
        return git.line_dates(Path(os.path.realpath(self.file.path)))

    def had(self, row: str, subject: str, fate: git.Fate) -> bool:
        """A line is the same line after another of its code spans was corrected."""
        if fate.commit not in self._before:
            text = git.text_before(self.root, self.file.name, fate.commit)
            self._before[fate.commit] = text.split("\n")
        earlier = (each for each in self._before[fate.commit] if subject in each)
        if SPAN.sub("X", row).split() in (SPAN.sub("X", each).split() for each in earlier):
            return True
        return self._dates.get(row, os.path.getmtime(self.file.path) * 1000) < fate.at


@dataclass
class _Line:
    file: SetupFile
    number: int
    text: str
    codes: list[str]  # its code spans, or the whole of a line of shell
    is_told: bool  # an instruction file plainly says to run it, in the project
    past: _Past

    def is_older_than(self, fate: git.Fate, subject: str) -> bool:
        return self.past.had(self.text, subject, fate)


def faults(setup: Setup) -> Iterator[Fault]:
    yield from paths(setup)
    lines = list(_lines(setup, with_guides=True))
    yield from _tasks(setup, lines)
    yield from _skills(setup, lines)
    yield from _dependencies(setup, lines)
    yield from _home_folders(setup)


def _lines(setup: Setup, *, with_guides: bool) -> Iterator[_Line]:
    files = setup.of_kind("instructions", "command", "skill", "subagent")
    if with_guides:
        files += [guide for guide in setup.guides if setup.nested_readers(guide.name)]
    for file in (f for f in files if setup.tracked and f.is_the_projects and not f.logged):
        rows, past = file.lines, _Past(setup.project, file)
        rules = parse_rules(file.path, file.text) if file.kind == "instructions" else []
        told = {rule.line for rule in rules if rule.probe and rule.probe.prescribes}
        for passage in passages(file.text):
            is_code = passage.kind == "code"
            if is_code and passage.language not in ("sh", "bash", "shell", "console", "zsh"):
                continue
            stays = not re.search(r"\bcd ", passage.text)
            for number in range(passage.line, min(passage.last_line, len(rows)) + 1):
                text = rows[number - 1]
                codes = [text.strip().removeprefix("$ ")] if is_code else SPAN.findall(text)
                yield _Line(file, number, text, codes, stays and number in told, past)


def paths(setup: Setup, *, with_guides: bool = True) -> Iterator[Fault]:
    absent = [
        (line, path, is_firm)
        for line in _lines(setup, with_guides=with_guides)
        for path, is_firm in dict(_paths_in(line)).items()
        if not setup.has_path(path) and not setup.has_path(_beside(line.file, path))
    ]
    names = list(dict.fromkeys(path for _, path, _ in absent))[:_MOST_ABSENT]
    made_locally = git.ignored(setup.project, [*names, *(f"{name}/" for name in names)])
    once = "".join(f"\n{name}/" for name in setup.removed) if names else ""
    traced = [name for name in names if f"\n{name}/" in once][:_MOST_TRACED]
    fates = {name: git.fate_of(setup.project, name) for name in traced}
    found = []
    for line, path, is_firm in absent:
        if {path, f"{path}/"} & made_locally or path not in names:
            continue
        if (fate := fates.get(path)) and (is_firm or line.is_older_than(fate, path)):
            now = fate.now if fate.now and setup.has_path(fate.now) else _namesake(setup, path)
            why = f"`{path}` left the repository on {clock.day(fate.at)}."
            found.append(Fault("gone", line.file.name, path, now, fate.at, line.number, why))
        elif is_firm:
            why, now = f"`{path}` is not in the repository.", _namesake(setup, path)
            found.append(Fault("gone", line.file.name, path, now, 0, line.number, why))
    lines: dict[tuple[str, str], list[int]] = {}
    for fault in found:
        lines.setdefault((fault.file, fault.subject), []).append(fault.line)
    for fault in found:
        yield fault._replace(also_on=tuple(lines[fault.file, fault.subject]))


def _paths_in(line: _Line) -> Iterator[tuple[str, bool]]:
    """Each with whether it can only mean a file that is there: a link or an import."""
    for code in line.codes:
        if found := _PATH.fullmatch(code):
            yield found[1], False
        for step in steps(code) if " " in code or code.startswith("./") else ():
            starts = step.words[0] in ("bash", "sh", "python", "python3", "node", "tsx", "source")
            script = "".join(step.words[1:2]) if starts else step.words[0]
            if "/" in script and (found := _PATH.fullmatch(script)):
                yield found[1], False
    if line.file.kind in ("instructions", "skill") and line.codes != [line.text.strip()]:
        links = _LINK.findall(SPAN.sub("", line.text))
        named = [*(link for link in links if re.search(r"\.md$", link)), *imports_in(line.text)]
        for name in (name for name in named if not name.startswith(("~", "/", "../"))):
            yield name.removeprefix("./"), line.file.kind == "instructions"


def _beside(file: SetupFile, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.name), path))


def _namesake(setup: Setup, path: str) -> str:
    """The one file that has its name, or the folder that a module has become."""
    stem, extension = posixpath.splitext(path)
    if re.fullmatch(r"\.[a-z]{1,4}", extension) and stem in setup.folders:
        return f"{stem}/"
    base = posixpath.basename(path)
    if re.match(r"(?:index|main|mod|types|utils|README|SKILL|__init__|config)\.", base):
        return ""
    same = [name for name in setup.tracked if posixpath.basename(name) == base]
    return same[0] if len(same) == 1 else ""


def _tasks(setup: Setup, lines: list[_Line]) -> Iterator[Fault]:
    @cache
    def manifests(runner: str) -> dict[str, str]:
        names = sorted(name for name in setup.tracked if re.search(MANIFESTS[runner], name))
        return {name: raw_text(Path(setup.project, name)) for name in names[:300]}

    @cache
    def defined(runner: str) -> set[str] | None:
        return task_names(manifests(runner).items())

    fates: dict[tuple[str, str], git.Fate | None] = {}
    for line in lines:
        for step in (step for code in line.codes for step in steps(code)):
            runner, task, is_explicit = runner_and_task(step)
            if not task or task in (names := defined(runner) or {task}):
                continue
            if (runner, task) not in fates:
                if len(fates) == _MOST_TRACED:
                    return
                spelled = f'"{task}":' if runner == "package" else f"{task}:"
                fates[runner, task] = git.last_mention(setup.project, spelled, manifests(runner))
            # The word may be a program that the package manager starts.
            declared = (text.partition("ependencies")[2] for text in manifests(runner).values())
            if runner == "package" and any(task in text for text in declared):
                continue
            fate = fates[runner, task]
            is_plain = line.is_told and (is_explicit or ":" in task)
            if is_plain or (fate and line.is_older_than(fate, task)):
                since = fate.at if fate else 0
                typed = " ".join(step.words[: step.words.index(task) + 1])
                close = get_close_matches(task, sorted(names), 2, 0.75)
                now = typed.removesuffix(task) + close[0] if len(close) == 1 else ""
                why = f"The project defines no task `{task}`."
                yield Fault("gone task", line.file.name, typed, now, since, line.number, why)


def _skills(setup: Setup, lines: list[_Line]) -> Iterator[Fault]:
    """Only those that git once had, since any other may come from a plugin."""
    here = {file.title for file in setup.of_kind("command", "skill", "subagent")}
    once = {m[1] or m[2]: name for name in setup.removed if (m := _SKILL_FILE.fullmatch(name))}
    for title in sorted(once.keys() - here):
        name = re.escape(title)
        named = re.compile(
            rf"(?<![\w/.:-])/{name}(?![\w/.-]*[\w/])|`{name}`\W* (?:skill|(?:sub)?agent)"
        )
        found = [line for line in lines if named.search(line.text)]
        if found and (fate := git.fate_of(setup.project, once[title])):
            moved = _SKILL_FILE.fullmatch(fate.now)
            now = moved[1] or moved[2] if moved else ""
            why = f"`{title}` left the repository on {clock.day(fate.at)}."
            for line in (line for line in found if line.is_older_than(fate, title)):
                yield Fault("gone skill", line.file.name, title, now, fate.at, line.number, why)


def _dependencies(setup: Setup, lines: list[_Line]) -> Iterator[Fault]:
    """A name with a version, in a list of dependencies, that no manifest has."""
    files = sorted(filter(_DEPENDENCY_FILES.search, setup.tracked))[:300]
    declared = "\n".join(raw_text(Path(setup.project, name)) for name in files).lower()
    listings = (_VERSIONED.findall(line.text)[:20] for line in lines)
    listed = [(ln, ns) for ln, ns in zip(lines, listings, strict=True) if ns[2:]]
    for line, names in [each for each in listed if each[0].file.kind == "instructions"][:20]:
        absent = [name for name in names if name not in declared]
        for name in absent if len(names) - len(absent) > max(1, len(absent)) else ():
            if (fate := git.last_mention(setup.project, name, files)) and line.is_older_than(
                fate, name
            ):
                why = f"`{name}` has not been a dependency since {clock.day(fate.at)}."
                yield Fault("gone dependency", line.file.name, name, "", fate.at, line.number, why)


def _home_folders(setup: Setup) -> Iterator[Fault]:
    """A shared file's commands that name this project by its place on somebody else's machine."""
    name = f"/{os.path.basename(setup.project)}"
    for file in setup.of_kind("instructions", "command", "skill", "subagent"):
        for number, row in enumerate(
            file.text.split("\n") if file.name in setup.tracked else (), 1
        ):
            found = _HOME.search(row)
            if found and name in found[0] and not os.path.exists(found[0]):
                why = f"`{found[0]}` is in one person's home folder, and is not on this machine."
                yield Fault("one machine", file.name, found[0], line=number, why=why)
