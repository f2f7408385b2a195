"""The window that a click opens: the mood, the suggestions, and the preview of a fix."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QPushButton,
    QScrollArea,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from counsel.pet.card import Card
from counsel.pet.face import face
from counsel.pet.preview import Preview
from counsel.pet.store_tasks import PanelState
from counsel.pet.widgets import Label, row

_FACE_SIZE = 44


class Panel(QWidget):
    decided = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("counsel")
        self.resize(560, 620)
        self.cards: dict[int, Card] = {}
        self.preview = Preview()
        self.notice, self.problem, self.sweep_problem = Label(), Label(), Label()
        self._face, self._mood, self._reason = QLabel(), Label(bold=True), Label()
        self._nothing = Label("Nothing needs you.", "dim")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._list = QVBoxLayout()
        self._pages = QStackedLayout()
        self._lay_out()
        self.preview.left.connect(lambda: self._pages.setCurrentIndex(0))
        for keys in (QKeySequence.StandardKey.Cancel, QKeySequence.StandardKey.Close):
            QShortcut(QKeySequence(keys), self).activated.connect(self.close)

    def _lay_out(self) -> None:
        words = QVBoxLayout()
        words.setSpacing(2)
        words.addWidget(self._mood)
        words.addWidget(self._reason)
        header = row(self._face)
        header.setSpacing(12)
        header.addLayout(words, 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(content := QWidget())
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._list)
        column.addWidget(self._nothing, 100)
        column.addStretch(1)
        self._list.setSpacing(8)
        self._pages.addWidget(scroll)
        self._pages.addWidget(self.preview)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addLayout(header)
        for label in (self.notice, self.problem, self.sweep_problem):
            layout.addWidget(label)
        layout.addLayout(self._pages, 1)

    def start_afresh(self) -> None:
        """Forget the last visit. An action whose end the user has not seen stays in view."""
        for card in self.cards.values():
            self._drop(card)
        self.cards = {}
        if not self.preview.has_news:
            self._pages.setCurrentIndex(0)
        self.preview.has_news = bool(self.preview.worker.waiting)

    def present(self, view: PanelState) -> None:
        """Cards keep their places and new ones go last, so nothing moves under the pointer."""
        icon = face(view.state.mood)
        self.setWindowIcon(icon)
        self._face.setPixmap(icon.pixmap(_FACE_SIZE))
        self._mood.say(view.state.line.capitalize())
        self._reason.say(view.state.reason, "dim")
        self._nothing.setVisible(not view.items)
        for item in view.items:
            old = self.cards.get(item.id)
            if old and old.item == item:
                continue
            card = self.cards[item.id] = Card(item, old.is_new if old else item.id in view.new)
            card.decided.connect(self.decided)
            card.previewed.connect(self._open_preview)
            self._list.insertWidget(self._list.indexOf(old) if old else -1, card)
            if old:
                # Or the focus would jump to another card, and scroll the list there.
                card.show()
                if old.isAncestorOf(self.focusWidget() or self):
                    card.setFocus()
                self._drop(old)
        stops = [w for card in self.cards.values() for w in (card, *card.findChildren(QPushButton))]
        for first, second in pairwise(stops):
            self.setTabOrder(first, second)

    def _drop(self, card: Card) -> None:
        self._list.removeWidget(card)
        card.hide()
        card.deleteLater()

    def _open_preview(self, number: int) -> None:
        self._pages.setCurrentWidget(self.preview)
        self.preview.start(self.cards[number].item)
