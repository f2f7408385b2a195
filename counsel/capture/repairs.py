"""Applying today's rules, once, to what an earlier version recorded from logs that may be gone."""

from dataclasses import replace

from counsel.agents.harness import own_words
from counsel.core.events import SHELL, Event
from counsel.core.redaction import redact
from counsel.core.redaction.printed import without_printed
from counsel.store import repairs, terminal
from counsel.store.connection import Store
from counsel.store.upkeep import request_scrub


def repair(db: Store) -> None:
    with db.writing():
        for event in repairs.prompts_and_commands(db):
            if (mended := _mended(event)) != event:
                repairs.replace_event(db, mended)
            whole = terminal.output_of(db, event.id) if event.kind == "shell" else None
            if whole and (hidden := without_printed(event.command, whole)) != whole:
                repairs.replace_output(db, event.id, hidden)
            if event.tool == SHELL and mended != event:
                request_scrub(db)
        repairs.mark_done(db)


def _mended(event: Event) -> Event:
    if event.tool != SHELL:
        words = own_words(event.text)
        return replace(event, text=words) if words else replace(event, kind="brief")
    output, error = (without_printed(event.text, text) for text in (event.output, event.error))
    return replace(event, text=redact(event.text), output=output, error=error)
