"""Moving a section out of an instruction file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.suggestions import Backtest
from counsel.detect.leads import Tally
from counsel.remedies.files.changes import MARKER, Amendment, OwnFile
from counsel.remedies.files.edits import AnyChange, read
from counsel.remedies.instruction_text import slug
from counsel.remedies.known import Known
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup.outline import Section, sections
from counsel.setup.places import imports_in, redacted_text
from counsel.setup.rules import CLAUDE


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
        return f".claude/rules/{slug(self.section) or slug(self.folder)}.md"

    def described(self) -> str:
        return (
            f"Move “{self.section}” from {self.file} to {self.destination}, which loads only when "
            f"the agent reads a file in `{self.folder}/`. Commit both files together."
        )

    def objections(self, known: Known, tally: Tally) -> Iterator[str]:
        file = known.setup.file(self.file)
        if not (file and self.file in ("CLAUDE.md", ".claude/CLAUDE.md")):
            yield "only a section of the project's CLAUDE.md can be moved"
        elif file.readers != {CLAUDE}:
            yield "other agents read that file, and would not read the new one"
        elif not (found := self._section_in(file.text)):
            yield f"{self.file} has no one section with that heading"
        elif MARKER.search(found.text) or imports_in(found.text):
            yield "it would move a secret or an import"
        if not re.fullmatch(r"\w[\w/-]*", self.folder) or not known.setup.has_path(self.folder):
            yield "the project has no such folder"
        if os.path.lexists(os.path.join(known.setup.project, self.destination)):
            yield f"{self.destination} already exists"

    def backtest(self, known: Known, tally: Tally) -> Backtest | None:
        return None

    def changes(self, target: Target) -> Iterator[AnyChange]:
        path, root = Path(target.project, self.file), target.project
        found = self._section_in(redacted_text(path) if read(path, root) is not None else "")
        if not found or MARKER.search(found.text):
            hint = "Run counsel rules, which looks again."
            raise CounselError(f"That section of {self.file} has changed.", hint)
        text = found.text.rstrip("\n")
        moved = f'---\npaths:\n  - "{self.folder}/**"\n---\n\n{text}\n'
        yield OwnFile(str(Path(root, self.destination)), root, moved)
        heading = text.partition("\n")[0]
        pointer = f"See `{self.destination}`, which loads with any file in `{self.folder}/`."
        yield Amendment(str(path), root, found.line, text, f"{heading}\n\n{pointer}")

    def _section_in(self, text: str) -> Section | None:
        found = [s for s in sections(text) if s.title == self.section and s.text.startswith("#")]
        return found[0] if len(found) == 1 else None
