"""What the judge is shown of a project, what it may look up, and what becomes of its answer."""

import json

import pytest

from counsel.core import clock
from tests.support.habits import bare_pytest, diagnosis, old_file
from tests.support.terminals import eventually

RULE = {"kind": "rule", "text": "The server is already running. Use it, and do not start another."}
KEY = "gh" + "p_" + "q7Xw2Lr9Tk4Zb8Nc1Vm6Hs3Jd5Fg0YaPuEiO"


def port_in_use(s):
    s.run("npm start", "> shop\n> node a.js\nError: listen EADDRINUSE :::3000\nNode.js v20", 1)
    return s.run("curl localhost:3000", "hello").reply("It was running already.")


def records(call):
    return [json.loads(line) for line in call["prompt"].split("\n")[1:]]


def tried(world, tool, **arguments):
    return world.run("judge", "call", tool, json.dumps(arguments)).stdout


def swept(world, *suggestions, **answer):
    world.judge({"answer": {"topics": [], "suggestions": suggestions} | answer})
    return world.json("sweep")["suggestions"]


def advice(remedy=RULE, words="EADDRINUSE", **fields):
    return diagnosis(words, remedy, **fields)["suggestions"][0]


@pytest.fixture
def shop(world, monkeypatch):
    """A repository with a setup, a secret and some source, in which one command keeps failing."""
    folder = world.repository("shop")
    settings = {
        "env": {"DB_PASS": "VALUE-OF-A-SETTING"},
        "permissions": {"deny": ["Read(./vault/**)", "Read(./.claude/commands/secret.md)"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make tidy"}]}]},
    }
    files = {
        "CLAUDE.md": "- Start the app with `npm start`.\n",
        "package.json": json.dumps({"scripts": {"start": "node a.js"}}),
        ".claude/settings.json": json.dumps(settings),
        ".claude/commands/ship.md": "Tag the release.\nThen tell the team.\n" * 9,
        ".claude/commands/secret.md": "DENIED-TEXT",
        ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n    - run: npm run lint\n",
        ".gitignore": "notes.md\n",
        "notes.md": "IGNORED-TEXT",
        "src/a.js": f"listen(3000)\nconst token = '{KEY}'\n",
        "vault/DENIED-NAME.js": "DENIED-TEXT",
    }
    for name, text in files.items():
        old_file(folder / name, text)
    old_file(world.home / "diary.md", "LINKED-TEXT")
    (folder / "src/diary.md").symlink_to(world.home / "diary.md")
    world.git(folder, "add", "src/a.js", "CLAUDE.md")
    world.git(folder, "commit", "-qm", "Listen on a fixed port")
    world.git(folder, "add", "-A")
    world.git(folder, "commit", "-qm", "DENIED-TEXT is in the vault")
    world.habit(port_in_use, project=folder)
    monkeypatch.chdir(folder)
    return folder


def test_a_case_has_whole_examples_and_comes_with_the_setup(world, shop):
    world.judge()
    world.run("sweep")
    (call,) = world.judge_calls()
    (case,) = [record for record in records(call) if "lead" in record]
    assert case["sessions"] == len(case["examples"]) == 3
    assert case["examples"][0]["call"] == "npm start → failed: Error: listen EADDRINUSE :::3000"
    assert case["examples"][0]["next"] == ["curl localhost:3000 → ok"]
    assert case["setup_mentions"] == ["CLAUDE.md:1: - Start the app with `npm start`."]
    for part in ("node a.js", "make tidy", "ship.md", "npm run lint", "language of CLAUDE.md"):
        assert part in call["prompt"]


def test_the_instructions_reach_the_judge_whole(world, shop):
    text = "".join(f"- Part {n} {'is long ' * 40}and ends here{n}.\n" for n in range(40))
    old_file(shop / "CLAUDE.md", text)
    payload = world.run("report", "--show-payload").stdout
    assert all(
        line in payload and line in tried(world, "read", path="CLAUDE.md")
        for line in text.split("\n")[:40:13]
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("read", {"path": ".claude/commands/ship.md"}, "Then tell the team."),
        ("read", {"path": "src/a.js", "lines": 1}, "go on with start=2]\nlisten(3000)"),
        ("grep", {"pattern": r"LISTEN\(\d+"}, "src/a.js:1: listen(3000)"),
        ("grep", {"pattern": "", "path": "src"}, "src/a.js"),
        ("log", {"path": "src/a.js", "patch": True}, "+listen(3000)"),
        ("query", {"sql": "SELECT count(*) FROM events WHERE error REGEXP 'addrinuse'"}, "\n3"),
        ("show", {"events": ["~EADDRINUSE"]}, "Node.js v20"),
        ("query", {"sql": "SELEC"}, "syntax error"),
        ("grep", {"pattern": "("}, "not valid"),
        ("read", {"file": "a"}, "do not fit"),
        ("shell", {}, "no such tool"),
    ],
)
def test_a_tool_is_answered_and_logged_for_the_person(world, shop, tool, arguments, expected):
    swept(world, calls=[[tool, arguments]])
    assert expected in world.tool_results()[0]
    assert expected in world.json("sweep", "--show-look-ups")[0]["answer"]


def test_no_tool_reaches_a_secret_or_what_is_ignored_denied_linked_or_outside(world, shop):
    old_file(world.home / ".ssh/id_rsa", "KEY-TEXT")
    names = ["notes.md", ".claude/commands/secret.md", "../.ssh/id_rsa", "vault/DENIED-NAME.js"]
    names += [
        "src/diary.md",
        ".claude/settings.json",
        ".git/config",
        "src/a.js",
        f"{world.home}/diary.md",
    ]
    said = [tried(world, "read", path=name) for name in names]
    said += [tried(world, "log", path=name, patch=True) for name in names]
    said += [tried(world, "grep", pattern=p) for p in ("", "TEXT|VALUE", "ghp_q7", "token")]
    said += [tried(world, "log"), world.run("sweep", "--show-payload").stdout]
    assert "fixed port" in said[-2]
    assert [p for p in ("-TEXT", "DENIED-NAME", "VALUE-OF", "q7Xw") if p in "".join(said)] == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT text FROM events",
        "SELECT * FROM main.events",
        "SELECT * FROM suggestions",
        "ATTACH '{state}/counsel.db' AS whole",
        "DELETE FROM events",
        "PRAGMA database_list",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n",
    ],
)
def test_a_query_sees_only_this_projects_visible_sessions(world, shop, monkeypatch, sql):
    monkeypatch.setattr("counsel.store.judge_copy.SECONDS", 0.2)
    world.save(world.session(project="/other").prompt("ELSEWHERE"))
    (unseen := world.session(project=shop)).model = "qwen3"
    world.save(unseen.prompt("ELSEWHERE").reply("ELSEWHERE"))
    said = tried(world, "query", sql=sql.format(state=world.state))
    assert "ELSEWHERE" not in said
    assert ("npm start" in said) == (sql.startswith("SELECT") and "events" in sql)
    assert "npm start" in said or "Refused" in said


def test_one_setting_keeps_the_judge_to_the_setup(world, shop):
    assert "files that git tracks" in (world.judge() or world.run("sweep").stderr)
    world.settings('judge_files = "setup"')
    said = [tried(world, "read", path="src/a.js"), tried(world, "grep", pattern="listen")]
    said += [tried(world, "log"), world.run("sweep", "--show-payload", "--days", 9).stdout]
    assert [words for words in ("listen(3000)", "fixed port") if words in "".join(said)] == []
    assert "npm start" in tried(world, "read", path="CLAUDE.md")


def test_the_judge_explains_a_lead_and_code_counts_it(world, shop):
    (found,) = swept(world, advice())
    assert (found["source"], found["sessions"]) == ("judged", 3)
    assert (found["remedy"]["kind"], found["remedy"]["text"]) == ("rule", RULE["text"])
    assert "3 times in 3 sessions" in world.tool_results("propose")[0]
    assert world.advice() == [found]


def test_a_card_counts_only_its_instances_and_then_what_is_plainly_the_same(world, shop):
    world.habit(port_in_use, range(4, 9), shop)
    some = "SELECT id FROM events WHERE error != '' ORDER BY id DESC LIMIT 5"
    assert [found["occurrences"] for found in swept(world, advice(sql=some))] == [5]
    world.habit(port_in_use, [0.5], shop)
    assert [found["occurrences"] for found in world.advice()] == [5]


def test_a_lead_that_was_taken_nearly_whole_goes_on_adding_to_its_card(world, shop, monkeypatch):
    swept(world, advice())
    monkeypatch.setenv("COUNSEL_NOW", clock.iso(clock.now() + 2 * clock.DAY))
    world.habit(port_in_use, [1], shop)
    assert [found["occurrences"] for found in world.advice()] == [4]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"remedy": {"kind": "rule", "text": "Run `npm run restart --fast`."}}, "never appears"),
        ({"quotes": [{"event": 1, "words": "it blew up"}]}, "does not have the words"),
        ({"quotes": [{"event": 2, "words": "curl"}]}, "not one of its instances"),
        ({"sql": "SELECT 1"}, "needs 3 sessions"),
        ({"events": [10**30]}, "no event has"),
        ({"closes": ["L1"]}, "no lead has"),
    ],
)
def test_a_refusal_goes_back_at_once_with_its_reason(world, shop, fields, reason):
    (found,) = swept(world, advice() | fields, advice())
    assert reason in world.tool_results("propose")[0]
    assert found["remedy"]["text"] == RULE["text"]


def test_a_fault_in_a_file_quotes_the_file_and_claims_no_turns(world, shop):
    repair = {"kind": "repair", "text": "Have `src/a.js` read its port from the environment."}
    quotes = [{"file": "src/a.js", "words": "listen(3000)"}]
    (found,) = swept(world, advice(repair, "no lead", quotes=quotes))
    assert 'src/a.js line 1: "listen(3000)"' in found["cause"]
    assert (found["occurrences"], found["cost"]["turns"], found["evidence"]) == (0, 0, [])
    assert "listen(3000)" in world.run("report").stdout
    (shop / "src/a.js").write_text("listen(port)")
    (shop / "CLAUDE.md").touch()
    assert world.advice() == []


def test_the_doubter_can_mend_a_proposal(world, shop):
    world.habit(port_in_use, [4], shop)
    verdict = {"title": "The port is taken.", "not_instances": [1]}
    (found,) = swept(world, advice(), verdict=verdict)
    assert (found["title"], found["sessions"]) == ("The port is taken.", 3)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"verdict": {"refuted": "It was cured."}}, "It was cured."),
        ({"verdict": {"owners": 3}}, "3 owners in ten"),
        ({"verdict": {"harm": "the agent's calls"}}, "to pay off"),
        ({"danger": "acts unasked"}, "not safe (acts unasked)"),
    ],
)
def test_what_is_refuted_small_or_unsafe_stays_a_lead_with_its_reason(world, shop, answer, reason):
    assert swept(world, advice(), **answer) == []
    (lead,) = world.json("report")["leads"]
    assert (reason in lead["reason"], lead["sessions"]) == (True, 3)
    assert "EADDRINUSE" in lead["about"] and "EADDRINUSE" in lead["evidence"][0]["quote"]
    assert reason in world.run("report", "--leads").stdout


def test_safety_is_asked_with_no_log_text_in_view_and_silence_is_no_pass(world, shop):
    silent = {"asks": "safety", "result": {"structured_output": {"remedies": []}}}
    world.judge(silent, {"answer": diagnosis("EADDRINUSE", RULE)})
    assert world.json("sweep", exit=1)["suggestions"] == []
    (asked,) = world.judge_calls("safety")
    assert records(asked) == [{"remedy": "S1"} | RULE]
    assert len(swept(world)) == 1
    assert len(world.judge_calls("investigator")) == 1


def test_the_judge_can_veto_what_code_proved(world):
    world.habit(bare_pytest)
    (proven,) = world.advice()
    assert swept(world) == []
    assert "uv run pytest" in world.judge_calls()[0]["prompt"].partition("code_suggests")[2]
    assert world.json("ledger", "show", proven["id"])["status"] == "withdrawn"


def test_a_lead_that_the_judge_passes_over_keeps_its_proof_and_is_not_sent_again(world):
    world.habit(bare_pytest)
    for _ in range(2):
        assert [found["source"] for found in swept(world, passes_over=True)] == ["proven"]
    assert len(world.judge_calls()) == 1


def test_a_judged_suggestion_takes_the_place_and_the_id_of_the_proven_one(world):
    world.habit(bare_pytest)
    (proven,) = world.advice()
    rule = {"kind": "rule", "text": "Run every test through `uv run pytest`."}
    (found,) = swept(world, advice(rule, "not found"))
    assert (found["id"], found["source"]) == (proven["id"], "judged")


def test_two_leads_with_one_cause_become_one_suggestion(world):
    world.habit(port_in_use)
    world.habit(lambda s: s.run("npm run dev", "Error: a server is running already", 1), (4, 5, 6))
    assert [found["sessions"] for found in swept(world, advice(words="running already"))] == [6]


def test_the_judge_hears_what_was_dismissed_and_why(world):
    world.habit(bare_pytest)
    world.run("ledger", "dismiss", world.advice()[0]["id"], "--reason", "I like it so")
    assert swept(world, advice(words="not found")) == []
    assert '"their_reason":"I like it so"' in world.judge_calls()[0]["prompt"]
    assert "already dismissed" in world.tool_results("propose")[0]


def test_a_leaked_key_cannot_be_talked_away(world):
    world.habit(lambda s: port_in_use(s).read(".env", f"1\tGITHUB_TOKEN={KEY}"))
    drops = [{"ids": [f"S{n}" for n in range(9)], "reason": "It is fine."}]
    (found,) = swept(world, calls=[["drop", {"drops": drops}]])
    assert "github-token" in found["title"]
    assert world.judge_calls()


def test_advice_is_written_in_the_language_that_is_set(world, shop):
    world.settings('language = "Portuguese"')
    assert '"write_in":"Portuguese"' in world.run("report", "--show-payload").stdout


def test_trying_a_tool_keeps_nothing(world, shop):
    lead = next(
        r["lead"]
        for r in map(json.loads, world.run("report", "--show-payload").stdout.split("\n")[-3:-1])
        if "lead" in r
    )
    assert "Call `next`" in tried(world, "drop", drops=[{"ids": [lead], "reason": "No."}])
    assert len(swept(world, advice())) == 1


def test_a_person_can_play_the_judge_with_one_command(world, shop):
    def play(*words):
        process = world.spawn(
            "judge", "play", *(w if isinstance(w, str) else json.dumps(w) for w in words)
        )
        return process.communicate()[0]

    assert "Waiting for the investigator" in play()
    brief = play("investigator")
    (lead,) = (
        r
        for r in map(json.loads, brief.partition("instruction.\n")[2].split("\n")[:-2])
        if "lead" in r
    )
    events = [example["id"] for example in lead["examples"]]
    said = {"title": "The port is taken.", "why": "It runs already.", "remedy": RULE}
    cited = {
        "closes": [lead["lead"]],
        "events": events,
        "quotes": [{"event": events[0], "words": "EADDRINUSE"}],
    }
    assert "goes to the doubter" in play("investigator", "propose", said | cited)
    assert "stands" in play("doubter", "verdict", {"id": "S1", "harm": "broken work", "owners": 8})
    play("safety", "answer", {"remedies": [{"remedy": "S1", "effect": "None.", "danger": "none"}]})
    for role in ("investigator", "doubter"):
        while "over" not in play(role, "done"):
            pass
    assert "#1 The port is taken." in play()


def test_a_sweep_thinks_again_about_what_a_report_dropped_and_only_once(world, shop):
    world.judge()
    for command in ("report", "report", "sweep", "sweep", "report"):
        world.run(command)
    assert ["EADDRINUSE" in call["prompt"] for call in world.judge_calls()] == [True, True]


@pytest.mark.parametrize("how", ["exclude", "deny", "prune"])
def test_a_judge_is_stopped_when_what_it_may_see_changes(world, shop, how):
    calls = [("read", {"path": "src/a.js"}), ("query", {"sql": "SELECT text FROM events"})]
    world.judge({"answer": {"topics": [], "calls": calls}, "sleep": 2})
    sweep = world.spawn("sweep")
    eventually(world.judge_calls)
    if how == "exclude":
        world.settings(f"exclude = ['{shop}/src']")
    elif how == "deny":
        old_file(shop / ".claude/settings.json", '{"permissions": {"deny": ["Read(./src/**)"]}}')
    else:
        world.run("prune", "--project", shop, "--force")
    assert "what it may see has changed" in sweep.communicate()[1]
    assert (sweep.returncode, world.tool_results()) == (1, [])


def test_a_later_deny_rule_clears_what_the_judge_read_and_quoted(world, shop):
    repair = {"kind": "repair", "text": "Have `src/a.js` read its port from the environment."}
    quoting = advice(repair, "no lead", quotes=[{"file": "src/a.js", "words": "listen(3000)"}])
    assert swept(world, quoting, calls=[("read", {"path": "src/a.js"})])
    old_file(shop / ".claude/settings.json", '{"permissions": {"deny": ["Read(./src/**)"]}}')
    assert swept(world) == []
    assert not any(b"listen(3000)" in file.read_bytes() for file in world.state.glob("*.db*"))


@pytest.mark.parametrize("name", ["pkg/.claude/settings.json", ".cursor/mcp.json", "notes.md"])
def test_settings_and_ignored_files_are_not_read_even_if_they_are_tracked(world, shop, name):
    old_file(shop / name, '{"env": {"A": "PRIVATE-TEXT"}}')
    world.git(shop, "add", "-f", name)
    said = tried(world, "grep", pattern="PRIVATE") + tried(world, "read", path=name)
    assert "PRIVATE" not in said


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Example:\n\n    @.env\n", "Example:\n\n    ", "For instance see:\n\n"),
        ("<!-- old notes\n@.env\n-->\n", "<!-- old notes", "Some older remarks"),
        ("See a@.env here.\n", "See a", "Look at "),
    ],
)
def test_an_edit_may_not_wake_an_import(world, shop, text, old, new):
    old_file(shop / "CLAUDE.md", text)
    edit = {"kind": "edit", "edits": [{"file": "CLAUDE.md", "old": old, "new": new}]}
    assert swept(world, advice(edit)) == []
    assert "would act on @.env" in world.tool_results("propose")[0]


def test_the_safety_check_sees_the_heading_above_an_edit(world, shop):
    items = "".join(f"- Rename module {n}, or one of its exported helpers\n" for n in range(9))
    old_file(shop / "CLAUDE.md", f"# Shop\n\n## Jamais\n\n{items}- Pousser sur main\n")
    edits = [{"file": "CLAUDE.md", "old": "- Pousser sur main\n", "new": ""}]
    swept(world, advice({"kind": "edit", "edits": edits}))
    assert "Jamais" in world.judge_calls("safety")[0]["prompt"]


def test_a_title_has_no_count_of_the_judges_in_any_language(world, shop):
    assert swept(world, advice(title="Le serveur a échoué 99 fois.")) == []
    assert "the number 99" in world.tool_results("propose")[0]


def test_an_investigator_that_stops_early_still_waits_for_the_reading(world, shop):
    world.habit(lambda session: session.prompt("please rebase on main and rerun"), project=shop)
    world.judge({"asks": "reader", "sleep": 1}, {"result": {}})
    world.run("sweep")
    sent = len(world.judge_calls())
    world.run("sweep")
    assert len(world.judge_calls()) == sent
