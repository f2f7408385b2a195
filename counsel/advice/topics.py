"""Keeping the judge's answers, so that a thinly spread pattern adds up to one topic."""

from collections import Counter
from collections.abc import Sequence

from counsel.advice import vetting
from counsel.advice.digest import Digest
from counsel.advice.evidence import quote
from counsel.core.events import Event
from counsel.core.projects import project_name
from counsel.core.suggestions import EVERYWHERE
from counsel.core.text import likeness
from counsel.judge.schema import Answer, Pattern, Probe
from counsel.setup.rules import Rule
from counsel.store import judging, ledger, record
from counsel.store import rules as stored_rules
from counsel.store.connection import Store
from counsel.store.judging import Topic
from counsel.store.signals import TOPIC

_LEAST_CONFIDENCE = 0.5
_SAME_WORDING = 0.6
_MOST_PATTERNS = 30
# The playbook's remedy for these is exact, and has been seen to work.
_NOT_REWORDED = ("correction", "guard", "stop_guard", "install", "allow", "ask", "deny")


def keep_answer(db: Store, digest: Digest, answer: Answer, shown: str, *, alone: bool) -> None:
    """Store all of an answer or none. `alone` says that no other batch was out beside it."""
    with db.writing():
        for pattern in answer.patterns[:_MOST_PATTERNS]:
            if pattern.confidence >= _LEAST_CONFIDENCE:
                _keep_pattern(db, digest, pattern, shown, alone)
        for recap in answer.recaps:
            if (session := digest.sessions.get(recap.session)) and recap.recap.strip():
                topic = vetting.plain(recap.topic, 40).lower()
                judging.save_recap(db, session, vetting.plain(recap.recap, 400), topic)
        probes = {probe.rule: probe for probe in answer.probes}
        for name, rule in digest.unread_rules.items():
            stored_rules.save_probe(db, rule.key, _probe(rule, probes.get(name)))
        judging.mark_judged(db, (turn.event for turn in digest.turns))


def _probe(rule: Rule, probe: Probe | None) -> tuple[str, str, str]:
    """A probe may use only the rule's own words."""

    def own(command: str) -> str:
        words = command.split()[:6]
        return " ".join(words) if all(w.lower() in rule.text.lower() for w in words) else ""

    if probe is None:
        return "", "", ""
    return own(probe.forbids), own(probe.prescribes), own(probe.before_commit)


def _keep_pattern(db: Store, digest: Digest, pattern: Pattern, shown: str, alone: bool) -> None:
    numbers = [digest.citable[name] for name in pattern.events if name in digest.citable]
    events = list(record.events_by_id(db, numbers).values())
    if not events:
        return
    sessions = {t.session: t for t in digest.turns}
    project = Counter(sessions[e.session].project for e in events).most_common(1)[0][0]
    known, topics = digest.known.get(pattern.known, 0), judging.topics(db)
    fresh = _new_topic(pattern, events, shown, project)
    if known and pattern.known.startswith("f"):
        _reword_finding(db, known, fresh, topics)
        return
    topic = topics.get(known) or (fresh and _same_topic(db, fresh, events, topics)) or fresh
    if topic is None:
        return
    events = [e for e in events if topic.project in (EVERYWHERE, sessions[e.session].project)]
    topic.agents = sorted({*topic.agents, *(sessions[e.session].agent for e in events)})
    if not topic.id:
        # Even so, a second opinion is worth having before dismissed advice can come back.
        topic.settled = alone and not any(
            (s.status, s.detector) == ("dismissed", TOPIC) and s.project in (project, EVERYWHERE)
            for s in ledger.suggestions(db)
        )
    elif fresh and fresh.confidence > topic.confidence:
        topic.title, topic.why, topic.remedy = fresh.title, fresh.why, fresh.remedy
    topic.confidence = max(topic.confidence, pattern.confidence)
    judging.save_topic(db, topic)
    judging.tag(db, topic.id, events)


def _new_topic(pattern: Pattern, events: list[Event], shown: str, project: str) -> Topic | None:
    cited = " ".join(f"{event.text} {event.error}" for event in events)
    title = vetting.sentence(pattern.title, cited, shown)
    remedy = pattern.remedy and vetting.remedy(pattern.remedy, shown)
    if not remedy or not (title or pattern.known.startswith("f")):
        return None
    project = EVERYWHERE if pattern.scope == "everywhere" else project
    why = vetting.sentence(pattern.why, cited, shown)
    return Topic(project, title, why, remedy, pattern.confidence, agents=[])


def _reword_finding(db: Store, number: int, fresh: Topic | None, topics: dict[int, Topic]) -> None:
    item = ledger.suggestion(db, number)
    if not (fresh and item) or any(topic.finding == number for topic in topics.values()):
        return
    if not any(r.working or r.kind == "correction" for r in item.remedies) and (
        item.remedy.kind not in _NOT_REWORDED and item.detector != "secret"
    ):
        fresh.finding, fresh.project = number, item.project
        judging.save_topic(db, fresh)


def _same_topic(
    db: Store, fresh: Topic, events: list[Event], topics: dict[int, Topic]
) -> Topic | None:
    """A topic that the judge did not recognise, though its words or its evidence match."""
    tags, cited = judging.tagged(db), {event.id for event in events}
    for topic in topics.values():
        if topic.finding or (topic.project != fresh.project and topic.project and fresh.project):
            continue
        shared = cited & {event for event, _, _ in tags.get(topic.id, ())}
        wording = max(
            likeness(topic.title, fresh.title), likeness(topic.remedy.text, fresh.remedy.text)
        )
        if wording >= _SAME_WORDING or 2 * len(shared) > len(cited):
            return topic
    return None


def to_compare(db: Store, agents: Sequence[str]) -> list[dict[str, object]]:
    """New topics, with those that they could be repeating."""
    topics = [
        t for t in judging.topics(db).values() if not t.finding and set(t.agents) <= {*agents}
    ]
    projects = {topic.project for topic in topics if not topic.settled}
    near = [
        t
        for t in topics
        if projects and (EVERYWHERE in (t.project, *projects) or t.project in projects)
    ]
    tags = judging.tagged(db)
    records: list[dict[str, object]] = []
    for topic in near[-200:]:
        samples = record.events_by_id(db, [event for event, _, _ in tags.get(topic.id, [])[-2:]])
        records.append(
            {
                "id": f"t{topic.id}",
                "project": project_name(topic.project) or "everywhere",
                "title": topic.title,
                "why": topic.why,
                "remedy": topic.remedy.text[:300],
                "samples": [quote(event) for event in samples.values()],
            }
        )
    return records


def settle(db: Store, groups: Sequence[Sequence[str]]) -> None:
    """Merge each group into one topic. A topic that is in the ledger is never merged away."""
    with db.writing():
        topics = {f"t{n}": topic for n, topic in judging.topics(db).items() if not topic.finding}
        status = {s.subject: s.status for s in ledger.suggestions(db) if s.detector == TOPIC}
        for group in groups:
            same = [topics[name] for name in dict.fromkeys(group) if name in topics]
            same.sort(
                key=lambda t: (
                    status.get(str(t.id)) != "dismissed",
                    str(t.id) not in status,
                    -t.confidence,
                )
            )
            for other in same[1:]:
                kept = same[0]
                apart = kept.project != other.project
                if str(other.id) in status or (
                    apart and kept.project and str(kept.id) in status and other.project
                ):
                    continue
                kept.project = EVERYWHERE if apart else kept.project
                kept.agents = sorted({*kept.agents, *other.agents})
                kept.settled = False
                judging.merge_topic(db, other.id, kept.id)
                del topics[f"t{other.id}"]
        for topic in topics.values():
            if not topic.settled:
                topic.settled = True
                judging.save_topic(db, topic)
