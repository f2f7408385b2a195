"""What `report` and `sweep` share: running one, and telling the user how it went."""

import json
import sys
from typing import TYPE_CHECKING

import click

from counsel.advice.sweep import Outcome, Sweep, payloads, run_sweep
from counsel.cli.output import confirmed, print_blocks, print_json, styled, warn
from counsel.core.settings import Settings
from counsel.core.text import compact, count
from counsel.search.mirror import mirror
from counsel.store.connection import Store

if TYPE_CHECKING:
    from rich.console import RenderableType

    from counsel.advice.judging import Spent

MOST_SHOWN = 3
no_judge_option = click.option("--no-judge", is_flag=True, help="Use only the local detectors.")
payload_option = click.option(
    "--show-payload", is_flag=True, help="Print what would be sent to the judge; send nothing."
)


class Narrator:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._batches = settings, 0

    def waiting(self) -> None:
        warn("Another sweep is running. Waiting for it to finish.")

    def allows(self, judge: str, batches: int, turns: int, tokens: int) -> bool:
        self._batches = batches
        what = f"{count(turns, 'turn')} in {count(batches, 'batch', 'batches')}"
        warn(f"Sending {what}, about {compact(tokens)} tokens, to {judge}.")
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        return tokens <= self._settings.confirm_tokens or not at_terminal or confirmed("Go ahead?")

    def progress(self, spent: "Spent") -> None:
        cost = f", ${spent.usd:.2f}" if spent.usd else ""
        warn(f"Judged {spent.batches} of {self._batches}: {compact(spent.tokens)} tokens{cost}.")


def print_payloads(db: Store, settings: Settings, sweep: Sweep) -> None:
    questions = payloads(db, settings, sweep)
    warn(f"{count(len(questions), 'request')} would be sent. Nothing was.")
    for number, question in enumerate(questions, 1):
        if number == 1:
            schema = json.dumps(question.schema, separators=(",", ":"))
            click.echo(f"=== system prompt ===\n{question.system}\n=== schema ===\n{schema}")
        click.echo(f"=== request {number} ===\n{question.prompt}")


def counsel(
    db: Store, settings: Settings, sweep: Sweep, *, as_json: bool, demo: bool = False
) -> None:
    outcome = run_sweep(db, settings, sweep, Narrator(settings))
    if as_json:
        print_json(outcome.as_json(MOST_SHOWN if sweep.one_pass else None) | {"demo": demo})
    else:
        _print(outcome, demo)
    if as_json and outcome.local_because and sweep.judged:
        warn(f"Local findings only: {outcome.local_because}.")
    if not demo and (problem := mirror(db, settings)):
        warn(problem)
    if outcome.failure:
        raise outcome.failure


def _print(outcome: Outcome, demo: bool) -> None:
    from counsel.cli.cards import card, verdict_card

    banner = "DEMO: an invented history. Your logs and ledger are untouched."
    blocks: list[RenderableType] = [styled((banner, "reverse"))] * demo
    blocks += [styled((_coverage(outcome, demo), "dim")), ""]
    blocks += [card(item, demo=demo) for item in outcome.suggestions[:MOST_SHOWN]]
    blocks += map(verdict_card, outcome.followed)
    if rest := outcome.suggestions[MOST_SHOWN:]:
        blocks.append(styled(f"{len(rest)} more in the ledger: ", ("counsel-ledger", "bold")))
    if not outcome.suggestions:
        blocks.append(styled(_silence(outcome)))
    print_blocks(*blocks)


def _coverage(outcome: Outcome, demo: bool) -> str:
    read = f"{count(outcome.sessions, 'session')} and {count(outcome.prompts, 'prompt')}"
    text = f"Read {read} from the last {count(outcome.days, 'day')}."
    if outcome.skipped_lines:
        text += f" {count(outcome.skipped_lines, 'log line')} could not be read."
    if outcome.local_because:
        return text + f" Local findings only: {outcome.local_because}." * (not demo)
    if outcome.prompts:
        text += f" The judge has read {outcome.judged_prompts:,} of those prompts"
        if outcome.turns_left:
            return f"{text}; counsel-sweep --full reads on."
        withheld = outcome.judged_prompts < outcome.prompts
        text += "; the rest are from scripts, or from agents it may not see." if withheld else "."
    return text


def _silence(outcome: Outcome) -> str:
    if outcome.failure:
        return "The local detectors found nothing, and the judge failed, so this is no all-clear."
    if not outcome.sessions:
        return "No sessions to learn from. Try a larger --days, or counsel-report --demo."
    return "Nothing new recurs often enough to be worth your time."
