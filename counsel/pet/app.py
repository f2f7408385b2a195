"""The pet: a face in the tray, a slow clock, and one word about each new suggestion."""

import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QProcess, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from counsel.advice import ledger
from counsel.advice.mood import Mood
from counsel.core import clock
from counsel.core.redaction import redact
from counsel.core.suggestions import Suggestion
from counsel.core.text import inert, one_line
from counsel.pet import store_tasks
from counsel.pet.face import face
from counsel.pet.panel import Panel
from counsel.pet.store_tasks import PanelState
from counsel.pet.worker import Worker

POLL = clock.MINUTE
SWEEP = 30 * clock.MINUTE
# A notification replaces the one before it, so each gets its turn.
NOTIFICATION = 10_000
NO_TRAY = "There is no system tray here, so the pet is a window. Closing it stops the pet."
# Some desktops read markup in a notification and others would show its escapes.
_NO_MARKUP = str.maketrans("<>&", "‹›＆")


class Pet(QObject):
    def __init__(self, has_tray: bool) -> None:
        super().__init__()
        self.has_tray = has_tray
        self.worker, self.panel = Worker(), Panel()
        self.panel.decided.connect(self._decide)
        self.panel.preview.acted.connect(self.refresh)
        self.panel.preview.left.connect(self.refresh)
        self._mood: Mood = "asleep"
        self._sweep_error = ""
        self.tray = QSystemTrayIcon(face(self._mood), self)
        self.tray.activated.connect(self._clicked)
        self.tray.messageClicked.connect(self.open)
        self._menu = QMenu()
        self._menu.addAction("Suggestions", self.open)
        self._menu.addAction("Quit", QApplication.quit)
        self.tray.setContextMenu(self._menu)
        self.sweeper = QProcess(self)
        self.sweeper.finished.connect(self._swept)
        self.poll_timer = self._timer(POLL, self.refresh)
        self.sweep_timer = self._timer(SWEEP, self.sweep)
        self.pause = self._timer(NOTIFICATION, self._announce)
        self.pause.setSingleShot(True)

    def _timer(self, millis: int, action: Callable[[], None]) -> QTimer:
        timer = QTimer(self, interval=millis, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(action)
        return timer

    def start(self) -> None:
        if self.has_tray:
            self.tray.show()
            self.refresh()
        else:
            self.panel.notice.say(NO_TRAY, "dim")
            self.open()
        self.poll_timer.start()
        self.sweep_timer.start()
        self.sweep()

    def stop(self) -> None:
        self.tray.hide()
        self.panel.hide()
        for timer in (self.poll_timer, self.sweep_timer, self.pause):
            timer.stop()
        # The next sweep carries on where this one stops.
        self.sweeper.finished.disconnect()
        self.sweeper.kill()
        self.sweeper.waitForFinished()
        self.worker.finish()
        self.panel.preview.worker.finish()

    def open(self) -> None:
        if not self.panel.isVisible():
            self.panel.start_afresh()
        self.panel.problem.say("")
        self.panel.showNormal()
        self.panel.raise_()
        self.panel.activateWindow()
        # The panel goes on saying why the pet woke, while the tray settles down.
        self._look(lambda view: self._read(view, self._wear))

    def refresh(self) -> None:
        self._look(self._refreshed)

    def sweep(self) -> None:
        if self.sweeper.state() == QProcess.ProcessState.NotRunning:
            # -P: a folder called counsel, where the pet was started, is not this program.
            self.sweeper.start(sys.executable, ["-P", "-m", "counsel", "sweep", "--background"])

    def _swept(self, code: int) -> None:
        said = bytes(self.sweeper.readAllStandardError().data()).decode(errors="replace")
        # An error and its hint, or the last line of a traceback.
        lines = said.strip().splitlines()[-1 if "Traceback" in said else -2 :]
        self._sweep_error = (redact(" ".join(lines)) or "It was stopped.") if code else ""
        self.refresh()

    def _clicked(self, how: QSystemTrayIcon.ActivationReason) -> None:
        if how == QSystemTrayIcon.ActivationReason.Trigger:
            self.open()

    def _decide(self, number: int, decision: str) -> None:
        def decided(_: Suggestion) -> None:
            self._look(lambda view: self._read(view, self._refreshed))

        self.panel.problem.say("")
        self.worker.ask(lambda db: store_tasks.decide(db, number, decision), decided, self._failed)

    def _look(self, then: Callable[[PanelState], None]) -> None:
        shown = set(self.panel.cards) if self.panel.isVisible() else set()
        self.worker.ask(lambda db: store_tasks.look(db, shown), then, self._failed)

    def _read(self, view: PanelState, then: Callable[[PanelState], None]) -> None:
        """News is shown before it is marked as read, which may have to wait for a sweep."""
        self._present(view)
        self.worker.ask(ledger.mark_read, lambda _: self._look(then), self._failed)

    def _refreshed(self, view: PanelState) -> None:
        if self.panel.isVisible():
            self._present(view)
        self._wear(view)
        if view.new:
            self._announce()

    def _present(self, view: PanelState) -> None:
        self.panel.present(view)
        error = self._sweep_error or view.judge_error
        self.panel.sweep_problem.say(error and f"The last sweep failed. {error}", "bad")

    def _wear(self, view: PanelState) -> None:
        if view.state.mood != self._mood:
            self._mood = view.state.mood
            self.tray.setIcon(face(self._mood))
        # Never the reason: it can hold log text, and a tooltip reads markup.
        self.tray.setToolTip(f"counsel: {view.state.line}")

    def _announce(self) -> None:
        if self.has_tray and not self.pause.isActive():
            self.pause.start()
            self.worker.ask(store_tasks.next_announcement, self._notify, self._failed)

    def _notify(self, item: Suggestion | None) -> None:
        if item is None:
            self.pause.stop()
            return
        text = inert(one_line(item.title)).translate(_NO_MARKUP)
        title = "A fix has not held" if item.has_failed else "counsel has a suggestion"
        self.tray.showMessage(title, text, face("stirring"), NOTIFICATION)

    def _failed(self, why: str) -> None:
        self.panel.problem.say(why, "bad")
        self.tray.setToolTip("counsel: something went wrong. Click to see what.")


def run(warn: Callable[[str], None]) -> None:
    app = QApplication(["counsel"])
    pet = Pet(QSystemTrayIcon.isSystemTrayAvailable())
    app.setQuitOnLastWindowClosed(not pet.has_tray)
    if not pet.has_tray:
        warn(NO_TRAY)
    # Python would not see Ctrl-C until the next poll.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    pet.start()
    app.exec()
    pet.stop()
