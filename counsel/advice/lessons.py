"""Accepted and adopted advice, as Markdown for any agent's memory."""

from itertools import groupby

from counsel.advice import ledger
from counsel.core.projects import project_name
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.core.text import inert
from counsel.store.connection import Store


def lessons(db: Store, project: str | None = None) -> list[Suggestion]:
    """A project's lessons include those that hold everywhere."""
    taken = (s for s in ledger.every(db) if s.status in ("accepted", "adopted") and advice_of(s))
    chosen = (s for s in taken if project is None or s.project in (project, EVERYWHERE))
    return sorted(chosen, key=lambda s: (s.project, s.id))


def advice_of(item: Suggestion) -> str:
    """What an agent should know. A fix that was taken out teaches nothing, nor does a hook."""
    if item.fix.state in ("undone", "missing") or item.is_refused:
        return ""
    return " ".join(next(filter(None, (offer.lesson for offer in item.remedies)), "").split())


def as_markdown(items: list[Suggestion]) -> str:
    lines = ["# Lessons from past sessions"]
    for project, group in groupby(items, key=lambda s: s.project):
        lines += ["", f"## {project_name(project) or 'Every project'}", ""]
        for item in group:
            proof = " It dropped after the fix." if item.status == "adopted" else ""
            if item.verdict and item.verdict.relapsed:
                proof += " It has since come back."
            seen = "The person added this rule." if item.source == "user" else f"Seen: {item.title}"
            lines.append(f"- {advice_of(item)}\n  {seen}{proof}")
    return inert("\n".join(lines)) + "\n"
