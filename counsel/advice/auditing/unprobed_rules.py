"""Which rules to put to the judge, and putting them."""

import re
from collections.abc import Callable

from counsel.advice.auditing.inspection import Inspection
from counsel.advice.gathering import known_in
from counsel.capture.visibility import judgeable
from counsel.core.clock import Window
from counsel.core.locks import locked
from counsel.core.patterns import regex
from counsel.core.settings import Settings
from counsel.judge.probes import RULES_A_QUESTION, probing, question_for
from counsel.judge.spend import Hearing, Spent
from counsel.judge.view import View
from counsel.llm.judge import Judge, Question
from counsel.setup.project import Setup, SetupFile
from counsel.setup.rules import Rule
from counsel.store import rules as stored
from counsel.store.connection import Store

_MOST_RULES = 300
_LONGEST_RULE = 600  # A longer passage is an explanation.
# A probe needs something that a call would show.
_CONCRETE = regex(r"`|\b(?:git|commit|push|merge|rebase|amend|PRs?)|\w[/.]\w", re.I)
_ENGLISH = regex(r"\b(?:the|a|an|to|of|for|in|and|with|is|are|from|by|on|via)\b", re.I)


def unprobed(seen: Inspection) -> list[tuple[SetupFile, Rule]]:
    """Orders with no probe that the judge has not seen. Code cannot tell an order in a foreign
    language from a description, so both count."""
    asked = stored.judged_probes(seen.db)
    found = {
        rule.key: (file, rule)
        for file, rule in seen.rules
        if file.kind in ("instructions", "memory") and file.readers and rule.key not in asked
        if not (rule.can_be_broken or rule.is_example or rule.until)
        if len(rule.text) <= _LONGEST_RULE and _CONCRETE.search(rule.text)
        if rule.is_order or _is_foreign(rule.text)
    }
    return list(found.values())


def _is_foreign(text: str) -> bool:
    return not _ENGLISH.search(text) and any(c.isalpha() and not c.isascii() for c in text)


def _batches(
    db: Store, settings: Settings, judge: Judge, project: str, window: Window
) -> list[list[Rule]]:
    seen = Inspection(db, Setup(db, project), window)
    visible = judgeable(db, settings, is_local=judge.is_local, since=0)
    view = View(known_in(db, seen.setup, window), visible)
    allowed = {file.name for file in view.files} if view.sessions else set()
    rules = [rule for file, rule in unprobed(seen) if file.name in allowed][:_MOST_RULES]
    return [rules[n : n + RULES_A_QUESTION] for n in range(0, len(rules), RULES_A_QUESTION)]


def questions(
    db: Store, settings: Settings, judge: Judge, project: str, window: Window
) -> list[Question]:
    return list(map(question_for, _batches(db, settings, judge, project, window)))


def ask(
    db: Store,
    settings: Settings,
    judge: Judge,
    project: str,
    window: Window,
    progress: Callable[[Spent], None],
) -> None:
    with locked(db.folder, "sweep"):
        batches = _batches(db, settings, judge, project, window)
        Hearing(db, judge, progress).hear(probing(db, batch) for batch in batches)
