"""Redacting and classifying the record again: in the store, set aside, and in a hook's copies."""

import zlib
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path

from counsel.agents.classifying import reinterpret
from counsel.agents.harness import own_words
from counsel.agents.intake import redacted_name
from counsel.agents.registry import AGENTS
from counsel.capture.excluded import set_aside
from counsel.core.errors import CounselError
from counsel.core.events import API_PREFIX, TERMINAL, Event, Session
from counsel.core.redaction.printed import without_printed
from counsel.store import record, rewriting, terminal
from counsel.store.bundles import Bundle
from counsel.store.connection import Store
from counsel.store.forgetting import ask_for_review
from counsel.store.upkeep import all_sessions, request_scrub
from counsel.upkeep.upgrade import columns
from counsel.upkeep.upgrade.advice_text import redact_written
from counsel.upkeep.upgrade.redaction import redact_again, values_removed


def redact_record(db: Store) -> None:
    mender = _Mender(has_wrapped_prompts=columns.is_from_0_1_0(db))
    # Few events change, so other writers need not wait while all are read.
    changed = [each for session in all_sessions(db) for each in _changes(db, session, mender)]
    files = db.folder.glob(f"{set_aside.FOLDER}/*.aside")
    unclean = [file for file in files if _mend_file(file, mender, only_look=True)]
    readers = [agent.reader_class() for agent in AGENTS.values()]
    for reader in readers:
        reader.mend_copies(db.folder, mender.event, only_look=True)
    with db.writing():
        for event, output, had_secret in changed:
            rewriting.replace_event(db, event)
            if output is not None:
                rewriting.replace_output(db, event.id, output)
            if had_secret:
                columns.withdraw_from_mirrors(db, event.id)
        columns.rewrite(db, columns.RECORDED, mender.text)
        redact_written(db, mender.secrets)
        columns.drop_derived(db)
        ask_for_review(db)
        request_scrub(db)
    for file in unclean:
        _mend_file(file, mender)
    for reader in readers:
        reader.mend_copies(db.folder, mender.event, only_look=False)
    columns.mark_redacted(db)


class _Mender:
    def __init__(self, *, has_wrapped_prompts: bool) -> None:
        self.secrets: set[str] = set()  # all that it has removed
        self._has_wrapped_prompts = has_wrapped_prompts

    def text(self, old: str, printed_by: str = "") -> str:
        new = old and redact_again(old)
        if printed_by:
            new = without_printed(printed_by, new)
        if new != old:
            self.secrets |= values_removed(old, new)
        return new

    def output(self, packed: bytes, command: str) -> bytes:
        """All that was kept of a recorded terminal command's."""
        new = self.text(old := terminal.unpacked(packed), command)
        return packed if new == old else zlib.compress(new.encode(), 3)

    def event(self, old: Event, *, is_described: bool = False) -> Event:
        """A client of the API, or a trace, can itself describe a call's action and its error."""
        new = copy(old)
        if self._has_wrapped_prompts and old.kind == "prompt":
            words = own_words(old.text)
            new.kind, new.text = ("prompt", words) if words else ("brief", old.text)
        new.text, new.diff = self.text(new.text), self.text(old.diff)
        new.output, new.error = (self.text(text, new.command) for text in (old.output, old.error))
        new.path, new.cwd = redacted_name(old.path), redacted_name(old.cwd)
        if old.command:
            error, new.action = new.error, old.action if is_described else "command"
            reinterpret(new)
            if new.outcome == old.outcome and (is_described or old.outcome == "stopped"):
                new.error = error
        return new


def _mending_events_of(session: Session, mender: _Mender) -> "partial[Event]":
    agent = AGENTS.get(session.agent)
    is_described = bool(agent and agent.describes_calls) or session.id.startswith(API_PREFIX)
    return partial(mender.event, is_described=is_described)


def _changes(
    db: Store, session: Session, mender: _Mender
) -> list[tuple[Event, bytes | None, bool]]:
    """Each mended event, its terminal output if that has changed, and whether it lost text."""
    mended, changes = _mending_events_of(session, mender), []
    for old in record.events_of(db, session.id):
        new, output = mended(old), None
        if session.agent == TERMINAL and (kept := terminal.kept_of(db, old.id)):
            output = clean if (clean := mender.output(kept[0], new.command)) != kept[0] else None
        if new != old or output is not None:
            changes.append((new, output, (new.text, new.output) != (old.text, old.output)))
    return changes


def _mend_file(file: Path, mender: _Mender, *, only_look: bool = False) -> bool:
    """Returns whether it had anything to mend. A damaged one must not stop every command."""
    with suppress(CounselError, FileNotFoundError):
        bundle = set_aside.read(file, Bundle)
        is_changed = (mended := _mended_bundle(bundle, mender)) != bundle
        if is_changed and not only_look:
            set_aside.write(file, mended)
        return is_changed
    return False


def _mended_bundle(old: Bundle, mender: _Mender) -> Bundle:
    new = {table: [dict(row) for row in rows] for table, rows in old.items()}
    mended = _mending_events_of(set_aside.session_in(old), mender)
    events = {event.id: mended(event) for event in set_aside.events_in(old)}
    for row in new["events"]:
        row.update(
            {name: getattr(events[row["id"]], name) for name in row.keys() & rewriting.MENDED}
        )
    for row in new["terminal_commands"]:
        if (output := mender.output(row["output"], events[row["event"]].command)) != row["output"]:
            row.update(output=output, summary="", model_summary="")
    for table, names in columns.RECORDED.items():
        for row in new.get(table, ()):
            row.update({name: mender.text(row[name]) for name in row.keys() & names})
    return new
