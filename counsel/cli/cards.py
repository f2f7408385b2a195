"""How suggestions and verdicts look in the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from counsel.advice.phrases import (
    chart,
    cost_of,
    in_force,
    next_command,
    seen_in,
    verdict_lines,
    waiting_remedies,
    wants_more,
)
from counsel.cli.output import styled
from counsel.cli.prose import Prose
from counsel.cli.remedy_text import remedy_text
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.core.suggestions import Evidence, Offer, Suggestion
from counsel.core.wrapping import clipped
from counsel.sessions.ids import start_of_id
from counsel.sessions.project_names import names_of

STATUS_STYLES = {
    "pending": "yellow",
    "accepted": "cyan",
    "adopted": "green",
    "lapsed": "red",
    "dismissed": "dim",
    "expired": "dim",
    "withdrawn": "dim",
}
TRIAL_STYLES = {"helps": "green", "no effect": "yellow", "hurts": "red", "unclear": "yellow"}
Row = tuple[str | Text, Text | Prose]


def card(
    item: Suggestion,
    *,
    full: bool = False,
    demo: bool = False,
    with_next: bool = True,
    answer: str = "",
) -> RenderableType:
    """`answer` is what the judge made of a remedy that did not work."""
    rows = [*_rows(item, full), *([("Judge", styled(answer))] if answer else ())]
    return _titled(item, [*rows, *(_next_row(item, demo) if with_next else ())])


def verdict_card(item: Suggestion) -> RenderableType:
    where = ("Project", styled(project_name(item.project) or "everywhere"))
    rows = [where, *_state_rows(item), *_verdict_rows(item), *_waiting_rows(item, full=False)]
    return _titled(item, [*rows, *_next_row(item)])


def _titled(item: Suggestion, rows: list[Row]) -> RenderableType:
    outer = Table.grid(padding=(0, 1))
    outer.add_column(no_wrap=True)
    outer.add_column(overflow="fold")
    outer.add_row(styled((f"#{item.id}", "bold cyan")), Prose(styled((item.title, "bold"))))
    outer.add_row("", labelled(rows))
    return Padding(outer, (0, 0, 1, 0), expand=False)


def labelled(rows: Sequence[Row]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, min_width=8)
    table.add_column(overflow="fold")
    for label, text in rows:
        head = styled((label, "dim")) if isinstance(label, str) else label
        table.add_row(head, Prose(text) if isinstance(text, Text) else text)
    return table


def _rows(item: Suggestion, full: bool) -> Iterator[Row]:
    if full:
        reason = f": {item.reason}" if item.reason else ""
        yield "Status", styled((status_of(item), STATUS_STYLES[item.status]), reason)
    elif item.own_reason:
        yield "Dismissed", styled(item.own_reason)
    if seen := seen_in(item):
        yield "Seen", styled(seen)
    if cost := cost_of(item):
        yield "Cost", styled(cost)
    if item.cause or item.why:
        yield "Cause", styled(item.cause or item.why)
    for place, evidence in enumerate(item.evidence if full else _varied(item.evidence)):
        yield "" if place else "Evidence", _quote(evidence, full)
    yield from _remedy_rows("Fix", item.remedy, full)
    if trial := item.tried:
        yield "Trial", styled((trial.in_words, TRIAL_STYLES[trial.verdict]))
    stronger = None if wants_more(item) else item.stronger
    if stronger and full:
        yield from _remedy_rows("Stronger", stronger, full)
    elif stronger and stronger.kind == "guard" and stronger.backtest and stronger.backtest.caught:
        how = (f" counsel do {item.id} --stronger", "dim")
        yield "Or", styled(f"A guard {stronger.backtest.summary}:", how)
    yield from _state_rows(item)
    yield from _verdict_rows(item)
    yield from _waiting_rows(item, full=full)


def _waiting_rows(item: Suggestion, *, full: bool) -> Iterator[Row]:
    for label, offer in waiting_remedies(item):
        yield from _remedy_rows(label, offer, full)


def _next_row(item: Suggestion, demo: bool = False) -> Iterator[Row]:
    if command := next_command(item):
        yield "Next", styled((command, "bold"), ("  (in a real report)" if demo else "", "dim"))


def _state_rows(item: Suggestion) -> Iterator[Row]:
    if state := in_force(item):
        yield "In force", styled((state, "red" if item.fix.state == "missing" else ""))
    if item.caution:
        yield "Warning", styled((item.caution, "red"))


def status_of(item: Suggestion) -> str:
    if item.status == "pending" and not item.is_waiting:
        return f"snoozed to {clock.day(item.snoozed_until)}"
    return f"{item.status} (relapsed)" if item.verdict and item.verdict.relapsed else item.status


def quoted(evidence: Evidence, *, whole_id: bool = False) -> Text:
    session = f"{evidence.session}\n  " if whole_id else f"{start_of_id(evidence.session)} "
    return styled((f"{clock.day(evidence.at)} {session}", "dim"), evidence.quote)


def _varied(evidence: list[Evidence]) -> list[Evidence]:
    """Three that differ, as far as there are any, in the order in which they came."""
    firsts = {each.quote.casefold(): each for each in reversed(evidence)}.values()
    chosen = sorted(evidence, key=lambda each: each not in firsts)[:3]
    return [each for each in evidence if each in chosen]


def _quote(evidence: Evidence, full: bool) -> Prose:
    """What a call led to has a line of its own, unless it is short."""
    asked, arrow, result = evidence.quote.partition(" → ")
    if not full:
        asked = clipped(asked, 100)
    joint = "\n  → " if len(asked) + len(result) > 40 and len(result) > 12 else arrow
    text = quoted(replace(evidence, quote=asked + (arrow and joint + result)), whole_id=full)
    return Prose(text, lambda row: "    " if row.startswith("  → ") else "  ")


def _remedy_rows(label: str, remedy: Offer, full: bool) -> Iterator[Row]:
    yield label, remedy_text(remedy, full=full)
    # That a rule would have applied each time says nothing new in a short card.
    if remedy.backtest and (full or not remedy.backtest.summary.startswith("would have applied")):
        yield "Backtest", styled(f"It {remedy.backtest.summary}.")
        for evidence in remedy.backtest.good_calls if full else ():
            yield "", quoted(evidence)


def _verdict_rows(item: Suggestion) -> Iterator[Row]:
    if item.verdict:
        headline, *rest = verdict_lines(item, item.verdict)
        yield "Verdict", styled((headline, STATUS_STYLES[item.status]))
        for line in [*rest, chart(item.verdict)]:
            yield "", styled(line)


def listing(items: list[Suggestion]) -> Table:
    """A column that would say nothing is left out, to give the titles room."""
    homes = {item.id: "" if item.is_everywhere else item.project for item in items}
    names = names_of(homes.values())
    has_projects = len(names) > 1
    where = "" if has_projects else f" for {names[homes[items[0].id]] or 'every project'}"
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("#", justify="right", style="bold cyan", no_wrap=True)
    table.add_column("Status", no_wrap=True)
    if has_projects:
        table.add_column("Project", no_wrap=True)
    table.add_column(Prose(styled(f"Suggestion{where}")), overflow="fold")
    for item in items:
        status = styled((status_of(item), STATUS_STYLES[item.status]))
        if in_force(item):
            status += styled((f"\n{item.fix.state}", "red" if item.caution else "dim"))
        name = names[homes[item.id]]
        project = [styled("/".join(clipped(p, 18) for p in name.split("/")) or "everywhere")]
        reason = f"\nYour reason: {item.own_reason}" if item.own_reason else ""
        title = Prose(styled(item.title, (reason, "dim")))
        table.add_row(str(item.id), status, *(project if has_projects else ()), title)
    return table
