"""What the record cut is read from the log again, through the same redaction and the same gate."""

import json

import pytest
import zstandard

from counsel.agents.reader import Reader
from counsel.capture import rereading
from counsel.core import clock
from tests.support.other_agents import as_document, lay_out, stored_bytes
from tests.support.rollouts import Rollout

TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"
HIDDEN = "[redacted:github-token]"


def long(middle, lines=1200):
    return "\n".join([*(f"above {n:04} it" for n in range(lines)), middle, *["below it"] * lines])


def shown(world, *options):
    return world.json("show", *options, "--events", "--full")["events"]


def only(events, field):
    (event,) = (event for event in events if "above 0000" in event[field])
    return event


def test_each_kind_of_text_comes_back_whole_and_redacted_and_is_not_stored(world):
    text, file = long(f"the middle {TOKEN}"), {"file_path": f"{world.project}/a.py"}
    session = (
        world.session(name="long").prompt(text).reply(text).run(f"cat <<E\n{text}\nE", text, 1)
    )
    session.call("Task", {"description": "Look", "prompt": text}, text)
    session.call("Write", file | {"content": text}).edit("b.py", "x" * 500)
    queued = {"type": "queued_command", "prompt": f"Also {text}"}
    world.save(session.record("attachment", attachment=queued))
    cut = world.json("show", "long", "--events")["events"]
    both = ["text", "output"]
    changes = ["text", "diff"]
    assert [e["cut"] for e in cut] == [["text"], ["text"], both, both, changes, changes, ["text"]]

    prompt, reply, run, task, write, edit, later = events = shown(world, "long")
    whole = text.replace(TOKEN, HIDDEN)
    assert [prompt["text"], reply["text"], run["output"], task["output"]] == [whole] * 4
    assert (run["text"], task["text"]) == (f"cat <<E\n{whole}\nE", f"Look\n{whole}")
    assert write["diff"] == "\n".join(f"+{line}" for line in whole.split("\n"))
    assert (edit["diff"], later["text"]) == (f"-...\n+{'x' * 500}", f"Also {whole}")
    assert not any(event["cut"] or event["why_cut"] for event in events)
    assert "the middle" in world.run("show", "long", "--markdown", "--full").stdout
    assert "Add --full" in world.run("show", "long", "--around", run["id"]).stdout
    assert b"the middle" not in stored_bytes(world)


@pytest.mark.parametrize(
    ("agent", "sample"),
    [("copilot", "shop"), ("gemini", "shop"), ("opencode", "shop"), ("opencode", "shop-2")],
)
def test_the_other_agents_logs_give_it_too(world, agent, sample):
    logged = json.dumps(text := long("the middle"))[1:-1]
    lay_out(world, agent, sample, {"total is wrong": logged, "I will run the check.": logged})
    events = shown(world)
    assert only(events, "text")["text"] == text
    assert text in only(events, "output")["output"]


def test_a_session_that_is_one_document_gives_it_too(world):
    logged = json.dumps(text := long("the middle"))[1:-1]
    log = lay_out(world, "gemini", "shop", {"total is wrong": logged})
    log.with_suffix(".json").write_text(json.dumps(as_document(log), indent=2))
    log.unlink()
    assert text in only(shown(world), "output")["output"]


def test_cursors_transcript_gives_its_words(world):
    folder = world.home / ".cursor/projects/shop/agent-transcripts"
    folder.mkdir(parents=True)
    said = [{"role": "assistant", "message": {"content": words}} for words in [long("twice")] * 2]
    (folder / "c1.jsonl").write_text("".join(json.dumps(record) + "\n" for record in said))
    assert [event["text"] for event in shown(world)] == [long("twice")] * 2


def test_codex_output_in_pieces_is_whole_also_once_its_log_is_archived_and_compressed(world):
    rollout = Rollout(world, id="pieces").prompt("Build")
    running = f"Process running with session ID 7\nOutput:\n{long('first')}\n"
    rollout.call("exec_command", {"cmd": "make"}, f"Chunk ID: 1\n{running}")
    ended = f"Chunk ID: 2\nProcess exited with code 0\nOutput:\n{long('second')}"
    log = rollout.call("write_stdin", {"session_id": 7}, ended).save()
    whole = f"{long('first')}\n{long('second')}"
    assert shown(world)[-1]["output"] == whole
    (archive := world.home / ".codex/archived_sessions").mkdir()
    (archive / f"{log.name}.zst").write_bytes(zstandard.compress(log.read_bytes()))
    log.unlink()
    assert shown(world)[-1]["output"] == whole


def test_an_imported_trace_is_found_again(world):
    line = {"command": "make", "output": long("the middle"), "timestamp": clock.now()}
    (trace := world.root / "trace.jsonl").write_text(json.dumps(line) + "\n")
    world.run("import", trace)
    assert shown(world)[0]["output"] == long("the middle")


def test_a_log_that_is_rewritten_changed_or_gone(world):
    log = world.save(world.session(name="s").prompt("Go").run("make", long("the middle")))
    world.store()
    log.write_text(json.dumps({"type": "padding", "of": "x" * 99_999}) + "\n" + log.read_text())
    assert shown(world, "s")[1]["output"] == long("the middle")
    log.write_text(log.read_text().splitlines()[1] + "\n")
    assert shown(world, "s")[1]["why_cut"] == "The log has changed, and no longer has this text."
    log.unlink()
    assert (
        "The log that it came from is gone" in world.run("show", "s", "--events", "--full").stdout
    )
    assert shown(world, "s")[1]["cut"] == ["output"]


def test_only_the_events_own_part_of_a_log_is_read(world, monkeypatch):
    session = world.session(name="s")
    for number in range(60):
        session.run(f"make {number}", long(f"of {number}"))
    size = world.save(session).stat().st_size
    event, read, read_from = world.events()[30], [], Reader.read_from

    def counted(reader, offset, most):
        read.append((reached := read_from(reader, offset, most)).offset - offset)
        return reached

    monkeypatch.setattr(Reader, "read_from", counted)
    assert shown(world, "s", "--around", event.id, "--limit", 1)[0]["output"] == long("of 30")
    assert sum(read) < size / 10


def test_past_the_limit_it_is_cut_after_redaction_and_says_so(world, monkeypatch):
    monkeypatch.setattr(rereading, "MOST_CHARACTERS", 5000)
    world.save(world.session().run("make", f"{'x ' * 1990}{TOKEN} {'y ' * 3000}"))
    (event,) = shown(world)
    assert "x [redacted:github" in event["output"] and len(event["output"]) < 5050
    assert "its middle is still cut" in event["why_cut"]


def test_nothing_excluded_denied_or_pruned_comes_back(world):
    private, old = world.root / "private", world.root / "old"
    notes = {"file_path": f"{world.project}/notes.md", "content": long("PLANS")}
    sessions = {
        "names": world.session(name="names").run("make", long(f"{private}/a.txt: PLANS")),
        "greps": world.session(name="greps").run("./find.sh", long(".env:1:PLANS")),
        "shows": world.session(name="shows").run("cat .env", long("PLANS")),
        "after": world.session(name="after").run(f"ls {private}").call("Write", notes),
        "visit": world.session(name="visit").run(f"ls {old}/a").reply(long("PLANS")),
    }
    world.save(*sessions.values(), world.session(project=old).prompt("Go"))
    assert all("PLANS" in json.dumps(shown(world, name)) for name in sessions)

    world.run("prune", "--project", old, "--force")
    world.settings(f"exclude = [{json.dumps(str(private))}]")
    (world.claude / "settings.json").write_text('{"permissions": {"deny": ["Read(.env)"]}}')
    for name in sessions:
        events = shown(world, name)
        assert "PLANS" not in json.dumps(events), name
        assert "excluded, denied or pruned" in events[-1]["why_cut"], name


@pytest.mark.parametrize("is_denied", [False, True])
def test_what_follows_a_private_line_in_a_part_that_was_cut_stays_cut(world, is_denied):
    hit = long("../private/plan.txt:3:PLANS")
    session = world.session(name="later").reply(long("BEFORE"))
    world.save(session.run("cd src && grep -rn plan ..", hit).reply(long("PLANS")))
    assert json.dumps(shown(world, "later")).count("PLANS") == 2
    if is_denied:
        (world.claude / "settings.json").write_text('{"permissions":{"deny":["Read(./private)"]}}')
    else:
        world.settings(f"exclude = [{json.dumps(str(world.project / 'private'))}]")
    said = json.dumps(shown(world, "later"))
    assert ("BEFORE" in said, "PLANS" in said) == (True, False)


def test_an_excluded_line_in_a_part_that_is_cut_keeps_later_words_out_of_the_record(world):
    world.settings(f"exclude = [{json.dumps(str(world.project / 'private'))}]")
    session = world.session().prompt("Look").run("grep -rn plan .", long("private/a.txt:3:PLANS"))
    world.save(session.reply("It says PLANS."))
    assert [event.kind for event in world.events()] == ["prompt"]


def test_a_deny_rule_holds_through_a_link_and_in_a_diff_with_only_its_heading(world):
    (world.project / "private").mkdir()
    (world.project / "link").symlink_to("private")
    session = world.session().run("cat link/plan.txt", "PLANS")
    world.save(session.run("git diff", "diff --git a/private/a b/private/a\n+PLANS"))
    (world.claude / "settings.json").write_text('{"permissions":{"deny":["Read(./private/**)"]}}')
    assert [event.output for event in world.events()] == ["[withheld]"] * 2
