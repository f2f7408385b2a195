"""The digest of a batch of turns, and keeping the topics that the judge names in it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from counsel.agents.slash_commands import HOUSEKEEPING
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.core.text import likeness
from counsel.judge.batches import size
from counsel.judge.messages import Record, plain, question
from counsel.judge.view import View
from counsel.llm.judge import Question
from counsel.store import judging, record
from counsel.store.connection import Store
from counsel.store.judged_proposals import Closing, JudgedProposal, close
from counsel.store.judging import Topic, WaitingTurn
from counsel.store.signals import TOPIC

if TYPE_CHECKING:
    from counsel.judge import answers

_BESIDES_THE_TURNS = 8000  # the prompt, the schema and the known topics
_MOST_KNOWN = 80
_MOST_TOPICS = 60
_SAME_TITLE = 0.75
_WORTH_SHARING = 60  # characters


@dataclass
class Digest:
    turns: list[WaitingTurn]
    records: list[Record] = field(default_factory=list)
    sessions: dict[str, str] = field(default_factory=dict)  # "s1" to its session
    known: dict[str, Topic] = field(default_factory=dict)  # by a name such as "t3"

    @property
    def question(self) -> Question:
        from counsel.judge.answers import TopicsRead, schema_of

        return question("reader", self.records, schema_of(TopicsRead))


def size_of_digest(turns: list[WaitingTurn]) -> int:
    return size(turns) + _BESIDES_THE_TURNS


def digest_of(view: View, turns: list[WaitingTurn]) -> Digest:
    db, visible = view.facts.db, view.visible
    digest, projects = Digest(turns), {turn.project for turn in turns}
    for topic in _known(db, projects, visible)[-_MOST_KNOWN:]:
        digest.known[f"t{topic.id}"] = topic
        digest.records.append({"known": f"t{topic.id}", "title": topic.title})
    first_with: dict[str, int] = {}
    for project, own in groupby(turns, key=lambda turn: turn.project):
        digest.records.append({"project": project_name(project)})
        for session, said in groupby(own, key=lambda turn: turn.session):
            digest.records += _session(digest, session, list(said), first_with)
    return digest


def _known(db: Store, projects: set[str], visible: Collection[str]) -> list[Topic]:
    known = []
    for topic in judging.topics(db):
        sessions = list(filter(None, (record.session(db, name) for name in topic.sessions)))
        is_near = topic.is_personal or any(session.project in projects for session in sessions)
        if is_near and all(session.id in visible for session in sessions):
            known.append(topic)
    return known


def _session(
    digest: Digest, session: str, turns: list[WaitingTurn], first_with: dict[str, int]
) -> Iterator[Record]:
    name = f"s{len(digest.sessions) + 1}"
    digest.sessions[name] = session
    yield {"session": name, "at": clock.minute(turns[0].at)}
    for turn in turns:
        if turn.words.partition(" ")[0] in HOUSEKEEPING:
            continue
        line: Record = {"id": f"e{turn.event}"}
        if turn.before:
            line["agent"] = turn.before
        first = first_with.setdefault(turn.words, turn.event)
        is_copy = first != turn.event and len(turn.words) > _WORTH_SHARING
        yield line | {"person": f"[the same as e{first}]" if is_copy else turn.words}


def keep_reading(view: View, digest: Digest, given: object) -> None:
    """Store all of an answer or none."""
    from counsel.judge.answers import TopicsRead, checked

    db, answer = view.facts.db, checked(given, TopicsRead)
    shown = {f"e{turn.event}": turn.event for turn in digest.turns}
    with db.writing():
        for topic in answer.topics[:_MOST_TOPICS]:
            cited = record.events_by_id(db, [shown[name] for name in topic.events if name in shown])
            if cited and (number := _number_of(db, topic, digest)):
                judging.tag(db, number, cited.values())
        for recap in answer.recaps:
            if (session := digest.sessions.get(recap.session)) and recap.recap.strip():
                judging.save_recap(
                    db, session, plain(recap.recap, 400), plain(recap.topic, 40).lower()
                )
        judging.mark_judged(db, shown.values())


def _number_of(db: Store, topic: "answers.NamedTopic", digest: Digest) -> int:
    if known := digest.known.get(topic.known):
        return known.id
    if not (title := plain(topic.title, 240)):
        return 0
    alike = (t.id for t in digest.known.values() if likeness(t.title, title) >= _SAME_TITLE)
    return next(alike, 0) or judging.add_topic(db, title, is_personal=topic.personal)


def follow_from_now_on(view: View, judged: JudgedProposal) -> None:
    """Turns that no topic holds become one, so that later readings count its new instances."""
    db, probe = view.facts.db, judged.probe
    turns = [event for event in view.events(probe.events).values() if event.is_turn]
    if 2 * len(turns) > len(probe.events) and not any(
        k.startswith(f"{TOPIC}:") for k in probe.leads
    ):
        judging.tag(db, topic := judging.add_topic(db, judged.title), turns)
        probe.leads.append(key := f"{TOPIC}:{topic}")
        judged.follows.append(key)
        judged.closes.append(key)
        closing = Closing(len({turn.session for turn in turns}), max(turn.at for turn in turns))
        close(db, view.project, key, view.judge, closing)
