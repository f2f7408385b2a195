"""The panel's parts. Qt reads markup in any text by default, so all text is set through here."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QMouseEvent, QPalette
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLabel, QPushButton, QWidget

from counsel.core.patterns import regex
from counsel.core.text import inert

Tone = Literal["plain", "dim", "good", "bad"]
_ON_LIGHT_AND_DARK = {
    "dim": ("#5c616b", "#a9aeb8"),
    "good": ("#17692f", "#7fd896"),
    "bad": ("#b3261e", "#ff9c92"),
}
_UNBROKEN = regex(r"\S{24}(?=\S{8})")


def colour(tone: Tone) -> QColor:
    palette = QApplication.palette()
    if tone == "plain":
        return palette.windowText().color()
    return QColor(_ON_LIGHT_AND_DARK[tone][palette.window().color().lightness() < 128])


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() * 0.95)
    return font


class Label(QLabel):
    """Wrapped plain text, hidden while it is empty."""

    def __init__(self, text: str = "", tone: Tone = "plain", *, bold: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.say(text, tone)
        font = self.font()
        font.setBold(bold)
        self.setFont(font)

    def say(self, text: str, tone: Tone = "plain") -> None:
        # A label wraps only between words, and a long path would push the buttons out of sight.
        self.setText(_UNBROKEN.sub("\\g<0>\u200b", inert(text)))
        self._tone = tone
        self._tint()
        if self.parent() or not text:  # Showing one with no parent would open a window.
            self.setVisible(bool(text))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self._tint()
        return super().event(event)

    def _tint(self) -> None:
        palette = QPalette()
        for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text):
            palette.setColor(role, colour(self._tone))
        self.setPalette(palette)


class _Button(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second half of a double click on Do must not press the Confirm that replaced it."""


def button(text: str, pressed: Callable[[], object]) -> QPushButton:
    made = _Button(text)
    made.clicked.connect(lambda: pressed())
    return made


def row(*parts: QWidget | None) -> QHBoxLayout:
    """Side by side. None takes up the slack."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addWidget(part) if part else layout.addStretch()
    return layout
