"""What a session was asked to do."""

from counsel.agents.harness import own_words
from counsel.agents.slash_commands import only_steers
from counsel.core.events import Event
from counsel.core.patterns import regex
from counsel.store import record, work
from counsel.store.connection import Store
from counsel.usage.titles import IMAGE, opening_of

_LEAST_WORDS = 5
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = regex(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")


def asks_for_work(event: Event) -> bool:
    words = own_words(event.text)  # A harness's own text is on record too, as a brief.
    return bool(IMAGE.sub("", words).strip()) and not only_steers(event.text)


def stands_alone(event: Event) -> bool:
    """Unlike "yes" or "commit it", which mean nothing without what came before."""
    is_long = len(_WORD.findall(IMAGE.sub("", event.text[:1000]))) >= _LEAST_WORDS
    return asks_for_work(event) and (is_long or "://" in event.text)


def leading_to(db: Store, event: Event) -> tuple[str, str]:
    """The last prompt before an event and, if that says little, the last that says more."""
    asked = [e for e in work.requests_in(db, event.session) if e.at <= event.at]
    if not (asked := list(filter(asks_for_work, asked))):
        return "", ""
    fuller = next(filter(stands_alone, reversed(asked)), asked[-1])
    return asked[-1].text, "" if fuller is asked[-1] else fuller.text


def title_of(db: Store, name: str) -> str:
    session = record.session(db, name)
    title = (session and session.title) or opening_of(work.requests_in(db, name))
    # Of a review that Codex ran, only the subagent's task is logged.
    return title or opening_of(record.events_of(db, name))
