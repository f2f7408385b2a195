"""Instruction files that an agent does not load, or loads only in part."""

from collections.abc import Iterator

from counsel.core.text import content_words
from counsel.setup.documents import data_in
from counsel.setup.fault import Fault
from counsel.setup.project import Setup
from counsel.setup.rules import CLAUDE, OTHERS

CODEX_BYTES = 32 * 1024
MEMORY_LINES = 200


def faults(setup: Setup) -> Iterator[Fault]:
    yield from hidden_agents_file(setup)
    if (
        setup.file("AGENTS.override.md")
        and "AGENTS.md" in setup.tracked
        and not setup.file("AGENTS.md")
    ):
        why = "No agent loads it: AGENTS.override.md takes its place."
        yield Fault("not loaded", "AGENTS.md", OTHERS, why=why)
    limits = (
        data_in(f.name, f.text).get("project_doc_max_bytes") for f in setup.of_kind("settings")
    )
    limit = next((each for each in limits if isinstance(each, int)), CODEX_BYTES)
    for file in setup.of_kind("instructions", "memory"):
        raw = file.text.rstrip().encode()
        is_for_codex = OTHERS in file.readers and file.is_the_projects and file.name.endswith(".md")
        if is_for_codex and len(raw) > limit and not file.logged:
            line = raw.count(b"\n", 0, limit) + 1
            why = f"Codex reads only the first {limit:,} bytes, and so nothing from line {line} on."
            yield Fault("cut", file.name, OTHERS, line=line, why=why)
        if file.name.endswith("/MEMORY.md") and raw.count(b"\n") >= MEMORY_LINES:
            why = f"Claude Code loads only its first {MEMORY_LINES} lines."
            yield Fault("cut", file.name, CLAUDE, line=MEMORY_LINES + 1, why=why)


def hidden_agents_file(setup: Setup) -> Iterator[Fault]:
    file = setup.file("AGENTS.md")
    if file and CLAUDE not in file.readers and not file.logged:
        loaded = (each.text for each in setup.of_kind("instructions") if CLAUDE in each.readers)
        # A copy that is kept in step with CLAUDE.md hides nothing.
        words = content_words(file.text)
        if len(words - content_words(" ".join(loaded))) > len(words) / 2:
            why = "Claude Code does not load it, since the project has a CLAUDE.md that hides it."
            yield Fault("not loaded", file.name, "", why=why)
