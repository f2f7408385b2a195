"""How the outcome of a report or a sweep looks in the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.padding import Padding

from counsel.advice.lead_lists import OpenLead
from counsel.advice.phrases import next_command
from counsel.advice.results import Result, saved_in_words
from counsel.cli.cards import Row, card, labelled, quoted, verdict_card
from counsel.cli.output import styled
from counsel.cli.prose import Prose
from counsel.cli.results import under
from counsel.core.days import the_last
from counsel.core.projects import project_name
from counsel.core.suggestions import EVERYWHERE
from counsel.core.text import count
from counsel.core.wrapping import listed
from counsel.sweep.pipeline import Outcome
from counsel.sweep.request import MOST_SHOWN, Sweep

_MOST_LEADS, _MOST_NAMED = 5, 6


def blocks_of(
    outcome: Outcome, sweep: Sweep, seen: Mapping[int, str], *, demo: bool, all_leads: bool
) -> Iterator[RenderableType]:
    """`seen` has the title of each card that is on the screen already."""
    if demo:
        yield styled(("DEMO: an invented history. Your logs and ledger are untouched.", "reverse"))
    yield from (styled((_coverage(outcome, sweep, demo), "dim")), "")
    if news := outcome.new_verdicts:
        yield styled((f"New verdict{'s' * (len(news) > 1)}", "bold"))
        yield from (block for row in news for block in _verdict(row))
        if outcome.suggestions:
            yield styled(("To decide", "bold"))
    is_own = sweep.first is not None and not sweep.project
    for item in outcome.suggestions[:MOST_SHOWN]:
        if is_own and item.project not in (sweep.first, EVERYWHERE):
            is_own = False
            yield styled(("In your other projects:\n", "dim"))
        if seen.get(item.id) == item.title:
            yield styled((f"#{item.id} ", "bold cyan"), (item.title, "bold"))
            yield styled(("   Shown above. ", "dim"), (f"{next_command(item)}\n", "bold"))
        else:
            yield card(item, demo=demo)
    yield from _fixes(outcome)
    if not outcome.suggestions:
        yield styled(_silence(outcome))
    if demo:
        yield styled("To see the month that follows: ", ("counsel results --demo", "bold"))
    else:
        yield from _leads(outcome, sweep, all_leads)
    if more := _more_pending(outcome):
        yield styled(f"{more}. To go through all: ", ("counsel review", "bold"))


def _verdict(row: Result) -> Iterator[RenderableType]:
    yield verdict_card(row.item)
    saved = saved_in_words(row.saved) if row.saved else ""
    claim = f"It has saved an estimated {saved} so far. `counsel results` keeps the score."
    if said := " ".join(filter(None, [saved and claim, row.answer])):
        yield Padding(Prose(styled(said)), (0, 0, 1, len(f"#{row.item.id} ")), expand=False)


def _fixes(outcome: Outcome) -> Iterator[RenderableType]:
    """Those that the report did not lead with."""
    told = {row.item.id for row in outcome.new_verdicts}
    rows = {row.item.id: row for row in outcome.results}
    for number in dict.fromkeys(item.id for item in outcome.followed + outcome.warned):
        # With no occasion, "too early" would be said for ever.
        is_quiet = rows[number].idle and rows[number].verdict == "too early"
        if number not in told and (rows[number].item.caution or not is_quiet):
            yield from _verdict(rows[number])
    if row := outcome.removal:
        undo = styled(("To remove it: ", "dim"), (f"counsel do {row.item.id} --undo", "bold"))
        parts = (styled((row.item.title, "bold")), styled(row.offer), undo)
        yield under(row, len(f"#{row.item.id} "), *map(Prose, parts))


def _more_pending(outcome: Outcome) -> str:
    here, elsewhere = len(outcome.suggestions[MOST_SHOWN:]), outcome.elsewhere
    if here:
        others = f", and {elsewhere} in other projects" if elsewhere else ""
        return f"{here} more {'is' if here == 1 else 'are'} pending{others}"
    return (
        f"{elsewhere} {'is' if elsewhere == 1 else 'are'} pending in other projects"
        if elsewhere
        else ""
    )


def _leads(outcome: Outcome, sweep: Sweep, everything: bool) -> Iterator[RenderableType]:
    """Those that no judge has looked into are named unasked, so that silence is no all-clear."""
    unjudged = outcome.local_because or outcome.failure or not outcome.suggestions
    shown = [lead for lead in outcome.leads if everything or (unjudged and not lead.reason)]
    shown.sort(key=lambda lead: lead.project != sweep.first)
    if shown := shown[: None if everything else _MOST_LEADS]:
        yield styled(
            ("\n" * (not outcome.suggestions) + "These recur, and have no remedy:", "bold")
        )
        yield labelled([row for lead in shown for row in _rows(lead, sweep)])
        yield ""
    if rest := len(outcome.leads) - len(shown):
        things = count(rest, "other thing recurs", "other things recur")
        said = f"And {rest} more" if shown else f"{things}, with no remedy"
        yield styled((f"{said}. To list them: counsel report --leads", "dim"))


def _rows(lead: OpenLead, sweep: Sweep) -> Iterator[Row]:
    where = "" if sweep.project else f" ({project_name(lead.project) or 'across projects'})"
    yield count(lead.sessions, "session"), styled(lead.about, (where, "dim"))
    yield from (("", quoted(evidence)) for evidence in lead.evidence[:1])
    if lead.reason:
        yield "", styled((f"The judge: {lead.reason}", "dim"))


def _coverage(outcome: Outcome, sweep: Sweep, demo: bool) -> str:
    read = f"{count(outcome.sessions, 'session')} and {count(outcome.prompts, 'prompt')}"
    where = f" in {project_name(sweep.project)}" if sweep.project else ""
    text = f"Read {read}{where} from {the_last(outcome.days)}."
    if outcome.skipped_lines:
        text += f" {count(outcome.skipped_lines, 'log line')} could not be read."
    if outcome.local_because:
        if any(item.source == "judged" for item in outcome.suggestions):
            return f"{text} The judge's advice is from an earlier run: {outcome.local_because}."
        return text if demo else f"{text} Local findings only: {outcome.local_because}."
    if outcome.prompts:
        text += f" The judge has read {outcome.judged_prompts:,} of those prompts"
        withheld = outcome.judged_prompts < outcome.prompts
        text += (
            "; counsel sweep --full reads on."
            if outcome.turns_left
            else "; the rest are from scripts, or from agents it may not see."
            if withheld
            else "."
        )
    if outcome.covered and not sweep.project and not outcome.failure:
        text += f" It covered {_named(outcome.covered)}."
    if outcome.uncovered and not outcome.failure:
        text += f" It had no room for {_named(outcome.uncovered)}: run a report inside one."
    return text


def _named(projects: list[str]) -> str:
    rest = projects[_MOST_NAMED:]
    return listed(
        [
            *map(project_name, projects[:_MOST_NAMED]),
            *[count(len(rest), "more project")] * bool(rest),
        ]
    )


def _silence(outcome: Outcome) -> str:
    if outcome.failure:
        return "The logs alone prove nothing, and the judge failed, so this is no all-clear."
    if not outcome.sessions:
        return "No sessions to learn from. Try a larger --days, or counsel report --demo."
    if outcome.leads and outcome.local_because:
        return "No new fix can be proven without the judge."
    if any(not lead.reason for lead in outcome.leads):
        return "There is no new advice, but the judge did not explain all that recurs."
    if outcome.leads or outcome.uncovered:
        return "There is no new advice."
    return "Nothing new recurs often enough to be worth your time."
