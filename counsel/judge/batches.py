"""Dividing the turns that wait for the judge into batches, the densest first."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from counsel.core.text import ends
from counsel.store.judging import WaitingTurn

Turns = list[WaitingTurn]
_LINE_OVERHEAD = 40
_SESSION_OVERHEAD = 50
_PROJECT_OVERHEAD = 100


def size(turns: Sequence[WaitingTurn]) -> int:
    return sum(map(_line, turns)) + _SESSION_OVERHEAD


def _line(turn: WaitingTurn) -> int:
    return len(f"{turn.words}{turn.before}".encode()) + _LINE_OVERHEAD


def density(turns: Sequence[WaitingTurn]) -> float:
    return sum(turn.weight for turn in turns) / size(turns)


def in_batches(waiting: Turns, limit: int) -> list[Turns]:
    """Whole sessions in their order, so that a batch reads as a stretch of one project's life."""
    batches: list[Turns] = []
    room = 0
    for run in _runs(waiting, limit):
        is_new_project = not batches or batches[-1][-1].project != run[0].project
        need = size(run) + _PROJECT_OVERHEAD * is_new_project
        if need > room or not batches:
            batches.append([])
            room, need = limit, size(run) + _PROJECT_OVERHEAD
        batches[-1] += run
        room -= need
    return sorted(batches, key=density, reverse=True)


def most_telling(waiting: Turns, limit: int) -> Turns:
    """The densest sessions that fit in one batch, back in their order."""
    if size(waiting) > limit:  # More turns say more than fuller ones.
        waiting = [t._replace(words=ends(t.words, 220, 80), before=t.before[-70:]) for t in waiting]
    chosen: set[int] = set()
    projects: set[str] = set()
    # A session of one terse turn is dense and says little, so every session pays for its heading.
    runs = sorted(_runs(waiting, limit), key=lambda r: -sum(t.weight for t in r) / (size(r) + 500))
    for run in runs:
        need = size(run)
        if run[0].project not in projects:
            need += _PROJECT_OVERHEAD
        if need <= limit or not chosen:
            limit -= need
            projects.add(run[0].project)
            chosen.update(turn.event for turn in run)
    return [turn for turn in waiting if turn.event in chosen]


def _runs(waiting: Turns, limit: int) -> Iterator[Turns]:
    """Each session's turns, in parts if they would fill half a batch."""
    for _, turns in groupby(waiting, key=lambda turn: turn.session):
        run: Turns = []
        used = 0
        for turn in turns:
            if run and used + _line(turn) > limit // 2:
                yield run
                run, used = [], 0
            run.append(turn)
            used += _line(turn)
        yield run
