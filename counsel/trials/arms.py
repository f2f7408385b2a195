"""A moment's two transcripts, which differ only by the fix, as the agent would receive it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache, cached_property, partial
from os.path import realpath

from counsel.agents.replay import ReplayLog, Unusable
from counsel.core.errors import CounselError
from counsel.core.redaction import redact
from counsel.core.suggestions import Suggestion
from counsel.core.text import inert
from counsel.remedies import applied
from counsel.remedies.files.changes import Block
from counsel.remedies.files.lines import plain
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.live.messages import RULES_HEADING
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.remedies.undo import undo_plan
from counsel.setup.project import Setup, SetupFile
from counsel.store.connection import Store
from counsel.trials.moments import Arms, Moment

_SAME_FILE = 0.3  # of a file's lines: a text that has so many is that file, as it was then


def sent_at_start(
    files: Iterable[SetupFile], agent: str, texts: Mapping[str, str]
) -> dict[str, str]:
    """By path, what that agent gets of each. A file's entry in `texts` stands in for its text."""
    sent = {file.path: file.sent_by(agent, texts.get(file.path)) for file in files}
    return {path: each[0] for path, each in sent.items() if each and each[0].strip()}


def edited(text: str, file: str, edits: Sequence[Replacement]) -> str:
    """Where `text` holds that file, even as it stood on another day, with those edits made."""
    if not (whole := file.strip()):
        return text
    if whole in text:
        for edit in edits:
            file = edit.made_in(file)
        return text.replace(whole, file.strip(), 1)
    for edit in edits if (found := _lines_in(text, file)) else ():
        if text.count(edit.old or found[-1]) == 1:
            new = edit.new if edit.old else f"{found[-1]}\n\n{edit.new.strip()}"
            text = text.replace(edit.old or found[-1], new)
    return text


def _lines_in(text: str, file: str) -> list[str]:
    """Those of the file's that the text has, if they are enough to make it that file."""
    lines = [line for line in map(str.strip, file.split("\n")) if line]
    found = [line for line in lines if line in text]
    return found if len(found) >= _SAME_FILE * len(lines) else []


def _as_today(text: str, file: str) -> str:
    return file if _lines_in(text, file) and _lines_in(file, text) else text


def arms_of(db: Store, item: Suggestion, remedy: Remedy) -> Arms:
    """A fix for every project meets the setup of each moment's own."""
    within = cache(lambda project: _FixArms(db, Setup(db, project), item, remedy))
    return lambda moment, cut: within(item.project or moment.session.project).of(moment, cut)


class _FixArms:
    def __init__(self, db: Store, setup: Setup, item: Suggestion, remedy: Remedy) -> None:
        self._db, self._setup, self._item, self._remedy = db, setup, item, remedy

    def of(self, moment: Moment, control: ReplayLog) -> tuple[ReplayLog, ReplayLog]:
        agent, remedy = moment.session.agent, self._remedy
        today = sent_at_start(self._setup.files, agent, self._texts)
        if not control.shows_instructions:
            control.give_instructions(today)
        edits = self._edits(agent)
        self._take_out_of(control, edits)
        treated = deepcopy(control)
        if isinstance(remedy, Hint):
            if not remedy.matcher.matches(moment.instance):
                raise Unusable("the hint would not have been given there")
            words = f"{remedy.text} (counsel hint {self._item.id})"
            treated.say_after_call(moment.instance, words)
        elif not edits:
            self._say_rule(treated)
        elif not self._make(edits, treated):
            treated = self._with_todays(control, edits, today)
        if treated.text == control.text:
            raise Unusable("the agent had not loaded the text that the fix changes")
        return control, treated

    def _with_todays(
        self, control: ReplayLog, edits: Mapping[str, list[Replacement]], today: dict[str, str]
    ) -> ReplayLog:
        """The file has changed since the session, so both arms get it as it is now."""
        after = today | {path: "" for path in edits if path not in self._texts}
        for path in edits.keys() - after.keys():  # a command or a skill
            control.rewrite(partial(_as_today, file=self._texts[path]))
        if not edits.keys() & after.keys():
            self._make(edits, treated := deepcopy(control))
            return treated
        control.give_instructions(today)
        for path in edits.keys() & after.keys():
            for edit in edits[path]:
                after[path] = edit.made_in(after[path])
        (treated := deepcopy(control)).give_instructions(after)
        return treated

    @property
    def _line(self) -> str:
        return f"\n- {inert(' '.join(self._remedy.prose().split()))}"

    def _say_rule(self, treated: ReplayLog) -> None:
        before = treated.text
        treated.rewrite(lambda text: text.replace(RULES_HEADING, RULES_HEADING + self._line))
        if treated.text == before:
            treated.say_at_start(RULES_HEADING + self._line)

    def _edits(self, agent: str) -> dict[str, list[Replacement]]:
        """By each file's path. A rule is one, unless a hook gives it to this agent."""
        item, found = self._item, dict[str, list[Replacement]]()
        if isinstance(self._remedy, Edit):
            for edit in self._remedy.edits:
                if file := self._setup.file(edit.file):
                    found.setdefault(file.path, []).append(edit)
            if not found:
                raise Unusable("the file that the fix changes is gone")
        elif not isinstance(self._remedy, Hint):
            is_teams = any(write.team for write in applied.writes(self._db, item.id))
            target = Target(
                item.id,
                "" if item.is_everywhere else item.project,
                [agent],
                is_teams,
                self._db.folder,
            )
            known = {realpath(path): path for path in self._texts}
            for block in (c for c in self._remedy.changes(target) if isinstance(c, Block)):
                path = known.get(realpath(block.path), block.path)
                found[path] = [Replacement(path, "", block.body)]
        return found

    def _make(self, edits: Mapping[str, list[Replacement]], treated: ReplayLog) -> bool:
        before = treated.text
        for path, own in edits.items():
            treated.rewrite(partial(edited, file=self._texts.get(path, ""), edits=own))
        return treated.text != before

    def _take_out_of(self, control: ReplayLog, edits: Mapping[str, list[Replacement]]) -> None:
        """A session from after the fix was applied has it already."""
        for path, own in edits.items():
            back = [Replacement(path, e.new, e.old) for e in own if e.new.strip() not in e.old]
            if back and (file := self._setup.file(path)) and file.text != self._texts[path]:
                control.rewrite(partial(edited, file=file.text, edits=back))
        if not edits:
            control.rewrite(lambda text: text.replace(self._line, ""))

    @cached_property
    def _texts(self) -> dict[str, str]:
        """Each file of the setup as it is today, but without this fix."""
        undone = {}
        with suppress(CounselError):  # It has not been written.
            planned = undo_plan(self._db, self._item).edits
            undone = {realpath(edit.path): redact(plain(edit.after or "")) for edit in planned}
        return {
            file.path: file.text
            if (text := undone.get(realpath(file.path))) is None
            else self._setup.visibility.text(file.name, text)
            for file in self._setup.of_kind(
                "instructions", "command", "skill", "subagent", "memory"
            )
        }
