"""Routes for the counselor. They record decisions, and never apply a remedy."""

from typing import Literal

from msgspec import to_builtins
from pydantic import Field

from counsel.advice import decisions, ledger, phrases
from counsel.advice.lessons import as_markdown, lessons
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.suggestions import Offer, Status, Suggestion
from counsel.core.text import inert
from counsel.remedies.plan import plan_for
from counsel.sessions.filters import chosen_project
from counsel.web.access import scoped
from counsel.web.api_record import Project
from counsel.web.audits import foremost_project
from counsel.web.paging import Json, Page, Paged
from counsel.web.refusals import refusing
from counsel.web.site import Site, ThisSite

read, admin = scoped("read", "Advice"), scoped("admin", "Advice")


class Rules(Page[Json]):
    behind: bool = Field(description="New work is still being counted. Ask again shortly.")
    basis: str = Field(description="The sessions and the period that the marks rest on.")
    caveat: str = Field(description="What could not be seen, if anything.")
    costs: list[Json] = Field(description="Each instruction file, with its sections.")


class Lessons(Page[Json]):
    markdown: str = Field(description="This page's lessons, for an agent's memory.")


def _worded(item: Suggestion) -> Json:
    """The ledger's JSON, with the words that every surface uses for it."""

    def named(remedy: Offer) -> Json:
        return {"name": remedy.label, "summary": remedy.summary}

    words = {
        "seen": phrases.seen_in(item),
        "cost": phrases.cost_of(item),
        "remedy": named(item.remedy),
        "stronger": item.stronger and named(item.stronger),
        "verdict": item.verdict and phrases.verdict_lines(item, item.verdict),
        "in_force": phrases.in_force(item),
        "command": phrases.next_command(item),
    }
    return item.as_json() | {"current": item.current, "words": words}


def _found(site: Site, number: int) -> Suggestion:
    with refusing(404):
        return ledger.find(site.db, number)


def _project(site: Site, given: str | None) -> str | None:
    with refusing(422):
        return chosen_project(site.db, given)


@read.get("/suggestions", response_model=Page[Json])
def get_suggestions(site: ThisSite, paging: Paged, status: Status | None = None) -> Json:
    """The ledger: what is pending first, and the most costly first within each status."""
    ledger.check_after_upgrade(site.db, site.settings)
    items = [item for item in ledger.listed(site.db) if status in (None, item.status)]
    return paging.page([_worded(item) for item in paging.part(items)], len(items))


@read.get("/suggestions/{id}")
def get_suggestion(site: ThisSite, id: int) -> Json:
    """One suggestion, with its history."""
    return _worded(_found(site, id)) | ledger.story(site.db, id)


@read.get("/suggestions/{id}/preview")
def preview_remedy(site: ThisSite, id: int, stronger: bool = False) -> Json:
    """The dry run: what `counsel-do` would write, run or copy. Nothing is changed."""
    plan = plan_for(site.db, site.settings, _found(site, id), stronger=stronger)
    # A diff shows lines of the user's own files, which have never been through the store.
    preview = inert(redact(plan.preview))
    return {"tier": plan.tier, "preview": preview, "note": plan.note, "applied": plan.is_empty}


@admin.post("/suggestions/{id}/{decision}")
def decide(site: ThisSite, id: int, decision: Literal["accept", "dismiss", "reopen"]) -> Json:
    """Record a decision. Applying the fix is left to `counsel-do`."""
    return _worded(decisions.decide(site.db, _found(site, id).id, decision))


@read.get("/rules", response_model=Rules)
def audit_rules(site: ThisSite, project: Project, paging: Paged) -> Json:
    """A mark for each rule and each other part of a project's setup, the worst first."""
    audit, is_behind = site.audits.of(site.db, _project(site, project) or "", site.window)
    marks = [m.as_json() | {"file": redact(shown(m.file))} for m in paging.part(audit.marks)]
    about = {"basis": audit.basis, "caveat": audit.caveat, "costs": to_builtins(audit.costs)}
    return paging.page(marks, len(audit.marks)) | about | {"behind": is_behind}


@read.get("/lessons", response_model=Lessons)
def get_lessons(site: ThisSite, paging: Paged, project: Project = None) -> Json:
    """Accepted and adopted advice. A project's lessons include those that hold everywhere."""
    ledger.check_after_upgrade(site.db, site.settings)
    taken = lessons(site.db, _project(site, project))
    part = list(paging.part(taken))
    page = paging.page([item.as_json() for item in part], len(taken))
    return page | {"markdown": as_markdown(part) if part else ""}


@read.get("/state")
def get_state(site: ThisSite) -> Json:
    """The mood, as `counsel-state` gives it, the days reviewed, and the project to look at."""
    about = {"days": site.settings.days, "project": foremost_project(site.db)}
    return site.moods.current(site.db)._asdict() | about


@admin.post("/state/read", status_code=204)
def mark_read(site: ThisSite) -> None:
    """Note that the user has looked, so that nothing before now is news."""
    ledger.mark_read(site.db)
