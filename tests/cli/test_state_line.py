"""`counsel state --line` answers from its last answer only while that must still be right."""

import os
import subprocess
import sys
import time

import pytest
from freezegun import freeze_time

from counsel.core.mood_line import recalled


def line(world):
    return world.run("state", "--line").stdout.strip()


def aged(log):
    os.utime(log, (long_ago := time.time() - 7200, long_ago))


@pytest.fixture
def asleep(world):
    aged(world.save(world.session(1).prompt("hello")))
    world.run("sync")
    assert [line(world), line(world)] == ["counsel: asleep"] * 2
    assert recalled() == "counsel: asleep"
    return world


def test_a_repeat_imports_neither_click_nor_the_store(asleep):
    command = [sys.executable, "-X", "importtime", "-m", "counsel", "state", "--line"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "counsel: asleep\n"
    assert "click" not in done.stderr and "sqlite" not in done.stderr


def test_new_work_wakes_it_at_once(asleep):
    asleep.save(asleep.session(0.001).prompt("back again"))
    assert line(asleep) == "counsel: content"


def test_new_advice_shows_at_once_even_while_another_process_has_the_store_open(asleep):
    held = asleep.store()
    assert line(asleep) == "counsel: asleep"
    for day in (1, 2, 3):
        session = asleep.session(day).run("python x.py", "python: command not found", 127)
        aged(asleep.save(session.run("python3 x.py")))
    assert asleep.advice()
    assert line(asleep).endswith(", 1 pending")
    held.close()


def test_a_broken_setting_is_reported_at_once(asleep):
    asleep.settings("days = 0")
    assert "days" in asleep.run("state", "--line", exit=1).stderr


def test_it_is_worked_out_again_in_another_environment_and_after_a_minute(asleep, monkeypatch):
    with freeze_time(tick=True) as clock:
        clock.tick(61)
        assert recalled() == ""
    monkeypatch.setenv("CODEX_HOME", str(asleep.root))
    assert recalled() == ""


def test_a_damaged_answer_is_ignored(asleep):
    (asleep.state / "mood.cache").write_bytes(b"counsel: proud\0\xff")
    assert line(asleep) == "counsel: asleep"
