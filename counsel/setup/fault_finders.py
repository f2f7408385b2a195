"""What is wrong with a setup, as far as that shows without any log."""

from collections.abc import Iterator

from counsel.setup import dead_config, missing, unloaded
from counsel.setup.fault import Fault
from counsel.setup.project import Setup

__all__ = ["Fault", "every_fault", "faults_in"]

# Claude Code itself warns from here on.
_HEAVY_CHARACTERS = 40_000


def faults_in(setup: Setup) -> Iterator[Fault]:
    """Those that the counselor follows up, where the logs show that they cost something."""
    # Only what git once had, since a name can also be an example or a build's output.
    moved = {(f.file, f.subject): f for f in missing.paths(setup, with_guides=False) if f.since}
    yield from moved.values()
    yield from (fault for fault in dead_config.dead_matchers(setup) if fault.kind == "dead hook")
    yield from (fault for fault in unloaded.hidden_files(setup) if fault.now)
    for file in setup.of_kind("instructions"):
        sent = (text for agent in file.readers for text in file.sent_by(agent))
        if (size := max(map(len, sent), default=0)) > _HEAVY_CHARACTERS:
            yield Fault("heavy", file.name, f"{size:,} characters")


def every_fault(setup: Setup) -> Iterator[Fault]:
    for family in (missing, dead_config, unloaded):
        yield from family.faults(setup)
