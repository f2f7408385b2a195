"""Routes for the counselor. They record decisions, and never apply a remedy."""

from collections.abc import Sequence
from typing import Literal

from msgspec import to_builtins
from pydantic import BaseModel, Field

from counsel.advice import decisions, ledger, rewording
from counsel.advice.lessons import as_markdown, lessons
from counsel.advice.results import METHOD, answer_on, results
from counsel.core import clock
from counsel.core.days import today
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.suggestions import Status, Suggestion
from counsel.core.text import inert
from counsel.remedies.choice import next_plan
from counsel.remedies.preview import preview_of
from counsel.sessions.filters import chosen_project
from counsel.sessions.project_names import names_of
from counsel.store import browsing, record
from counsel.web.access import scoped
from counsel.web.api_record import Project
from counsel.web.audits import foremost_project
from counsel.web.cards import card_of
from counsel.web.paging import Json, Page, Paged
from counsel.web.refusals import refusing
from counsel.web.site import Site, ThisSite

read, admin = scoped("read", "Advice"), scoped("admin", "Advice")


class Rules(Page[Json]):
    behind: bool = Field(description="New work is still being counted. Ask again shortly.")
    basis: str = Field(description="The sessions and the period that the marks rest on.")
    caveat: str = Field(description="What could not be seen, if anything.")
    is_judged: bool = Field(description="False while the judge has yet to check these lines.")
    costs: list[Json] = Field(description="Each instruction file, with its sections.")


class Lessons(Page[Json]):
    markdown: str = Field(description="This page's lessons, for an agent's memory.")


class Scoreboard(Page[Json]):
    saved: Json = Field(description="The estimated turns, calls and time saved by all of them.")
    summary: str = Field(description="The verdicts and the savings, in a sentence or two.")
    method: str = Field(description="How savings are estimated.")


class Wording(BaseModel):
    text: str = Field(description="The remedy's new words.", examples=["Run tests with `make`."])


class Snooze(BaseModel):
    days: int = Field(decisions.SNOOZE_DAYS, ge=1, le=3650, examples=[14])


def _cards(site: Site, items: Sequence[Suggestion]) -> list[Json]:
    projects = names_of(record.projects(site.db))
    return [card_of(item, projects, answer_on(site.db, item)) for item in items]


def _card(site: Site, item: Suggestion) -> Json:
    return _cards(site, [item])[0]


def _found(site: Site, number: int) -> Suggestion:
    with refusing(404):
        return ledger.find(site.db, number)


def _project(site: Site, given: str | None) -> str | None:
    with refusing(422):
        return chosen_project(site.db, given)


@read.get("/suggestions", response_model=Page[Json])
def get_suggestions(site: ThisSite, paging: Paged, status: Status | None = None) -> Json:
    """The ledger: what is pending first, and the most costly first within each status."""
    ledger.review_if_asked(site.db, site.settings)
    items = [item for item in ledger.listed(site.db) if status in (None, item.status)]
    return paging.page(_cards(site, paging.part(items)), len(items))


@read.get("/suggestions/{id}")
def get_suggestion(site: ThisSite, id: int) -> Json:
    """One suggestion, with its history."""
    return _card(site, _found(site, id)) | ledger.story(site.db, id)


@read.get("/suggestions/{id}/preview")
def preview_remedy(site: ThisSite, id: int, stronger: bool = False, full: bool = False) -> Json:
    """The dry run: what `counsel do` would write, run or copy. Nothing is changed.

    With `full`, the diff has counsel's own files too.
    """
    item = _found(site, id)
    plan = next_plan(site.db, site.settings, item, stronger=stronger)
    said = preview_of(plan, full=full)
    texts = {"action": said.action, "in_words": said.words, "preview": said.exact}
    texts |= {"left_out": said.left_out, "note": plan.note}
    state = {"tier": plan.tier, "applied": plan.is_empty, "is_milder": plan.step < item.step}
    # They show lines of the user's own files, which have never been through the store.
    return state | {name: inert(redact(text)) for name, text in texts.items()}


@admin.post("/suggestions/{id}/edit")
def reword(site: ThisSite, id: int, given: Wording) -> Json:
    """Put the remedy in your own words. `counsel do` writes them."""
    return _card(site, rewording.reword(site.db, _found(site, id).id, given.text))


@admin.post("/suggestions/{id}/snooze")
def snooze(site: ThisSite, id: int, given: Snooze) -> Json:
    """Put a pending suggestion aside for a while. `reopen` brings it back sooner."""
    return _card(site, decisions.snooze(site.db, _found(site, id).id, given.days))


@admin.post("/suggestions/{id}/{decision}")
def decide(site: ThisSite, id: int, decision: Literal["accept", "dismiss", "reopen"]) -> Json:
    """Record a decision. Applying the fix is left to `counsel do`."""
    return _card(site, decisions.decide(site.db, _found(site, id).id, decision))


@read.get("/results", response_model=Scoreboard)
def get_results(site: ThisSite, paging: Paged, project: Project = None) -> Json:
    """A row for each fix, as `counsel results` gives it. Those that are not working come first."""
    ledger.review_if_asked(site.db, site.settings)
    found = results(site.db, _project(site, project))
    rows = [row.as_json() | {"words": row.words} for row in paging.part(found.rows)]
    about = {"saved": found.as_json()["saved"], "summary": found.summary, "method": METHOD}
    return paging.page(rows, len(found.rows)) | about


@read.get("/rules", response_model=Rules)
def audit_rules(site: ThisSite, project: Project, paging: Paged) -> Json:
    """A mark for each rule and each other part of a project's setup, the worst first."""
    audit, is_behind = site.audits.of(site.db, _project(site, project) or "", site.window)
    marks = [m.as_json() | {"file": redact(shown(m.file))} for m in paging.part(audit.marks)]
    about = {"basis": audit.basis, "caveat": audit.caveat, "costs": to_builtins(audit.costs)}
    state = {"behind": is_behind, "is_judged": audit.is_judged}
    return paging.page(marks, len(audit.marks)) | about | state


@read.get("/lessons", response_model=Lessons)
def get_lessons(site: ThisSite, paging: Paged, project: Project = None) -> Json:
    """Accepted and adopted advice. A project's lessons include those that hold everywhere."""
    ledger.review_if_asked(site.db, site.settings)
    taken = lessons(site.db, _project(site, project))
    part = list(paging.part(taken))
    page = paging.page([item.as_json() for item in part], len(taken))
    return page | {"markdown": as_markdown(part) if part else ""}


@read.get("/state")
def get_state(site: ThisSite) -> Json:
    """The mood, as `counsel state` gives it, the days reviewed, and the project to look at.

    `idle_since` is the end of the newest session, if that is before those days.
    """
    about = {"days": site.settings.days, "today": today(), "project": foremost_project(site.db)}
    latest = browsing.latest_session(site.db)
    is_old = latest is not None and latest.ended < site.window.since
    about["idle_since"] = clock.iso(latest.ended) if latest and is_old else None
    return site.moods.current(site.db)._asdict() | about


@admin.post("/state/read", status_code=204)
def mark_read(site: ThisSite) -> None:
    """Note that the user has looked, so that nothing before now is news."""
    ledger.mark_read(site.db)
