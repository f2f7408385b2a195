"""Keeping each session's signals and turns in step with its events."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from counsel.advice.detection_workers import examine_sessions
from counsel.advice.turns import Turn, turns_of
from counsel.core.events import Event, Request, Session
from counsel.core.versions import VERSION
from counsel.detect.pastes import pasted_output
from counsel.detect.registry import signals_in
from counsel.detect.signals import Signal, Transcript, interleaved
from counsel.setup.rules import SetupRule
from counsel.store import derived, judging, record, signals, terminal
from counsel.store.connection import Store
from counsel.store.signals import Occurrence
from counsel.store.stamps import Stamp

_NAME = f"signals/{VERSION}"
_FEW_WORDS = 30  # characters


class _Examined(NamedTuple):
    signals: list[Occurrence]
    turns: list[Turn]


def refresh(db: Store, rules: Mapping[str, Sequence[SetupRule]], since: int) -> None:
    """`rules` has those in force in each project that is to be brought up to date."""
    breakable = {project: [r for r in rules[project] if r.can_be_broken] for project in rules}
    stale = [s for p in rules for s in _stale(db, p, breakable[p], since)]
    examine_sessions(db, _NAME, stale, partial(_examine, breakable), partial(_keep, db))


def _stale(db: Store, project: str, rules: list[SetupRule], since: int) -> list[Session]:
    basis = [
        (r.key, r.probe, r.since, sorted(r.readers), r.equivalents, r.only_under) for r in rules
    ]
    return derived.stale_in_project(
        db, _NAME, project, since, Stamp("rules", basis, project=project)
    )


def _examine(
    rules: Mapping[str, list[SetupRule]],
    session: Session,
    events: list[Event],
    requests: list[Request],
) -> _Examined:
    own = [rule for rule in rules[session.project] if rule.is_read_by([session.agent])]
    found = signals_in(Transcript(session, interleaved(events), own))
    tokens = {r.key: r.input + r.output + r.cache_read + r.cache_write for r in requests}
    return _Examined([_costed(session, signal, tokens) for signal in found], [*turns_of(events)])


def _keep(db: Store, session: Session, examined: _Examined) -> None:
    found = examined.signals
    # This detector needs the store, so it runs here, and only where it could fire.
    if examined.turns and terminal.has_recordings(db):
        pasted = pasted_output(db, session, record.events_of(db, session.id))
        found += [_costed(session, signal, {}) for signal in pasted]
    has_new_signals = signals.replace_signals(db, session.id, found)
    new = examined.turns[judging.replace_turns(db, session.id, examined.turns) :]
    # Code proves nothing from a few words, so they can wait for the review that comes each hour.
    if has_new_signals or any(len(t.words) > _FEW_WORDS or "@" in t.words for t in new):
        signals.stir(db, session.project)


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
