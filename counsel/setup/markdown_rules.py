"""Reading rules out of an instruction file."""

import re
from collections.abc import Iterator
from itertools import takewhile

from counsel.core.patterns import regex
from counsel.setup.documents import front_matter, texts
from counsel.setup.outline import Passage, passages
from counsel.setup.phrasing import bare_command, is_command, is_order
from counsel.setup.plain_probes import example_probe, plain_probe
from counsel.setup.rules import Rule, RuleProbe

__all__ = ["parse_rules", "plain_probe", "scope_of"]

_SHELLS = ("", "sh", "bash", "shell", "console", "zsh")
_EXAMPLE = regex(r"(?:\$ )?((?:\./)?[a-z][\w./-]*(?: [^#&|;]*)?)(?:$|[#&|;])")
_DISCOURAGING = regex(r"❌|\b(?:don'?t|do not|never|avoid|wrong|bad|forbidden)\b", re.I)
_ENCOURAGING = regex(r"✅|\b(?:right|correct|good|instead)\b", re.I)
_FIRM = regex(r"\b(?:always|must)\b", re.I)
_CELL = regex(r"\| *`([^`]+)` *\|")
_NOT_PROSE = regex(r"@\S+$|</?[\w-]+[^>]*>$|!\[")


def parse_rules(file: str, markdown: str, since: int = 0) -> list[Rule]:
    """Each bullet, statement, table row and example command, with any probe that is plain."""
    rules, scope = [], scope_of(markdown)
    for passage in passages(markdown):
        for rule in _rules_in(file, passage):
            rule.since, rule.only_under = since, scope
            rule.heading, rule.lead_in = passage.heading, passage.lead_in
            rules.append(rule)
    return rules


def scope_of(markdown: str) -> tuple[str, ...]:
    """The paths for which a file is loaded, if its front matter defers it."""
    head = front_matter(markdown)
    if head.get("alwaysApply") == "true":
        return ()
    given = texts(head.get("paths") or head.get("globs"))
    globs = (glob.strip() for each in given for glob in re.split(r",(?![^{]*\})", each))
    return tuple(filter(None, globs))


def _rules_in(file: str, passage: Passage) -> Iterator[Rule]:
    kind, line, last_line, text = passage[:4]
    above = passage.lead_in or passage.heading
    discouraged = _discourages(above)
    if kind == "code" and passage.language in _SHELLS:
        yield from _examples(file, passage, discouraged)
    elif kind == "row":
        cell = _CELL.search(text)
        if cell and is_command(cell[1]) and not (discouraged or _DISCOURAGING.search(text)):
            probe = RuleProbe(prescribes=bare_command(cell[1]))
            yield Rule(file, line, line, text, probe, is_example=True)
        else:
            yield Rule(file, line, line, text, is_order=is_order(text, in_table=True))
    elif kind in ("item", "paragraph") and not _NOT_PROSE.match(text):
        if text.rstrip("*_").endswith(":") and "`" not in text:
            return
        rule = Rule(file, line, last_line, text)
        # "Use gradients", listed under "Don't:", says the opposite of its words.
        rule.negated = discouraged and kind == "item" and not _DISCOURAGING.search(text)
        rule.probe = plain_probe(rule.meaning, passage.lead_in, passage.heading)
        rule.is_order = rule.can_be_broken or is_order(rule.meaning)
        yield rule


def _examples(file: str, block: Passage, discouraged: bool) -> Iterator[Rule]:
    lines = [line.strip() for line in block.text.split("\n")]
    for number, line in enumerate(lines, block.line):
        if line.startswith("#"):
            discouraged = _discourages(line) or (discouraged and not _ENCOURAGING.search(line))
        elif not discouraged and (example := _EXAMPLE.match(line)):
            remark = line.partition("#")[2]
            is_shell = block.language or is_command(example[1]) or line.startswith("cd ")
            if is_shell and not _discourages(remark):
                probe = example_probe(
                    bare_command(example[1]), remark, block.lead_in, block.heading
                )
                rule = Rule(file, number, number, line, probe, is_example=True)
                rule.is_alone, rule.lead_line = len(lines) == 1, block.lead_line
                above = (lines[n] for n in range(number - block.line - 1, -1, -1))
                comment = list(takewhile(lambda each: each.startswith("#"), above))
                if any(_FIRM.search(each) for each in comment):
                    rule.comment_line = number - len(comment)
                yield rule


def _discourages(caption: str) -> bool:
    return len(caption) < 40 and bool(_DISCOURAGING.search(caption)) and " and " not in caption
