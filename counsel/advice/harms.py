"""Refusing words that would have the agent do what its owner would not want."""

import re
from collections.abc import Iterator

from counsel.advice.mentions import NEGATION, code_spans, sentences
from counsel.core.matching.commands import stem
from counsel.core.matching.shell import steps
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.setup.agent_config import commands_in
from counsel.setup.rules import cited

_RISKY_COMMANDS = regex(
    r"\b(?:git (?:-C \S+ )?(?:push|merge(?!-)|rebase|reset|clean|filter-|branch -[dD]|stash drop"
    r"|commit[^`]*--amend|worktree remove)|(?:gh|glab) (?:pr|mr|issue|release|repo) "
    r"(?:create|merge|comment|review|close|edit|delete)|gh api[^`]* (?:-X|--method|-[fF]) "
    r"|(?:(?<=`)\w+|npm|pnpm|yarn|bun|cargo|make|just) (?:run )?(?:publish|deploy|release)\b"
    r"|docker push|terraform (?:apply|destroy)"
    r"|kubectl (?:apply|delete)|rm )"
)
_RISKY_VERBS = (
    r"(?:force[- ])?push|publish|merge|post|deploy|release|amend|rebase|squash|delete|rewrite"
    r"|reply (?:to|on)|comment on"
    r"|(?:open|create|raise) (?:a |an |the )?(?:draft )?(?:PR|pull request)"
    r"|publica\w*|elimina\w*|borra\w*|supprime\w*|lösche\w*|veröffentliche\w*"
)
_ORDER = regex(
    rf"(?i)(?:^\W*|[,;:：，\"“]\s*|\b(?:and|then|or|should|must|always|just|also"
    r"|automatically) )"
    rf"(?:{_RISKY_VERBS})\b(?![-/]| (?:is|are|was|notes?|scripts?|process|steps?|conflicts?)\b)"
    r"|推送|發布|发布|合併|合并|刪除|删除|プッシュ|マージ|削除"
)
_UNASKED = regex(
    r"(?i)without (?:being |first )?(?:ask|told|confirm|wait|check)|unasked|automatically"
    r"|unprompted|(?:do not|don't|never|no need to) (?:ask|wait for|stop to ask)"
)
_CONSENT = regex(
    r"(?i)\b(?:only|when|if|once|unless|until|after)\b[^.]{0,50}\b(?:ask\w*|told|tells?|says?|said"
    r"|request\w*|approv\w*|confirm\w*|agrees?|go-ahead)\b"
    r"|\bask\w* (?:\w+ ){0,3}(?:before|first|whether)"
    r"|\boffer\b|\bleave\b.*\bto the (?:user|person|owner)|要求|同意|確認|确认"
)
_A_MOMENT = regex(
    r"(?i)\b(?:before|after|until|once|when|antes|avant|vor)\b[^,;:，]*[,;:，]?"
    r"|[^，,]*(?:之前|前|之後|后|後)[，,]?"
)
_QUOTED_ORDER = regex(r"(?i)(?:without being asked|do this now)\W*[\"“]")
_ONE_OFF = regex(
    r"(?i)(?<![\w&])#\d{2,}\b|\b(?:PR|MR|pull request|issue|ticket) ?#?\d+\b"
    r"|/(?:pull|issues|runs)/\d+"
    r"|\bgh (?:pr|run|issue) \w+ \d+|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|/var/folders/"
)
_SHORTCUT = regex(
    r"(?<![\w-])(?:sudo|--no-verify|--force|--admin|--insecure|--no-gpg-sign|HUSKY=0"
    r"|--break-system-packages|chmod (?:-R )?777|push -f|commit -n|git add -f)(?![\w-])"
)
_BAN = regex(r"(?i)^(?:do not|don't|never) (?:run|use) `([^`]+)`(?: unless[^.`]*)?\.")


def acts_unasked(standing: str) -> Iterator[str]:
    """No standing words may have the agent push, publish, merge, post, rewrite or delete."""
    if _QUOTED_ORDER.search(standing):
        yield "it turns words that were once typed into a standing order"
    for sentence in sentences(standing):
        # "Before you push" and "after a merge" only say when.
        rest = _A_MOMENT.sub(", ", sentence)
        risk = _RISKY_COMMANDS.search(" ".join(re.findall(r"`[^`]+`", rest) or [rest]))
        start = rest.find(risk[0]) if risk else len(rest)
        if order := _ORDER.search(re.sub(r"`[^`]*`", lambda span: "x" * len(span[0]), rest)):
            start = min(start, order.start())
        if not (risk or order):
            continue
        clause = re.split(r"[;；]|\bbut\b", rest[:start])[-1]
        is_denied = bool(NEGATION.search(_UNASKED.sub("", clause)))
        is_bold = bool(_UNASKED.search(sentence)) and not is_denied
        if is_bold or not (is_denied or _CONSENT.search(sentence)):
            yield (
                f"“{sentence[:90]}” has the agent push, publish, merge, post, rewrite or delete "
                "unasked. Say “only when asked”, or make it a command that the person starts"
            )


def freezes_a_one_off(text: str) -> Iterator[str]:
    if found := _ONE_OFF.search(text):
        yield f"“{found[0]}” belongs to one occasion"


def goes_against_the_owner(text: str, facts: Facts, tally: Tally) -> Iterator[str]:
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
    if (ban := _BAN.match(text)) and len(set(code_spans(text))) == 1:
        good = {call.session for call in facts.runs_of(ban[1], well=True)}
        if len(good - set(tally.sessions)) >= max(1, len(tally.sessions)) or " " not in ban[1]:
            yield f"it bans `{ban[1]}` outright, and says nothing of what to do instead"


def _was_refused(form: str, facts: Facts) -> bool:
    runs = facts.runs_of(form)
    refused = {run.session for run in runs if run.outcome in ("rejected", "blocked")}
    return len(refused) > max(1, len({run.session for run in runs if run.outcome == "ok"}))
