"""Taking out what the counselor made of events that have left the record."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import msgspec

from counsel.core.events import Event, Session
from counsel.core.patterns import regex
from counsel.core.suggestions import EVERYWHERE, UNDECIDED, Evidence, Offer, Probe, Suggestion
from counsel.store import judged_proposals, judging, ledger, record, rules, signals, stamps, trials
from counsel.store.connection import Store
from counsel.store.record import IN_LIST

HIDDEN = "This advice came from sessions that were excluded or pruned."
_WORD = regex(r"[^\W\d_][^\W_]{3,}")


class Loss:
    """What is leaving the record. Call `add` before it goes, and `forget` in that transaction."""

    def __init__(self, db: Store) -> None:
        self.db = db
        self.events: set[int] = set()
        self.sessions: dict[str, str] = {}  # each with its project
        self.files: list[str] = []  # of instructions
        self._words: set[str] = set()
        self._is_recorded: dict[str, bool] = {}

    def add(self, session: Session, events: Iterable[Event]) -> None:
        self.sessions[session.id] = session.project
        for event in events:
            self.events.add(event.id)
            if self._advice_words:
                said = [event.text, event.output, event.error, event.path, event.diff]
                self._words |= _words_in(said) & self._advice_words

    def add_instructions(self, file: str, text: str) -> None:
        self.files.append(file)
        self._words |= _words_in(text) & self._advice_words

    @cached_property
    def _advice_words(self) -> set[str]:
        db = self.db
        kept = [ledger.suggestions(db), judged_proposals.every(db), judging.topics(db)]
        kept.append(db.execute("SELECT DISTINCT reason FROM closings").fetchall())
        return _words_in([kept, list(map(_written_in, rules.marks(db)))])

    @cached_property
    def projects(self) -> set[str]:
        """Those of which no session is left."""
        return set(self.sessions.values()) - {EVERYWHERE, *record.projects(self.db)}

    def shows_in(self, written: object) -> bool:
        """Whether it has a word that only the lost events had. A judge can quote without citing."""
        longest_first = sorted(_words_in(written) & self._words, key=len, reverse=True)
        return not all(map(self._is_still_recorded, longest_first))

    def takes_all(self, events: list[int]) -> bool:
        is_hit = not self.events.isdisjoint(events)
        return is_hit and not record.events_by_id(self.db, events)

    def _is_still_recorded(self, word: str) -> bool:
        if word not in self._is_recorded:
            query = "SELECT 1 FROM events WHERE text || output || error || path || diff LIKE ?"
            self._is_recorded[word] = bool(self.db.execute(query, (f"%{word}%",)).fetchone())
        return self._is_recorded[word]


def _words_in(written: object) -> set[str]:
    if isinstance(written, str):
        return set(_WORD.findall(written))
    node = written if isinstance(written, list | tuple | dict) else msgspec.to_builtins(written)
    parts = node.values() if isinstance(node, dict) else node
    return set().union(*map(_words_in, parts)) if isinstance(node, list | tuple | dict) else set()


def forget(loss: Loss, *, is_private: bool) -> list[Suggestion]:
    """Returns, as they were, the decided suggestions that lost their words.

    Unless what left is private, a decided suggestion loses only its quotes: the rest is the
    person's own.
    """
    if not (loss.sessions or loss.files):
        return []
    db, hidden = loss.db, []
    for item in ledger.suggestions(db):
        unquoted = _without_quotes(item, loss)
        is_decided = item.status not in UNDECIDED or _was_worked_on(db, item)
        if (is_decided and not is_private) or not _has_to_go(unquoted, loss):
            if unquoted != item:
                ledger.save(db, unquoted)
        elif is_decided:
            hidden.append(item)
            _hide(item, loss)
        else:
            _delete(db, item.id)
    trials.forget(db)  # A replayed step can repeat anything that its session held.
    _forget_answers(loss)
    _forget_marks(loss)
    _forget_rules(loss)
    for project in set(loss.sessions.values()) - loss.projects:
        signals.stir(db, project)
    ask_for_review(db)
    return hidden


def instruction_files(db: Store) -> list[str]:
    """Those whose rules have been read, and any file that a judge has quoted."""
    query = "SELECT file FROM rules_seen UNION SELECT file FROM rule_marks"
    quoted = (file for p, each in judged_proposals.every(db) for file in _quoted_by(p, each))
    return list(dict.fromkeys([*(row[0] for row in db.execute(query)), *quoted]))


def _quoted_by(project: str, judged: judged_proposals.JudgedProposal) -> set[str]:
    return {os.path.join(project, os.path.expanduser(name)) for name, _ in judged.lines}


def _written_in(mark: rules.KeptMark) -> list[object]:
    return [mark.why, mark.probe]


def _forget_marks(loss: Loss) -> None:
    """A project that loses one is audited again."""
    for project in loss.projects:
        rules.forget_audit(loss.db, project)
    for mark in rules.marks(loss.db):
        is_gone = mark.project in loss.projects or mark.file in loss.files
        if is_gone or loss.takes_all(mark.events) or loss.shows_in(_written_in(mark)):
            rules.delete_mark(loss.db, mark)
            rules.forget_audit(loss.db, mark.project)


def _forget_rules(loss: Loss) -> None:
    db = loss.db
    for project in loss.projects:
        db.execute("DELETE FROM stirred WHERE project = ?", (project,))
        stamps.Stamp("rules", project=project).drop(db)
    inside = tuple(f"{project}/" for project in loss.projects)
    files = [*loss.files, *(file for file in instruction_files(db) if file.startswith(inside))]
    seen, chosen = f"FROM rules_seen WHERE file {IN_LIST}", (json.dumps(files),)
    db.execute(f"DELETE FROM rule_probes WHERE key IN (SELECT key {seen})", chosen)
    db.execute(f"DELETE {seen}", chosen)
    if loss.files:
        stamps.drop_all(db, "rules")


def ask_for_review(db: Store) -> None:
    judging.note_answer(db)
    if db.execute("SELECT 1 FROM sqlite_sequence WHERE name = 'suggestions' AND seq").fetchone():
        db.put(ledger.NEEDS_REVIEW, "1")


def _was_worked_on(db: Store, item: Suggestion) -> bool:
    is_own = item.source == "user" or any(offer.is_reworded for offer in item.remedies)
    return is_own or item.fix.state != "not applied" or _has_writes(db, item.id)


def _has_writes(db: Store, number: int) -> bool:
    return any(attempt.result in ("done", "started") for attempt in ledger.attempts(db, number))


def _has_to_go(item: Suggestion, loss: Loss) -> bool:
    if item.title == HIDDEN:
        return False
    cited = (f"{file.removeprefix(f'{item.project}/')} line " for file in loss.files)
    if item.project in loss.projects or any(each in item.cause for each in cited):
        return True
    written = [item.title, item.why, item.cause, item.stake, item.warning, item.reason]
    offers = [[offer.text, offer.summary, offer.fields] for offer in item.remedies]
    probe = [item.probe.leads, item.probe.matcher, item.probe.about]
    return item.source != "user" and (
        loss.takes_all(item.probe.events) or loss.shows_in([written, offers, probe])
    )


def _without_quotes(item: Suggestion, loss: Loss) -> Suggestion:
    def left(quotes: list[Evidence]) -> list[Evidence]:
        return [quote for quote in quotes if quote.event not in loss.events]

    def unquoted(offer: Offer) -> Offer:
        if (test := offer.backtest) is None:
            return offer
        return replace(offer, backtest=replace(test, good_calls=left(test.good_calls)))

    sessions = [s for s in item.session_ids if s not in loss.sessions or record.session(loss.db, s)]
    remedies = list(map(unquoted, item.remedies))
    return replace(item, evidence=left(item.evidence), remedies=remedies, session_ids=sessions)


def _hide(item: Suggestion, loss: Loss) -> None:
    """What stays is enough to keep a dismissal, and to undo a fix."""
    db, is_dismissed = loss.db, item.status == "dismissed"
    offer = Offer("repair", "Nothing to apply", "COPY", HIDDEN, {"kind": "repair", "text": HIDDEN})
    stub = Suggestion(
        EVERYWHERE if item.project in loss.projects else item.project,
        HIDDEN,
        [offer],
        Probe(events=item.probe.events if is_dismissed else []),
        item.source,
        session_ids=item.session_ids,
        fix=item.fix,
        id=item.id,
        status="dismissed" if is_dismissed else "withdrawn",
        current=False,
        reason="" if is_dismissed else "its sessions were excluded or pruned",
    )
    db.execute("UPDATE history SET note = '' WHERE suggestion = ?", (item.id,))
    query = """UPDATE attempts SET detail = '',
        changes = iif(result IN ('done', 'started') AND verb = 'apply', changes, ?)
        WHERE suggestion = ?"""
    db.execute(query, (b"[]", item.id))
    ledger.save(db, stub, stub.reason)


def _delete(db: Store, number: int) -> None:
    for table in ("history", "attempts"):
        db.execute(f"DELETE FROM {table} WHERE suggestion = ?", (number,))
    db.execute("DELETE FROM suggestions WHERE id = ?", (number,))


def _forget_answers(loss: Loss) -> None:
    """What still recurs without them is put to the judge again."""
    db = loss.db
    for project, judged in judged_proposals.every(db):
        is_gone = project in loss.projects or loss.takes_all(judged.probe.events)
        is_gone |= not _quoted_by(project, judged).isdisjoint(loss.files)
        if is_gone or loss.shows_in(judged):
            judged_proposals.delete(db, judged.id)
            judged_proposals.reconsider(db, project, [*judged.probe.leads, *judged.closes])
    judged_proposals.forget_reasons(db, loss.shows_in)
    quoting = [topic.id for topic in judging.topics(db) if loss.shows_in(topic.title)]
    tags, chosen = f"FROM tags WHERE topic {IN_LIST}", (json.dumps(quoting),)
    db.execute(f"DELETE FROM judged WHERE event IN (SELECT event {tags})", chosen)
    db.execute(f"DELETE {tags}", chosen)
    judged_proposals.forget_what_has_no_sessions(db)
