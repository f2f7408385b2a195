"""The real widgets, clicked on the offscreen platform."""

import json
import time
from typing import get_args

import pytest

pytest.importorskip("PySide6", reason="the pet extra is not installed")

from PySide6.QtCore import QProcess, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from counsel.advice.mood import Mood
from counsel.core import clock
from counsel.core.suggestions import Evidence, Period, Verdict
from counsel.core.trials import Steps, Trial
from counsel.pet.app import Pet
from counsel.pet.face import face
from counsel.remedies.kinds.install import Install
from counsel.remedies.kinds.repair import Repair
from counsel.store import ledger
from counsel.store.connection import open_store
from tests.support.habits import old_file

MARKUP = '<b>bold</b> <img src="x.png"> &amp;'


@pytest.fixture(scope="module")
def app():
    return QApplication.instance() or QApplication(["counsel", "-platform", "offscreen"])


class User:
    def __init__(self, has_tray=True):
        self.pet, self.told = Pet(has_tray), []
        self.panel, self.preview = self.pet.panel, self.pet.panel.preview
        self.pet.tray.showMessage = lambda title, text, *_: self.told.append(text)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.002)
            QApplication.processEvents()
        QApplication.processEvents()

    def settle(self):
        pet, idle = self.pet, QProcess.ProcessState.NotRunning
        self.until(
            lambda: (
                pet.sweeper.state() == idle
                and not (pet.worker.waiting or self.preview.worker.waiting)
            )
        )

    def open(self):
        self.pet.tray.activated.emit(self.pet.tray.ActivationReason.Trigger)
        self.settle()

    def button(self, text):
        buttons = self.panel.findChildren(QPushButton)
        return next(b for b in buttons if b.text() == text and b.isVisible())

    def click(self, *texts, wait=True):
        for text in texts:
            QTest.mouseClick(self.button(text), Qt.MouseButton.LeftButton)
            if wait:
                self.settle()

    @property
    def reads(self):
        labels = (label for label in self.panel.findChildren(QLabel) if label.isVisible())
        return "\n".join(label.text() for label in labels).replace("\u200b", "")


@pytest.fixture
def users(app, world):
    made = []
    yield lambda **options: made.append(User(**options)) or made[-1]
    for user in made:
        user.settle()
        user.pet.stop()


@pytest.fixture
def user(world, users):
    world.habit(missing("pytest"))
    world.advice()
    return users()


def missing(program):
    def script(session):
        session.prompt("Fix the cart").run(program, f"bash: {program}: command not found", 127)
        return session.run(f"uv run {program}", "ok")

    return script


def change(**fields):
    db = open_store()
    item = ledger.suggestion(db, 1)
    for name, value in fields.items():
        setattr(item, name, value)
    ledger.save(db, item)


def audit(world):
    return [action["result"] for action in world.json("ledger", "show", 1)["actions"]]


def written(world):
    return "".join(path.read_text() for path in world.state.glob("guards/*"))


def test_accept_preview_and_confirm_write_what_the_cli_would(world, user, monkeypatch):
    user.open()
    assert "pytest: command not found" in user.reads
    user.click("Do")
    shown = user.preview.text.toPlainText()
    assert "uv run pytest" in shown
    assert (written(world), audit(world)) == ("", ["previewed"])
    monkeypatch.delenv("COLUMNS")  # A preview is wrapped only for a screen.
    assert shown in world.run("do", 1, "--dry-run").stdout
    assert world.json("ledger")[0]["status"] == "pending"
    user.click("Show all")
    assert "1.rule.json" in user.preview.text.toPlainText()
    user.click("Confirm")
    assert "uv run pytest" in written(world)
    assert audit(world)[-1] == "done"
    assert not user.button("Confirm").isEnabled()
    user.click("Back", "Do")
    assert "already applied" in user.reads
    assert not user.button("Confirm").isEnabled()


def test_a_failed_preview_cannot_be_confirmed_even_after_a_good_one(world, user):
    user.open()
    user.click("Accept", "Do", "Back")
    world.run("ledger", "dismiss", 1)
    user.click("Do", "Confirm")
    assert "The preview failed" in user.reads
    assert not user.button("Confirm").isEnabled()
    assert (written(world), audit(world)) == ("", ["previewed", "refused"])


def test_a_file_that_changed_since_the_preview_needs_another(world, user):
    user.open()
    user.click("Accept", "Do")
    file = old_file(world.project / ".claude/settings.local.json", '{"model": "mine"}')
    user.click("Confirm")
    assert (written(world), file.read_text()) == ("", '{"model": "mine"}')
    user.click("Preview again", "Confirm")
    assert "mine" in file.read_text() and "uv run pytest" in written(world)


def test_switching_execution_off_stops_a_running_pet_too(world, user):
    user.open()
    user.click("Accept", "Do")
    world.settings("execution = false")
    user.click("Confirm")
    assert "Execution is off" in user.reads
    assert (written(world), audit(world)[-1]) == ("", "refused")


def test_the_tail_of_a_double_click_confirms_nothing(world, user):
    user.open()
    user.click("Accept", "Do")
    QTest.mouseDClick(user.button("Confirm"), Qt.MouseButton.LeftButton)
    QTest.mouseRelease(user.button("Confirm"), Qt.MouseButton.LeftButton)
    user.settle()
    assert audit(world) == ["previewed"]


def test_a_dismissal_can_be_taken_back_without_waking_the_pet(world, user):
    user.open()
    user.click("Dismiss")
    assert world.json("ledger")[0]["status"] == "dismissed"
    user.click("Reopen")
    assert world.json("ledger")[0]["status"] == "pending"
    assert (user.pet.tray.toolTip(), user.told) == ("counsel: asleep, 1 pending", [])


def test_a_repair_goes_to_the_clipboard(user):
    change(remedies=[Repair("Free port 3000.").offer()])
    user.open()
    user.click("Accept", "Do", "Confirm")
    assert QApplication.clipboard().text() == "Free port 3000."


def test_a_repair_that_was_handed_over_is_marked_as_done_and_back(world, user):
    change(remedies=[Repair("Free port 3000.").offer()])
    user.open()
    user.click("Do", "Confirm", "Back", "Done")
    assert "Applied by hand" in user.reads
    user.click("Not done")
    assert world.json("ledger")[0]["fix"] == "handed over"


@pytest.mark.parametrize("status", ["lapsed", "adopted"])
def test_a_fix_that_has_not_held_is_shown_with_its_next_step(world, user, status):
    world.run("do", 1, input="y\n")
    rule, guard = ledger.suggestion(open_store(), 1).remedies
    verdict = Verdict(status, clock.now(), Period(), Period(), relapsed=status == "adopted")
    change(status=status, verdict=verdict, remedies=[rule])
    user.pet.refresh()
    user.settle()
    assert len(user.told) == (status == "lapsed")
    user.open()
    assert "lapsed" in user.reads and "counsel sweep" in user.reads
    assert not user.button("Do").isEnabled()
    change(remedies=[rule, guard])
    user.panel.close()
    user.open()
    assert "Stronger\nAdd a guard" in user.reads
    user.click("Do", "Confirm")
    assert (world.state / "guards/1.guard.json").exists()


def test_sudo_is_sent_to_a_terminal(world, user, monkeypatch):
    monkeypatch.setenv("PATH", str(world.bin))
    for program in ("sudo", "apt-get"):
        world.program(program, "exit 1")
    change(remedies=[Install("jq").offer()])
    user.open()
    user.click("Accept", "Do", "Copy command")
    assert not user.button("Confirm").isEnabled()
    assert QApplication.clipboard().text() == "counsel do 1"


def test_a_slow_install_leaves_the_pet_awake_and_its_failure_is_not_lost(world, user, monkeypatch):
    monkeypatch.setenv("PATH", str(world.bin))
    gate = world.root / "gate"
    world.program(
        "brew", f"until [ -s {gate} ]; do /bin/sleep 0.02; done; /bin/cat {gate} >&2; exit 3"
    )
    change(remedies=[Install("pdftotext").offer()])
    user.open()
    user.click("Accept", "Do")
    user.click("Confirm", wait=False)
    user.panel.close()
    user.pet.tray.setToolTip("")
    user.pet.refresh()
    user.until(user.pet.tray.toolTip)
    gate.write_text("No bottle available")
    user.settle()
    user.open()
    assert "exited with 3" in user.reads and "No bottle available" in user.reads
    assert audit(world)[-1] == "failed"


def test_the_panel_opens_while_a_sweep_holds_the_store(user):
    with open_store().writing():
        user.pet.open()
        user.until(lambda: user.panel.cards)
        assert "command not found" in user.reads


def test_opening_the_panel_shows_good_news_once(world, user):
    change(status="adopted")
    user.open()
    assert "Proud" in user.reads and "#1 · adopted" in user.reads
    assert json.loads(world.run("state").stdout)["mood"] == "asleep"
    user.panel.close()
    user.open()
    assert "Nothing needs you." in user.reads


def test_a_card_says_what_is_in_force_and_an_undone_fix_is_not_asked_for_again(world, user):
    user.open()
    user.click("Accept")
    assert "counsel has written nothing" in user.reads
    user.click("Do", "Confirm", "Back")
    assert "#1 · applied" in user.reads
    for file, reads in [("1.rule.json", "Missing from disk"), ("", "Nothing needs you.")]:
        if file:
            (world.state / "guards" / file).unlink()
        else:
            world.run("do", 1, "--undo", input="y\n")
        user.panel.close()
        user.open()
        assert reads in user.reads


def test_each_suggestion_is_announced_once_even_after_a_restart(world, user, users):
    world.habit(missing("ruff"))
    world.advice()
    user.pet.refresh()
    user.settle()
    assert len(user.told) == 1
    user.pet.pause.start(0)
    user.until(lambda: len(user.told) == 2 and not user.pet.pause.isActive())
    user.settle()
    world.habit(missing("mypy"))
    world.advice()
    later = users()
    later.pet.pause.setInterval(0)
    later.pet.refresh()
    later.until(lambda: later.told)
    later.settle()
    assert sorted(text.split("`")[1] for text in user.told) == ["pytest", "ruff"]
    assert [text.split("`")[1] for text in later.told] == ["mypy"]


def test_what_was_read_in_the_ledger_is_not_announced(world, user):
    world.run("ledger")
    user.pet.refresh()
    user.settle()
    assert user.told == []


def test_log_text_stays_text(user):
    quote = Evidence(1, "s", clock.now(), f"{MARKUP}\x1b[31m\u202e" + "x" * 150)
    change(title=MARKUP, evidence=[quote], remedies=[Repair(MARKUP).offer()])
    user.pet.refresh()
    user.settle()
    assert not set("<>&") & set(user.told[0] + user.pet.tray.toolTip())
    user.open()
    assert MARKUP in user.reads and not {"\x1b", "\u202e"} & set(user.reads)
    assert user.panel.cards[1].width() <= user.panel.width()
    user.click("Accept", "Do")
    assert user.preview.text.toPlainText() == MARKUP
    labels = [label for label in user.panel.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_it_sweeps_by_itself_and_otherwise_keeps_still(world, users):
    world.habit(missing("pytest"))
    user = users(has_tray=False)
    user.pet.start()
    user.settle()
    assert "no system tray" in user.reads and "command not found" in user.reads
    timers = [timer.interval() for timer in user.pet.findChildren(QTimer) if timer.isActive()]
    assert sorted(timers) == [clock.MINUTE, 30 * clock.MINUTE]


def test_a_failed_sweep_is_never_an_all_clear(world, users):
    world.settings("days = 0")
    user = users()
    user.pet.sweep()
    user.settle()
    world.settings("")
    user.open()
    assert "The last sweep failed" in user.reads and "Setting days" in user.reads


def test_every_face_has_its_own_shape_with_both_light_and_dark_in_it(app):
    shapes = set()
    for mood in get_args(Mood):
        image = face(mood).pixmap(16).toImage()
        pixels = [image.pixelColor(x, y) for x in range(16) for y in range(16)]
        solid = [pixel.lightness() for pixel in pixels if pixel.alpha() > 200]
        assert min(solid) < 70 and max(solid) > 150
        shapes.add(tuple(pixel.alpha() > 200 and pixel.lightness() < 110 for pixel in pixels))
    assert len(shapes) == 5


def test_a_card_shows_its_trial_or_the_command_for_one_and_starts_none(world, user):
    user.open()
    assert "In a terminal, counsel try 1" in user.reads
    key = ledger.existing(open_store(), 1).remedy.key
    change(trial=Trial("no effect", "", 3, Steps(5), Steps(5), remedy=key))
    user.panel.close()
    user.open()
    assert "No effect: wrong in 5 of 5" in user.reads and "Add a guard" in user.reads
    assert not any("Try" in each.text() for each in user.panel.findChildren(QPushButton))
