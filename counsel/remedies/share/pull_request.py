"""The words of a shared branch: its commit messages, and the text of its pull request.

They are made of numbers, and of the remedy's own words, which the branch holds anyway. A title,
a reason and a quote come from the logs, and only `from_the_logs` gives those.
"""

import os
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from counsel.capture.visibility import Visibility
from counsel.core import clock
from counsel.core.redaction import redact
from counsel.core.suggestions import Period, Suggestion
from counsel.core.text import count, one_line
from counsel.core.wrapping import clipped, listed
from counsel.remedies.agent_hooks import teams
from counsel.remedies.instruction_text import as_instruction, slug
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.subagent import Subagent
from counsel.remedies.live.copies import LIBRARY, SCRIPT
from counsel.remedies.remedy import Remedy

_VERDICTS = {
    "too_early": "too early to say",
    "adopted": "adopted, since the friction dropped",
    "lapsed": "lapsed, with no clear drop",
}


@dataclass
class Shared:
    item: Suggestion
    remedies: list[tuple[Remedy, int]] = field(default_factory=list)  # each with its step
    files: list[str] = field(default_factory=list)
    were_ignored: list[str] = field(default_factory=list)
    days_out: int = 0  # since it was applied, on which it may not have been in force

    @property
    def subject(self) -> str:
        match remedy := self.remedies[0][0]:
            case Edit():
                said = f"Correct {listed(list(dict.fromkeys(edit.file for edit in remedy.edits)))}"
            case Command():
                said = f"Add the command /{slug(remedy.name)}"
            case Guard():
                what = f"edits to `{remedy.path}`" if remedy.path else f"use of `{remedy.command}`"
                said = f"Stop agents' {what}"
            case Hook():
                when = remedy.when.replace("new_", "in a new_").replace("_", " ")
                said = f"Have agents run `{remedy.command}` {when}"
            case _:
                said = f"{remedy.label}: {_what(remedy)}"
        said = clipped(said, 71)
        return said + "`" * (said.count("`") % 2)


def commit_message(shared: Shared) -> str:
    what = [_what(remedy) for remedy, _ in shared.remedies]
    paragraphs = [
        *(each for each in what if each not in shared.subject),
        " ".join(_figures(shared)),
    ]
    body = (
        textwrap.fill(p, 72, break_long_words=False, break_on_hyphens=False) for p in paragraphs
    )
    return "\n\n".join(filter(None, [shared.subject, *body])) + "\n"


def pull_request(every: Sequence[Shared], gate: Visibility | None = None) -> str:
    """In Markdown. With `gate`, it also has what the logs said."""
    parts = [
        f"# {count(len(every), 'fix', 'fixes')} for our coding agents",
        "counsel found this friction in one person's sessions, and the counts are from those. "
        "A verdict says what followed a fix there, and not what caused it.",
    ]
    for shared in every:
        remedies = [remedy for remedy, _ in shared.remedies]
        files = f"In {listed([f'`{name}`' for name in shared.files])}."
        parts += [f"## {shared.subject}", *map(_what, remedies)]
        parts += from_the_logs(shared.item, gate) if gate else ()
        parts.append("\n".join(f"- {line}" for line in [*_figures(shared), files]))
    if advice := list(_before_merging(every)):
        parts += ["## Before you merge", "\n".join(f"- {line}" for line in advice)]
    # A name after @ would notify whoever has it.
    return as_instruction("\n\n".join(parts))


def from_the_logs(item: Suggestion, gate: Visibility) -> list[str]:
    def seen(text: str) -> str:
        if gate.names_excluded(text):
            return ""
        text = text.replace(item.project, ".").replace(os.path.expanduser("~"), "~")
        return one_line(redact(text), 600)

    quotes = (f"> {quote}" for each in item.evidence[:3] if (quote := seen(each.quote)))
    return list(filter(None, [f"{seen(item.title)} {seen(item.why)}".strip(), *quotes]))


def _what(remedy: Remedy) -> str:
    is_long = isinstance(remedy, Edit | Command | Subagent)
    return " ".join((remedy.summary() if is_long else remedy.described()).split())


def _figures(shared: Shared) -> Iterator[str]:
    item = shared.item
    if item.sessions and item.occurrences:
        times = f"{'at least ' * item.are_more}{count(item.occurrences, 'time')}"
        of = f"{item.sessions:,} of " if item.of_sessions else ""
        among = count(item.of_sessions or item.sessions, "session")
        days = f", on {count(item.days, 'day')}" if item.days else ""
        yield f"Seen {times}, in {of}{among}{days}."
    for _, step in shared.remedies:
        if backtest := item.remedies[step].backtest:
            which = f"the {item.remedies[step].kind}" if shared.remedies[1:] else "it"
            yield f"Backtest: {which} {backtest.summary}."
    tried = {item.remedies[step].key for _, step in shared.remedies}
    if item.trial and item.trial.remedy in tried:
        yield f"Trial, by replaying past moments. {item.trial.in_words}"
    if verdict := item.verdict:
        state = "it dropped, and has come back" if verdict.relapsed else _VERDICTS[verdict.state]
        days = count((clock.now() - verdict.since) // clock.DAY, "day")
        periods = f" Before: {_period(verdict.before)}. After: {_period(verdict.after)}."
        yield f"Verdict after {days}: {state}.{periods if verdict.after.sessions else ''}"
        if shared.days_out:
            yield f"On {shared.days_out} of those days it may not have been in force."
        if verdict.catches:
            yield f"It has stepped in {count(verdict.catches, 'time')}."
    elif item.probe.can_count:
        yield "Verdict: none yet."


def _period(period: Period) -> str:
    return f"{period.affected:,} of {count(period.sessions, 'session')}"


def _before_merging(every: Sequence[Shared]) -> Iterator[str]:
    if any(SCRIPT in shared.files for shared in every):
        yield (
            f"`{SCRIPT}` is the file to read. `{LIBRARY}` is counsel's code for matching and "
            "running those fixes, and is the same for all of them. They need Python 3.9 or "
            "later, and no counsel. If they cannot run, the agent carries on."
        )
        files = {name for shared in every for name in shared.files}
        agents = {agent for shared in every for agent in shared.item.agents}
        used = teams(agents)
        yield from (team.caveat for team in used.values())
        taken = {team.file for team in used.values()}
        yield from (t.caveat for t in teams().values() if t.file in files - taken)
    if ignored := [f"`{name}`" for shared in every for name in shared.were_ignored]:
        yield (
            f"git ignored {listed(ignored)} until now. If you have a file of your own there, "
            "move it first, or git will overwrite it."
        )
