"""A suggestion as its card shows it: the ledger's JSON, and the words for each part."""

from collections.abc import Mapping

from counsel.advice import phrases, rewording
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.projects import project_name
from counsel.core.suggestions import TAKEN, UNDECIDED, Offer, Suggestion
from counsel.web.paging import Json


def card_of(item: Suggestion, projects: Mapping[str, str], answer: str) -> Json:
    """`projects` has what each is called, and `answer` is the judge's on a remedy that failed."""
    is_written = item.fix.state in ("applied", "missing") and bool(item.fix.files)
    words = {
        "seen": _seen(item, projects),
        "cost": phrases.cost_of(item),
        "remedy": _named(item.remedy),
        "stronger": item.stronger and _named(item.stronger),
        "milder": item.milder and _named(item.milder),
        "wants_more": phrases.wants_more(item) or bool(answer),
        "trial": item.tried and item.tried.in_words,
        "try": phrases.try_command(item),
        "verdict": item.verdict and phrases.verdict_lines(item, item.verdict),
        "answer": answer,
        "in_force": phrases.in_force(item),
        "command": phrases.next_command(item),
        "apply": _apply(item),
        "undo": f"counsel do {item.id} --undo" if is_written else "",
        "is_reworded": item.remedy.is_reworded,
        "editable": None,
    }
    if not (is_written and item.remedy.kind == "edit"):
        words |= _editor(item)
    return item.as_json() | {"current": item.current, "version": version_of(item), "words": words}


def version_of(item: Suggestion) -> str:
    """Of all that a decision is about. Figures and verdicts may move on without changing it."""
    status = "taken" if item.status in TAKEN else item.status
    return f"{key_of(repr((status, item.snoozed_until, item.step, item.remedy.key))):x}"


def _seen(item: Suggestion, projects: Mapping[str, str]) -> str:
    seen, name = phrases.seen_in(item), project_name(item.project)
    if not seen:
        return ""
    if item.project:
        seen = seen.replace(f"{name}'s", f"{projects.get(item.project, name)}'s", 1)
    # Only while it is pending, and still recurs, do its figures follow the logs.
    if item.status not in UNDECIDED:
        return f"When you decided: {seen}"
    return seen if item.current else f"When it last recurred: {seen}"


def _named(remedy: Offer) -> Json:
    return {"name": remedy.label, "summary": remedy.summary}


def _apply(item: Suggestion) -> str:
    if item.status in ("withdrawn", "dismissed") or (item.caution and item.is_refused):
        return ""
    return f"counsel do {item.id}"


def _editor(item: Suggestion) -> Json:
    try:
        text = rewording.wording_of(item)
    except CounselError:
        return {}
    label, use = rewording.about_wording(item)
    return {"editable": text, "editor": {"label": label, "use": use}}
