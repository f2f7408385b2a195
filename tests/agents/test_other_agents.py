"""Copilot CLI, OpenCode and Gemini CLI, on logs that the real clients wrote."""

import json
import shutil

import pytest

from counsel.capture import reading
from counsel.capture.judgeable import judgeable
from counsel.core.settings import load_settings
from tests.support.other_agents import SHOP, as_document, lay_out, stored_bytes, story, tokens
from tests.support.world import SAMPLES

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
SHOPS = [("copilot", "shop"), ("opencode", "shop"), ("opencode", "shop-2"), ("gemini", "shop")]
FIXED = ["Bash sh check.sh failed 3", "Edit price.py ok", "Bash sh check.sh ok"]
FIRST, SECOND = "The check fails. Fix price.py.", "Have a subagent look around, then tidy up."
TYPED = [f"prompt {FIRST}", *FIXED, f"prompt {SECOND}"]
LOOKED = ["Agent Look around ok", "sub brief List the price functions."]
STOPPED = ["prompt Alpha run", "Bash sleep 40 stopped", "interrupt", "prompt Bravo think"]
REFUSED = [
    *STOPPED,
    "interrupt",
    "prompt Charlie remove",
    "Bash rm a.py rejected",
    "prompt Delta bg",
]


@pytest.fixture(autouse=True)
def _after_the_samples(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-03T00:00:00Z")


@pytest.mark.parametrize(
    ("agent", "sample", "events", "counts"),
    [
        (
            *SHOPS[0],
            [*TYPED, *LOOKED, "Bash rm check.sh rejected", "feedback Keep that file."],
            (8, 836, 196, 36000, 360),
        ),
        (*SHOPS[1], [*TYPED, *LOOKED, "Bash rm check.sh rejected"], (7, 735, 175, 35000, 350)),
        (
            *SHOPS[2],
            [f"prompt {FIRST} headless", *FIXED, *LOOKED, "Bash rm check.sh denied"],
            (7, 735, 175, 35000, 350),
        ),
        (
            *SHOPS[3],
            [
                *TYPED,
                "Agent generalist ok",
                LOOKED[1],
                "Bash rm check.sh denied",
                "prompt Write a note.",
                "Write notes.md rejected created",
            ],
            (9, 945, 225, 45000, 0),
        ),
    ],
)
def test_a_session_has_its_true_events_and_tokens(world, agent, sample, events, counts):
    lay_out(world, agent, sample)

    assert story(world) == events
    assert tokens(world) == counts
    failure, edit = [event for event in world.events() if event.kind == "call"][:2]
    assert (failure.output, failure.error) == ("FAIL: total is wrong",) * 2
    assert edit.diff == "-a - b\n+a + b"
    (listed,) = world.json("sessions", "--agent", agent)
    shown = world.json("show", listed["id"])
    assert (listed["project"], listed["totals"]["unpriced_tokens"]) == (SHOP, 0)
    assert shown["resume"].startswith(f"cd {SHOP} && {agent} --")
    assert shown["resume"].endswith(listed["id"])
    (subagent,) = shown["subagents"]
    assert (subagent["report"], subagent["totals"]["requests"]) == ("Only total.", 1)
    assert listed["id"] in world.run("search", "total is wrong", "--json").stdout


@pytest.mark.parametrize(
    ("agent", "sample", "events"),
    [
        (
            "copilot",
            "background",
            [
                "prompt Alpha",
                "Bash sleep 40 stopped",
                "interrupt",
                "prompt Delta",
                "Bash sleep 3; echo late; exit 4 failed 4 background",
                "prompt Echo",
                "Agent Look ok background reported",
                "sub brief Foxtrot look",
            ],
        ),
        (
            "opencode",
            "typed",
            [
                *REFUSED,
                "prompt Echo sub",
                "prompt Golf ask",
                "AskUserQuestion ok",
                "feedback x",
                "prompt Hotel hook",
                "prompt Greet EXPANDED Bob",
                "prompt look at @a.py please",
                "shell echo mine; false ok",
                "compaction",
                "prompt India after",
            ],
        ),
        (
            "opencode",
            "typed-2",
            [
                *REFUSED,
                "Bash sleep 2; exit 4 failed 4 background",
                "prompt Echo sub",
                "Agent Look ok background reported",
                "sub brief Foxtrot look",
                "prompt Golf ask",
                "AskUserQuestion ok",
                "feedback x",
            ],
        ),
    ],
)
def test_interruptions_and_background_work_are_told_apart(world, agent, sample, events):
    lay_out(world, agent, sample)
    assert story(world)[: len(events)] == events


def test_what_gemini_rewinds_stays_and_what_a_compaction_copies_counts_once(world):
    lay_out(world, "gemini", "compaction")
    assert story(world) == [
        *REFUSED,
        *("Bash sleep 3; exit 4 ok background", "prompt Echo sub", "prompt Golf ask"),
        *("AskUserQuestion ok", "feedback y", "prompt Hotel hook", "Bash echo forbidden blocked"),
        *("slash /greet Bob", "prompt look at @a.py please", "shell echo mine; false failed 1"),
        *("compaction", "prompt India after"),
    ]
    assert {event.text for event in world.events() if event.kind == "reply"} == {"ok"}


@pytest.mark.parametrize("is_origin_gone", [False, True])
def test_a_fork_of_copilot_has_its_origins_history_only_if_that_is_gone(world, is_origin_gone):
    sessions = lay_out(world, "copilot", "fork").parents[1]
    if is_origin_gone:
        shutil.rmtree(next(sessions.glob("b2dc*")))

    prompts = {each["title"]: each["totals"]["prompts"] for each in world.json("sessions")}

    assert prompts == (
        {"My name (fork)": 9} if is_origin_gone else {"My name": 8, "My name (fork)": 1}
    )
    assert tokens(world) == (18, 1971, 531, 171000, 1710)
    assert {
        "prompt Bravo think queued",
        "Bash rm a.py ok approved",
        "Bash echo forbidden blocked",
        "slash /greet2 Bob",
        "shell echo mine; false failed 1",
        "compaction",
    } < set(story(world))


@pytest.mark.parametrize(
    ("agent", "sample"),
    [("copilot", "background"), ("copilot", "shop"), ("gemini", "compaction"), ("gemini", "shop")],
)
def test_a_log_that_is_read_as_it_grows_gives_the_same_record(world, monkeypatch, agent, sample):
    log = lay_out(world, agent, sample)
    whole, data = (story(world, without=()), tokens(world)), log.read_bytes()
    monkeypatch.setenv("COUNSEL_HOME", str(world.root / "second"))
    monkeypatch.setattr(reading, "SLICE_BYTES", 1)
    for length in range(0, len(data), len(data) // 7):
        log.write_bytes(data[:length])
        world.store().close()
    log.write_bytes(data)
    assert (story(world, without=()), tokens(world)) == whole


def test_an_older_copilot_gives_its_exit_codes_in_words_and_its_input_when_it_ends(world):
    log = lay_out(world, "copilot", "shop")
    lines, output = [], 0
    for record in map(json.loads, log.read_text().splitlines()):
        record["data"].pop("shellExecution", None)
        if record["type"] == "session.usage_record":
            output = record["data"]["usage"]["outputTokens"]
            continue
        if record["type"] == "assistant.message":
            record["data"]["outputTokens"] = output
        lines.append(json.dumps(record) + "\n")
    log.write_text("".join(lines[:-1]))
    assert tokens(world) == (8, 0, 196, 0, 0)
    log.write_text("".join([*lines, lines[-1]]))
    assert tokens(world) == (8, 836, 196, 36000, 360)
    assert story(world)[:5] == TYPED


def test_a_patch_is_a_write_for_each_file_and_a_search_that_finds_nothing_is_no_failure(world):
    log = lay_out(world, "copilot", "shop")
    patch = "*** Add File: a.py\n+a\n*** Update File: b.py\n@@\n-b\n+c\n*** End Patch"
    calls = [("apply_patch", patch, 0), ("bash", {"command": "grep x a.py"}, 1)]
    with log.open("a") as file:
        for tool, given, code in calls:
            data = {"toolCallId": tool, "toolName": tool, "arguments": given, "success": True}
            data["shellExecution"] = {"exitCode": code}
            for kind in ("tool.execution_start", "tool.execution_complete"):
                print(json.dumps({"type": kind, "data": data}), file=file)

    assert story(world)[-3:] == [
        "apply_patch a.py ok created",
        "apply_patch b.py ok",
        "Bash grep x a.py ok",
    ]
    assert (world.events()[-2].path, world.events()[-2].diff) == (f"{SHOP}/b.py", "-b\n+c")


def test_an_older_gemini_rewrites_one_document_and_names_its_folder_only_by_a_hash(world):
    log = lay_out(world, "gemini", "shop")
    session, file = as_document(log), log.with_suffix(".json")
    lines = log.read_text()
    for gone in (log, log.parents[1] / ".project_root", log.parents[3] / "projects.json"):
        gone.unlink()
    del session["messages"][0]  # which names the folder
    text = json.dumps(session, indent=2)

    file.write_text(text[: text.index(SECOND)])  # It is half written.
    assert story(world)[:4] == TYPED[:4]
    file.write_text(text.replace('"Fixed: the', "\0Fixed: the"))
    assert story(world)[-1] == "Write notes.md rejected created"
    file.write_text(text)
    whole = story(world, without=()), tokens(world)
    assert whole[1] == (9, 945, 225, 45000, 0)
    assert [session["project"] for session in world.json("sessions")] == [SHOP]
    log.write_text(lines)  # A newer version resumes it.
    assert (story(world, without=()), tokens(world)) == whole


@pytest.mark.parametrize(("agent", "sample"), [SHOPS[0], SHOPS[3]])
def test_a_damaged_line_loses_nothing_else(world, agent, sample):
    log = lay_out(world, agent, sample)
    log.write_text(log.read_text().replace('"Fixed: the check passes."', "}{", 1))
    assert story(world)[:5] == TYPED
    assert world.json("sync")["skipped_lines"] == 1


@pytest.mark.parametrize(("agent", "sample"), SHOPS)
def test_a_secret_is_stored_nowhere(world, agent, sample):
    texts = ("The check fails", "total is wrong", "a + b", "Only total", "sh check.sh", "Keep that")
    lay_out(world, agent, sample, {text: f"{text} {KEY} " for text in texts})
    assert sum("[redacted:" in event.text + event.output for event in world.events()) > 3
    assert KEY.encode() not in stored_bytes(world)


@pytest.mark.parametrize(("agent", "sample"), SHOPS)
def test_an_excluded_project_is_recorded_only_when_it_is_no_longer_excluded(world, agent, sample):
    lay_out(world, agent, sample)
    world.settings(f'exclude = ["{SHOP}"]')
    assert world.events() == []
    assert b"price.py" not in stored_bytes(world)
    world.settings("")
    assert story(world)[1:4] == FIXED


@pytest.mark.parametrize(("agent", "sample"), SHOPS)
def test_a_denied_file_is_withheld_and_no_other_vendor_judges_the_session(world, agent, sample):
    world.claude.mkdir()
    (world.claude / "settings.json").write_text('{"permissions": {"deny": ["Read(price.py)"]}}')
    lay_out(world, agent, sample)
    assert [event.diff for event in world.events() if event.tool == "Edit"] == [""]
    assert judgeable(world.store(), load_settings(), ["claude-code", "codex"]) == set()


@pytest.mark.parametrize(("agent", "sample"), SHOPS)
def test_a_pruned_session_is_not_recorded_again(world, agent, sample):
    log = lay_out(world, agent, sample)
    world.store()
    world.run("prune", "--agent", agent, "--force")
    log.touch()
    assert world.events() == []


@pytest.mark.parametrize(
    ("agent", "pattern"),
    [
        ("copilot", "shop/*/*/events.jsonl"),
        ("gemini", "shop/*/*/*/*.jsonl"),
        ("opencode", "*.json"),
    ],
)
def test_an_imported_log_is_known_by_its_content(world, agent, pattern):
    shutil.copy(next((SAMPLES / agent).glob(pattern)), file := world.root / "full.jsonl")
    assert world.json("import", file)["agent"] == agent
    assert story(world)[:5] == TYPED
    assert [session["project"] for session in world.json("sessions")] == [SHOP]


@pytest.mark.parametrize(("agent", "sample"), SHOPS)
def test_a_copy_of_an_agents_whole_folder_can_be_a_log_folder(world, agent, sample):
    log = lay_out(world, agent, sample)
    home = log.parent if agent == "opencode" else world.home / f".{agent}"
    copy = home.rename(world.root / "devbox")
    world.settings(f'log_folders = [{{ path = "{copy}", agent = "{agent}" }}]')
    assert story(world)[1:4] == FIXED
    assert world.json("sync")["skipped_lines"] == 0


def test_the_upkeep_commands_claim_nothing_about_these_agents(world):
    for agent, sample in (SHOPS[0], SHOPS[1], SHOPS[3]):
        lay_out(world, agent, sample)
    world.settings('judge = "off"')
    assert "3 sessions on record" in world.run("doctor").stdout
    before = {file: file.read_bytes() for file in world.home.rglob("*") if file.is_file()}
    world.run("uninstall", "--yes")
    assert {file: file.read_bytes() for file in world.home.rglob("*") if file.is_file()} == before
