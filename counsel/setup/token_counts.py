"""How many tokens each file and section puts into every request, and how that has grown."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from counsel.agents.loading import loading_of
from counsel.core.redaction import redact
from counsel.setup import git
from counsel.setup.outline import sections
from counsel.setup.project import Setup, SetupFile

LISTING = "Skill and subagent descriptions"


@dataclass
class Weight:
    name: str
    tokens: int  # for the agent that sends the most of it, or of all its text if none does
    line: int = 0
    by_agent: dict[str, int] = field(default_factory=dict)  # empty, if it loads only when needed
    tokens_before: int | None = None  # at `before`, where git knows
    before: int = 0
    sections: list["Weight"] = field(default_factory=list)


def tokens_in(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so does one of any other script."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4) + len(text) - plain


def weights(setup: Setup, since: int) -> list[Weight]:
    """The heaviest first. Growth is from `since`, or from a later first commit."""
    files = (f for f in setup.files if any(x.is_text for loads in f.loads.values() for x in loads))
    found = [_weight(setup, file, since) for file in files]
    listed = {agent: sum(map(tokens_in, listing(setup, agent))) for agent in setup.agents}
    found.append(Weight(LISTING, max(listed.values(), default=0), by_agent=listed))
    return sorted((each for each in found if each.tokens), key=lambda weight: -weight.tokens)


def listing(setup: Setup, agent: str) -> Iterator[str]:
    """What every request says of each skill, command and subagent."""
    offered = [
        (load, file)
        for file in setup.files
        for reader, load in file.taken()
        if reader == agent and load.kind in ("skill", "command", "subagent", "listed")
    ]
    names = set()
    for load, file in sorted(offered, key=lambda each: each[0].rank):
        name, said = loading_of(agent).entry(load, file.text) or ("", "")
        if name and (key := (load.kind == "subagent", name)) not in names:
            names.add(key)
            yield said


def _weight(setup: Setup, file: SetupFile, since: int) -> Weight:
    weight = _weighed(file, file.text)
    for at, text in (
        git.versions(setup.project, file.name, since)[:1] if file.name in setup.tracked else ()
    ):
        old = _weighed(file, redact(text).replace("\r\n", "\n").removeprefix("\ufeff"))
        weight.tokens_before, weight.before = old.tokens, max(at, since)
        then = {section.name: section.tokens for section in old.sections}
        for section in weight.sections:
            section.tokens_before, section.before = then.get(section.name, 0), weight.before
    return weight


def _weighed(file: SetupFile, text: str) -> Weight:
    sent = {a: [t.split("\n") for t in ts] for a in file.readers if (ts := file.sent_by(a, text))}

    def part(name: str, own: str, line: int = 0, last: int | None = None) -> Weight:
        rows = slice(max(line - 1, 0), last)
        by_agent = {
            agent: sum(tokens_in("\n".join(lines[rows]).strip()) for lines in copies)
            for agent, copies in sent.items()
        }
        return Weight(name, max(by_agent.values(), default=tokens_in(own)), line, by_agent)

    weight = part(file.name, text)
    if file.kind in ("instructions", "memory"):
        parts = (part(s.title, s.text, s.line, s.last_line) for s in sections(text))
        weight.sections = [each for each in parts if each.tokens]
    return weight
