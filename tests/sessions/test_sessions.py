import csv
import io
import json
import shlex
import subprocess
from unicodedata import east_asian_width

import pytest

from counsel.core import clock
from counsel.core.events import SHELL, TERMINAL, Event, Session
from counsel.core.settings import Settings
from counsel.sessions.listing import list_sessions
from counsel.sessions.overview import choices, overview
from counsel.store import terminal
from counsel.store.filters import Filters


def chat(world, name, days_ago=1, **options):
    return world.session(days_ago, name=name, **options).prompt(f"about {name}").reply("ok")


def test_sessions_are_paged_sorted_and_filtered(world):
    world.save(chat(world, "old", 20).read("a.py"), chat(world, "mid", 3), chat(world, "new", 0.1))

    def ids(*args):
        return [session["id"] for session in world.json("sessions", *args)]

    assert ids() == ["new", "mid", "old"]
    assert ids("--limit", 1, "--offset", 1) == ["mid"]
    assert ids("--sort", "cost")[0] == "old"
    assert ids("--days", 7) == ["new", "mid"]
    assert ids("--agent", "codex") == ids("--model", "opus") == ids("--offset", 9) == []
    page = list_sessions(world.store(), Settings(), Filters(), words="About M")
    assert (page.total, page.sessions[0].title) == (1, "about mid")


def test_an_empty_record_is_not_an_error(world):
    assert world.json("sessions") == world.json("usage")["rows"] == []
    assert world.json("usage")["totals"]["cost_usd"] == 0
    assert "No sessions" in world.run("usage").stdout
    assert "No session matches" in world.run("show", exit=1).stderr


def test_a_session_is_found_by_the_start_of_its_id(world):
    world.save(chat(world, "abcdef0123-x", 2), chat(world, "abcdef0124-y"), chat(world, "abc", 3))
    assert [s["short_id"] for s in world.json("sessions")] == ["abcdef0124", "abcdef0123", "abc"]
    assert world.json("show", " ABCDEF0123 ")["id"] == "abcdef0123-x"
    assert world.json("show", "abc")["id"] == "abc"
    assert world.json("show")["id"] == world.json("show", "last")["id"] == "abcdef0124-y"
    assert "abcdef0123-x" in world.run("show", "abcd", exit=1).stderr
    for unknown in ("%", "", "zzz"):
        assert "No session's id" in world.run("show", unknown, exit=1).stderr
    world.run("show", "abc", "--agent", "codex", exit=1)


def test_show_names_what_was_used_and_what_went_wrong(world):
    session = world.session().prompt("<command-name>/review</command-name>").prompt("fix it")
    session.call("Skill", {"skill": "pdf"}).call("mcp__db__query", {}).call("mcp__db__query", {})
    world.save(session.run("pyhton x.py", "bash: pyhton: command not found", 127).reply("Hm."))
    found = world.json("show")
    used = [found[kind][0] for kind in ("skill_uses", "slash_commands", "mcp_tools")]
    assert [(use["name"], use["uses"]) for use in used] == [
        ("pdf", 1),
        ("/review", 1),
        ("mcp__db__query", 2),
    ]
    [friction] = found["friction"]
    [event] = world.json("show", "--around", friction["event"], "--limit", 1)["events"]
    assert (found["title"], event["text"]) == ("/review", "pyhton x.py")
    text = world.run("show").stdout
    assert all(part in text for part in ("pdf", "db__query ×2", "A program was not found"))


def test_the_overview_agrees_with_the_sessions_in_it(world):
    world.habit(lambda s: s.prompt("go").run("pyhton", "bash: pyhton: command not found", 127))
    world.save(world.session(1).prompt("go").call("Skill", {"skill": "pdf"}))
    db = world.store()
    found = overview(db, Settings(), Filters())
    assert [(day.sessions, day.friction) for day in found.series] == [(1, 1), (1, 1), (2, 1)]
    assert found.friction == sum(s["friction_count"] for s in world.json("sessions")) == 3
    assert vars(found.totals) == world.json("usage")["totals"]
    assert [row.label for row in (*found.projects, *found.tools)] == ["shop", "Bash", "Skill"]
    narrowed = overview(db, Settings(), Filters(), skill="pdf")
    assert (narrowed.totals.sessions, narrowed.friction) == (1, 0)
    assert choices(db, Settings()).skills == ["pdf"]


def test_events_are_paged_with_subagents_in_their_place(world):
    main = world.session(name="s").prompt("first")
    child = world.session(name="s", isSidechain=True, agentId="a1")
    child.at, main.at = main.at, main.at + 60_000
    child.records.append({})  # so that its ids differ from its parent's
    child.reply("second").records.pop(0)
    log = world.save(main.run("cat src/a.py").run("pytest", "no", 1))
    (log.parent / "agent-a1.jsonl").write_bytes(b"".join(child.lines()))

    def texts(*args):
        return [event["text"] for event in world.json("show", "s", "--events", *args)["events"]]

    assert texts() == ["first", "second", "cat src/a.py", "pytest"]
    assert texts("--offset", 1, "--limit", 2) == ["second", "cat src/a.py"]
    assert texts("--only", "Prompt, failed") == ["first", "pytest"]
    assert texts("--file", "a.py") == ["cat src/a.py"]
    world.save(main.reply("last"))
    assert texts()[-1] == "last"
    assert "not in this session" in world.run("show", "s", "--around", 999, exit=1).stderr
    assert "Use prompt" in world.run("show", "s", "--only", "nonsense", exit=1).stderr


def test_the_resume_command_survives_the_shell(world):
    folder = world.root / "it's a $(folder); ok"
    folder.mkdir()
    world.save(chat(world, "id; echo oops", project=folder))
    world.program("claude", 'pwd; printf "%s\\n" "$@"')
    ran = subprocess.run(["sh", "-c", world.json("show")["resume"]], capture_output=True, text=True)
    assert ran.stdout.splitlines() == [str(folder), "--resume", "id; echo oops"]
    assert shlex.quote(str(folder)) in world.run("show").stdout


def test_an_id_that_reads_as_an_option_is_not_offered_for_resuming(world):
    world.save(chat(world, "--dangerously-skip-permissions"))
    assert world.json("show")["resume"] is None


HOSTILE = "=cmd|x \x9b2J \u202e <script> ![a](http://x) ```\n# heading"


@pytest.fixture
def hostile(world):
    session = world.session().prompt(HOSTILE).edit(HOSTILE).call(HOSTILE, {}, HOSTILE)
    session.model = "@model\x07"
    world.save(session.run(HOSTILE, HOSTILE, 1).reply(HOSTILE))


@pytest.mark.parametrize(
    "view", ["sessions", "show", "show --events --full", "show --markdown", "usage --by tool"]
)
def test_log_text_cannot_control_the_terminal(world, hostile, view):
    text = world.run(*view.split()).stdout
    assert "cmd" in text and not set(text) & set("\x9b\u202e\x07")


def test_log_text_is_not_markup_in_an_export(world, hostile):
    from markdown_it import MarkdownIt

    page = MarkdownIt("commonmark").enable("table").render(world.run("show", "--markdown").stdout)
    assert "&lt;script&gt;" in page and page.count("<h1>") == 1
    assert not any(tag in page for tag in ("<script", "<img", "<a "))


@pytest.mark.parametrize("by", ["session", "tool", "model"])
def test_no_csv_cell_is_a_formula(world, hostile, by):
    rows = csv.reader(io.StringIO(world.run("usage", "--by", by, "--csv").stdout))
    starts = {cell[:1] for row in rows for cell in row}
    assert "'" in starts and not starts & set("=+-@\t\r")


@pytest.mark.parametrize("view", ["sessions", "usage --by session"])
def test_tables_fit_a_narrow_terminal(world, monkeypatch, view):
    world.save(world.session().prompt("カートの合計を直して" * 9).reply("ok"))
    monkeypatch.setenv("COLUMNS", "80")
    [row] = [line for line in world.run(*view.split()).stdout.split("\n") if "カート" in line]
    assert 70 < sum(1 + (east_asian_width(letter) == "W") for letter in row) <= 80


def test_a_generic_trace_has_a_trail_and_no_cost(world):
    lines = [{"run": {"id": "trace-1", "title": "Cart", "startedAt": 1_780_000_000_000}}]
    for step, tool in enumerate(["read_file", "read_file", "edit_file"]):
        at = 1_780_000_001_000 + step
        lines.append({"toolName": tool, "path": "src/a.py", "success": True, "timestamp": at})
    (trace := world.root / "trace.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
    world.run("import", trace)
    found = world.json("show")
    assert (found["title"], found["resume"], found["by_model"]) == ("Cart", None, [])
    assert [(f["path"], f["labels"]) for f in found["files"]] == [
        ("src/a.py", ["reread", "modified"])
    ]
    assert world.json("usage")["totals"]["calls"] == 3


def test_a_recorded_command_is_shown_with_its_ending_and_output(world):
    at = clock.now()
    session = Session("shell-1", TERMINAL, at, at, str(world.project), str(world.project))
    event = Event(session.id, "shell", at, "make", SHELL, outcome="failed", exit_code=2, key=1)
    event.millis, event.output = 3000, "the ends"
    details = terminal.Details("shell-1", False, "main", "the gist", "every line")
    terminal.save(world.store(), session, event, details)
    for view in ("--events", "--markdown"):
        text = world.run("show", view).stdout
        assert "failed, exit 2, 3s" in text and "the gist" in text
        assert "every line" in world.run("show", view, "--full").stdout
    assert world.json("show")["friction"] == []


def test_the_prefix_of_a_session_from_the_api_is_no_part_of_its_eight_characters(world):
    world.save(chat(world, "api-run-1"), chat(world, "api-0123456789", 2))
    assert [s["short_id"] for s in world.json("sessions")] == ["api-run-1", "api-01234567"]
