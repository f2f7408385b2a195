"""Moving a section out of an instruction file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from counsel.agents.fixes import fixes_of
from counsel.agents.loading import Look, known_agents, loading_of
from counsel.core.errors import CounselError
from counsel.core.path_spellings import relative
from counsel.core.patterns import regex
from counsel.core.projects import root_of
from counsel.core.suggestions import Backtest
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import OwnFile
from counsel.remedies.files.edits import AnyChange, read
from counsel.remedies.files.headings import OWN
from counsel.remedies.files.lines import (
    BOM,
    MARKER,
    body_of,
    end_of,
    lines_of,
    masked,
    newline_of,
    plain,
)
from counsel.remedies.files.personal import kept_out_of_git
from counsel.remedies.instruction_text import slug
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup import git
from counsel.setup.outline import Section, sections
from counsel.setup.places import imports_in, places

_LAST_RULES = regex(rf"(?:\n#+ {OWN}\s*)?(?:\n<!-- counsel:.*\n.*\n<!-- /counsel:.*\s*?)+\Z")


class Move(Remedy, frozen=True, tag="move"):
    """Move a long `section` of CLAUDE.md, given by its heading, to a file that Claude Code loads
    only once it reads something in `folder`. No word of it is changed."""

    label = "Move a section"
    wording = ""

    file: str
    section: str
    folder: str

    @property
    def destination(self) -> str:
        folder = next((fixes_of(agent).scoped_rules for agent in self._agents), "")
        return f"{folder}/{slug(self.section) or slug(self.folder)}.md"

    @property
    def _agents(self) -> list[str]:
        """Those that would load a section of that file from another."""
        return [agent for agent in known_agents() if self.file in loading_of(agent).movable]

    def described(self) -> str:
        return (
            f"Move “{self.section}” from {self.file} to {self.destination}, which loads only when "
            f"the agent reads a file in `{self.folder}/`. Commit both files together."
        )

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        file = facts.setup.file(self.file)
        if not (file and self._agents):
            yield "only a section of the project's CLAUDE.md can be moved"
        elif not (found := self._section_in(file.text)):
            yield f"{self.file} has no one section with that heading"
        elif why := self._out_of_reach(facts.setup.project, found):
            yield why
        if self._agents and os.path.lexists(os.path.join(facts.setup.project, self.destination)):
            yield f"{self.destination} already exists"

    def backtest(self, facts: Facts, tally: Tally) -> Backtest | None:
        return None

    def changes(self, target: Target) -> Iterator[AnyChange]:
        path, root = Path(target.project, self.file), target.project
        text = masked(read(path, root) or "")
        if not (found := self._section_in(plain(text))):
            hint = "Run counsel rules, which looks again."
            raise CounselError(f"That section of {self.file} has changed.", hint)
        if why := self._out_of_reach(root, found):
            raise CounselError(f"That section cannot be moved: {why}.", "Nothing was changed.")
        lines = lines_of(text.removeprefix(BOM))
        start, end = found.line - 1, found.line + found.text.rstrip().count("\n")
        section, destination = "".join(lines[start:end]), str(Path(root, self.destination))
        newline, last_end = newline_of(section), end_of(lines[end - 1])
        if git.ignored(root, [self.file]):  # What was private stays so.
            yield from kept_out_of_git(root, destination)
        head = f'---\npaths:\n  - "{self.folder}/**"\n---\n\n'.replace("\n", newline)
        yield OwnFile(destination, root, head + section + ("" if last_end else newline))
        pointer = f"See `{self.destination}`, which loads with any file in `{self.folder}/`."
        heading = body_of(lines[start]) + (end_of(lines[start]) or newline)
        lines[start:end] = [heading, end_of(heading), pointer + last_end]
        yield Amendment.between(str(path), root, text, "".join(lines))

    def _section_in(self, text: str) -> Section | None:
        found = [s for s in sections(text) if s.title == self.section and s.text.startswith("#")]
        if len(found) != 1:
            return None
        # A rule that counsel added at its end is no part of it.
        return found[0]._replace(text=_LAST_RULES.sub("", found[0].text))

    def _out_of_reach(self, root: str, section: Section) -> str:
        """Why an agent, or the team, would no longer get all of it."""
        path, real_root = Path(root, self.file), os.path.realpath(root)
        # Claude Code imports any kind of file, by its path from the one that names it.
        named = re.findall(r"(?<!\S)@([\w~./-]*\w)", re.sub(r"`[^`]*`", "", section.text))
        has_import = any(os.path.isfile(path.parent / os.path.expanduser(name)) for name in named)
        if MARKER.search(section.text) or imports_in(section.text) or has_import:
            return "it would move a secret or an import"
        if "<!-- counsel:" in section.text:
            return "it would move a rule that counsel wrote"
        if _is_read_by_others(root, path, self._agents):
            return "other agents read that file, and would not read the new one"
        if not re.fullmatch(r"\w[\w/-]*", self.folder) or not Path(root, self.folder).is_dir():
            return "the project has no such folder"
        destination = Path(root, self.destination).resolve()
        folder = next(parent for parent in destination.parents if parent.is_dir())
        if os.path.realpath(root_of(str(folder))) != os.path.realpath(root_of(root)):
            return f"{self.destination} would be outside this repository"
        name = relative(destination, real_root)
        if git.ignored(root, [name]) and not git.ignored(root, [self.file]):
            return f"git ignores {name}, so your team would lose the section"
        return ""


def _is_read_by_others(root: str, path: Path, agents: list[str]) -> bool:
    others = (file for file, _, readers in places(root) if readers != {*agents})
    linked = (Path(git.link_held_as_text(root, str(file)) or file).resolve() for file in others)
    fallbacks = (name for a in known_agents() for name in loading_of(a).fallbacks(Look(root)))
    return path.resolve() in linked or path.name in fallbacks
