"""What the person types again and again: whole prompts, passages within them, and commands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counsel.agents.slash_commands import HOUSEKEEPING
from counsel.core.events import Event, key_of
from counsel.core.matching.matcher import Matcher
from counsel.core.patterns import regex
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.text import content_words
from counsel.detect.leads import Family, History, Lead

_VARYING = regex(r"\w+://\S*[^\s.,;)]|(?<!\S)[@~./]?[\w.@-]*/[\w./@-]*[\w/]|#?\d[\w.-]*(?<!\.)")
_SENTENCE = regex(r"[^\n]+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_BREAK = regex(r"\\\n|\[Image[^\]\n]*\]")
_WORD = regex(r"\w+")
_MAY_VARY = regex(r"[/\d]")
_ATTACHED = regex(r"(?<!\S)@([\w./-]+\.\w+)")
_LONGEST = 6000
_ALIKE_SENTENCES, _ALIKE_PASSAGES = 85, 0.6
_LEAST_PASSAGE_BYTES = 50
_MOST_COMPARED = 40


class Sentence(NamedTuple):
    text: str
    group: int  # the same for near copies


class _Grouping(NamedTuple):
    turns: list[str]
    sentences: list[list[Sentence]]  # for each turn
    texts: list[str]  # for each group


# A sweep asks again after every answer. Only one is kept for a project, as a server runs for weeks.
_LATEST: dict[str, _Grouping] = {}


def leads(history: History) -> Iterator[Lead]:
    turns = [t for t in history.turns if t.text.partition(" ")[0] not in HOUSEKEEPING]
    yield from _attachments(history, turns)
    yield from _commands(history, turns)
    typed = (t.text.partition(" ")[2] if t.kind == "slash" else t.text for t in turns)
    _, grouped, texts = _grouped(history.setup.project, [text[:_LONGEST] for text in typed])
    split = list(zip(turns, grouped, strict=True))
    sessions: dict[int, set[str]] = defaultdict(set)
    for turn, sentences in split:
        for sentence in sentences:
            sessions[sentence.group].add(turn.session)
    recurring = {group for group in sessions if group and len(sessions[group]) >= LEAST_SESSIONS}
    named: Counter[str] = Counter()
    for cluster in _clusters(split, recurring):
        held = Counter(group for _, own in cluster for group in {s.group for s in own})
        common = {group for group, times in held.items() if group and times > 1}
        subject = texts[max(common & recurring or held, key=lambda g: (held[g], -g))][:80]
        named[subject] += 1  # A lead is known by its subject, and two clusters can share one.
        subject += f" ({named[subject]})" * (named[subject] > 1)
        yield Lead("repeat", subject, (history.occurrence(turn) for turn, _ in cluster))


def _grouped(project: str, turns: list[str]) -> _Grouping:
    if (grouping := _LATEST.get(project)) is None or grouping.turns != turns:
        groups = _NearCopies()
        sentences = [[groups.add(text) for text in _sentences(turn)] for turn in turns]
        grouping = _LATEST[project] = _Grouping(turns, sentences, groups.texts)
    return grouping


def _sentences(text: str) -> list[str]:
    return _SENTENCE.findall(_BREAK.sub("\n", text))


class _NearCopies:
    """Numbers sentences so that near copies share a number. 0 is for one with no words."""

    def __init__(self) -> None:
        from rapidfuzz.fuzz import ratio  # It is slow to import, and `recall` has no need of it.

        self._ratio = ratio
        self.texts = [""]
        self._known = {"": 0}
        self._alike: dict[int, list[int]] = defaultdict(list)

    def add(self, sentence: str) -> Sentence:
        fixed = _VARYING.sub(" ", sentence) if _MAY_VARY.search(sentence) else sentence
        plain = " ".join(_WORD.findall(fixed.lower())) or (
            sentence.strip() if len(sentence) < 4 else ""
        )
        if plain not in self._known:
            self._known[plain] = self._group(plain)
        return Sentence(sentence, self._known[plain])

    def _group(self, plain: str) -> int:
        # Near copies nearly always share one of their lowest hashes, which keeps this linear.
        sketch = sorted(map(key_of, content_words(plain)))[:3]
        for hashed in sketch:
            for group in self._alike[hashed][:_MOST_COMPARED]:
                if self._ratio(plain, self.texts[group], score_cutoff=_ALIKE_SENTENCES):
                    return group
        self.texts.append(plain)
        for hashed in sketch:
            self._alike[hashed].append(len(self.texts) - 1)
        return len(self.texts) - 1


def _clusters(
    split: list[tuple[Event, list[Sentence]]], recurring: set[int]
) -> list[list[tuple[Event, list[Sentence]]]]:
    """Turns whose recurring parts are mostly the same, so that a brief which grows is one."""
    clusters: list[list[tuple[Event, list[Sentence]]]] = []
    placed: dict[frozenset[int], int] = {}
    holding: dict[int, list[frozenset[int]]] = defaultdict(list)
    sizes: dict[int, int] = {}
    for turn, sentences in split:
        own = {s.group: len(s.text.encode()) for s in sentences if s.group in recurring}
        is_whole = all(s.group in own or not s.group for s in sentences)
        if not own or not (is_whole or sum(own.values()) >= _LEAST_PASSAGE_BYTES):
            continue
        sizes = own | sizes
        if (part := frozenset(own)) not in placed:
            others = {other for group in part for other in holding[group][-_MOST_COMPARED:]}
            shares = [(_share(part, other, sizes), -placed[other]) for other in others]
            share, place = max(shares, default=(0, 0))
            placed[part] = -place if share >= _ALIKE_PASSAGES else len(clusters)
            for group in part:
                holding[group].append(part)
        if placed[part] == len(clusters):
            clusters.append([])
        clusters[placed[part]].append((turn, sentences))
    return clusters


def _share(one: frozenset[int], other: frozenset[int], sizes: dict[int, int]) -> float:
    return sum(sizes[g] for g in one & other) / max(sum(sizes[g] for g in s) for s in (one, other))


def _attachments(history: History, turns: Sequence[Event]) -> Iterator[Lead]:
    named: dict[str, list[Event]] = defaultdict(list)
    for turn in (turn for turn in turns if "@" in turn.text):
        for name in set(_ATTACHED.findall(turn.text[:_LONGEST])):
            named[name].append(turn)
    for name, own in named.items():
        lead = Lead("attached", name, map(history.occurrence, own))
        edits = history.calls(Matcher(path=name)) if lead.recurs else []
        # A file that is being worked on is the task itself, and not guidance for it.
        if 4 * len({call.session for call in edits} & set(lead.sessions)) <= len(lead.sessions):
            yield lead


def _commands(history: History, turns: Sequence[Event]) -> Iterator[Lead]:
    started: dict[str, list[Event]] = defaultdict(list)
    for turn in turns:
        if turn.kind == "slash" and turn.text.startswith("/"):
            started[turn.text.split()[0]].append(turn)
    return (Lead("started", name, map(history.occurrence, own)) for name, own in started.items())


FAMILY = Family(
    leads,
    {
        "repeat": "prompts, passages or `!` commands that are near copies of each other",
        "attached": "a file that the person keeps attaching by hand",
        "started": "a slash command that the person keeps starting",
    },
)
