"""What is kept of a command, where it is filed, and how it is read back."""

import os
import subprocess
import sys

import pytest

from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.mcp import history
from counsel.mcp import terminal as tools
from counsel.mcp.access import Access
from counsel.store.connection import open_store
from counsel.terminal.runs import MARGIN, Ends
from tests.support.terminals import eventually, everything_on_disk, ran, record, recorded

FAILING = "".join(f"tests/test_cart.py::test_{n} PASSED\n" for n in range(90)) + (
    "FAILED tests/test_cart.py::test_discount - assert 90 == 100\n1 failed, 90 passed in 2s\n"
)
TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


def streamed(output, cap):
    ends = Ends(cap // 2 + MARGIN)
    ends.add(output.encode())
    head, cut, tail = ends.parts()
    return ran("flood", head, cut=cut, tail=tail)


@pytest.fixture
def other(world):
    (folder := world.root / "other").joinpath(".git").mkdir(parents=True)
    return folder


@pytest.mark.parametrize("lines", [130_000, 200_000])
def test_long_output_keeps_its_head_and_tail_within_the_cap(world, lines):
    world.settings("terminal_output_mb = 1")
    ((_, output),) = record(streamed("".join(f"n{n:06}\n" for n in range(lines)), 1_000_000))
    assert 990_000 < len(output.encode()) <= 1_000_000
    assert output.startswith("n000000\n") and output.endswith(f"n{lines - 1}")
    assert [line[-12:] for line in output.split("\n") if len(line) != 7] == ["bytes cut …]"]


def test_a_key_whose_first_line_is_cut_off_is_not_kept(world):
    world.settings("terminal_output_mb = 1")
    body = "".join(f"{TOKEN[4:]}MIIEvQIBADANBgkqhkiG9w0BA{n:03}\n" for n in range(40))
    key = f"-----BEGIN PRIVATE KEY-----\n{body}"
    # Once where the relay cuts, with little but colours after it, and once where the cap does.
    colours = "\x1b[0m" * ((500_000 + MARGIN - 1000) // 4)
    runs = [streamed("a\n" * 600_000 + key + end, 1_000_000) for end in (colours, "b\n" * 249_500)]
    assert all("MIIEvQ" not in output for _, output in record(*runs))


def test_secrets_are_gone_even_when_coloured_or_half_printed(world):
    coloured = f"\x1b[31m{TOKEN[:9]}\x1b[0m{TOKEN[9:]}\n"
    commands = record(
        ran(f"curl -H 'Authorization: Bearer {TOKEN}'", FAILING + coloured, 1),
        ran("serve", f"up\n{TOKEN[:20]}", None, running=True),
    )
    assert TOKEN[9:18] not in repr(commands)
    assert TOKEN[9:18].encode() not in everything_on_disk(world.state)
    assert commands[1][0].state == "unknown"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("", [False, True]), ("summary_bytes = 2", [True, True]), ("summaries = false", [False] * 2)],
)
def test_only_long_output_is_summarised(world, settings, expected):
    world.settings(settings)
    commands = record(ran("ls", "a\nb\n"), ran("pytest", FAILING, 1))
    assert [bool(command.summary) for command, _ in commands] == expected


def test_each_command_belongs_to_the_project_that_it_worked_in(world, other):
    (world.root / "link").symlink_to(other)
    shop = world.project
    lines = [
        (ran("make"), shop),
        (ran("make", cwd=world.root / "link"), other),
        (ran("cd ../other && make", last_cwd=other), other),
        (ran("(cd ../other; make)"), other),
        (ran("cd $ELSEWHERE && make", last_cwd=other), other),
        (ran("make && cd ../other", last_cwd=other), shop),
        (ran("make; cd ../other; make", last_cwd=other), world.root),
    ]
    commands = record(*(run for run, _ in lines))
    assert [command.project for command, _ in commands] == [str(path) for _, path in lines]
    assert len({command.session for command, _ in commands}) == 3


def test_nothing_from_an_excluded_folder_is_kept(world, other):
    world.settings(f"exclude = ['{other}']")
    (other / "src").mkdir()
    commands = record(
        ran("cat plans", "hush", cwd=other / "src"),
        ran("cd ../other && cat plans", "hush", last_cwd=other),
        ran("(cd ../other/src; cat plans)", "hush"),
        ran("cd $X && cat plans", "hush\n", None, running=True)._replace(last_cwd=b""),
        ran("ls", "fine"),
    )
    assert [output for _, output in commands] == ["fine"]
    os.chdir(other)
    assert "excluded" in world.run("annotate", "hush", exit=1).stderr
    assert b"plans" not in everything_on_disk(world.state)


def test_old_recordings_are_pruned_when_a_shell_starts_and_agents_sessions_are_not(world):
    world.save(world.session(days_ago=40).prompt("an old prompt"))
    world.store()
    record(ran("ancient", days_ago=22), ran("recent", days_ago=20))
    assert [command.text for command, _ in record()] == ["recent"]
    world.settings("terminal_days = 5")
    assert record() == []
    assert [event.text for event in world.events()] == ["an old prompt"]


def test_a_full_store_costs_only_the_commands_that_do_not_fit(world, monkeypatch):
    def cramped():
        db = open_store()
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 4}")
        return db

    monkeypatch.setattr("counsel.terminal.archive.open_store", cramped)
    noise = "".join(f"{hash((n, n)) % 10**12}\n" for n in range(60_000))
    commands = record(ran("one"), ran("huge", noise), ran("two"))
    assert [command.text for command, _ in commands] == ["one", "two"]
    assert "disk is full" in world.run("status").stdout


def test_log_lists_filters_and_prints_commands(world, other):
    assert "counsel shell" in world.run("log").stderr
    _, (failed, _), _ = record(ran("ls", "a"), ran("pytest", FAILING, 1), ran("make", cwd=other))

    def listed(*args):
        return [row["command"] for row in world.json("log", *args)]

    assert listed() == ["ls", "pytest", "make"]
    assert listed("--failed") == listed("--grep", "PYT") == ["pytest"]
    assert listed("-n", 1) == listed("--project", "other") == ["make"]
    assert "1 failed" in world.run("log").stdout
    assert world.run("log", failed.id).stdout == FAILING
    assert world.run("log", failed.id, "--tail", 1).stdout == "1 failed, 90 passed in 2s\n"
    assert world.run("log", failed.id, "--summary").stdout == f"{failed.summary}\n"
    assert world.run("log", "last", "--failed").stdout == FAILING
    assert world.json("log", "last")["command"] == "make"
    assert "No recorded command" in world.run("log", 10**30, exit=1).stderr
    status = world.json("status")
    assert (status["recording"], status["commands"], status["failed"]) == (False, 3, 1)


def test_a_recording_and_its_notes_are_a_session_like_any_other(world):
    assert "counsel shell" in world.run("annotate", "too soon", exit=1).stderr
    ((command, _),) = record(ran("pytest", FAILING, 1))
    world.run("annotate", "the", f"coupon is applied twice {TOKEN}")
    for query in ("test_discount", "coupon"):
        assert [hit["session"] for hit in world.json("search", query)] == [command.session]
    shown = world.run("show", command.session, "--events").stdout
    assert "pytest" in shown and "coupon is applied twice" in shown and TOKEN not in shown


def test_a_note_made_in_a_recorded_shell_joins_that_shells_session(world, open_terminal):
    terminal = open_terminal()
    terminal.run("counsel annotate 'before anything'")
    ((command, _),) = eventually(recorded)
    terminal.leave()
    assert [e.session for e in world.events() if e.kind == "note"] == [command.session]


def test_a_command_that_reads_another_project_is_not_shown_to_this_ones_agent(world, other):
    (other / "notes").touch()
    lines = [
        "cat ../other/notes",
        f"cd $HOME/../other && cat notes; cd -; cat {world.project}",
        "(cd ../other; make); make",
        "bash -c 'cd ../other && make' && make",
    ]
    assert {command.project for command, _ in record(*map(ran, lines))} == {str(world.root)}


@pytest.mark.parametrize("line", ["(cd $X && cat a)", "cd $X && cat a; cd -", "cat $X/a"])
def test_a_command_whose_folder_is_unknown_is_shown_to_the_user_and_to_no_agent(world, line):
    record(ran(line, "zebrafish"))
    assert world.json("log", 1)["output"] == "zebrafish"
    access = Access(Settings(), None)
    with access.store() as db:
        assert tools.recent_commands(db, access)["commands"] == []
        assert history.search(db, access, "zebrafish")["results"] == []
        with pytest.raises(CounselError):
            tools.command_output(db, access, 1)


def test_a_platform_without_job_control_signals_can_read_recordings(world):
    record(ran("ls"))
    script = "import signal; del signal.SIGTSTP, signal.SIGSTOP, signal.SIGHUP\n"
    script += "from counsel.cli.main import main; main()"
    for arguments in (["--help"], ["prune"], ["annotate", "a note"]):
        subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)
