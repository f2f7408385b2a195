"""Keeping each session's signals and turns in step with its events."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from counsel.core.events import TERMINAL, Session, key_of
from counsel.core.versions import VERSION
from counsel.core.workers import map_in_order
from counsel.detect.leads import Transcript
from counsel.detect.pastes import pasted_output
from counsel.detect.registry import signals_in
from counsel.detect.signals import Signal, interleaved
from counsel.judge.turns import Turn, turns_of
from counsel.setup.rules import Rule
from counsel.store import derived, judging, record, signals, terminal
from counsel.store.connection import Store
from counsel.store.signals import Occurrence

_NAME = f"signals/{VERSION}"
_SESSIONS_A_TASK = 50
_FEW_WORDS = 30  # characters


class _Task(NamedTuple):
    session: Session
    rules: list[Rule]
    packed: tuple[bytes, bytes] = (b"[]", b"[]")


class _Examined(NamedTuple):
    session: Session
    signals: list[Occurrence]
    turns: list[Turn]


def refresh(db: Store, rules: Mapping[str, Sequence[Rule]], since: int) -> None:
    """`rules` has those in force in each project that is to be brought up to date."""
    breakable = {project: [r for r in rules[project] if r.can_be_broken] for project in rules}
    stale = [s for p in rules for s in _stale(db, p, breakable[p], since)]
    groups = [stale[n : n + _SESSIONS_A_TASK] for n in range(0, len(stale), _SESSIONS_A_TASK)]
    tasks = ([_task(db, s, breakable[s.project]) for s in group] for group in groups)
    for results in map_in_order(_examine, tasks, len(groups)):
        with db.writing():
            for examined in results:
                _keep(db, examined)


def _stale(db: Store, project: str, rules: list[Rule], since: int) -> list[Session]:
    fact = f"derived:rules:{key_of(project)}"
    stamp = repr(
        [(r.key, r.probe, r.since, sorted(r.readers), r.equivalents, r.only_under) for r in rules]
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
        found = signals_in(Transcript(session, interleaved(events), rules))
        tokens = {r.key: r.input + r.output + r.cache_read + r.cache_write for r in requests}
        costed = [_costed(session, signal, tokens) for signal in found]
        results.append(_Examined(session, costed, list(turns_of(events))))
    return results


def _keep(db: Store, examined: _Examined) -> None:
    session, found = examined.session, examined.signals
    if not derived.is_due(db, _NAME, session):  # Pruned meanwhile, or done by another process.
        return
    # This detector needs the store, so it runs here, and only where it could fire.
    if examined.turns and terminal.has_recordings(db):
        pasted = pasted_output(db, session, record.events_of(db, session.id))
        found += [_costed(session, signal, {}) for signal in pasted]
    has_new_signals = signals.replace_signals(db, session.id, found)
    new = examined.turns[judging.replace_turns(db, session.id, examined.turns) :]
    # Code proves nothing from a few words, so they can wait for the review that comes each hour.
    if has_new_signals or any(len(t.words) > _FEW_WORDS or "@" in t.words for t in new):
        signals.stir(db, session.project)
    derived.mark_fresh(db, _NAME, session)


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
        facts=msgspec.json.encode(signal.facts).decode(),
    )
