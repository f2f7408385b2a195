"""Damaged, odd and changing logs."""

import codecs
import json
import os
import subprocess
import tracemalloc
from unittest import mock

import pytest

from counsel.agents import lines
from counsel.capture import reading


def talk(world, **options):
    return world.session(**options).prompt("first café").run("ls", "a.py").prompt("last one")


def said(world):
    return [(e.kind, e.text, e.outcome) for e in world.events()]


CLEAN = [("prompt", "first café", ""), ("call", "ls", "ok"), ("prompt", "last one", "")]


def skipped(world):
    return world.json("sync")["skipped_lines"]


def test_a_torn_last_line_is_read_once_it_is_whole(world):
    log = world.save(world.session().prompt("one").prompt("café"))
    whole = log.read_bytes()
    log.write_bytes(whole[: whole.rindex("é".encode()) + 1])
    assert [e.text for e in world.events()] == ["one"]
    log.write_bytes(whole[:-1])
    assert [e.text for e in world.events()] == ["one", "café"]
    log.write_bytes(whole)
    assert [e.text for e in world.events()] == ["one", "café"]
    assert skipped(world) == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n" + b"\0" * 1700, 1),
        lambda data: data.replace(b"\n", b"", 1),
        lambda data: data.replace(b"\n", b"\n\n  \n"),
        lambda data: b'{"type": "new-kind", "message": 7, "data": []}\n' + data,
    ],
    ids=["bom", "crlf", "nul", "glued", "blank", "unknown type"],
)
def test_a_damaged_file_gives_the_same_events_as_a_clean_one(world, damage):
    log = world.save(talk(world))
    log.write_bytes(damage(log.read_bytes()))
    assert said(world) == CLEAN
    assert skipped(world) == 0


@pytest.mark.parametrize(
    ("raw", "read"), [(b"\xff", "\ufffd"), (b"\\ud83d", "\ufffd"), ("\u2028".encode(), "\u2028")]
)
def test_a_record_with_a_bad_character_is_kept(world, raw, read):
    log = world.save(world.session().prompt("a # b"))
    log.write_bytes(log.read_bytes().replace(b"#", raw))
    assert said(world) == [("prompt", f"a {read} b", "")]


@pytest.mark.parametrize(
    "line",
    [
        b"null",
        b"// a comment",
        b'{"type": "user", "message": {"content": 7}}',
        b'{"type": "user", "extra": ' + b"[" * 1_000_000 + b"]" * 1_000_000 + b"}",
    ],
    ids=["null", "comment", "wrong type", "nested"],
)
def test_an_unreadable_line_is_counted_and_the_rest_is_read(world, line):
    log = world.save(talk(world))
    log.write_bytes(log.read_bytes().replace(b"\n", b"\n" + line + b"\n", 1))
    assert said(world) == CLEAN
    assert skipped(world) == 1
    assert world.json("report", "--no-judge")["coverage"]["skipped_lines"] == 1


def test_order_comes_from_the_file_whatever_the_timestamps(world):
    session = world.session()
    stamps = [1_790_000_000_000, 1_780_000_000, "2026-01-01T10:00:00", "soon", None]
    for number, stamp in enumerate(stamps):
        session.prompt(f"turn {number}", timestamp=stamp)
    world.save(session)
    events = world.events()
    assert [e.text for e in events] == [f"turn {number}" for number in range(5)]
    assert [e.at for e in events] == [
        1_790_000_000_000,
        1_780_000_000_000,
        *[1_767_261_600_000] * 3,
    ]


def test_logs_that_cannot_be_read_are_named_once_and_the_rest_is_read(world, monkeypatch):
    folder = world.save(talk(world)).parent
    (folder / "dangling.jsonl").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "loop").symlink_to(folder)
    vanishing = world.save(world.session().prompt("gone"))
    read_logs = reading.read_logs

    def delete_then_read(*args, **options):
        vanishing.unlink(missing_ok=True)
        return read_logs(*args, **options)

    monkeypatch.setattr(reading, "read_logs", delete_then_read)
    warnings = world.run("sync").stderr
    assert warnings.count("dangling.jsonl") == warnings.count(vanishing.name) == 1
    assert said(world) == CLEAN


def test_a_huge_paste_takes_bounded_memory_and_keeps_the_request_around_it(world):
    paste = (
        "why is this slow?\n"
        + "0123456789abcdef" * 25_000
        + "\nlog line\n" * 5_000_000
        + "any idea?"
    )
    world.save(world.session().prompt(paste))
    del paste
    tracemalloc.start()
    payload = world.run("sweep", "--show-payload").stdout
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "why is this slow?" in payload
    assert "any idea?" in payload
    assert len(payload) < 12_000
    assert peak < 240e6


def test_a_line_past_the_limit_is_skipped_with_a_message(world, monkeypatch):
    monkeypatch.setattr(lines, "LINE_LIMIT", 5000)
    world.save(world.session().prompt("x" * 20_000).prompt("after"))
    assert "Skipped a line of over" in world.run("sync").stderr
    assert said(world) == [("prompt", "after", "")]


def test_a_large_file_is_read_in_slices(world, monkeypatch):
    monkeypatch.setattr(reading, "SLICE_BYTES", 300)
    world.save(talk(world))
    assert said(world) == CLEAN


def test_a_rewritten_copied_or_replayed_log_counts_each_event_once(world):
    session = talk(world)
    log = world.save(session)
    world.store()
    log.write_bytes(b'{"type": "mode"}\n' + log.read_bytes())
    (log.parent / "copy.jsonl").write_bytes(log.read_bytes())
    with log.open("a") as file:
        for number, record in enumerate(session.records):
            print(json.dumps(record | {"uuid": f"new-{number}"}), file=file)
    assert said(world) == CLEAN


def test_only_new_bytes_are_read_and_a_late_result_joins_its_call(world):
    session = world.session().run("make", "no rule", 2)
    call, result = session.lines()
    (log := world.save(session)).write_bytes(call)
    assert said(world) == [("call", "make", "")]
    log.write_bytes(call + result)
    assert world.json("sync")["bytes_read"] == len(result)
    assert [(e.outcome, e.exit_code, e.error) for e in world.events()] == [("failed", 2, "no rule")]
    assert world.json("sync")["logs_read"] == 0


def test_the_record_outlives_its_log(world):
    world.habit(lambda s: s.run("rg x", "bash: rg: command not found", 127))
    before = world.advice()
    for log in world.claude.rglob("*.jsonl"):
        log.unlink()
    assert before[0]["evidence"]
    assert world.advice() == before


def test_the_project_is_the_main_repository_of_the_first_directory(world):
    main = world.root / "my café-app v2"
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", main]
    (main / "src").mkdir(parents=True)
    for args in (["init", "-q"], ["commit", "-qm.", "--allow-empty"], ["worktree", "add", "../wt"]):
        subprocess.run([*git, *args], check=True, capture_output=True)
    for cwd in (main / "src", world.root / "wt", main / ".claude/worktrees/gone"):
        world.save(world.session(project=cwd).prompt("hi").prompt("moved", cwd="/elsewhere"))
    world.save(world.session(project="/gone/away").prompt("hi"))
    projects = [row[0] for row in world.store().execute("SELECT project FROM sessions")]
    assert sorted(projects) == sorted([str(main)] * 3 + ["/gone/away"])


def test_with_no_logs_it_says_where_it_looked(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/nowhere/claude")
    assert "/nowhere/claude/projects" in world.run("report").stderr


def test_only_the_persons_own_words_are_turns(world):
    session = world.session()
    session.prompt("<ide_opened_file>a.py</ide_opened_file> rename it")
    session.prompt("Skill body", isMeta=True).prompt("Implement the following plan: x")
    session.prompt("<task-notification>done</task-notification>").prompt("brief", isSidechain=True)
    session.prompt("from a script", entrypoint="sdk-cli").rejected("git push", "not to main")
    for text, operation in [
        ("and the docs", "remove"),
        ('{"task_id": "1"}', "remove"),
        ("next", "dequeue"),
    ]:
        session.record("queue-operation", operation="enqueue", content=text)
        session.record("queue-operation", operation=operation)
    session.record("attachment", attachment={"type": "queued_command", "prompt": "and the docs"})
    world.save(session.prompt("next"))
    turns = [e.text for e in world.events() if e.is_turn]
    assert turns == ["rename it", "not to main", "and the docs", "next"]


def test_a_log_that_may_not_be_read_is_named_and_read_once_it_may(world):
    world.save(talk(world))
    denied = PermissionError(13, "Permission denied")
    with mock.patch("counsel.agents.reader.Reader.open", side_effect=denied):
        assert world.run("sync").stderr.count("Permission denied") == 1
    assert said(world) == CLEAN


def test_memory_does_not_grow_with_the_size_of_a_file(world, monkeypatch):
    monkeypatch.setattr(reading, "SLICE_BYTES", 1_000_000)
    session = world.session()
    for number in range(300):
        session.read(f"{number}.py", "pass\n" * 20_000)
    assert world.save(session).stat().st_size > 30e6
    world.run("ledger")
    tracemalloc.start()
    world.run("sync")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6
    assert len(world.events()) == 300


def test_what_a_session_does_inside_an_excluded_folder_is_not_recorded(world):
    world.settings('exclude = ["/client*"]')
    world.save(world.session().prompt("here").prompt("there", cwd="/clients/acme"))
    assert said(world) == [("prompt", "here", "")]
