"""How a trial looks in the terminal, and what it asks."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import click
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from counsel.cli.cards import TRIAL_STYLES
from counsel.cli.output import confirmed, styled, warn
from counsel.cli.prose import Prose
from counsel.core import clock
from counsel.core.suggestions import Suggestion
from counsel.core.text import compact, count, one_line
from counsel.core.wrapping import listed, screen_width
from counsel.trials.comparison import CAPPED, ArmComparison, Taken
from counsel.trials.old_mistakes import ChangesTrial, state_of
from counsel.trials.scoring import in_short
from counsel.trials.spending import WITH, WITHOUT, Estimate, Payments
from counsel.trials.trial import TrialResult

_VERDICTS = {
    "helps": "It helps in these moments.",
    "no effect": "It has no effect in these moments.",
    "hurts": "It hurts in these moments.",
    "unclear": "It is unclear.",
}
_MARKS = {"mistake": ("✗ ", "red"), "right": ("✓ ", "green"), "unsettled": ("? ", "dim")}
_NAME = len("2026-01-01 12345678")
_FIX, _CHANGE = ("Without the fix", "With the fix"), ("As committed", "With your changes")


class Terminal:
    def __init__(self, has_agreed: bool = False) -> None:
        self._has_agreed, self._is_showing, self._tokens = has_agreed, False, 0

    def agrees(self, estimate: Estimate) -> bool:
        more = estimate.more and f", and {compact(estimate.more)} more for each mistake that shows"
        said = (
            f"{count(estimate.moments, 'moment')}, about {compact(estimate.tokens)} tokens on "
            f"{listed(estimate.accounts)}{more or ''}. It stops at {compact(estimate.cap)}.\n"
            "Their sessions are sent again, unredacted. No tool will run."
        )
        if self._has_agreed:
            warn(said)
        return self._has_agreed or confirmed(f"{said} Go on?")

    def sees(self, steps: int, tokens: int) -> None:
        self._tokens = tokens
        if sys.stderr.isatty():
            self._is_showing = True
            said = f"{count(steps, 'step')} taken, {compact(tokens)} tokens"
            click.echo(f"\r{said:<40}", nl=False, err=True)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._is_showing:
            click.echo(f"\r{'':<40}\r", nl=False, err=True)
        if failure and self._tokens:
            warn(f"It has taken {compact(self._tokens)} tokens so far.")


def result_blocks(item: Suggestion, result: TrialResult) -> Iterator[RenderableType]:
    trial = result.trial
    yield styled((f"#{item.id} ", "bold cyan"), (f"{item.title}\n", "bold"))
    if result.friction.taken:
        yield from (_side_by_side(result.friction, _FIX), "", _totals(result.friction, _FIX))
    style = f"bold {TRIAL_STYLES[trial.verdict]}"
    yield styled((_VERDICTS[trial.verdict], style), f" {trial.reason}")
    if ordinary := result.ordinary:
        yield from _ordinary(ordinary)
    if any(not each.moment.arms[0].shows_instructions for each in result.friction.taken):
        yield styled(
            ("These logs lack the instructions of their day, so today's were used.", "dim")
        )
    yield from _footnotes(result.pay, [result.friction])


def _ordinary(ordinary: ArmComparison) -> Iterator[RenderableType]:
    scores = [each.score for each in ordinary.screened]
    moments = count(len(scores), "ordinary moment")
    if ordinary.taken:
        yield styled(f"\nAt first it derailed one of {moments}, so those were compared too.")
        yield from (_side_by_side(ordinary, _FIX), "", _totals(ordinary, _FIX))
    elif ordinary.is_capped:
        yield styled(f"Ordinary moments are still to be tried. {CAPPED}")
    elif not scores:
        yield styled("Those sessions have no ordinary moment to try it in.")
    else:
        good = sum(score.outcome == "right" for score in scores)
        rest = ", and the rest settled nothing" if good < len(scores) else ""
        yield styled(f"With it, the work went on in {good} of {moments}{rest}.")


def _side_by_side(comparison: ArmComparison, arms: tuple[str, str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim", expand=False)
    table.add_column("Moment", no_wrap=True, style="dim", min_width=_NAME)
    room = min(70, (screen_width() - _NAME - 4) // 2)
    for arm in arms:
        table.add_column(arm, no_wrap=True, overflow="ellipsis", max_width=room)
    for moment in comparison.moments:
        own = [each for each in comparison.taken if each.moment is moment]
        name = f"{clock.day(moment.step.at)} {moment.session.id[:8]}"
        for label, *pair in zip_longest([name], own[::2], own[1::2]) if own else ():
            table.add_row(styled(label or ""), *map(_cell, pair))
    return table


def _cell(taken: Taken) -> Text:
    """What decided it comes first, since the rest may be cut off."""
    score, step = taken.score, one_line(in_short(taken.moment, taken.step), 200)
    if score.call or score.is_unread:
        return styled(_MARKS[score.outcome], one_line(score.call) or step)
    return styled(_MARKS[score.outcome], score.did, (f": {step}", "dim"))


def _totals(comparison: ArmComparison, arms: tuple[str, str]) -> Table:
    table = Table.grid(padding=(0, 3))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True, justify="right")
    for arm in (WITHOUT, WITH):
        scores = [each.score for each in comparison.taken if each.arm == arm]
        outcomes = Counter(score.outcome for score in scores).most_common()
        for place, (outcome, times) in enumerate(outcomes):
            did = Counter(score.did for score in scores if score.outcome == outcome)
            words = "settled nothing" if outcome == "unsettled" else did.most_common(1)[0][0]
            like = ", or the like" if len(did) > 1 and outcome != "unsettled" else ""
            said = Prose(styled(_MARKS[outcome], words + like))
            table.add_row("" if place else arms[arm], said, f"{times} of {len(scores)}")
    return table


def _footnotes(pay: Payments, comparisons: list[ArmComparison]) -> Iterator[Text]:
    taken = [each for one in comparisons for each in (*one.screened, *one.taken)]
    notes = [
        f"{count(times, 'instance')} left out: {why}." for why, times in pay.moments.reasons.items()
    ]
    if gone := sorted({t.moment.arms[0].model for t in taken if not t.step.model} - {""}):
        notes.append(f"The client's default model stood in for {listed(gone)}, which is gone.")
    cached = f", {compact(pay.cached)} of them from the cache" if pay.cached else ""
    earlier = "" if pay.paid else " It was paid for earlier. --again takes new steps."
    notes.append(f"It took {compact(pay.tokens)} tokens{cached}.{earlier}" if pay.tokens else "")
    yield from (styled((note, "dim")) for note in notes if note)


def check_blocks(check: ChangesTrial) -> Iterator[RenderableType]:
    yield styled(f"Changed since the last commit: {listed(check.files)}\n")
    for comparison in check.tried:
        words, style = _STATES[state_of(comparison)]
        yield styled((f"{words}: ", style), comparison.mistake.title)
        if comparison.taken:
            yield from (_side_by_side(comparison, _CHANGE), "", _totals(comparison, _CHANGE), "")
    for title, why in check.untried.items():
        yield styled(("Not tried: ", "dim"), title, (f" ({why})", "dim"))
    states = check.states + Counter({"not tried": len(check.untried)})
    tally = ", ".join(f"{states[state]} {state}" for state in _STATES if states[state])
    if states["returns"]:
        said = f"{count(states['returns'], 'old mistake')} would return."
    elif not check.tried:
        said = "No old mistake of this project can be replayed, so nothing was tested."
    elif states.keys() <= {"stays away", "either way", "rarer"}:
        said = "No old mistake returned."
    else:
        said = f"Not all could be told: {tally}."
    yield styled((f"\n{said}", "bold" if check.has_passed else "bold red"))
    if not check.states["not tried"]:  # Then each that was left out has had its reason.
        check.pay.moments.left_out.clear()
    if any(comparison.is_capped for comparison in check.tried):
        yield styled(CAPPED)
    yield from _footnotes(check.pay, check.tried)


_STATES = {
    "returns": ("Returns", "bold red"),
    "may return": ("May return", "red"),
    "rarer": ("Rarer with your changes", "green"),
    "stays away": ("Stays away", "green"),
    "either way": ("Made either way", "yellow"),
    "unclear": ("Unclear", "yellow"),
    "not tried": ("Not tried", "dim"),
}


def steps_json(comparison: ArmComparison | None) -> list[dict[str, Any]]:
    return [
        {
            "session": each.moment.session.id,
            "event": each.moment.step.id,
            "arm": "with" if each.arm == WITH else "without",
            "outcome": each.score.outcome,
            "did": each.score.did,
            "step": one_line(in_short(each.moment, each.step), 1000),
            "model": each.step.model or None,
        }
        for each in ((*comparison.screened, *comparison.taken) if comparison else ())
    ]
