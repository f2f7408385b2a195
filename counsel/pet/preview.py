"""The dry run of one fix, and the only place where the pet applies one."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QVBoxLayout, QWidget

from counsel.advice.applying import already
from counsel.advice.phrases import measuring
from counsel.core.suggestions import Suggestion
from counsel.core.text import inert
from counsel.pet import store_tasks
from counsel.pet.widgets import Label, Tone, button, colour, fixed_font, row
from counsel.pet.worker import Worker
from counsel.remedies.apply import RUN_SECONDS
from counsel.remedies.plan import Plan
from counsel.remedies.preview import preview_of

_PROMISES = {
    "COPY": "Confirm copies this to the clipboard.",
    "WRITE": "Confirm writes exactly this. Nothing has changed yet.",
    "RUN": f"Confirm runs this, with no shell, for at most {RUN_SECONDS} s.",
}
_DIFF_TONES: dict[str, Tone] = {"+++": "dim", "---": "dim", "@@": "dim", "+": "good", "-": "bad"}


class _DiffColours(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.is_diff = False

    def highlightBlock(self, text: str) -> None:
        tone = next((tone for start, tone in _DIFF_TONES.items() if text.startswith(start)), None)
        if self.is_diff and tone:
            self.setFormat(0, self.currentBlock().length(), colour(tone))


class Preview(QWidget):
    left = Signal()
    acted = Signal()
    _copied = Signal(str)  # Only the GUI thread may touch the clipboard.

    def __init__(self) -> None:
        super().__init__()
        # Its own, so that the mood keeps up during a long install.
        self.worker = Worker()
        self._plan: Plan | None = None
        self._by_hand = ""  # the command that does the same
        self.has_news = False  # It is working, or it finished while the panel was closed.
        self._title, self._about, self.outcome = Label(bold=True), Label(), Label()
        self.text = QPlainTextEdit(readOnly=True, placeholderText="Nothing to show.")
        self.text.setFont(fixed_font())
        self.text.setAccessibleName("Preview")
        self._colours = _DiffColours(self.text.document())
        self._back = button("Back", self.left.emit)
        self._again = button("Preview again", lambda: self.start(self._item))
        self._command = button("Copy command", lambda: self._copied.emit(self._by_hand))
        self._full = button("Show all", lambda: self._lay_out(self._plan, full=True))
        self._confirm = button("Confirm", self._carry_out)
        self._copied.connect(self._copy)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for part in (self._title, self._about, self.text, self.outcome):
            layout.addWidget(part, part is self.text)
        choices = (self._again, self._full, self._command, self._confirm)
        layout.addLayout(row(self._back, None, *choices))

    def start(self, item: Suggestion) -> None:
        self._item, self._by_hand = item, f"counsel do {item.id}"
        self._title.say(item.title)
        self._about.say("")
        self.text.clear()
        self._wait("Working out the change…")
        self.worker.ask(
            lambda db: store_tasks.dry_run(db, item.id),
            self._show,
            lambda why: self._fail(f"The preview failed, and nothing was changed. {why}"),
        )

    def _show(self, plan: Plan) -> None:
        self._by_hand += " --stronger" * (plan.step > self._item.step)
        if plan.is_empty:
            self._rest(already(plan), "good")
            return
        self._lay_out(plan, full=False)
        if plan.tier == "RUN" and plan.remedy.text.startswith("sudo "):
            self._rest(f"sudo needs a terminal for your password. Run {self._by_hand} in one.")
            self._command.show()
            return
        promise = _PROMISES[plan.tier]
        if plan.remedy.kind == "repair":
            promise += f" In a terminal, {self._by_hand} starts your agent with it."
            self._command.show()
        self._rest(promise)
        self._plan = plan
        self._confirm.setEnabled(True)

    def _lay_out(self, plan: Plan | None, *, full: bool) -> None:
        if plan is None:
            return
        preview = preview_of(plan, full=full)
        # With none of the person's files to show, the words are the change.
        above = [preview.action, preview.exact and preview.words, preview.left_out, preview.notes]
        self._about.say("\n".join(filter(None, above)), "dim")
        self._colours.is_diff = plan.tier == "WRITE" and bool(preview.exact)
        self.text.setPlainText(inert(preview.exact or preview.words))
        self._full.setVisible(bool(preview.left_out))

    def _carry_out(self) -> None:
        if (plan := self._plan) is None:
            return
        running = f"Running, for at most {RUN_SECONDS} s. It carries on if you close the panel."
        self._wait(running if plan.tier == "RUN" else "Applying…")
        self.worker.ask(
            lambda db: store_tasks.confirm(db, plan, self._copied.emit),
            lambda said: self._succeed(plan, said),
            self._fail,
        )

    def _succeed(self, plan: Plan, said: str) -> None:
        undo = f"\n{measuring(self._item)} To take it out: counsel do {plan.item.id} --undo"
        self._rest(said + undo if plan.tier == "WRITE" else said, "good")
        self.acted.emit()

    def _fail(self, why: str) -> None:
        self._rest(why, "bad")
        self._again.show()

    def _wait(self, doing: str) -> None:
        """No way back until the answer comes, so that it cannot land on another suggestion."""
        self._plan, self.has_news = None, True
        self.text.setFocus()
        self.outcome.say(doing, "dim")
        self._confirm.setEnabled(False)
        self._back.setEnabled(False)
        self._again.hide()
        self._full.hide()
        self._command.hide()

    def _rest(self, outcome: str, tone: Tone = "plain") -> None:
        self.outcome.say(outcome, tone)
        self._back.setEnabled(True)
        self.has_news = not self.isVisible()

    def _copy(self, text: str) -> None:
        QApplication.clipboard().setText(text)
