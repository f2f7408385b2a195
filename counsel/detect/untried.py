"""A kind of file that is edited in session after session, and then never run or looked at."""

import posixpath
from collections.abc import Iterator, Sequence

from msgspec import Struct

from counsel.core.checks import could_run
from counsel.core.events import Event
from counsel.core.matching.commands import is_source, step_action
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.detect.defined_checks import run_by_git_hooks
from counsel.detect.leads import Family, History, Lead
from counsel.detect.proportions import mostly
from counsel.detect.signals import Signal, Transcript, passes_git_hooks

UNTRIED = "untried"
_PAGES = "pages and styles are edited and never looked at"
_SEEN = (".html", ".css", ".scss", ".less", ".jsx", ".tsx", ".vue", ".svelte", ".astro", ".erb")
_SCRIPTS = (".sh", ".bash", ".ps1")
# The names of tools and programs that show a page, and of the pictures that they take.
_SHOWS = regex(
    r"(?i)browser|chrom|playwright|puppeteer|cypress|selenium|screenshot|preview|e2e|view_image"
    r"|\.(?:png|jpe?g)\b"
)
_MOSTLY = 0.5
_MOST_LEADS = 2


class Edited(Struct, frozen=True):
    tried: bool
    committed: bool


def signals(transcript: Transcript) -> Iterator[Signal]:
    """One for each kind that was edited, tried or not, since a lead needs the share."""
    firsts: dict[str, tuple[int, str]] = {}
    for place, path in transcript.edits:
        suffix = posixpath.splitext(path)[1]
        if suffix in _SEEN:
            firsts.setdefault(_PAGES, (place, path))
        elif suffix in _SCRIPTS or is_source(path):
            firsts.setdefault(f"{suffix} files are edited and never run or tested", (place, path))
    for subject, (place, path) in firsts.items():
        later = [e for e in transcript.events[place:] if e.kind in ("call", "shell")]
        tried = _is_seen(later) if subject == _PAGES else _is_run(later, path)
        committed = not tried and subject != _PAGES and any(map(passes_git_hooks, later))
        yield Signal(UNTRIED, subject, transcript.events[place], facts=Edited(tried, committed))


def _is_seen(later: Sequence[Event]) -> bool:
    doers = (e for e in later if e.action not in ("write", "git", "search", "discover"))
    return any(_SHOWS.search(f"{e.tool} {e.command} {e.path[-5:]}") for e in doers)


def _is_run(later: Sequence[Event], path: str) -> bool:
    return any(_runs(step, path) for event in later for step in steps(event.command))


def _runs(step: Step, path: str) -> bool:
    """To compile or lint a file is not to run it."""
    action, suffix = step_action(step), posixpath.splitext(path)[1]
    if action in ("test", "command") and could_run(step, path):
        return True
    is_started = action in ("test", "check", "build", "command") and suffix in _SCRIPTS
    return is_started and any(word.strip("'\"").endswith(suffix) for word in step.words[:3])


def leads(history: History) -> Iterator[Lead]:
    found = []
    for lead in history.by_subject(UNTRIED):
        missed = {o.event: edited for o, edited in lead.facts(Edited, None) if not edited.tried}
        if any(edited.committed for edited in missed.values()) and any(
            check.action == "test" for check in run_by_git_hooks(history.setup)
        ):
            missed = {event: edited for event, edited in missed.items() if not edited.committed}
        found.append(mostly(lead, missed, _MOSTLY))
    yield from sorted(found, key=lambda lead: -len(lead.sessions))[:_MOST_LEADS]


FAMILY = Family(
    leads,
    {
        UNTRIED: "a kind of file that most sessions which edit it do not run, test or look at "
        "afterwards; each occurrence is a session's first such edit"
    },
    signals,
)
