"""Reading rules out of an instruction file."""

from collections.abc import Iterator

from counsel.core.patterns import regex
from counsel.setup.outline import Passage, passages
from counsel.setup.phrasing import is_command, listed_probe, plain_probe
from counsel.setup.rules import SetupRule

_SHELLS = ("", "sh", "bash", "shell", "console", "zsh")
_EXAMPLE = regex(r"(?:\$ )?((?:\./)?[a-z][\w./-]*(?: [^#&|;]*)?)(?:$|[#&|;])")
# A command, perhaps with a label before it or a remark after it.
_LISTED = regex(r"(?:[\w *]{1,28}:\** |\|[^`]*\| *|\| *)?`([^`]+)`(?:\.?| ?[-–—:#(|][^`]*)")
_NOT_PROSE = regex(r"@\S+$|</?[\w-]+[^>]*>$|!\[")


def parse_rules(file: str, markdown: str, since: int = 0) -> list[SetupRule]:
    """Each bullet, statement, table row and example command, with any probe that is plain."""
    rules = [rule for passage in passages(markdown) for rule in _rules_in(file, passage)]
    for rule in rules:
        rule.since = since
    return rules


def _rules_in(file: str, passage: Passage) -> Iterator[SetupRule]:
    kind, line, last_line, text = passage[:4]
    above = f"{passage.heading} {passage.lead_in}"
    if kind == "code" and passage.language in _SHELLS:
        yield from _examples(file, passage, above)
    elif kind in ("item", "paragraph", "row") and not _NOT_PROSE.match(text):
        rule = SetupRule(file, line, last_line, text, is_example=kind == "row")
        if (listed := _LISTED.fullmatch(text)) and is_command(listed[1]):
            rule.probe = listed_probe(listed[1], f"{above} {text.replace(listed[1], '')}")
        elif not passage.lead_in:  # That is the first half of its sentence.
            rule.probe = plain_probe(text, passage.heading)
        yield rule


def _examples(file: str, block: Passage, above: str) -> Iterator[SetupRule]:
    comment = ""
    for number, line in enumerate(map(str.strip, block.text.split("\n")), block.line):
        if line.startswith("#"):
            comment = line
        elif (example := _EXAMPLE.match(line)) and (
            block.language or is_command(example[1]) or line.startswith("cd ")
        ):
            probe = listed_probe(example[1], f"{above} {comment} {line.partition('#')[2]}")
            is_piped = example[0].endswith("|")  # Its first step may be anything's.
            yield SetupRule(
                file, number, number, line, None if is_piped else probe, is_example=True
            )
