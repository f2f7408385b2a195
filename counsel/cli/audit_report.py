"""An audit on the terminal: what to do first, then what is fine, then what it all costs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table

from counsel.audit.marks import STANDINGS, TROUBLES, Audit, ContextCost, Mark
from counsel.cli.cards import Row, labelled, quoted
from counsel.cli.output import print_blocks, styled
from counsel.core.text import count, one_line

_STYLES = dict.fromkeys(TROUBLES, "yellow") | {
    "harmful": "bold red",
    "dead": "red",
    "broken": "red",
    "followed": "green",
    "used": "green",
}
_MOST_TROUBLES, _MOST_FINE, _MOST_SECTIONS = 15, 8, 3


def print_audit(audit: Audit, project: str, *, everything: bool) -> None:
    troubles = [mark for mark in audit.marks if mark.needs_attention]
    rest = [mark for mark in audit.marks if not mark.needs_attention]
    fine = [m for m in rest if (m.is_mended or m.status in ("followed", "used")) and not m.removed]
    shown = (troubles, rest) if everything else (troubles[:_MOST_TROUBLES], fine[:_MOST_FINE])
    blocks: list[RenderableType] = [styled((project, "bold")), styled((audit.basis, "dim"))]
    if audit.caveat:
        blocks.append(styled(audit.caveat))
    if troubles:
        things = count(len(troubles), "thing")
        blocks += ["", styled((f"{things} to look at", "bold")), "", listing(shown[0])]
    elif audit.marks:
        blocks += ["", styled(("Found nothing that needs your attention.", "bold")), ""]
    if shown[1]:
        blocks += [labelled([row for mark in shown[1] for row in _short_rows(mark)]), ""]
    if audit.costs:
        blocks += [cost_table(audit.costs, None if everything else _MOST_SECTIONS), ""]
    print_blocks(*blocks, *_next_steps(audit, len(shown[0]) + len(shown[1])))


def listing(marks: Sequence[Mark]) -> Table:
    return labelled([row for mark in marks for row in _rows(mark)])


def _rows(mark: Mark) -> Iterator[Row]:
    yield styled((mark.status, _STYLES.get(mark.status, "dim"))), styled((mark.place, "bold"))
    if mark.text:
        yield "", styled((one_line(mark.text.replace("**", ""), 150), "italic"))
    yield "", styled(mark.summary)
    yield from (("", quoted(each)) for each in mark.evidence[:1])
    state = "See the fix" if mark.fix in ("", "not applied") else f"Its fix is {mark.fix}"
    see = f"{state}: counsel ledger show {mark.suggestion}" if mark.suggestion else ""
    if see or mark.todo:
        yield "", styled((f"→ {see or mark.todo}", "cyan"))
    yield "", styled("")


def _short_rows(mark: Mark) -> Iterator[Row]:
    text = one_line(mark.text.replace("**", ""), 70)
    label = styled((mark.status, _STYLES.get(mark.status, "dim")))
    fix = f" Its fix, #{mark.suggestion}, is applied." if mark.is_mended else ""
    yield label, styled(f"{mark.place}: {text}".rstrip(": "), (f"  {mark.summary}", "dim"), fix)


def cost_table(costs: Sequence[ContextCost], most_sections: int | None = None) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("In every request", overflow="fold")
    for name in ("Tokens", "A month", "Growth"):
        table.add_column(name, justify="right", no_wrap=True)
    for cost in costs:
        since = f" since {cost.before}" if cost.tokens_before not in (None, cost.tokens) else ""
        table.add_row(styled(cost.name), *_figures(cost, since))
        parts = sorted(cost.sections, key=lambda section: -section.tokens)[:most_sections]
        for part in (
            parts if len(cost.sections) > 1 and (cost.is_always_loaded or not most_sections) else ()
        ):
            table.add_row(styled(f"  {one_line(part.name, 40)}"), *_figures(part), style="dim")
    return table


def _figures(cost: ContextCost, since: str = "") -> tuple[str, str, str]:
    usd = "" if cost.usd_a_month is None else f"${cost.usd_a_month:,.2f}"
    grown = 0 if cost.tokens_before is None else cost.tokens - cost.tokens_before
    month = usd if cost.is_always_loaded else "not loaded"
    return f"{cost.tokens:,}", month, f"{grown:+,}{since}" if grown else ""


def _next_steps(audit: Audit, shown: int) -> Iterator[RenderableType]:
    tally = Counter(mark.status for mark in audit.marks if not mark.removed)
    if tally:
        said = ", ".join(f"{tally[name]:,} {name}" for name in STANDINGS if tally[name])
        more = " --all lists every one." if shown < len(audit.marks) else ""
        yield styled((f"In all: {said}.{more}", "dim"))
    if any(mark.can_fix and (mark.remedy or mark.needs_attention) for mark in audit.marks):
        yield styled("Go through the fixes, one diff at a time: ", ("counsel rules --fix", "bold"))
    if audit.awaits_judge:
        said = "Only what code can prove is marked. A judge, if one is installed, checks the rest: "
        yield styled((f"{said}counsel rules --judge", "dim"))
