"""Routes for the counselor. They record decisions, and never apply a remedy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from msgspec import to_builtins
from pydantic import Field

from counsel.advice import decisions, ledger, rewording
from counsel.advice.lessons import as_markdown, lessons
from counsel.advice.phrases import in_force
from counsel.advice.results import METHOD, answer_on, results
from counsel.agents.registry import CLIENTS
from counsel.core import clock
from counsel.core.days import today
from counsel.core.errors import CounselError
from counsel.core.files import stamp_of
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.suggestions import EVERYWHERE, Status, Suggestion
from counsel.core.text import inert
from counsel.remedies.choice import next_plan
from counsel.remedies.preview import preview_of
from counsel.remedies.status_line_advice import status_line_advice
from counsel.sessions.filters import chosen_project
from counsel.sessions.project_names import names_of
from counsel.store import browsing, record
from counsel.web.access import scoped
from counsel.web.api_record import Project
from counsel.web.audits import foremost_project
from counsel.web.cards import card_of, version_of
from counsel.web.paging import Json, Page, Paged
from counsel.web.refusals import Refusal, refusing
from counsel.web.shapes import Given, Text
from counsel.web.site import Site, ThisSite

read, admin = scoped("read", "Advice"), scoped("admin", "Advice")


class Rules(Page[Json]):
    behind: bool = Field(description="New work is still being counted. Ask again shortly.")
    basis: str = Field(description="The sessions and the period that the marks rest on.")
    caveat: str = Field(description="What could not be seen, if anything.")
    is_judged: bool = Field(description="False while the judge has yet to check these lines.")
    awaits_judge: bool = Field(description="Whether `counsel rules --judge` has work to do.")
    costs: list[Json] = Field(description="Each instruction file, with its sections.")
    applied: list[Json] = Field(description="The suggestions whose fixes are in force there.")


class Lessons(Page[Json]):
    markdown: str = Field(description="This page's lessons, for an agent's memory.")


class Scoreboard(Page[Json]):
    saved: Json = Field(description="The estimated turns, calls and time saved by all of them.")
    summary: str = Field(description="The verdicts and the savings, in a sentence or two.")
    method: str = Field(description="How savings are estimated.")


class Choice(Given):
    version: str | None = Field(
        None,
        max_length=64,
        description="The suggestion's, as you last read it. If it has changed since, the answer "
        "is 409 and nothing is done.",
    )


class Decision(Choice):
    reason: Text = Field(
        "",
        max_length=decisions.LONGEST_REASON,
        description="Why you dismiss it. The judge is told, and learns from it.",
    )


class Wording(Choice):
    text: Text = Field(description="The remedy's new words.", examples=["Run tests with `make`."])


class Snooze(Choice):
    days: int = Field(decisions.SNOOZE_DAYS, ge=1, le=3650, examples=[14])


def _cards(site: Site, items: Sequence[Suggestion]) -> list[Json]:
    projects = names_of(record.projects(site.db))
    # The files of a setup decide whether advice still holds, and what its dry run shows.
    for project in {item.project for item in items if item.status != "expired"}:
        site.sources.watch_setup(site.db, project)
    return [card_of(item, projects, answer_on(site.db, item)) for item in items]


def _card(site: Site, item: Suggestion) -> Json:
    return _cards(site, [item])[0]


def _found(site: Site, number: int) -> Suggestion:
    with refusing(404):
        return ledger.find(site.db, number)


@contextmanager
def _unchanged(site: Site, number: int, given: Choice) -> Iterator[None]:
    """A choice is about the suggestion that its maker saw."""
    with site.db.writing():
        if given.version not in (version_of(_found(site, number)), None):
            message = f"Suggestion {number} has just been changed elsewhere, so nothing was done."
            raise CounselError(message, "Look at it again.")
        yield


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
    with _unchanged(site, id, given):
        item = rewording.reword(site.db, id, given.text)
    return _card(site, item)


@admin.post("/suggestions/{id}/snooze")
def snooze(site: ThisSite, id: int, given: Snooze) -> Json:
    """Put a pending suggestion aside for a while. `reopen` brings it back sooner."""
    with _unchanged(site, id, given):
        item = decisions.snooze(site.db, id, given.days)
    return _card(site, item)


@admin.post("/suggestions/{id}/{decision}")
def decide(
    site: ThisSite,
    id: int,
    decision: Literal["accept", "dismiss", "reopen"],
    given: Decision | None = None,
) -> Json:
    """Record a decision. Applying the fix is left to `counsel do`."""
    given = given or Decision.model_validate({})
    if given.reason and decision != "dismiss":
        raise Refusal(422, "Only a dismissal takes a reason.", "Nothing was changed.")
    with _unchanged(site, id, given):
        item = decisions.decide(site.db, id, decision, given.reason)
    return _card(site, item)


@read.get("/results", response_model=Scoreboard)
def get_results(site: ThisSite, paging: Paged, project: Project = None) -> Json:
    """A row for each fix, as `counsel results` gives it. Those that are not working come first."""
    ledger.review_if_asked(site.db, site.settings)
    found = results(site.db, _project(site, project))
    rows = [
        row.as_json() | {"words": row.words | {"verdict": row.label}}
        for row in paging.part(found.rows)
    ]
    about = {"saved": found.as_json()["saved"], "summary": found.summary, "method": METHOD}
    return paging.page(rows, len(found.rows)) | about


@read.get("/rules", response_model=Rules)
def audit_rules(site: ThisSite, project: Project, paging: Paged) -> Json:
    """A mark for each rule and each other part of a project's setup, the worst first."""
    root = _project(site, project) or ""
    site.sources.watch_setup(site.db, root)
    site.sources.watch_checkout(site.db, root)
    audit, is_behind = site.audits.of(site.db, root, site.window)
    site.sources.watch(site.db, ("watched", root), lambda _: [*map(stamp_of, audit.watched)])
    fixes = (item for item in ledger.every(site.db) if item.applied and item.holds_in(root))
    applied = [{"id": s.id, "title": s.title, "in_force": in_force(s)} for s in fixes]
    marks = [m.as_json() | {"file": redact(shown(m.file))} for m in paging.part(audit.marks)]
    about = {"basis": audit.basis, "caveat": audit.caveat, "costs": to_builtins(audit.costs)}
    state = {"behind": is_behind, "is_judged": audit.is_judged, "applied": applied}
    state["awaits_judge"] = audit.awaits_judge and site.settings.judge != "off"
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

    `idle_since` is the end of the newest session, if that is before those days. `status_lines`
    says, for an agent that gives its plan's figures only to one, what is needed to get them.
    """
    about: Json = {
        "days": site.settings.days,
        "today": today(),
        "project": foremost_project(site.db),
    }
    latest = browsing.latest_session(site.db)
    is_old = latest is not None and latest.ended < site.window.since
    about["idle_since"] = clock.iso(latest.ended) if latest and is_old else None
    site.sources.watch_setup(site.db, EVERYWHERE)
    advice = {agent: status_line_advice(agent) for agent in CLIENTS}
    about["status_lines"] = {agent: said._asdict() for agent, said in advice.items() if said}
    return site.moods.current(site.db)._asdict() | about


@admin.post("/state/read", status_code=204)
def mark_read(site: ThisSite) -> None:
    """Note that the user has looked, so that nothing before now is news."""
    ledger.mark_read(site.db)
