"""What `report` and `sweep` share: running one, and telling the user how it went."""

import json
import sys
import textwrap
from collections.abc import Callable

import click

from counsel.advice.news import note_told
from counsel.cli.output import confirmed, print_blocks, print_json, say, verbatim, warn
from counsel.cli.stores import RestOfTheLogs
from counsel.cli.suggestions import leading_with
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.core.text import compact, count, inert
from counsel.search.mirror import mirror
from counsel.store.connection import Store
from counsel.sweep.pipeline import run_sweep
from counsel.sweep.request import MOST_SHOWN, Sending, Sweep, Watcher

_WIDER = (
    "It finds more causes if it may also open files that git tracks and the commit log, redacted."
)
_HOW = 'set judge_files = "tracked"'
no_judge_option = click.option(
    "--no-judge", is_flag=True, help="Suggest only what the logs prove; send nothing."
)
payload_option = click.option(
    "--show-payload", is_flag=True, help="Print what would be sent to the judge; send nothing."
)


class Narrator(Watcher):
    def __init__(
        self, settings: Settings, tell: Callable[[str], None], rest: RestOfTheLogs | None = None
    ) -> None:
        self._settings, self._tell, self._rest = settings, tell, rest
        self.shown: dict[int, str] = {}  # the title of each card that has been

    def waiting(self) -> None:
        warn("Another sweep is running. Waiting for it to finish.")

    def may_read_files(self) -> bool | None:
        if not _at_a_terminal():
            warn(f"The judge reads only your setup. {_WIDER} To allow that, {_HOW}.")
            return None
        return confirmed(f"Until now the judge has read only your setup. {_WIDER} Allow that?")

    def allows(self, sending: Sending) -> bool:
        if sending.so_far:  # The judge takes minutes.
            titles = (f"  #{item.id} {item.title}" for item in sending.so_far[:MOST_SHOWN])
            self._tell("\n".join(["Found so far:", *titles, ""]))
        turns = f"up to {count(sending.turns, 'turn')}, " if sending.turns else ""
        warn(
            f"Sending {turns}what recurs and the setup, at most about {compact(sending.tokens)} "
            f"tokens, to {' and to '.join(sending.judges)}."
        )
        if sending.reads_files:
            warn("It may also open the files that git tracks, and the commit log.")
            warn('To keep it to the setup, set judge_files = "setup".')
        is_small = sending.tokens <= self._settings.confirm_tokens
        return is_small or not _at_a_terminal() or confirmed("Go ahead?")

    def begun(self) -> None:
        if self._rest:
            self._rest.start()

    def passed(self, item: Suggestion) -> None:
        from counsel.cli.cards import card

        self.shown[item.id] = item.title
        print_blocks("", card(item), stderr=True)

    def ended(self) -> None:
        if self._rest:
            self._rest.finish()


def _at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def print_payloads(db: Store, settings: Settings, sweep: Sweep) -> None:
    from counsel.sweep.schedule import payloads

    questions = payloads(db, settings, sweep)
    warn(f"{count(len(questions), 'request')} would be sent. Nothing was.")
    if questions:
        warn("The judge could then look up more. counsel sweep --show-look-ups lists what it has.")
    systems = set()
    for number, question in enumerate(questions, 1):
        if question.system not in systems:
            systems.add(question.system)
            schema = json.dumps(question.schema, separators=(",", ":"))
            form = "schema" if question.role == "reader" else "tools"
            click.echo(f"=== system prompt ===\n{question.system}\n=== {form} ===\n{schema}")
        click.echo(f"=== request {number} ===\n{question.prompt}")


def print_look_ups(db: Store, *, as_json: bool) -> None:
    from counsel.store.judged_proposals import look_ups

    logged = look_ups(db)
    if as_json:
        rows = (
            each._asdict() | {"at": clock.iso(each.at), "answer": json.loads(each.answer)}
            for each in logged
        )
        print_json(list(rows))
        return
    for each in logged:
        verbatim(f"{clock.minute(each.at)}  {project_name(each.project)}  {each.request}")
        verbatim(textwrap.indent(str(json.loads(each.answer)), "  "))
    if not logged:
        say("The judge has looked nothing up.")


def counsel(
    db: Store,
    settings: Settings,
    sweep: Sweep,
    *,
    as_json: bool,
    demo: bool = False,
    all_leads: bool = False,
    rest: RestOfTheLogs | None = None,
) -> None:
    narrator = Narrator(settings, warn if as_json else say, rest)
    outcome = run_sweep(db, settings, sweep, narrator)
    outcome.suggestions = leading_with(sweep.first, outcome.suggestions)
    outcome.followed = leading_with(sweep.first, outcome.followed)
    for agent in outcome.logged_out:
        warn(f"The sessions of {agent} were not judged, because it is not logged in.")
    if (spent := outcome.spent).shown:
        billed = (
            f" {compact(spent.billed)} were billed, {compact(spent.cached)} of them from the cache"
        )
        cost = f"{billed}{f', for ${spent.usd:.2f}' if spent.usd else ''}." if spent.billed else ""
        warn(f"The judge was shown about {compact(spent.shown)} tokens.{cost}")
    if as_json:
        print_json(outcome.as_json(MOST_SHOWN if sweep.one_pass else None) | {"demo": demo})
    else:
        from counsel.cli.outcomes import blocks_of

        # On one screen, a card that was just shown need only be named.
        seen = narrator.shown if sys.stdout.isatty() and sys.stderr.isatty() else {}
        print_blocks(*blocks_of(outcome, sweep, seen, demo=demo, all_leads=all_leads))
        # A script that asks for JSON does not use up the person's news.
        note_told(db, outcome.new_verdicts, outcome.removal)
    if as_json and outcome.local_because and sweep.judged:
        warn(f"Local findings only: {outcome.local_because}.")
    if outcome.way_to_a_judge and not demo:  # Never wrapped, since part of it is to be copied.
        click.echo(inert(outcome.way_to_a_judge), err=as_json)
    if not demo and (problem := mirror(db, settings)):
        warn(problem)
    if outcome.failure:
        raise outcome.failure
