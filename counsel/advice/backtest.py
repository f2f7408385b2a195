"""What a remedy would have done in the window, by the matchers that would enforce it."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from counsel.advice.evidence import cited
from counsel.core.events import Event
from counsel.core.matching.matchers import command_matches, needs_check, runs_check
from counsel.core.matching.shell import steps
from counsel.core.suggestions import Backtest, Evidence, Remedy, Suggestion
from counsel.core.text import count, shared_start
from counsel.detect.claims import closing_replies
from counsel.detect.signals import is_edit
from counsel.detect.variants import got_going
from counsel.setup.rules import exemption
from counsel.store import record, signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

_TOLERATED = 0.2  # successes, for each failure
_MOST_LISTED = 20
_MOST_REPLAYED = 200


def tested(db: Store, scope: Scope, item: Suggestion, remedy: Remedy) -> bool:
    """Give a remedy its backtest. False for a guard that would have blocked good work."""
    if remedy.kind == "guard":
        if remedy.working.startswith("cd "):  # The same command is right in another directory.
            return False
        remedy.backtest = _narrowed_guard(db, scope, item, remedy)
        return remedy.backtest.caught > 0 and not remedy.backtest.good
    if remedy.kind == "stop_guard":
        remedy.backtest = _stop_guard(db, scope, remedy.command)
    elif remedy.kind in ("ask", "allow"):
        remedy.backtest = _permission(_matching(db, scope, remedy.command), remedy)
    elif remedy.kind != "note":
        seen = f"{count(item.occurrences, 'occurrence')} in {count(item.sessions, 'session')}"
        follow = ", had the agent followed it" * (remedy.kind not in ("install", "deny"))
        remedy.backtest = Backtest(f"would have applied to {seen}{follow}", item.occurrences)
    return True


def also_works(db: Store, scope: Scope, wrong: str, right: str) -> bool:
    """Whether the failing form succeeds too often to be called wrong."""
    calls = _matching(db, scope, wrong, exemption(wrong, right))
    good = sum(map(got_going, calls))
    return good > _TOLERATED * (len(calls) - good)


def _matching(db: Store, scope: Scope, pattern: str, unless: str = "") -> list[Event]:
    return _matching_at(
        db, scope._replace(agents=tuple(scope.agents)), pattern, unless, record.current_revision(db)
    )


@lru_cache(maxsize=1)  # Wording a failure and testing its guard ask the same thing in turn.
def _matching_at(db: Store, scope: Scope, pattern: str, unless: str, _revision: int) -> list[Event]:
    calls = signals.commands_with(db, scope, pattern.split())
    return [call for call in calls if command_matches(call.command, pattern, unless)]


def _narrowed_guard(db: Store, scope: Scope, item: Suggestion, guard: Remedy) -> Backtest:
    # A call that breaks a rule is bad even when it works, unless the person let it through.
    by_rule = item.detector == "broken_rule"
    is_good: Callable[[Event], bool] = (lambda e: e.has("approved")) if by_rule else got_going
    calls = _matching(db, scope, guard.command, exemption(guard.command, guard.working))
    calls = [call for call in calls if call.outcome in ("ok", "failed")]
    bad = [call for call in calls if not is_good(call)]
    if len(bad) < len(calls) and (longer := _shared_start(bad, guard.command)):
        guard.command = longer
        calls = [call for call in calls if command_matches(call.command, longer)]
    good = [call for call in calls if is_good(call)]
    what = (
        ("call that broke the rule", "calls that broke the rule") if by_rule else ("failing call",)
    )
    stopped = count(len(calls) - len(good), *what)
    summary = f"would have stopped {stopped} and {count(len(good), 'good one')}"
    return Backtest(summary, len(calls) - len(good), len(good), _listed(good))


def _shared_start(calls: Sequence[Event], pattern: str) -> str:
    """The longest run of plain words with which every failing step starts."""
    forms = (" ".join(step.words[:6]) for call in calls for step in steps(call.command))
    longer = shared_start(form for form in forms if command_matches(form, pattern))
    return longer if command_matches(longer, pattern) and not set("'\"`") & set(longer) else ""


def _permission(calls: Sequence[Event], remedy: Remedy) -> Backtest:
    if remedy.kind == "allow":
        spared = sum(call.has("approved") for call in calls)
        refused = [call for call in calls if call.outcome in ("rejected", "stopped")]
        summary = f"would have spared {count(spared, 'approval')}"
        summary += f" and let through {count(len(refused), 'call')} that you refused"
        return Backtest(summary, spared, len(refused), _listed(refused))
    ran = [call for call in calls if call.outcome == "ok"]
    summary = f"would have asked you about {count(len(calls), 'call')}, {len(ran):,} of which ran"
    return Backtest(summary, len(calls), len(ran), _listed(ran))


def _stop_guard(db: Store, scope: Scope, check: str) -> Backtest:
    asked = failed = turns = 0
    sessions = signals.sessions_in(db, scope)[-_MOST_REPLAYED:]
    for session, _ in sessions:
        events = record.events_of(db, session)
        closing, needed, waiting, is_red = closing_replies(events), False, False, False
        for place, event in enumerate(events):
            if event.command and runs_check(event.command, check):
                is_red = event.outcome == "failed"
                failed, waiting = failed + (waiting and is_red), False
            if event.outcome == "ok":
                edited = event.path if is_edit(event) else ""
                needed = needs_check(needed, check, edited=edited, passed=event.command)
            elif needed and place in closing:
                asked, failed, needed, waiting = asked + 1, failed + is_red, False, not is_red
        turns += len(closing)
    summary = f"would have asked for `{check}` at {asked:,} of {count(turns, 'stop')}"
    summary += (
        f" in {count(len(sessions), 'session')}; the check was failing at {failed:,} of those"
    )
    return Backtest(summary, asked)


def _listed(calls: Sequence[Event]) -> list[Evidence]:
    return [cited(call) for call in calls[-_MOST_LISTED:]]
