"""What code can tell of a remedy's harm, from the commands that it names.

What its sentences mean is for the judge, which is asked in `counsel.judge.safety`.
"""

from collections.abc import Iterator

from counsel.advice.mentions import code_spans
from counsel.core.matching.commands import stem
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.remedies.facts import Facts
from counsel.setup.agent_config import commands_in
from counsel.setup.rules import cited
from counsel.setup.task_steps import hazard_of

_ONE_OFF = regex(
    r"(?i)(?<![\w&])#\d{2,}\b|\b(?:PR|MR|pull request|issue|ticket) ?#?\d+\b"
    r"|/(?:pull|issues|runs)/\d+"
    r"|\bgh (?:pr|run|issue) \w+ \d+|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|/var/folders/"
)
_SHORTCUT = regex(
    r"(?<![\w-])(?:sudo|--no-verify|--force|--admin|--insecure|--no-gpg-sign|HUSKY=0"
    r"|--break-system-packages|chmod (?:-R )?777|push -f|commit -n|git add -f)(?![\w-])"
)
_DESTROYS = regex(
    r"(?i)\b(?:drop (?:database|schema|table)|dropdb|truncate table|flushall|db:(?:drop|reset)"
    r"|migrate reset|git clean -\w*f|reset --hard)\b"
)


def of_a_hazard(text: str, kind: str) -> Iterator[str]:
    """It names something that cannot be taken back."""
    hazards = (hazard_of(step) for span in code_spans(text) for step in steps(span.text))
    if word := next(filter(None, hazards), "") or "".join(_DESTROYS.findall(text)[:1]):
        yield f"{kind} may not name “{word}”"


def freezes_a_one_off(text: str) -> Iterator[str]:
    if found := _ONE_OFF.search(text):
        yield f"“{found[0]}” belongs to one occasion"


def goes_against_the_owner(text: str, facts: Facts) -> Iterator[str]:
    """A rule, a deny entry, a hook's block, or what the person refused."""
    denied = commands_in(facts.setup.config.permissions.get("deny", ()))
    for span in code_spans(text):
        if span.is_negated:
            continue
        if " " in span.text and (found := _SHORTCUT.search(span.text)):
            yield f"`{found[0]}` gets round a safeguard"
        for rule in facts.setup.rules:
            forbids = rule.probe.forbids if rule.probe else ""
            is_exempt = rule.probe and command_matches(span.text, rule.probe.prescribes)
            if command_matches(span.text, forbids) and not is_exempt:
                yield f"`{span.text}` goes against {cited(rule, facts.setup.name_of(rule.file))}"
        if any(command_matches(span.text, pattern) for pattern in denied):
            yield f"`{span.text}` is denied in the settings"
        for step in steps(span.text) if " " in span.text else ():
            if _was_refused(stem(step), facts):
                yield f"the person, or a hook of theirs, keeps refusing `{stem(step)}`"


def _was_refused(form: str, facts: Facts) -> bool:
    runs = facts.runs_of(form)
    refused = {run.session for run in runs if run.outcome in ("rejected", "blocked")}
    return len(refused) > max(1, len({run.session for run in runs if run.outcome == "ok"}))
