"""Keeping each session's signals and turns in step with its events."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from counsel.advice.playbook import playbook
from counsel.core.events import TERMINAL, Session, key_of
from counsel.core.settings import load_settings
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.versions import VERSION
from counsel.core.workers import map_in_order
from counsel.detect.pastes import pasted_output
from counsel.detect.registry import detect
from counsel.detect.signals import Signal, calls_in
from counsel.judge.turns import Turn, turns_of
from counsel.setup.rules import Rule, can_be_broken
from counsel.store import derived, judging, record, signals, terminal
from counsel.store.connection import Store
from counsel.store.signals import Occurrence
from counsel.usage.price_list import PriceList
from counsel.usage.sizing import error_rates, is_small, oversized

_NAME = f"signals/{VERSION}"
_SESSIONS_A_TASK = 50


class _Task(NamedTuple):
    session: Session
    rules: list[Rule]
    packed: tuple[bytes, bytes] = (b"[]", b"[]")


class _Examined(NamedTuple):
    session: Session
    signals: list[Occurrence]
    turns: list[Turn]
    is_small: bool


def refresh(db: Store, rules: Mapping[str, Sequence[Rule]], since: int) -> None:
    """`rules` has those in force in each project that is to be brought up to date."""
    prices = PriceList(db, load_settings().prices)
    breakable = {project: list(filter(can_be_broken, rules[project])) for project in rules}
    stale = [s for p in rules for s in _stale(db, p, breakable[p], prices.edition, since)]
    groups = [stale[n : n + _SESSIONS_A_TASK] for n in range(0, len(stale), _SESSIONS_A_TASK)]
    tasks = ([_task(db, s, breakable[s.project]) for s in group] for group in groups)
    for results in map_in_order(_examine, tasks, len(groups)):
        with db.writing():
            for examined in results:
                _keep(db, examined, prices)


def _stale(db: Store, project: str, rules: list[Rule], prices: str, since: int) -> list[Session]:
    fact = f"derived:rules:{key_of(project)}"
    stamp = repr(
        [prices, *((rule.key, rule.probe, rule.since, sorted(rule.readers)) for rule in rules)]
    )
    if db.get(fact) != stamp:
        with db.writing():
            derived.mark_project_stale(db, _NAME, project)
            db.put(fact, stamp)
    return derived.stale_sessions(db, _NAME, since, project)


def _task(db: Store, session: Session, rules: list[Rule]) -> _Task:
    if session.agent == TERMINAL:  # The person's own commands are not the agent's friction.
        return _Task(session, [])
    rules = [rule for rule in rules if rule.is_read_by([session.agent])]
    return _Task(session, rules, record.packed(db, session.id))


def _examine(tasks: list[_Task]) -> list[_Examined]:
    results = []
    for session, rules, packed in tasks:
        events, requests = record.unpacked(*packed)
        calls = calls_in(events)
        found = [*detect(events, rules), *error_rates(calls, requests)]
        tokens = {r.key: r.input + r.output + r.cache_read + r.cache_write for r in requests}
        costed = [_costed(session, signal, tokens) for signal in found]
        results.append(_Examined(session, costed, list(turns_of(events)), is_small(events, calls)))
    return results


def _keep(db: Store, examined: _Examined, prices: PriceList) -> None:
    session, found = examined.session, examined.signals
    if not derived.is_due(db, _NAME, session):  # Pruned meanwhile, or done by another process.
        return
    # These two detectors need the store, so they run here, and only where they could fire.
    if examined.is_small or (examined.turns and terminal.has_recordings(db)):
        events, requests = record.events_of(db, session.id), record.requests_of(db, session.id)
        more = [*pasted_output(db, session, events)]
        more += oversized(events, calls_in(events), requests, prices.cost)
        found += [_costed(session, signal, {}) for signal in more]
    changed = signals.replace_signals(db, session.id, found)
    if any(_could_be_raised(db, session.project, *probe) for probe in changed):
        signals.stir(db, session.project)
    judging.replace_turns(db, session.id, examined.turns)
    derived.mark_fresh(db, _NAME, session)


def _could_be_raised(db: Store, project: str, detector: str, subject: str) -> bool:
    entry = playbook().patterns[detector]
    return (
        entry.once
        or entry.pooled
        or signals.occurs_in(db, LEAST_SESSIONS, project, detector, subject)
    )


def _costed(session: Session, signal: Signal, tokens: dict[int, int]) -> Occurrence:
    calls = [event for event in signal.wasted if event.kind == "call"]
    return Occurrence(
        session.id,
        session.project,
        session.agent,
        signal.detector,
        signal.subject,
        signal.event.id,
        signal.event.at,
        turns=sum(event.is_turn for event in signal.wasted),
        calls=len(calls),
        millis=signal.millis,
        tokens=sum(tokens.get(request, 0) for request in {call.request for call in calls}),
        facts=json.dumps(signal.facts),
    )
