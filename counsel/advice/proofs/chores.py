"""What the person keeps doing by hand."""

import re
from collections.abc import Sequence

from counsel.advice.harms import freezes_a_one_off
from counsel.advice.proofs.phrases import code, share
from counsel.advice.proposals import Proposal
from counsel.core.events import key_of
from counsel.core.matching.failures import error_lines
from counsel.core.patterns import regex
from counsel.core.wrapping import clipped
from counsel.detect.leads import Lead
from counsel.detect.repeats import VARYING, Repeat, Sentence
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.search.query import FILLER

# Anything shorter is as quick to type as a command is to remember.
_LONG_BYTES = 100
_OUTPUT = regex(
    r"^\s*(?:[$❯>] |at \S+ \(|\[?\d\d:\d\d|\[[^\]\n]{2,}\] |\w+: .*\d+%)"
    r"|\S\t+\S|\S {3,}\S.* {3,}\S",
    re.MULTILINE,
)
_NAMED_ERROR = regex(r"(?i)(?:error|exception|fatal|failed to [^:]*):")
_LIST = regex(r"^(?:[-*]|\d+[.)]) .+(?:\n(?:[-*]|\d+[.)]) .+)+", re.MULTILINE)
_SAME_ITEM = 85
_LEAST_DAYS = 3
_MOST_BLANKS = 2
_LEAST_ATTACHED_SESSIONS = 5
_POLITE = "please these your run add use make sure best way want need should let first just help"
_NOT_A_NAME = frozenset([*FILLER, *_POLITE.split()])


def pasted_prompt(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    repeat = lead.detail
    assert isinstance(repeat, Repeat)
    sentences = _latest_wording(repeat)
    # It may be one task, tried again.
    if lead.days < _LEAST_DAYS and len(lead.sessions) < 2 * _LEAST_DAYS:
        return None
    if _size(sentences, repeat) < _LONG_BYTES or not _is_typed(repeat, facts):
        return None
    if not _is_a_request("".join(s.text for s in sentences if s.group in repeat.common)):
        return None
    steps = _template(sentences, repeat)
    if steps.count("$ARGUMENTS") > _MOST_BLANKS:  # One argument cannot fill them all.
        return None
    name, steps = _name(steps, repeat), _with_latest_list(steps, lead, facts)
    opening = clipped(steps.replace("$ARGUMENTS", "…").strip("…- \n"), 70)
    title = f"You paste the same long request in {share(lead, facts)}: “{opening}”"
    arguments = "[details]" if "$ARGUMENTS" in steps else ""
    command = Command(name, opening, steps, arguments)
    return Proposal(title, "There is no slash command for it.", [command], [lead], 0.6)


def _latest_wording(repeat: Repeat) -> list[Sentence]:
    """The fullest of the recent ones that nothing of one occasion was written into."""

    def is_whole(sentences: list[Sentence]) -> bool:
        marks = "".join("x" if s.group in repeat.common else " " for s in sentences if s.group)
        return " " not in marks.strip()

    recent = [own for turn, own in repeat.turns[-4:] if turn.kind != "shell"]
    return max(reversed(recent), key=lambda own: (is_whole(own), _size(own, repeat)), default=[])


def _with_latest_list(steps: str, lead: Lead, facts: Facts) -> str:
    """A checklist gains and loses items, until it is no near copy of what it was."""
    from rapidfuzz.fuzz import partial_ratio

    old = max(_LIST.findall(steps), key=len, default="")
    items = old.splitlines()
    later = (turn for turn in reversed(facts.turns) if turn.at >= lead.occurrences[-1].at)
    for turn in later if items else ():
        for new in _LIST.findall(re.sub(r"\\(?=\s)", "", turn.text)):
            kept = sum(partial_ratio(item, new) >= _SAME_ITEM for item in items)
            if 2 * kept >= len(items) and not any(freezes_a_one_off(new)):
                return steps.replace(old, new)
    return steps


def _size(sentences: list[Sentence], repeat: Repeat) -> int:
    return sum(len(s.text.encode()) for s in sentences if s.group in repeat.common)


def _name(steps: str, repeat: Repeat) -> str:
    """Two of its opening words, those that every wording has."""
    words = re.findall(r"[a-z]{3,}", VARYING.sub(" ", steps.replace("$ARGUMENTS", "")).lower())
    opening = [word for word in dict.fromkeys(words) if word not in _NOT_A_NAME][:5]
    best = sorted(
        opening,
        key=lambda w: -sum(w in t.text.lower() for t, _ in repeat.turns) * 5 // len(repeat.turns),
    )[:2]
    return "-".join(word for word in opening if word in best) or f"prompt-{key_of(steps) % 1000}"


def _is_typed(repeat: Repeat, facts: Facts) -> bool:
    """A script sends one prompt and leaves. Older clients do not mark that."""
    own = {turn.id for turn, _ in repeat.turns}
    sessions = {turn.session for turn, _ in repeat.turns}
    others = {t.session for t in facts.turns if t.session in sessions and t.id not in own}
    return 2 * len(others) >= len(sessions)


def _is_a_request(text: str) -> bool:
    """And not a log, a table or a harness's wrapper that was pasted or sent along."""
    words = VARYING.sub("#" * 8, text).strip()  # However long a path is, it is one word.
    is_wordy = sum(c.isalpha() or c in " ,.\n" for c in words) > 0.7 * len(words)
    is_output = _OUTPUT.search(text) or any(
        map(_NAMED_ERROR.search, error_lines(text, 3, or_last=False))
    )
    return is_wordy and not is_output and not words.startswith(("<", "You are"))


def _template(sentences: list[Sentence], repeat: Repeat) -> str:
    """What recurs is kept. The first thing that differs each time becomes the argument."""
    parts: list[str] = []
    for sentence in sentences:
        if sentence.group in repeat.common:
            others = [s.text for _, own in repeat.turns for s in own if s.group == sentence.group]
            parts.append(_without_one_offs(sentence.text, others))
        elif sentence.group:
            parts.append("$ARGUMENTS\n")
    first, found, rest = "".join(parts).partition("$ARGUMENTS")
    rest = rest.replace("$ARGUMENTS\n", "")
    has_extras = any(
        s.group and s.group not in repeat.common for _, own in repeat.turns for s in own
    )
    text = f"{first}{found}{rest}".strip()
    return f"{text}\n\n$ARGUMENTS" if has_extras and not found else text


def _without_one_offs(sentence: str, copies: list[str]) -> str:
    def fixed(found: re.Match[str]) -> str:
        is_constant = sum(found[0] in copy for copy in copies) >= 0.8 * len(copies)
        return found[0] if is_constant else "$ARGUMENTS"

    return VARYING.sub(fixed, sentence)


def attached_file(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    name = lead.subject
    if (
        len(lead.sessions) < _LEAST_ATTACHED_SESSIONS
        or lead.days < _LEAST_DAYS
        or not name.endswith(".md")
    ):
        return None
    is_named = any(name in file.text for file in facts.setup.of_kind("instructions"))
    if name not in facts.setup.tracked or is_named or facts.setup.file(name):
        return None
    title = f"You attach {code(name)} by hand in {share(lead, facts)}."
    rule = Rule(f"Read {code(name)} before you start on a change, and follow it.")
    return Proposal(title, "Nothing that the agent loads points to it.", [rule], [lead], 0.5)


def pasted_output(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    title = f"You paste terminal output that counsel already has, in {share(lead, facts)}."
    text = (
        "Connect counsel's MCP server, as `counsel mcp --help` shows. Then say “see my last "
        "failed command”, and the agent fetches the whole output."
    )
    return Proposal(title, "", [Repair(text)], [lead], 2.0)


def approval(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    title = f"You approve {code(lead.subject)} by hand in {share(lead, facts)}."
    return Proposal(title, "", [Setting((Option("allow", lead.subject),))], [lead])
