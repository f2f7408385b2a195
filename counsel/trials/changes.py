"""The uncommitted changes to a checkout's instructions, as the two arms of a moment."""

import os
import tempfile
from collections.abc import Iterator
from copy import deepcopy
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import Path

from counsel.agents.loading import Look
from counsel.agents.replay import ReplayLog, Unusable
from counsel.core.errors import CounselError
from counsel.core.git import output_of
from counsel.core.path_spellings import relative
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.text import one_line
from counsel.remedies.facts import Facts
from counsel.remedies.files.lines import plain
from counsel.remedies.kinds.edit import Replacement
from counsel.setup.file import SetupFile
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.places import survey
from counsel.setup.project import Setup
from counsel.trials.arms import edited, sent_at_start
from counsel.trials.moments import Moment
from counsel.trials.scoring import Mistake

_MOST_FILES = 3000  # of Markdown, in which the committed instructions are looked for


class UncommittedChanges:
    """The setup's texts as they are in one checkout, and as they were last committed."""

    def __init__(self, setup: Setup) -> None:
        self._setup, root = setup, setup.project
        if not output_of(root, "rev-parse", "--verify", "-q", "HEAD"):
            raise CounselError(f"{shown(root)} has no commit to compare its instructions with.")
        listed = output_of(root, "diff", "HEAD", "--name-only", "--no-renames", "-z").split("\0")
        listed += output_of(root, "ls-files", "-zo", "--exclude-standard").split("\0")
        differing = {os.path.join(root, name) for name in listed if name.lower().endswith(".md")}
        self._then = self._committed_instructions() if differing else []
        own = setup.of_kind("instructions", "command", "skill")
        self._now = {file.path: file.text for file in own if not file.logged}
        every = (
            p
            for p in {*self._now, *(file.path for file in self._then)}
            if differing & {p, os.path.realpath(p)}
        )
        self.before = {path: self._committed(path) for path in sorted(every)}

    def _committed_instructions(self) -> list[SetupFile]:
        """Found as the clients would, since a change can drop an import or a whole file."""
        setup, found = self._setup, dict[str, SetupFile]()
        names = output_of(setup.project, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")
        texts = dict.fromkeys([n for n in names if n.lower().endswith(".md")][:_MOST_FILES], ".")
        texts |= {f.name: f.text for f in setup.of_kind("settings") if f.is_the_projects}
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(os.path.realpath(folder))
            while texts:  # Only what is loaded is worth reading, and that can name more.
                for name, text in texts.items():
                    if ".." not in Path(name).parts:
                        (copy / name).parent.mkdir(parents=True, exist_ok=True)
                        (copy / name).write_text(text, "utf-8")
                known, found = found, {}
                for place, loads in survey(Look(str(copy)), setup.agents).items():
                    if place.kind == "instructions" and place.path.is_relative_to(copy):
                        name = place.path.relative_to(copy).as_posix()
                        path = os.path.join(setup.project, name)
                        found[name] = SetupFile(path, name, place.kind, loads, setup.visibility)
                texts = {n: self._committed(f.path) for n, f in found.items() if n not in known}
        seen = setup.visibility.files([f.path for f in found.values()], even_if_ignored=True)
        return [file for file in found.values() if file.path in seen]

    def _committed(self, path: str) -> str:
        root = os.path.realpath(self._setup.project)
        name = relative(os.path.realpath(path), root)
        text = redact(plain(output_of(root, "show", f"HEAD:{name}")))
        return self._setup.visibility.text(name, text)

    @property
    def names(self) -> list[str]:
        return [self._setup.name_of(path) for path in self.before]

    @cached_property
    def texts(self) -> list[tuple[str, str, str]]:
        """Each path with its text then and now: as written, and as each agent in use is sent it."""
        found = [(path, text, self._now.get(path, "")) for path, text in self.before.items()]
        for then, now in map(self._sent, self._setup.agents):
            found += [(path, then.get(path, ""), now.get(path, "")) for path in then | now]
        return [each for each in dict.fromkeys(found) if each[1] != each[2]]

    @property
    def removed(self) -> str:
        return "\n".join(edit.old for texts in self.texts for edit in _edits(*texts))

    @property
    def added(self) -> str:
        return "\n".join(edit.new for texts in self.texts for edit in _edits(*texts))

    def _sent(self, agent: str) -> tuple[dict[str, str], dict[str, str]]:
        setup = self._setup
        now = sent_at_start(setup.files, agent, {})
        # What git does not hold, or what is no Markdown, is taken to have been as it is.
        own = {f.path for f in setup.of_kind("instructions") if f.name in setup.tracked}
        then = {path: text for path, text in now.items() if path not in {*own, *self.before}}
        then |= sent_at_start(self._then, agent, self._texts_then)
        return {path: then[path] for path in now | then if path in then}, now

    @cached_property
    def _texts_then(self) -> dict[str, str]:
        return {file.path: self._committed(file.path) for file in self._then}

    def arms(self, moment: Moment, control: ReplayLog) -> tuple[ReplayLog, ReplayLog]:
        (then, now), treated = self._sent(moment.session.agent), deepcopy(control)
        for path in self.before.keys() - {*then, *now}:  # a command, skill or rule for some paths
            treated.rewrite(
                partial(_carried_over, path, self.before[path], self._now.get(path, ""))
            )
        control.give_instructions(then)
        treated.give_instructions(now)
        if treated.text == control.text:
            raise Unusable("the agent would not have had any of the changed text")
        return control, treated

    def broken_rules(self, facts: Facts) -> Iterator[Mistake]:
        """Those that the change takes out, and that the agent has broken before."""
        for path, then, now in self.texts:
            for rule in parse_rules(path, then):
                if rule.breach and rule.text not in now:
                    title = f"The agent breaks the rule “{one_line(rule.text, 160)}”"
                    yield Mistake(title, facts.calls(rule.breach), matchers=[rule.breach])


def _edits(path: str, before: str, after: str) -> list[Replacement]:
    old, new = before.split("\n"), after.split("\n")
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changed = (block[1:] for block in blocks if block[0] != "equal")
    return [Replacement(path, "\n".join(old[a:b]), "\n".join(new[c:d])) for a, b, c, d in changed]


def _carried_over(path: str, before: str, after: str, text: str) -> str:
    if (whole := before.strip()) and whole in text:
        return text.replace(whole, after.strip())
    return edited(text, before, _edits(path, before, after))
