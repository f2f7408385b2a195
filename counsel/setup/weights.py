"""How many tokens each file and section puts into every request, and how that has grown."""

from dataclasses import dataclass, field

from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.documents import front_matter
from counsel.setup.markdown_rules import scope_of
from counsel.setup.outline import sections
from counsel.setup.project import Setup, SetupFile
from counsel.setup.rules import CLAUDE, Readers
from counsel.setup.unloaded import MEMORY_LINES

LISTING = "Skill and subagent descriptions"


@dataclass
class Weight:
    name: str
    tokens: int
    line: int = 0
    readers: list[Readers] = field(default_factory=list)  # none, if it loads only when needed
    tokens_before: int | None = None  # at `before`, where git knows
    before: int = 0
    sections: list["Weight"] = field(default_factory=list)


def tokens_in(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so does one of any other script."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4) + len(text) - plain


def weights(setup: Setup, since: int) -> list[Weight]:
    """The heaviest first. Growth is from `since`, or from a later first commit."""
    files = setup.of_kind("instructions")
    files += [file for file in setup.of_kind("memory") if file.name.endswith("/MEMORY.md")]
    found = [_weight(setup, file, since) for file in files if file.text.strip()]
    heads = (
        front_matter(f.text) for f in setup.of_kind("skill", "subagent") if CLAUDE in f.readers
    )
    listed = [head for head in heads if head.get("disable-model-invocation") != "true"]
    if tokens := sum(tokens_in(f"{h.get('name', '')} {h.get('description', '')}") for h in listed):
        found.append(Weight(LISTING, tokens, readers=[CLAUDE]))
    return sorted(found, key=lambda weight: -weight.tokens)


def _weight(setup: Setup, file: SetupFile, since: int) -> Weight:
    text = "\n".join(file.text.split("\n")[:MEMORY_LINES]) if file.kind == "memory" else file.text
    readers = [] if scope_of(text) else sorted(file.readers)
    weight = Weight(file.name, tokens_in(text), readers=readers)
    weight.sections = [Weight(s.title, tokens_in(s.text), s.line, readers) for s in sections(text)]
    for at, old in (
        git.versions(setup.project, file.name, since)[:1] if file.name in setup.tracked else ()
    ):
        old = redact(old).replace("\r\n", "\n").removeprefix("\ufeff")
        weight.tokens_before, weight.before = tokens_in(old), max(at, since)
        then = {section.title: tokens_in(section.text) for section in sections(old)}
        for section in weight.sections:
            section.tokens_before, section.before = then.get(section.name, 0), weight.before
    return weight
