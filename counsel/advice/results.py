"""The score: a row for each fix, the same in the terminal, in a report and on the dashboard."""

from typing import Any, NamedTuple

from msgspec import to_builtins

from counsel.advice import ledger
from counsel.advice.phrases import next_command
from counsel.core import clock
from counsel.core.suggestions import TAKEN, Cost, Suggestion, Verdict
from counsel.core.text import count, one_line
from counsel.core.wrapping import listed
from counsel.store import judged_proposals, scores
from counsel.store.connection import Store
from counsel.store.scores import Idle, Savings, Score

_ORDER = ("relapsed", "lapsed", "adopted", "too early", "not measured", "undone")
_MOST_BARS = 6  # on each side of the fix
METHOD = (
    "Savings are estimates: the instances that were due at the old rate, less those that "
    "happened, times what one cost before the fix."
)


class Bar(NamedTuple):
    start: int
    rate: float | None  # None for a time with no activity
    is_after: bool


class Result(NamedTuple):
    item: Suggestion
    savings: Savings | None  # only for a fix that is adopted
    tokens: int | None  # in every request; None unless counsel wrote it, and it is there
    idle: Idle | None
    answer: str  # what the judge made of a remedy that did not work

    @property
    def measured(self) -> Verdict | None:
        return self.item.verdict if self.item.status in TAKEN else None

    @property
    def verdict(self) -> str:
        if not (verdict := self.measured):
            return "not measured"
        return "relapsed" if verdict.relapsed else verdict.state.replace("_", " ")

    @property
    def label(self) -> str:
        """Its verdict as people are told it. What was taken out is no fix that awaits one."""
        return "undone" if self.item.fix.state == "undone" else self.verdict

    @property
    def saved(self) -> Cost | None:
        return self.savings.net if self.savings else None

    @property
    def rates(self) -> list[Bar]:
        """The verdict's series, in few enough bars for one row."""
        if not (verdict := self.measured):
            return []
        rates = []
        for is_after in (False, True):
            side = [bar for bar in verdict.series if (bar[0] >= verdict.since) == is_after]
            size = -(-len(side) // _MOST_BARS) or 1
            for bars in (side[start : start + size] for start in range(0, len(side), size)):
                hits, chances = sum(bar[1] for bar in bars), sum(bar[2] for bar in bars)
                rates.append(Bar(bars[0][0], hits / chances if chances else None, is_after))
        return rates

    @property
    def words(self) -> dict[str, str]:
        """Each is empty where there is no figure."""
        saved = self.saved and (", ".join(_in_words(self.saved)) or "none")
        tokens = self.tokens and f"{self.tokens:,} token{'s' * (abs(self.tokens) != 1)}"
        return {"saved": saved or "", "context": "none" if self.tokens == 0 else tokens or ""}

    @property
    def offer(self) -> str:
        """To take out what no longer serves."""
        if not self.idle:
            return ""
        quiet = f"{count(self.idle.sessions, 'session')} over {count(self.idle.days, 'day')}"
        if self.item.remedy.kind == "command":
            return f"You have never used this command, in {quiet}. You can remove it."
        return (
            f"This rule has had no occasion in {quiet}: nothing that it is about was run. "
            f"Removing it saves {count(self.tokens or 0, 'token')} in every request."
        )

    @property
    def command(self) -> str:
        if self.idle and not self.item.has_failed:
            return f"counsel do {self.item.id} --undo"
        is_wanted = self.item.status in TAKEN and self.item.fix.state != "undone"
        return next_command(self.item) if is_wanted else ""

    @property
    def notes(self) -> list[str]:
        """What the figures do not say, and what to do."""
        item, savings = self.item, self.savings
        notes = [item.caution]
        if item.status == "dismissed":
            notes.append("You dismissed it, and it is still in force.")
        elif item.fix.state == "missing":
            notes.append("It is missing from disk.")
        elif item.fix.state == "undone":
            notes.append(f"It was taken out on {clock.day(item.fix.at)}.")
        elif item.fix.state == "handed over":
            notes.append(f"It was handed over, and may not be done: counsel ledger done {item.id}")
        elif item.fix.state == "not applied":
            notes.append("It has not been applied.")
        if not item.probe.can_count:
            notes.append("No log shows whether it works.")
        elif item.verdict and item.verdict.unread:
            turns = count(item.verdict.unread, "turn")
            notes.append(f"The judge has yet to read {turns}. `counsel sweep` reads on.")
        if savings and (left_out := _left_out(savings)):
            notes.append(f"The estimate is net of {left_out}.")
        if item.verdict and item.verdict.model_change and savings:
            notes.append(f"The model changed too: {item.verdict.model_change}.")
        if item.tried and self.verdict in ("too early", "not measured"):
            notes.append(f"Its trial. {item.tried.in_words}")
        notes.append(self.answer)
        if (offer := item.stronger) and (self.answer or item.has_failed):
            notes.append(f"Stronger: {one_line(offer.summary or offer.text, 240)}")
        return list(filter(None, [*notes, self.offer]))

    def as_json(self) -> dict[str, Any]:
        item, verdict = self.item, self.measured
        basis = self.savings and to_builtins(self.savings)
        return {
            "id": item.id,
            "title": item.title,
            "project": item.project,
            "kind": item.remedy.kind,
            "fix": item.fix.state,
            "verdict": self.verdict,
            "since": verdict and clock.iso(verdict.since),
            "before": verdict and to_builtins(verdict.before),
            "after": verdict and to_builtins(verdict.after),
            "rates": [
                {"from": clock.iso(start), "rate": rate, "is_after": is_after}
                for start, rate, is_after in self.rates
            ],
            "saved": self.saved and _figures(self.saved),
            "basis": basis and {name: basis[name] for name in basis if name != "since"},
            "context_tokens": self.tokens,
            "idle": to_builtins(self.idle),
            "trial": item.tried and item.tried.as_json(),
            "notes": self.notes,
            "next": self.command or None,
        }


class Results(NamedTuple):
    rows: list[Result]

    @property
    def saved(self) -> Cost:
        each = [(s.turns, s.calls, s.millis) for row in self.rows if (s := row.saved)]
        return Cost(*map(sum, zip(*each, strict=True)))

    @property
    def summary(self) -> str:
        verdicts = [row.label for row in self.rows]
        tally = ", ".join(f"{verdicts.count(v)} {v}" for v in _ORDER if v in verdicts)
        said = f"{count(len(verdicts), 'fix', 'fixes')}: {tally}."
        saved = saved_in_words(self.saved)
        return f"{said} Saved so far: an estimated {saved}." if saved else said

    def as_json(self) -> dict[str, Any]:
        return {"fixes": [row.as_json() for row in self.rows], "saved": _figures(self.saved)}


def results(db: Store, project: str | None = None) -> Results:
    """As of the last review. A project's include those for every project."""
    own = (item for item in ledger.every(db) if item.holds_in(project))
    rows = [result_of(db, item) for item in own if item.status in TAKEN or item.applied]
    return Results(sorted(rows, key=lambda row: _ORDER.index(row.label)))


def result_of(db: Store, item: Suggestion) -> Result:
    score, verdict = scores.kept(db, Score, item.id), item.verdict
    is_adopted = item.status == "adopted" and item.fix.state != "not applied"
    is_current = score.savings and verdict and score.savings.since == verdict.since
    return Result(
        item,
        score.savings if is_adopted and is_current else None,
        score.tokens if item.applied else None,
        score.idle if item.applied else None,
        answer_on(db, item),
    )


def answer_on(db: Store, item: Suggestion) -> str:
    """Where the search for a better remedy stands, for the person."""
    if not (answer := judged_proposals.answer_to(db, item)):
        return ""
    if answer.stage == "shown":
        return f"The judge has another remedy. {answer.why}"
    if answer.stage == "refused":
        than = " than the stronger remedy that is waiting" if item.stronger else ""
        return f"The judge found nothing better{than}. {answer.reason}"
    if item.fix.state == "not applied" and item.status in TAKEN:
        return ""  # The next step is to apply it.
    proven = "" if item.stronger else "The logs alone prove no stronger remedy. "
    return f"{proven}No judge has looked into it yet. A report asks one that may see its sessions."


def saved_in_words(saved: Cost) -> str:
    return listed(_in_words(saved))


def _in_words(saved: Cost) -> list[str]:
    minutes = round(saved.millis / clock.MINUTE)
    time = f"{minutes} min" if minutes < 120 else count(round(minutes / 60), "hour")
    parts = [saved.turns and count(saved.turns, "turn"), saved.calls and count(saved.calls, "call")]
    return [part for part in [*parts, minutes and time] if part]


def _left_out(savings: Savings) -> str:
    parts = [
        savings.catches and f"the {count(savings.catches, 'call')} at which counsel stepped in",
        savings.starts and f"the {count(savings.starts, 'turn')} that started the command",
        savings.days_out and f"{count(savings.days_out, 'day')} when it may not have been in force",
    ]
    return listed([part for part in parts if part])


def _figures(saved: Cost) -> dict[str, int]:
    return {"turns": saved.turns, "calls": saved.calls, "millis": saved.millis}
