import os
import sys

import click

from counsel.advice import ledger
from counsel.advice.phrases import next_command
from counsel.cli import trials
from counsel.cli.options import current_project
from counsel.cli.output import json_option, print_blocks, print_json, say, styled, warn
from counsel.cli.suggestions import suggestion_number, synced_ledger
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.guards import INSIDE_JUDGE
from counsel.core.projects import live_root
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.core.trials import WORDS
from counsel.store.connection import Store
from counsel.store.scratch import one_trial
from counsel.trials.comparison import UNREAD
from counsel.trials.old_mistakes import state_of, try_changes
from counsel.trials.rewording import try_reworded
from counsel.trials.spending import WITH, WITHOUT, DeclinedError, Payments
from counsel.trials.trial import try_fix

_NO_TRIAL = {
    "guard": "it stops the call, whatever the agent makes of it",
    "hook": "it runs by itself, whatever the agent does",
    "setting": "the client applies it, whatever the agent does",
    "command": "you start it yourself",
}


@click.command("try")
@click.argument("number", metavar="[N]", type=suggestion_number, required=False)
@click.option("--changes", is_flag=True, help="Test your uncommitted instruction files instead.")
@click.option("--reword", is_flag=True, help="Have the judge reword a fix that failed its trial.")
@click.option("--again", is_flag=True, help="Take new steps, instead of those already paid for.")
@click.option("--yes", is_flag=True, help="Do not ask before spending tokens.")
@json_option
def command(
    number: int | None, changes: bool, reword: bool, again: bool, yes: bool, as_json: bool
) -> None:
    """Replay the moments when the agent went wrong, with a fix and without it.

    Your own client takes one step from each moment, and no tool runs. It states its tokens and
    asks first. With --changes, it exits with 1 if an old mistake returns.
    """
    if (number is None) != changes or (reword and (changes or again)):
        raise click.UsageError("Give N, N --reword, N --again or --changes.")
    if os.environ.get(INSIDE_JUDGE):
        raise CounselError("A trial is never started from inside the judge or another trial.")
    db, settings = synced_ledger()
    try:
        if number is None:
            _changes(db, settings, yes, again, as_json)
        else:
            item = ledger.find(db, number)
            try_aloud(db, settings, item, yes=yes, again=again, reword=reword, as_json=as_json)
    except DeclinedError:
        raise CounselError("Declined. Nothing was sent.") from None


def try_aloud(
    db: Store,
    settings: Settings,
    item: Suggestion,
    *,
    yes: bool = False,
    again: bool = False,
    reword: bool = False,
    as_json: bool = False,
) -> None:
    """Raises DeclinedError."""
    if item.remedy.kind not in WORDS:
        _no_trial(item, as_json)
        return
    with one_trial(db.folder), trials.Terminal(yes) as person:
        if reword:
            said, result = try_reworded(db, settings, item, person)
        else:
            said, result = None, try_fix(db, settings, item, person, again=again)
    item = ledger.find(db, item.id)
    if as_json:
        steps = {"steps": trials.steps_json(result.friction)}
        steps |= {"ordinary": trials.steps_json(result.ordinary)}
        more = {"cached": result.pay.cached, "left_out": result.pay.moments.reasons}
        words = {"reworded": said.words if said else None}
        print_json({"id": item.id} | result.trial.as_json() | more | steps | words)
    else:
        print_blocks(*trials.result_blocks(item, result))
        if said:
            is_kept = result.trial.verdict == "helps"
            say(f"\nThe judge on the old words: {said.why}\nThese were tried:\n{said.words}")
            say("They are now the fix." if is_kept else "The fix keeps its old words.")
        step = f"counsel try {item.id}" if result.friction.is_capped else next_command(item)
        if step and not (said and not is_kept):
            print_blocks(styled(("\nNext  ", "dim"), (step, "bold")))
    _judges_failure(result.pay, matters=result.trial.reason == UNREAD)


def _judges_failure(pay: Payments, *, matters: bool) -> None:
    if failure := pay.judge_failure:
        if matters:
            raise CounselError(failure.message, "The steps are kept. Run the command again.")
        warn(failure.message)


def _no_trial(item: Suggestion, as_json: bool) -> None:
    remedy = item.remedy
    why = _NO_TRIAL.get(remedy.kind, "it is no instruction that the agent could ignore")
    reason = f"This {remedy.kind} needs no trial: {why}."
    if as_json:
        nothing = {"verdict": None, "moments": 0, "with": None, "without": None, "tokens": 0}
        backtest = item.as_json()["remedy"]["backtest"]
        print_json({"id": item.id, "reason": reason, "backtest": backtest} | nothing)
        return
    print_blocks(styled((f"#{item.id} ", "bold cyan"), (item.title, "bold")))
    say(reason + (f"\nBacktest: it {remedy.backtest.summary}." if remedy.backtest else ""))


def _changes(db: Store, settings: Settings, yes: bool, again: bool, as_json: bool) -> None:
    project, checkout = current_project(db), live_root(os.getcwd())
    if not (project and checkout):
        message = "This is not a git repository that has sessions on record."
        raise CounselError(message, "Run it in the project whose instructions you changed.")
    ledger.bring_up_to_date(db, clock.last_days(settings.days), project)
    with one_trial(db.folder), trials.Terminal(yes) as person:
        check = try_changes(db, settings, project, checkout, person, again=again)
    if as_json:
        mistakes = [
            {"mistake": each.mistake.title, "state": state_of(each)}
            | {"without": each.steps(WITHOUT).as_json(), "with": each.steps(WITH).as_json()}
            | {"steps": trials.steps_json(each)}
            for each in check.tried
        ]
        counts = {
            "returned": check.states["returns"],
            "passed": check.has_passed,
            "tokens": check.pay.tokens,
        }
        print_json({"files": check.files, "mistakes": mistakes, "untried": check.untried} | counts)
    elif check.files:
        print_blocks(*trials.check_blocks(check))
    else:
        say("No instruction file has changed since the last commit.")
    unread = (t.score.is_unread for each in check.tried for t in (*each.screened, *each.taken))
    _judges_failure(check.pay, matters=any(unread))
    if not check.has_passed:
        sys.exit(1)
