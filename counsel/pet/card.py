"""One suggestion in the panel, with its evidence and its buttons."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QVBoxLayout

from counsel.advice.phrases import (
    cost_of,
    in_force,
    next_command,
    seen_in,
    try_command,
    verdict_lines,
    waiting_remedies,
    wants_more,
)
from counsel.core import clock
from counsel.core.suggestions import ACCEPTABLE, Offer, Suggestion
from counsel.core.text import one_line
from counsel.pet.widgets import Label, Tone, button, row

_QUOTES = 3


class Card(QFrame):
    decided = Signal(int, str)
    previewed = Signal(int)

    def __init__(self, item: Suggestion, is_new: bool) -> None:
        super().__init__()
        self.item, self.is_new = item, is_new
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        status: str = "new" if is_new and item.status == "pending" else item.status
        if status == "accepted" and item.fix.state != "not applied":
            status = item.fix.state
        tone: Tone = "good" if status in ("new", "applied", "adopted") else "dim"
        if item.has_failed:
            status, tone = "lapsed" if item.status == "lapsed" else "relapsed", "bad"
        tag = Label(f"#{item.id} · {status}", tone)
        tag.setWordWrap(False)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.setSpacing(8)
        layout.addWidget(Label(item.title, bold=True))
        if item.status != "dismissed":
            layout.addLayout(_details(item))
        layout.addLayout(buttons := row(tag, None))
        for text, enabled in _buttons(item).items():
            buttons.addWidget(made := button(text, partial(self._press, text)))
            made.setEnabled(enabled)
            made.setAccessibleName(f"{text} suggestion {item.id}")

    def _press(self, text: str) -> None:
        if text == "Do":
            self.previewed.emit(self.item.id)
        else:
            self.decided.emit(self.item.id, text.lower())


def _buttons(item: Suggestion) -> dict[str, bool]:
    if item.status in ("dismissed", "withdrawn"):
        return {"Reopen": True}
    can_do = next_command(item).startswith("counsel do")
    if item.has_failed:
        return {"Dismiss": True, "Do": can_do}
    if item.status == "adopted":
        return {"Do": True} if can_do else {}
    if item.fix.by_hand and not can_do:
        return {"Dismiss": True, "Not done": True}
    if item.fix.handed_over and item.status == "accepted":
        return {"Dismiss": True, "Done": True, "Do": True}
    return {"Dismiss": True, "Accept": item.status in ACCEPTABLE, "Do": True}


def _details(item: Suggestion) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setHorizontalSpacing(10)
    grid.setColumnStretch(1, 1)
    grid.setColumnMinimumWidth(0, Label().fontMetrics().horizontalAdvance("0000-00-00"))
    for place, (name, text) in enumerate(pair for pair in _facts(item) if pair[1]):
        left, right = Label(name, "dim"), Label(text)
        left.setWordWrap(False)
        for column, label in enumerate((left, right)):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label, place, column)
    return grid


def _facts(item: Suggestion) -> Iterator[tuple[str, str]]:
    if item.status in ("adopted", "lapsed") and item.verdict:
        yield "Verdict", "\n".join(verdict_lines(item, item.verdict))
    else:
        yield from _case(item)
    yield "Trial", item.tried.in_words if item.tried else ""
    if command := try_command(item):
        yield "Trial", f"None yet. In a terminal, {command} tests it on past moments."
    yield "Dismissed", item.own_reason
    yield "In force", in_force(item)
    yield "Warning", item.caution
    for label, offer in waiting_remedies(item):
        yield label, _in_short(offer)
    if wants_more(item) and not item.stronger:
        yield "Next", "The next sweep asks the judge for a stronger remedy: counsel sweep"


def _case(item: Suggestion) -> Iterator[tuple[str, str]]:
    yield "Seen", seen_in(item)
    yield "Cost", cost_of(item)
    yield "Cause", item.cause or item.why
    for evidence in item.evidence[:_QUOTES]:
        yield clock.day(evidence.at), f"“{one_line(evidence.quote)}”"
    yield "Fix", _in_short(item.remedy)


def _in_short(remedy: Offer) -> str:
    return f"{remedy.label}: {one_line(remedy.summary or remedy.text, 300)}"
