"""Instruction files that an agent does not load, or loads only in part."""

from collections.abc import Iterator

from counsel.core.text import content_words
from counsel.setup import imports
from counsel.setup.fault import Fault
from counsel.setup.file import SetupFile
from counsel.setup.project import Setup


def faults(setup: Setup) -> Iterator[Fault]:
    yield from hidden_files(setup)
    yield from imports.faults(setup)
    for file in setup.files:
        for agent, load in file.taken():
            if cut := load.cut:
                why = f"{cut.why}, and so nothing from line {cut.line} on."
                yield Fault("cut", file.name, "", line=cut.line, why=why, agent=agent)


def hidden_files(setup: Setup) -> Iterator[Fault]:
    """`now` is the file in which an import would bring it back."""
    for file in setup.of_kind("instructions"):
        for agent, (load, *_) in file.loads.items():
            if load.why and agent not in file.readers and says_more(setup, file, {agent}):
                by = setup.name_of(str(load.hidden_by)) if load.hidden_by else ""
                yield Fault("not loaded", file.name, "", by, why=load.why, agent=agent)


def says_more(setup: Setup, file: SetupFile, agents: set[str]) -> bool:
    """Than what these agents load. A copy that is kept in step, or a pointer, hides nothing."""
    loaded = [each for each in setup.of_kind("instructions") if each.readers & agents]
    words = content_words(file.text)
    known = content_words(" ".join(f"{each.name} {each.text}" for each in loaded))
    return len(words - known) > len(words) / 2
