"""What a newcomer meets in the first few commands."""

import os
import subprocess

import pytest

from counsel.core.wrapping import width_of
from counsel.remedies.kinds.guard import Guard
from tests.support.fixes import applied, is_denied, real_project, state
from tests.support.habits import bare_pytest
from tests.support.replays import ERROR, WRONG, shop


def test_a_number_that_does_not_exist_stops_all_and_says_so(world):
    world.habit(bare_pytest)
    world.advice()
    assert (
        "no suggestion 3. Nothing was changed" in world.run("do", 3, 1, input="y\n", exit=1).stderr
    )
    assert state(world) == "not applied"


def test_a_check_in_a_clone_with_no_history_says_what_it_cannot_see(world):
    real_project(world, {"CLAUDE.md": "Be kind.\n"})
    assert not world.run("rules", "--check").stderr
    world.git(world.root, "clone", "-q", "--depth=1", f"file://{world.project}", "shallow")
    done = world.run("rules", "--check", "--project", world.root / "shallow")
    assert "no history" in done.stderr


def test_recall_gives_the_advice_on_a_failure_that_no_one_session_mended(world):
    shop(world)
    world.habit(lambda s: s.run(WRONG, ERROR, 1).run("npm run test:db", "4 passed"))
    assert world.json("recall", ERROR)[0]["suggestion"] is None
    (item,) = world.advice()
    assert world.json("recall", ERROR)[0]["suggestion"] == {"id": 1, "title": item["title"]}
    assert "#1 " in world.run("recall", ERROR).stdout
    world.run("dismiss", 1)
    assert "#1 " not in world.run("recall", ERROR).stdout


def test_uninstall_finds_its_hooks_in_a_project_that_has_been_excluded(world):
    world.habit(bare_pytest)
    applied(world, Guard("Use pnpm.", "npm install"))
    world.settings(f"exclude = [{str(world.project)!r}]")
    os.chdir(world.home)
    assert "every project" not in world.run("uninstall", "--yes").stdout
    assert not is_denied(world, "npm install")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has a full device")
def test_output_that_cannot_be_written_is_a_plain_failure(world):
    assert world.spawn("state", "--line").wait() == 0
    for words in (["state", "--line"], ["help"]):
        with open("/dev/full", "w") as full:
            process = world.spawn(*words, stdout=full, stderr=subprocess.PIPE)
        assert process.communicate()[1] == "counsel: No space left on device\n"
        assert process.returncode == 1


def test_widths_are_those_of_a_terminal():
    assert [width_of(text) for text in ("a…b", "日本語", "👩‍💻", "e\u0301")] == [3, 6, 2, 1]
