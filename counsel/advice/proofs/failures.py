"""A command that keeps failing, and the change that keeps making it work."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from counsel.advice.proofs.phrases import code, said, share
from counsel.advice.proposals import Proposal
from counsel.core.matching.commands import action_of
from counsel.core.matching.failures import is_outside_the_code, signature
from counsel.core.matching.matcher import says
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.detect.command_forms import is_shortcut
from counsel.detect.episodes import Episode
from counsel.detect.leads import Lead
from counsel.detect.recoveries import got_going
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.install import Install
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.remedy import Remedy
from counsel.setup import rules
from counsel.store.signals import Occurrence

Episodes = list[tuple[Occurrence, Episode]]
_MOSTLY = 0.75
_NO_PROGRAM = 127  # what a shell exits with, for want of the program
_TOLERATED = 0.2  # successes, for each failure
_ALIGNED_COMMENT = regex(r"(.*\S) {2,}(#.*)")
_FOR_THE_PROGRAM = regex(r"no matches found: (?:-|\S*[?\[])")
_NOT_FOUND = regex(r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$")


def changed_command(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    episodes = [(o, e) for o, e in lead.facts(Episode) if e.trouble in ("failed", "empty")]
    if len(episodes) < LEAST_SESSIONS or any(episode.astray for _, episode in episodes):
        return None
    if lead.subject == "no matches found":
        # Quotes do not help a glob that the shell was meant to expand.
        sessions = {o.session for o, e in episodes if _FOR_THE_PROGRAM.search(e.error)}
        return _unquoted_glob(lead, facts) if len(sessions) >= LEAST_SESSIONS else None
    if change := _usual_change(episodes):
        return _proposal(lead, facts, change, episodes)
    if change := _task_that_works(lead, facts, episodes):
        return _proposal(lead, facts, change, episodes, does_more=True)
    missing = _NOT_FOUND.search(episodes[-1][1].error)
    if missing and not facts.runs_of(program := missing[1] or missing[2], well=True):
        title = f"{code(program)} is not installed, and the agent tries it in {share(lead, facts)}."
        return Proposal(title, "", [Install(program)], [lead])
    return None


def _usual_change(episodes: Episodes) -> Episode | None:
    """One success may be luck, so most sessions that found a way out must have found this one."""
    mended = [(o, e) for o, e in episodes if e.way not in ("none", "path") or e.right]
    ballots = {(o.session, e.way, e.wrong, e.right): e for o, e in mended}
    votes = Counter(ballot[1:] for ballot in ballots)
    for (way, wrong, right), sessions in votes.most_common(1):
        is_agreed = sessions >= LEAST_SESSIONS and 2 * sessions > len(
            {o.session for o, _ in mended}
        )
        if (
            way == "form"
            and right not in ("", wrong)
            and is_agreed
            and not is_shortcut(right, wrong)
        ):
            return [e for ballot, e in ballots.items() if ballot[1:] == (way, wrong, right)][-1]
    return None


def _task_that_works(lead: Lead, facts: Facts, episodes: Episodes) -> Episode | None:
    """Another task of the project's that wraps the failing one, and has never met this error."""
    error = episodes[-1][1].error
    forms = Counter(form for _, form in {(o.session, e.form) for o, e in episodes})
    tasks = {task.command: task for task in facts.setup.tasks}
    wrong = next((f for f, n in forms.most_common() if f in tasks and n >= LEAST_SESSIONS), "")
    if not wrong or not is_outside_the_code(error):
        return None
    inner = set(tasks[wrong].body.split())
    ranked = []
    for task in tasks.values():
        wraps = f"{task.body} ".count(f"{wrong} ") or inner < set(task.body.split())
        runs = facts.runs_of(task.command) if wraps and task.command != wrong else []
        sessions = {run.session for run in runs if got_going(run)}
        if len(sessions) > 1 and not any(says(run.output, signature(error)) for run in runs):
            ranked.append(
                (action_of(task.command) == action_of(wrong), len(sessions), task.command)
            )
    return Episode("failed", wrong, error, "form", wrong, max(ranked)[2]) if ranked else None


def _proposal(
    lead: Lead, facts: Facts, change: Episode, episodes: Episodes, *, does_more: bool = False
) -> Proposal | None:
    """With `does_more`, the working form does all that the failing one does."""
    wrong, right, error = change.wrong, change.right, said(change.error)
    works = f"{code(right)} works" + (f", as in {code(change.example)}" if change.example else "")
    if change.trouble == "empty":
        title = f"{code(wrong)} passes with no test run in {share(lead, facts)}. {works}."
        text = f"No test ran, so this is not a pass. Run {code(right)} with the same filter."
        words = Counter(" ".join(_zero_words(e.error)) for _, e in episodes).most_common(1)[0][0]
        return Proposal(title, "", [Hint(words, text, wrong)], [lead], 2.0)
    title = f"{code(wrong)} fails in {share(lead, facts)}, and the agent keeps trying it. {works}."
    if sum(episode.form == change.form for _, episode in episodes) < _MOSTLY * len(episodes):
        failing = f"{code(wrong)} and similar commands fail in {share(lead, facts)}"
        title = f"{failing}, with the same error. {works}."
    proposal = Proposal(title, f"The error each time: {error}", [], [lead], 2.0)
    guard = Guard(f"{code(wrong)} fails here. Run {code(right)} instead.", wrong, right, fails=True)
    calls = [c for c in facts.calls(guard.matcher) if c.at >= lead.occurrences[0].at]
    good = sum(got_going(call) and call.id not in lead.events for call in calls)
    if not does_more and good > _TOLERATED * (len(calls) - good):
        return None  # It works at times, so the form is not the whole cause.
    if calls and all(call.exit_code == _NO_PROGRAM for call in calls):
        guard = structs.replace(guard, not_installed=True)
    # Without the error, which can name the person or their machine, and a rule may be shared.
    first: Remedy = Rule(f"Run {code(right)}, never {code(wrong)}, which fails here.")
    if blamed := _rule_to_blame(facts, lead, wrong, right):
        proposal.cause, proposal.cause_rule = f"It follows {cite(blamed, facts)}", blamed.key
        if body := next((task.body for task in facts.setup.tasks if task.command == right), ""):
            proposal.cause += f". The task that works runs {code(body)}."
        # A rule for every project is not rewritten to suit one, which gets an exception instead.
        if not facts.setup.project or is_within(blamed.file, facts.setup.project):
            first = _correction(blamed, facts, wrong, right)
    elif ignored := _rule_that_says_so(facts, lead, wrong, right):
        proposal.cause, proposal.remedies = f"It goes against {cite(ignored, facts)}", [guard]
        since = lead.only(lambda occurrence: occurrence.at >= ignored.since)
        return proposal if since.recurs else None
    proposal.remedies = [first, guard]
    return proposal


def _zero_words(error: str) -> list[str]:
    words = error.replace(";", " ").split()
    return words[words.index("0") :][:2] if "0" in words else words[-4:]


def _unquoted_glob(lead: Lead, facts: Facts) -> Proposal:
    title = (
        f"zsh aborts the agent's commands in {share(lead, facts)}, on globs that are not quoted."
    )
    why = "Unlike bash, zsh refuses to run a command when a glob in it matches no file."
    text = (
        "The shell is zsh, which aborts a command with “no matches found” when an unquoted glob "
        "matches nothing. Quote every glob or address that is meant for the program, as in "
        "--include='*.txt', and do not take that error for an empty result."
    )
    return Proposal(title, why, [Rule(text)], [lead], 1.5)


def cite(rule: rules.SetupRule, facts: Facts) -> str:
    return rules.cited(rule, facts.setup.name_of(rule.file))


def _rule_to_blame(facts: Facts, lead: Lead, wrong: str, right: str) -> rules.SetupRule | None:
    """The rule that tells the agent to run what fails."""
    in_force = [rule for rule in facts.setup.rules if rule.is_read_by(lead.agents)]
    if any(f"`{wrong}`" in rule.text and f"`{right}`" in rule.text for rule in in_force):
        return None

    def leads_astray(rule: rules.SetupRule) -> bool:
        told = rule.probe.prescribes if rule.probe else ""
        follows = command_matches(wrong, told) or command_matches(told, wrong)
        # A rule that also describes the working form is not to blame.
        return follows and not command_matches(right, told) and not command_matches(told, right)

    return min(filter(leads_astray, in_force), key=lambda rule: rule.is_example, default=None)


def _rule_that_says_so(facts: Facts, lead: Lead, wrong: str, right: str) -> rules.SetupRule | None:
    names_it = re.compile(
        rf"(?:`|\b(?:with|use|run) ){re.escape(right)}(?:`| [-<.\[]|[.,]|$)", re.I
    )
    for rule in facts.setup.rules:
        forbids = rule.probe.forbids if rule.probe else ""
        is_covered = names_it.search(rule.text) or command_matches(wrong, forbids)
        if is_covered and not rule.is_example and rule.is_read_by(lead.agents):
            return rule
    return None


def _correction(rule: rules.SetupRule, facts: Facts, wrong: str, right: str) -> Remedy:
    """Put the working form in place of the failing one, or else name the exception."""
    name = facts.setup.name_of(rule.file)
    file = facts.setup.file(name)
    lines = file.text.split("\n") if file else []
    old = "\n".join(lines[rule.line - 1 : rule.last_line])
    new = rules.respelled(old, wrong, right, rule.is_example)
    if (padded := _ALIGNED_COMMENT.fullmatch(old)) and (moved := _ALIGNED_COMMENT.fullmatch(new)):
        new = f"{moved[1]}  ".ljust(padded.start(2)) + moved[2]
    if new == old:
        stop = "" if old.rstrip().endswith((".", "!", ":", ".**")) else "."
        lead_in = ("." if "#" in old else "  #") if rule.is_example else stop
        exception = f"{code(wrong)} fails here, so run {code(right)} instead."
        new = f"{old.rstrip()}{lead_in} Exception: {exception}"
    first = rule.line - 1
    while file and file.text.count(old) > 1 and first:
        first -= 1
        old, new = f"{lines[first]}\n{old}", f"{lines[first]}\n{new}"
    return Edit((Replacement(name, old, new),))
