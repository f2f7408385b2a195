"""Replaying a project's old mistakes against the uncommitted changes to its instructions."""

import os
import tempfile
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from counsel.advice.gathering import facts_in, gather
from counsel.agents.loading import Look
from counsel.agents.replay import Transcript, Unusable
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.git import output_of
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE
from counsel.core.text import content_words, one_line
from counsel.core.trials import WORDS
from counsel.detect.episodes import EPISODE
from counsel.remedies.facts import Facts
from counsel.remedies.files.lines import plain
from counsel.remedies.kinds.edit import Replacement
from counsel.remedies.quotes import quote
from counsel.setup.file import SetupFile
from counsel.setup.markdown_rules import parse_rules
from counsel.setup.places import survey
from counsel.setup.project import Setup
from counsel.store import ledger, record, trials
from counsel.store.connection import Store
from counsel.trials.arms import edited, sent_at_start
from counsel.trials.comparison import Comparison
from counsel.trials.moments import Moment
from counsel.trials.payments import Payments, Person
from counsel.trials.scoring import Mistake
from counsel.trials.trial import DAYS, mistake_of
from counsel.trials.verdicts import LEAST_MOMENTS

_MOMENTS, _MOST_MISTAKES = 3, 8
_MOST_FILES = 3000  # of Markdown, in which the committed instructions are looked for


class Changes:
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
        name = Path(os.path.relpath(os.path.realpath(path), root)).as_posix()
        text = redact(plain(output_of(root, "show", f"HEAD:{name}")))
        return self._setup.visibility.text(name, text)

    @property
    def names(self) -> list[str]:
        return [self._setup.name_of(path) for path in self.before]

    @property
    def removed(self) -> str:
        return "\n".join(edit.old for path in self.before for edit in self._edits(path))

    @property
    def added(self) -> str:
        return "\n".join(edit.new for path in self.before for edit in self._edits(path))

    def _edits(self, path: str) -> list[Replacement]:
        old, new = self.before[path].split("\n"), self._now.get(path, "").split("\n")
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        changed = (block for block in blocks if block[0] != "equal")
        return [
            Replacement(path, "\n".join(old[a:b]), "\n".join(new[c:d])) for _, a, b, c, d in changed
        ]

    def arms(self, moment: Moment, control: Transcript) -> tuple[Transcript, Transcript]:
        agent, setup = moment.session.agent, self._setup
        now = sent_at_start(setup.files, agent, {})
        # What git does not hold, or what is no Markdown, is taken to have been as it is.
        own = {f.path for f in setup.of_kind("instructions") if f.name in setup.tracked}
        then = {path: text for path, text in now.items() if path not in {*own, *self.before}}
        then |= sent_at_start(
            self._then, agent, {f.path: self._committed(f.path) for f in self._then}
        )
        order = list(dict.fromkeys([*now, *then]))
        treated = deepcopy(control)
        for path in self.before.keys() - order:  # a command, a skill, or a rule for some paths
            before, after = self.before[path], self._now.get(path, "")
            treated.rewrite(partial(_carried_over, before, after, self._edits(path)))
        control.give_instructions({path: then[path] for path in order if path in then})
        treated.give_instructions(now)
        if treated.text == control.text:
            raise Unusable("the agent would not have had any of the changed text")
        return control, treated

    def broken_rules(self, facts: Facts) -> Iterator[Mistake]:
        """Those that the change takes out, and that the agent has broken before."""
        for path, text in self.before.items():
            for rule in parse_rules(path, text):
                if rule.breach and rule.text not in self._now.get(path, ""):
                    title = f"The agent breaks the rule “{one_line(rule.text, 160)}”"
                    yield Mistake(title, facts.calls(rule.breach), matchers=[rule.breach])


def _carried_over(before: str, after: str, edits: list[Replacement], text: str) -> str:
    whole = before.strip()
    is_whole = whole and whole in text
    return text.replace(whole, after.strip()) if is_whole else edited(text, before, edits)


@dataclass
class Check:
    files: list[str]
    pay: Payments
    tried: list[Comparison] = field(default_factory=list)
    untried: dict[str, str] = field(default_factory=dict)  # each mistake's title, and why

    @property
    def returned(self) -> list[Comparison]:
        return [each for each in self.tried if each.verdict[0] == "hurts"]


def try_changes(
    db: Store, settings: Settings, project: str, checkout: str, person: Person, *, again: bool
) -> Check:
    """Raises DeclinedError."""
    changes, name = Changes(Setup(db, checkout)), key_of(f"changes {project}")
    check = Check(changes.names, pay := Payments(db, settings, name, person))
    if not check.files:
        return check
    if again:
        trials.forget(db, name)
    facts = facts_in(db, Setup(db, project), clock.last_days(DAYS))
    for mistake in _old_mistakes(facts, changes):
        if len(check.tried) == _MOST_MISTAKES:
            check.untried[mistake.title] = f"only the likeliest {_MOST_MISTAKES} are tried"
            continue
        mistake.learn_from(changes.removed, facts)
        found = pay.moments.usable(pay.moments.before(mistake.instances), changes.arms, _MOMENTS)
        if len(found) >= LEAST_MOMENTS:
            check.tried.append(Comparison(pay, mistake, found))
        else:
            reasons = (pay.moments.left_out.get(event.id) for event in mistake.instances)
            check.untried[mistake.title] = next(filter(None, reasons), "it has only one moment")
    moments = [moment for each in check.tried for moment in each.moments]
    pay.plan(moments, len(moments), sum(moment.size for moment in moments))
    for comparison in check.tried:
        comparison.screen()
    return check


def _old_mistakes(facts: Facts, changes: Changes) -> list[Mistake]:
    """Those that share the most words with the changed lines come first."""
    db, project = facts.db, facts.setup.project
    words = content_words(f"{changes.removed}\n{changes.added}")
    found: list[tuple[int, Mistake]] = []
    for item in ledger.suggestions(db):
        is_the_agents = any(offer.kind in (*WORDS, "guard", "hook") for offer in item.remedies)
        if item.project in (project, EVERYWHERE) and item.status != "dismissed" and is_the_agents:
            said = " ".join([item.title, *(offer.text for offer in item.remedies)])
            found.append((len(words & content_words(said)), mistake_of(db, item, facts)))
    found += [(len(words), mistake) for mistake in changes.broken_rules(facts)]
    # A failure that the person ended with a line of their own never became a suggestion.
    for lead in (lead for lead in gather(facts) if lead.kind == EPISODE and lead.recurs):
        calls = list(record.events_by_id(db, lead.events).values())
        said = " ".join(f"{call.text} {call.error}" for call in calls[:20])
        if calls and (shared := len(words & content_words(said))):
            found.append((shared, Mistake(f"A call keeps failing: {quote(calls[-1])}", calls)))
    kept, covered = [], set[int]()
    for _, mistake in found:
        mistake.instances = [e for e in mistake.instances if e.session in facts.sessions]
        own = {event.id for event in mistake.instances}
        if 2 * len(own & covered) < len(own):
            kept.append(mistake)
            covered |= own
    return [m for _, m in sorted(found, key=lambda pair: -pair[0]) if any(m is k for k in kept)]
