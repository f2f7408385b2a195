"""What `report` and `sweep` share: running one, and telling the user how it went."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from counsel.cli.options import current_project
from counsel.cli.output import confirmed, print_blocks, print_json, say, styled, verbatim, warn
from counsel.cli.suggestions import leading_with
from counsel.core import clock
from counsel.core.days import the_last
from counsel.core.projects import project_name
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.core.text import compact, count
from counsel.search.mirror import mirror
from counsel.store.connection import Store
from counsel.sweep.pipeline import Outcome, Sweep, payloads, run_sweep

if TYPE_CHECKING:
    from rich.console import RenderableType

    from counsel.judge.spend import Spent

MOST_SHOWN = 3
no_judge_option = click.option(
    "--no-judge", is_flag=True, help="Suggest only what the logs prove; send nothing."
)
payload_option = click.option(
    "--show-payload", is_flag=True, help="Print what would be sent to the judge; send nothing."
)


class Narrator:
    def __init__(self, settings: Settings, tell: Callable[[str], None]) -> None:
        self._settings, self._tell = settings, tell
        self._local: list[Suggestion] = []

    def waiting(self) -> None:
        warn("Another sweep is running. Waiting for it to finish.")

    def found_locally(self, items: list[Suggestion]) -> None:
        self._local = items

    def allows(self, judge: str, turns: int, tokens: int) -> bool:
        if self._local:  # The judge takes minutes.
            titles = (f"  #{item.id} {item.title}" for item in self._local[:MOST_SHOWN])
            self._tell("\n".join(["Found so far, without the judge:", *titles, ""]))
        what = (
            f"{count(turns, 'turn')}, the leads and the setup"
            if turns
            else "the leads and the setup"
        )
        warn(f"Sending {what}, at most about {compact(tokens)} tokens, to {judge}.")
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        return tokens <= self._settings.confirm_tokens or not at_terminal or confirmed("Go ahead?")

    def progress(self, spent: "Spent") -> None:
        cost = f", ${spent.usd:.2f}" if spent.usd else ""
        warn(f"{count(spent.requests, 'answer')} so far: {compact(spent.tokens)} tokens{cost}.")


def print_payloads(db: Store, settings: Settings, sweep: Sweep) -> None:
    questions = payloads(db, settings, sweep)
    warn(f"{count(len(questions), 'request')} would be sent. Nothing was.")
    systems = set()
    for number, question in enumerate(questions, 1):
        if question.system not in systems:
            systems.add(question.system)
            schema = json.dumps(question.schema, separators=(",", ":"))
            click.echo(f"=== system prompt ===\n{question.system}\n=== schema ===\n{schema}")
        click.echo(f"=== request {number} ===\n{question.prompt}")


def print_look_ups(db: Store, *, as_json: bool) -> None:
    from counsel.store.diagnoses import look_ups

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
        verbatim(f"  {each.answer}")
    if not logged:
        say("The judge has looked nothing up.")


def counsel(
    db: Store, settings: Settings, sweep: Sweep, *, as_json: bool, demo: bool = False
) -> None:
    outcome = run_sweep(db, settings, sweep, Narrator(settings, warn if as_json else say))
    here = None if demo or sweep.project else current_project(db)
    outcome.suggestions = leading_with(here, outcome.suggestions)
    outcome.followed = leading_with(here, outcome.followed)
    if as_json:
        print_json(outcome.as_json(MOST_SHOWN if sweep.one_pass else None) | {"demo": demo})
    else:
        _print(outcome, here, demo)
    if as_json and outcome.local_because and sweep.judged:
        warn(f"Local findings only: {outcome.local_because}.")
    if not demo and (problem := mirror(db, settings)):
        warn(problem)
    if outcome.failure:
        raise outcome.failure


def _print(outcome: Outcome, here: str | None, demo: bool) -> None:
    from counsel.cli.cards import card, verdict_card

    banner = "DEMO: an invented history. Your logs and ledger are untouched."
    blocks: list[RenderableType] = [styled((banner, "reverse"))] if demo else []
    blocks += [styled((_coverage(outcome, demo), "dim")), ""]
    is_own = here is not None
    for place, item in enumerate(outcome.suggestions[:MOST_SHOWN]):
        if here and is_own and item.project not in (here, EVERYWHERE):
            is_own, new = False, "else" if place else "new"
            said = f"Nothing {new} recurs in {project_name(here)}. In your other projects:\n"
            blocks.append(styled((said, "dim")))
        blocks.append(card(item, demo=demo))
    blocks += map(verdict_card, {s.id: s for s in outcome.followed + outcome.warned}.values())
    if rest := outcome.suggestions[MOST_SHOWN:]:
        more = f"{len(rest)} more {'is' if len(rest) == 1 else 'are'} pending. To go through all: "
        blocks.append(styled(more, ("counsel review", "bold")))
    if not outcome.suggestions:
        blocks.append(styled(_silence(outcome)))
    if outcome.other_leads and outcome.local_because and not demo:
        thing = "other thing" if outcome.suggestions else "thing"
        leads = count(outcome.other_leads, f"{thing} recurs", f"{thing}s recur")
        blocks.append(
            styled(
                (f"{leads}, with no fix that the logs prove. The judge can look into that.", "dim")
            )
        )
    print_blocks(*blocks)


def _coverage(outcome: Outcome, demo: bool) -> str:
    read = f"{count(outcome.sessions, 'session')} and {count(outcome.prompts, 'prompt')}"
    text = f"Read {read} from {the_last(outcome.days)}."
    if outcome.skipped_lines:
        text += f" {count(outcome.skipped_lines, 'log line')} could not be read."
    if outcome.local_because:
        return text if demo else f"{text} Local findings only: {outcome.local_because}."
    if outcome.prompts:
        text += f" The judge has read {outcome.judged_prompts:,} of those prompts"
        if outcome.turns_left:
            return f"{text}; counsel sweep --full reads on."
        withheld = outcome.judged_prompts < outcome.prompts
        text += "; the rest are from scripts, or from agents it may not see." if withheld else "."
    return text


def _silence(outcome: Outcome) -> str:
    if outcome.failure:
        return "The logs alone prove nothing, and the judge failed, so this is no all-clear."
    if not outcome.sessions:
        return "No sessions to learn from. Try a larger --days, or counsel report --demo."
    if outcome.other_leads and outcome.local_because:
        return "Nothing new can be advised without the judge."
    return "Nothing new recurs often enough to be worth your time."
