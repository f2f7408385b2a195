"""Which rules to put to the judge, and putting them."""

from collections.abc import Callable

from counsel.advice.gathering import facts_in
from counsel.audit.inspection import Inspection
from counsel.audit.unprobed import unprobed
from counsel.capture.visibility import judgeable
from counsel.core.clock import Window
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.judge.probes import RULES_A_QUESTION, probing, question_for
from counsel.judge.spend import Hearing, Spent
from counsel.judge.view import View
from counsel.llm.judge import Judge, Question
from counsel.setup.project import Setup
from counsel.setup.rules import Rule
from counsel.store.connection import Store

_MOST_RULES = 300


def _batches(
    db: Store, settings: Settings, judge: Judge, project: str, window: Window
) -> list[list[Rule]]:
    seen = Inspection(db, Setup(db, project), window)
    visible = judgeable(db, settings, is_local=judge.is_local, since=0)
    view = View(facts_in(db, seen.setup, window), visible)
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
