"""Codex rollouts: the real client's against their true counts, and each odd shape."""

import json
import shutil
from collections import Counter

import pytest
import zstandard

from counsel.agents.codex.script import calls_in
from counsel.capture import reading
from tests.support.rollouts import Rollout
from tests.support.world import SAMPLES

FILES = json.loads((SAMPLES / "codex/expected.json").read_text())["files"]
OUTCOMES = {
    "sandbox_denied": "denied",
    "approval_unavailable": "denied",
    "declined_by_person": "rejected",
}
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def tokens(world, where="1", *values):
    query = f"""SELECT count(*), total(input), total(output), total(cache_read) FROM requests
        WHERE session IN (SELECT id FROM sessions WHERE agent = 'codex') AND {where}"""
    return world.store().execute(query, values).fetchone()


def told(world):
    return [(e.kind, e.text, e.outcome, e.exit_code, e.error, e.marks) for e in world.events()]


def calls(world):
    return [(e.command or e.path, e.outcome) for e in world.events() if e.kind == "call"]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_counts_match_the_client_however_the_reading_is_split(world, monkeypatch, line_by_line):
    if line_by_line:
        monkeypatch.setattr(reading, "SLICE_BYTES", 1)
    shutil.copytree(SAMPLES / "codex", world.home / ".codex")
    events = world.events()

    for expected in FILES:
        thread = expected["file"].removesuffix(".jsonl")[-36:]
        where = (expected["parent"], thread) if "parent" in expected else (thread, "")
        own = [event for event in events if (event.session, event.actor) == where]
        kinds = Counter(event.kind for event in own)
        assert [e.text for e in own if e.kind == "prompt"] == expected["human_prompts"]
        assert [e.text for e in own if e.kind == "shell"] == expected.get("shell_inputs", [])
        assert kinds["call"] == expected["actions"]
        assert kinds["interrupt"] == expected.get("aborted_turns", 0)
        assert kinds["compaction"] == expected.get("compactions", 0)
        assert kinds["api_error"] == expected.get("api_errors", 0)
        outcomes = Counter(ok=expected["actions"] - expected["failed_actions"])
        for kind, number in expected.get("failures_by_kind", {}).items():
            outcomes[OUTCOMES.get(kind, "failed")] += number
        assert Counter(e.outcome for e in own if e.kind == "call") == outcomes
        served = expected["tokens_served"]
        assert tokens(world, "session = ? AND actor = ?", *where) == (
            expected["responses"],
            served["input_including_cached"] - served["cached"],
            served["output"],
            served["cached"],
        )


@pytest.mark.parametrize(
    ("source", "totals"),
    [
        ("skills", (816_136, 113_536, 38_246_912)),
        ("ai-sessions", (33_995, 14_976, 181_760)),
        ("deploy-bot", (9_303_087, 375_214, 82_540_416)),
    ],
)
def test_tokens_of_public_logs_match_ccusage(world, real_logs, source, totals):
    folders = [str(folder) for folder in (real_logs / source).glob("**/codex/sessions")]
    world.settings("".join(f'[[log_folders]]\npath = "{f}"\nagent = "codex"\n' for f in folders))
    assert tokens(world)[1:] == totals


def test_archiving_and_compressing_count_nothing_twice(world, monkeypatch):
    log = Rollout(world).prompt("go").run("make", "no", 2).reply("Done.", 7).save()
    before = told(world), tokens(world)
    (archive := world.home / ".codex/archived_sessions").mkdir()
    log = log.rename(archive / log.name)
    assert (told(world), tokens(world)) == before
    data = log.read_bytes()
    frames = zstandard.compress(data[:300]) + zstandard.compress(data[300:])
    log.with_suffix(".jsonl.zst").write_bytes(frames)
    log.unlink()
    assert (told(world), tokens(world)) == before
    shutil.rmtree(world.state)
    monkeypatch.setattr(reading, "SLICE_BYTES", 200)
    assert (told(world), tokens(world)) == before


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: b"not zstd" + data])
def test_a_damaged_archive_is_named_and_the_rest_is_read(world, damage):
    log = Rollout(world).prompt("go").save()
    packed = next(SAMPLES.glob("codex/compressed/*.zst")).read_bytes()
    log.with_name("bad.jsonl.zst").write_bytes(damage(packed))
    assert "bad.jsonl.zst: the compressed data is" in world.run("sync").stderr
    assert [event.text for event in world.events()] == ["go"]


def test_a_repeated_total_is_one_request(world):
    Rollout(world).reply("a", 10).count(10, repeat=True).event("token_count").reply("b", 10).save()
    assert tokens(world) == (2, 0, 20, 0)


@pytest.mark.parametrize("version", "47")
def test_history_that_an_older_fork_copies_stays_with_its_origin(world, version):
    def named(moment):
        return f"0000000{moment}-0000-{version}000-8000-000000000000"

    origin = Rollout(world, 2, id=named(1)).event("task_started", turn_id=named(2))
    origin.prompt("first").run("ls").reply("a", 10).save()
    fork = Rollout(world, id=named(3), forked_from_id=origin.id)
    fork.records += [record | {"timestamp": fork.at} for record in origin.records]
    fork.total = origin.total
    fork.event("task_started", turn_id=named(4)).prompt("second").count(10, repeat=True)
    fork.reply("b", 5).save()

    said = [(e.session, e.text) for e in world.events() if e.kind == "prompt"]
    assert said == [(origin.id, "first"), (fork.id, "second")]
    assert (tokens(world), calls(world)) == ((2, 0, 15, 0), [("ls", "ok")])


def test_only_the_persons_own_words_are_turns(world):
    main = Rollout(world).prompt("# Context from my IDE\na.py\n## My request for Codex:\nfix it")
    main.prompt("PLEASE IMPLEMENT THIS PLAN:\n1.").prompt("<subagent_notification>done")
    answers = {"answers": {"q": {"answers": ["Tabs (Recommended)"]}, "r": {"answers": ["no ORM"]}}}
    main.call("request_user_input", {}, json.dumps(answers))
    main.reply('Pushed.\n::git-push{cwd="x"}\n<oai-mem-citation>m</oai-mem-citation>').save()
    spawned = {"thread_spawn": {"parent_thread_id": main.id}}
    for role in ({"other": "guardian"}, "review", spawned):
        parent = {} if role is spawned else {"parent_thread_id": main.id}
        Rollout(world, source={"subagent": role}, **parent).prompt("check").reply("ok", 3).save()
    Rollout(world, source="exec").prompt("nightly").save()

    events = world.events()
    assert [event.text for event in events if event.is_turn] == ["fix it", "no ORM"]
    assert [e.text for e in events if e.kind == "reply" and not e.actor] == ["Pushed."]
    assert tokens(world, "session = ? AND actor != ''", main.id) == (3, 0, 9, 0)


def test_a_command_that_is_polled_ends_with_its_real_outcome_in_a_later_sync(world):
    running = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
    rollout = Rollout(world).call("exec_command", {"cmd": "make test"}, f"{running}key {SECRET}\n")
    rollout.call("write_stdin", {"session_id": 7, "chars": ""}, running).save()
    assert calls(world) == [("make test", "")]
    (state,) = world.store().execute("SELECT state FROM sources").fetchone()
    assert SECRET.encode() not in state

    ended = "Chunk ID: 2\nProcess exited with code 2\nOutput:\nError: boom"
    rollout.call("write_stdin", {"session_id": 7}, ended).save()
    assert told(world) == [("call", "make test", "failed", 2, "Error: boom", "")]


def test_a_script_is_read_for_its_calls_where_the_client_reports_none(world):
    rollout = Rollout(world)
    rollout.script('const r = await tools.exec_command({cmd: "ls"}); text(r.output)', "a.py")
    rollout.script("text((await tools.exec_command({cmd: 'pytest'})).output)", "1 failed, 2 passed")
    waited = "Script running with cell ID 3\nWall time 9 seconds\nOutput:\n"
    rollout.call("exec", 'text(await tools.exec_command({"cmd": "make"}))', waited)
    blocks = ["Script completed\nOutput:\n", json.dumps({"exit_code": 2, "output": "no"})]
    rollout.call("wait", {"cell_id": "3"}, [{"text": block} for block in blocks])
    two = 'await tools.exec_command({cmd: "rm x"}); await tools.exec_command({cmd: "rm y"})'
    rollout.script(two, "Script error:\nrejected by user", status="failed").save()
    assert calls(world) == [
        *[("ls", "ok"), ("pytest", "failed"), ("make", "failed")],
        *[("rm x", "rejected"), ("rm y", "cancelled")],
    ]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r"""tools.a({cmd: 'it\'s', n: 3})""", [("a", {"cmd": "it's", "n": "3"})]),
        ("const p = `x\ny`; await tools.b(p)", [("b", {"input": "x\ny"})]),
        ('tools.a({cmd: `ls ${dir}`}); tools.b({cmd: "x" + y})', [("a", {}), ("b", {})]),
        ('// tools.a()\ntext("tools.b({cmd: 1})")', []),
    ],
)
def test_only_literal_arguments_are_taken_from_a_script(source, found):
    assert calls_in(source) == found


def test_a_patch_is_one_write_for_each_file_and_the_error_names_the_one_that_failed(world):
    patch = "*** Begin Patch\n*** Add File: a.py\n+a\n*** Update File: src/../b.py\n*** End Patch"
    a, b = f"{world.project}/a.py", f"{world.project}/b.py"
    rollout = Rollout(world).call("apply_patch", patch, f"apply_patch verification failed: {b}")
    rollout.call("shell", {"command": ["apply_patch", patch]}, "Exit code: 0\nOutput:\n").save()
    assert calls(world) == [(a, "cancelled"), (b, "failed"), (a, "ok"), (b, "ok")]
    assert [event.marks for event in world.events()[2:]] == ["created", ""]


def test_no_match_and_a_difference_are_answers_and_not_failures(world):
    rollout = Rollout(world).run("rg x", "", 1).run("git diff --no-index a b", "+error", 1)
    rollout.run("rg x gone", "rg: gone: No such file", 2).run("make && rg x", "no rule", 1).save()
    assert [outcome for _, outcome in calls(world)] == ["ok", "ok", "failed", "failed"]


def test_the_earliest_rollouts_have_no_envelope(world):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    rollout, given = Rollout(world), json.dumps({"command": ["bash", "-lc", "ls | wc"]})
    output = json.dumps({"output": "no", "metadata": {"exit_code": 3}})
    rollout.records = [
        {"id": "old", "timestamp": "2025-09-01T10:00:00Z", "instructions": None},
        {"record_type": "state"},
        message("user", "<environment_context><cwd>/work/old</cwd></environment_context>"),
        *[message("user", "again")] * 2,
        {"type": "function_call", "name": "shell", "arguments": given, "call_id": "c"},
        {"type": "function_call_output", "call_id": "c", "output": output},
        message("assistant", "Done."),
    ]
    rollout.save()
    assert [(e.session, e.cwd, e.text, e.outcome) for e in world.events()] == [
        ("old", "/work/old", text, "failed" * (text == "ls | wc"))
        for text in ("again", "again", "ls | wc", "Done.")
    ]
