"""A suggestion's figures in words, the same on every surface."""

from counsel.agents.registry import CLIENTS, agent_name
from counsel.core import clock
from counsel.core.paths import shown
from counsel.core.projects import project_name
from counsel.core.suggestions import (
    ACCEPTABLE,
    BASELINE,
    TAKEN,
    UNDECIDED,
    Cost,
    Offer,
    Period,
    Suggestion,
    Verdict,
)
from counsel.core.text import compact, count
from counsel.core.trials import WORDS
from counsel.core.wrapping import listed

_BARS = "▁▂▃▄▅▆▇█"

WIDER = "It covers the 30 days up to the fix, and the same friction in other words too."


def seen_in(item: Suggestion) -> str:
    """Empty for what rests on a file, and on no event. A figure that it lacks is left out."""
    if not item.occurrences:
        return ""
    seen = "At least " * item.are_more + count(item.occurrences, "time")
    seen += f" on {count(item.days, 'day')}" if item.days else ""
    if item.sessions:
        whose = f"{project_name(item.project)}'s" if item.project else "your"
        seen += f", in {sessions_share(item.sessions, item.of_sessions, item.agents, whose)}"
    return seen if item.project else f"{seen}, across projects"


def sessions_share(some: int, total: int, agents: list[str], whose: str = "the") -> str:
    """The total counts only the agents that had the friction, so it names them."""
    noun = f"{listed([agent_name(agent) for agent in agents])} session".lstrip()
    if some == total:
        return f"all of {whose} last {count(total, noun)}" if total > 1 else f"{whose} last {noun}"
    return f"{some:,} of {whose} last {count(total, noun)}"


def cost_of(item: Suggestion) -> str:
    return "; ".join(filter(None, [in_words(item.cost), item.stake]))


def in_words(cost: Cost) -> str:
    minutes = round(cost.millis / clock.MINUTE)
    parts = [
        cost.turns and f"{cost.turns:,} of your turns",
        cost.calls and count(cost.calls, "wasted call"),
        minutes and count(minutes, "minute"),
        cost.tokens and f"{compact(cost.tokens)} tokens (cached included)",
    ]
    return ", ".join(part for part in parts if part)


def next_command(item: Suggestion) -> str:
    """One or more choices, the likeliest first."""
    do = f"counsel do {item.id}"
    if item.status != "withdrawn" and (after_trial := _after_failed_trial(item)):
        return after_trial
    if item.status in UNDECIDED:
        choices = [] if item.status == "withdrawn" else [do, try_command(item)]
        return "  or  ".join(filter(None, choices))
    undo = f"{do} --undo" if item.applied and item.fix.files else ""
    if item.status == "dismissed":
        return undo
    is_refused = item.caution and item.is_refused
    is_unwritten = item.warning or item.fix.state in ("not applied", "undone", "missing")
    is_due = (is_unwritten or item.milder) and not is_refused
    # Words that were never in force have not failed. A task may have been done without our knowing.
    if item.has_failed and (item.applied or item.remedy.tier != "WRITE" or not is_due):
        # With no stronger remedy, a sweep has the judge look for one.
        further = f"{do} --stronger" if item.stronger else "counsel sweep"
        return "  or  ".join(filter(None, [do if is_due else "", further, undo]))
    if is_refused:
        return undo or f"counsel dismiss {item.id}"
    # A guard hides a cause well enough to be adopted. A rule that was passed over removes none.
    has_a_cause = item.milder and item.milder.kind != "rule"
    if item.status == "adopted" and not (item.warning or has_a_cause or item.has_failed):
        return do if item.fix.state == "missing" else ""
    if item.fix.handed_over and item.fix.state != "missing":
        return f"counsel ledger done {item.id}"
    return do if is_due else ""


def try_command(item: Suggestion) -> str:
    """For words that wait for a decision, have moments to replay, and have had no trial."""
    is_due = item.status == "pending" and item.remedy.kind in WORDS and not item.tried
    has_a_client = any(CLIENTS[agent].replay for agent in CLIENTS.keys() & item.agents)
    return f"counsel try {item.id}" if is_due and has_a_client and item.probe.events[1:] else ""


def wants_more(item: Suggestion) -> bool:
    """Whether its remedy has failed, in real work or in a trial."""
    is_ignored = item.tried is not None and item.tried.verdict == "no effect"
    return item.has_failed or (is_ignored and item.status in (*ACCEPTABLE, "accepted"))


def _after_failed_trial(item: Suggestion) -> str:
    """What real sessions have shown since counts for more."""
    do, verdict = f"counsel do {item.id}", item.tried and item.tried.verdict
    if item.status not in (*UNDECIDED, "accepted"):
        return ""
    if verdict == "hurts":
        return f"{do} --undo" if item.applied and item.fix.files else f"counsel dismiss {item.id}"
    further = f"{do} --stronger" if item.stronger else "counsel sweep"
    return f"{further}  or  counsel try {item.id} --reword" if verdict == "no effect" else ""


def goes_stronger(item: Suggestion) -> bool:
    """Whether the stronger remedy is the next step, where there is only one way to apply."""
    return next_command(item).startswith(f"counsel do {item.id} --stronger")


def waiting_remedies(item: Suggestion) -> list[tuple[str, Offer]]:
    """Those that are not applied and have become worth a look, each with its heading."""
    milder = [("Not done", item.milder)] if item.milder and item.status in TAKEN else []
    further = item.remedies[item.step + 1 :] if wants_more(item) else []
    return [*milder, *(("Then" if n else "Stronger", offer) for n, offer in enumerate(further))]


def in_force(item: Suggestion) -> str:
    """What has been done about it. Empty while there has been no occasion to."""
    fix = item.fix
    day, files = clock.day(fix.at), ", ".join(map(shown, fix.files))
    if fix.state == "not applied":
        return "Not applied: counsel has written nothing." if item.status in TAKEN else ""
    how = " for every project" * item.is_everywhere if files else " by hand" * bool(fix.by_hand)
    said = {
        "applied": f"Applied{how} on {day}{f', in {files}' if files else ''}.",
        "undone": f"Undone: it was taken out on {day}, and nothing is being measured.",
        "missing": f"Missing from disk: what was written on {day} is not all in {files}.",
        "handed over": f"Handed over on {day}. You have not said that it is done.",
    }[fix.state]
    if fix.by_hand and files:
        said += f" You made a fix by hand on {clock.day(fix.by_hand)}."
    if fix.handed_over and fix.state != "handed over":
        said += f" A task was handed over on {clock.day(fix.handed_over)}."
    return said


def measuring(item: Suggestion) -> str:
    if not item.probe.can_count:
        return "No log shows whether it works, so it is not measured."
    where = f", in {project_name(item.project)}" if item.project and item.is_everywhere else ""
    return f"`counsel results` will say whether it works{where}."


def verdict_lines(item: Suggestion, verdict: Verdict) -> list[str]:
    """A headline and its figures. They say what followed the fix, never what caused it."""
    since = clock.day(verdict.since)
    starts = {"applied": "the fix", "missing": "it was written", "handed over": "the handover"}
    start = f"{starts.get(item.fix.state, 'you accepted it')} on {since}"
    headlines = {
        "too_early": f"Too early to say. Measuring since {since}.",
        "adopted": f"Adopted: it has dropped since {start}.",
        "lapsed": f"Lapsed: no clear drop since {start}.",
        "relapsed": f"Relapse: it dropped after {start}, and has come back lately.",
    }
    if verdict.unread:
        headlines["too_early"] = f"Waiting for the judge. Measuring since {since}."
    span = f", over {BASELINE // clock.DAY} days" if verdict.before.sessions else ""
    lines = [
        headlines["relapsed" if verdict.relapsed else verdict.state],
        f"Before: {_period(verdict.before, item)}{span}",
        f"After: {_period(verdict.after, item)}",
    ]
    if verdict.state == "too_early" and 0 < item.occurrences < verdict.before.hits:
        lines.append(f"Before is above the title's count. {WIDER}")
    if verdict.unread:
        turns = count(verdict.unread, "newer turn")
        lines.append(f"Not counted: {turns} that the judge has not read. `counsel sweep` reads on.")
    if verdict.interval:
        low, high = verdict.interval
        top = f"{high:.2f}" if high < 100 else "over 100"
        lines.append(f"Sessions are affected at {low:.2f} to {top} times the old rate (95%).")
    if item.remedy.kind == "hint":
        lines.append("A hint follows its failure, so only failures that led to a search count.")
    if verdict.catches:
        lines.append(f"counsel stepped in {count(verdict.catches, 'time')}, not counted above.")
    if verdict.model_change:
        lines.append(f"The model changed too: {verdict.model_change}.")
    return lines


def _period(period: Period, item: Suggestion) -> str:
    if not period.sessions:
        return "nothing to count yet"
    per, about = item.probe.per, item.probe.about
    chances = count(period.chances, f"`{about}` {per}" if about else per)
    which = f"with such {per}s" if about else f"with {per}s"
    sessions = f"in {period.affected:,} of {count(period.sessions, 'session')} {which}"
    return f"{period.hits:,} in {chances} ({period.rate:.0%}), {sessions}"


def chart(verdict: Verdict) -> str:
    """The rate over time, with a bar at the fix. A dot is a time with no activity."""
    top = max((hits / chances for _, hits, chances in verdict.series if chances), default=0) or 1
    marks = [
        ("│" if start == verdict.since else "")
        + (_BARS[round(hits / chances / top * (len(_BARS) - 1))] if chances else "·")
        for start, hits, chances in verdict.series
    ]
    return f"Rate over time: before {''.join(marks)} after"
