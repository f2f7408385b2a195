"""A suggestion, and all that the ledger keeps with it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.trials import Trial

Status = Literal["pending", "accepted", "adopted", "lapsed", "dismissed", "expired", "withdrawn"]
TAKEN: tuple[Status, ...] = ("accepted", "adopted", "lapsed")
UNDECIDED: tuple[Status, ...] = ("pending", "expired", "withdrawn")
ACCEPTABLE: tuple[Status, ...] = ("pending", "expired")
Source = Literal["proven", "judged", "user"]
Tier = Literal["COPY", "WRITE", "RUN"]
# What an opportunity for the friction is.
Per = Literal["command", "edit", "check", "call", "turn", "judged turn"]
# Friction is a habit once it has occurred in so many sessions, on so many days.
LEAST_SESSIONS = 3
LEAST_DAYS = 2
BASELINE = 30 * clock.DAY  # how far before a fix its verdict looks
REFUSED = "counsel would not suggest this now"
EVERYWHERE = ""  # the project of a suggestion that belongs to no single one
_ONE_AT_A_TIME = ("guard", "hint", "hook")


@dataclass(frozen=True, slots=True)
class Evidence:
    event: int
    session: str
    at: int
    quote: str

    def as_json(self) -> dict[str, Any]:
        at = clock.iso(self.at)
        return {"session": self.session, "at": at, "quote": self.quote, "event": self.event}


@dataclass(slots=True)
class Backtest:
    """What a remedy would have done in the window."""

    summary: str
    caught: int = 0
    good: int = 0
    good_calls: list[Evidence] = field(default_factory=list)


@dataclass(slots=True)
class Offer:
    """A remedy as the ledger keeps and shows it. `counsel.remedies` makes it whole again."""

    kind: str
    label: str  # such as "Add a rule"
    tier: Tier
    text: str  # all of it, as the person would read it
    fields: dict[str, Any]
    summary: str = ""  # for a short card, when the text is long
    lesson: str = ""  # what it teaches an agent. New words replace it once they are written.
    backtest: Backtest | None = None
    is_reworded: bool = False  # by the person, whose words no review replaces
    is_everywhere: bool = False  # it is written for every project, though found in one
    objection: str = ""  # to its words, where no check of today's would see it

    @property
    def key(self) -> int:
        return key_of(repr(self.fields))


@dataclass(slots=True)
class Probe:
    """What a suggestion rests on, which is both its identity and what its verdict counts."""

    leads: list[str] = field(default_factory=list)
    events: list[int] = field(default_factory=list)  # the latest of them
    matcher: dict[str, Any] = field(default_factory=dict)
    per: Per = "call"
    about: str = ""  # only commands with this word are opportunities

    @property
    def can_count(self) -> bool:
        return bool(self.leads or self.events or self.matcher)


@dataclass(frozen=True, slots=True)
class Fix:
    """What has been done about a suggestion."""

    state: Literal["not applied", "applied", "undone", "missing", "handed over"] = "not applied"
    at: int = 0
    files: tuple[str, ...] = ()
    obstacle: str = ""  # why the agent does not act on it, though it is written
    by_hand: int = 0  # when the person said that they had made it
    handed_over: int = 0  # when a task was, if they have yet to say that it is done
    skipped: tuple[int, ...] = ()  # milder remedies that were passed over, and never applied


@dataclass(frozen=True, slots=True)
class Cost:
    turns: int = 0
    calls: int = 0
    millis: int = 0
    tokens: int = 0


@dataclass(frozen=True, slots=True)
class Period:
    sessions: int = 0
    affected: int = 0
    chances: int = 0
    hits: int = 0

    @property
    def rate(self) -> float:
        return self.hits / self.chances if self.chances else 0.0


@dataclass(slots=True)
class Verdict:
    state: Literal["too_early", "adopted", "lapsed"]
    since: int  # when the fix began
    before: Period
    after: Period
    interval: tuple[float, float] | None = None  # 95%, for the ratio of after to before
    series: list[tuple[int, int, int]] = field(default_factory=list)  # start, hits, chances
    model_change: str = ""
    relapsed: bool = False
    catches: int = 0  # by its guard, which are not counted as friction
    unread: int = 0  # turns since the fix that the judge must read before there is a verdict


@dataclass(slots=True)
class Suggestion:
    project: str
    title: str
    remedies: list[Offer]  # the mildest first
    probe: Probe
    source: Source = "proven"
    why: str = ""
    cause: str = ""  # the line of the setup that it comes from, or that is being ignored
    cause_rule: str = ""  # the key of a rule that does harm
    session_ids: list[str] = field(default_factory=list)
    sessions: int = 0
    of_sessions: int = 0
    occurrences: int = 0
    are_more: bool = False  # than were recorded
    days: int = 0
    last_at: int = 0
    cost: Cost = Cost()
    stake: str = ""  # what it costs beyond what can be counted
    score: float = 0.0
    evidence: list[Evidence] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    step: int = 0  # the remedy that is up
    fix: Fix = Fix()
    warning: str = ""  # why a fix that was accepted should not be in force as it is
    verdict: Verdict | None = None
    trial: Trial | None = None
    id: int = 0
    status: Status = "pending"
    current: bool = True  # it was still recurring at the last review
    snoozed_until: int = 0
    reason: str = ""  # the person's for dismissing it, or counsel's for withdrawing it

    @property
    def remedy(self) -> Offer:
        return self.remedies[self.step]

    @property
    def stronger(self) -> Offer | None:
        return self.remedies[self.step + 1] if self.step + 1 < len(self.remedies) else None

    @property
    def tried(self) -> Trial | None:
        """Its trial, unless that was of other words."""
        return self.trial if self.trial and self.trial.remedy == self.remedy.key else None

    @property
    def milder(self) -> Offer | None:
        """It may remove the cause, which the stronger one that is in force only works round."""
        skipped = self.fix.skipped if self.applied else ()
        offer = self.remedies[skipped[0]] if skipped and skipped[0] < self.step else None
        if offer and (trial := self.trial) and trial.remedy == offer.key:
            is_idle = trial.verdict == "no effect" and offer.kind != "edit"
            return None if is_idle or trial.verdict == "hurts" else offer
        return offer

    def rivals(self, step: int) -> list[int]:
        """The steps whose place this one takes when it is written, its own among them."""
        kinds = [offer.kind for offer in self.remedies]
        kind = next((each for each in kinds[step : step + 1] if each in _ONE_AT_A_TIME), "")
        return [place for place, each in enumerate(kinds) if place == step or each == kind]

    @property
    def has_failed(self) -> bool:
        is_back = self.status == "adopted" and self.verdict is not None and self.verdict.relapsed
        return self.status == "lapsed" or is_back

    @property
    def is_everywhere(self) -> bool:
        return self.project == EVERYWHERE or any(offer.is_everywhere for offer in self.remedies)

    def holds_in(self, project: str | None) -> bool:
        return project in (None, self.project) or self.is_everywhere

    def done_command(self, step: int) -> str:
        return f"counsel ledger done {self.id}{' --stronger' * (step > self.step)}"

    @property
    def applied(self) -> bool:
        return self.fix.state == "applied"

    @property
    def own_reason(self) -> str:
        """Why the person dismissed it, if they said."""
        return self.reason if self.status == "dismissed" else ""

    @property
    def is_refused(self) -> bool:
        return self.warning.startswith(REFUSED)

    @property
    def caution(self) -> str:
        """The warning, while there is something to warn of."""
        is_due = self.is_refused and self.status in TAKEN and self.fix.state == "not applied"
        return (self.warning or self.fix.obstacle) if self.applied or is_due else ""

    @property
    def is_waiting(self) -> bool:
        """Whether to put it before the person."""
        return self.status == "pending" and self.snoozed_until <= clock.now()

    def as_json(self) -> dict[str, Any]:
        from msgspec import to_builtins

        def remedy(offer: Offer) -> dict[str, Any]:
            shown = {"tier": offer.tier, "kind": offer.kind, "text": offer.text}
            return shown | {"backtest": to_builtins(offer.backtest)}

        where = {"at": clock.iso(self.fix.at), "files": list(self.fix.files)}
        is_snoozed = self.status == "pending" and not self.is_waiting
        return {
            "id": self.id,
            "status": self.status,
            "source": self.source,
            "title": self.title,
            "project": self.project,
            "sessions": self.sessions,
            "session_ids": self.session_ids,
            "of_sessions": self.of_sessions,
            "occurrences": self.occurrences,
            "days": self.days,
            "why": self.why,
            "cause": self.cause,
            "cost": to_builtins(self.cost) | {"stake": self.stake},
            "evidence": [item.as_json() for item in self.evidence],
            "remedy": remedy(self.remedy),
            "stronger": self.stronger and remedy(self.stronger),
            "milder": self.milder and remedy(self.milder),
            "everywhere": self.is_everywhere,
            "fix": self.fix.state,
            "done_by_hand": clock.iso(self.fix.by_hand) if self.fix.by_hand else None,
            "applied": where if self.applied else None,
            "warning": self.caution or None,
            "reason": self.reason or None,
            "snoozed_until": clock.iso(self.snoozed_until) if is_snoozed else None,
            "verdict": to_builtins(self.verdict),
            "trial": self.tried and self.tried.as_json(),
        }
