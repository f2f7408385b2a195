"""What the judge is shown of a project, what it may look up, and what becomes of its answer."""

import json

import pytest

from tests.support.habits import bare_pytest, diagnosis, mock_complaints, old_file, pattern

RULE = {"kind": "rule", "text": "The server is already running. Use it, and do not start another."}


def port_in_use(s):
    s.run("npm start", "> shop\n> node a.js\nError: listen EADDRINUSE :::3000\nNode.js v20", 1)
    return s.run("curl localhost:3000", "hello").reply("It was running already.")


def records(call):
    return [json.loads(line) for line in call["prompt"].split("\n")[1:]]


def looked_up(world, kind, about):
    asked = {"suggestions": [], "look_up": [{"kind": kind, "about": about}]}
    world.judge({"asks": "diagnosis", "answer": asked})
    world.run("sweep")
    (found,) = [r["found"] for r in records(world.judge_calls()[-1]) if "looked_up" in r]
    return found


@pytest.fixture
def shop(world):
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
        "src/a.js": "SOURCE-TEXT",
        "vault/DENIED-NAME.js": "",
    }
    for name, text in files.items():
        old_file(folder / name, text)
    world.git(folder, "add", "-A")
    world.commit(folder)
    world.habit(port_in_use, project=folder)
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


@pytest.mark.parametrize(
    ("kind", "about", "expected"),
    [
        ("file", ".claude/commands/ship.md", "Then tell the team."),
        ("path", "src/*.js", "src/a.js"),
        ("count", "npm start", '"failed": 3'),
        ("search", "running already", '"sessions": 3'),
        ("around", "~EADDRINUSE", "Node.js v20"),
    ],
)
def test_a_look_up_is_answered_and_logged(world, shop, kind, about, expected):
    assert expected in json.dumps(looked_up(world, kind, about))
    (logged,) = world.json("sweep", "--show-look-ups")
    assert expected in json.dumps(logged["answer"])


def test_no_look_up_reaches_source_or_what_is_ignored_or_denied(world, shop):
    old_file(world.home / ".ssh/id_rsa", "KEY-TEXT")
    names = ["src/a.js", "notes.md", ".claude/commands/secret.md", "../.ssh/id_rsa"]
    asked = [{"kind": "file", "about": name} for name in [*names, ".claude/settings.json"]]
    asked.append({"kind": "path", "about": "*"})
    world.judge({"answer": {"suggestions": [], "look_up": asked}})
    world.run("sweep")
    sent = "".join(call["prompt"] for call in world.judge_calls())
    assert '"looked_up":"path *"' in sent
    assert len(world.judge_calls()) == 3
    assert [part for part in ("-TEXT", "DENIED-NAME", "VALUE-OF") if part in sent] == []


def test_the_judge_explains_a_lead_and_code_counts_it(world, shop):
    world.judge({"answer": diagnosis("EADDRINUSE", RULE)})
    (found,) = world.json("sweep")["suggestions"]
    assert (found["source"], found["sessions"]) == ("judged", 3)
    assert (found["remedy"]["kind"], found["remedy"]["text"]) == ("rule", RULE["text"])
    assert world.advice() == [found]


def test_what_code_refuses_goes_back_with_the_reason_to_be_mended(world, shop):
    invented = {"kind": "rule", "text": "Run `npm run restart --fast` first."}
    world.judge(
        {"asks": "diagnosis", "answer": diagnosis("EADDRINUSE", invented)},
        {"when": "never appears in these logs", "answer": diagnosis("EADDRINUSE", RULE)},
    )
    assert [found["remedy"]["text"] for found in world.json("sweep")["suggestions"]] == [
        RULE["text"]
    ]


def test_the_judge_can_veto_what_code_proved(world):
    world.habit(bare_pytest)
    (proven,) = world.advice()
    world.judge({"answer": {"suggestions": [], "drop": [{"id": "~uv run pytest"}]}})
    assert world.json("sweep")["suggestions"] == []
    assert world.json("ledger", "show", proven["id"])["status"] == "withdrawn"


def test_a_judged_suggestion_takes_the_place_and_the_id_of_the_proven_one(world):
    world.habit(bare_pytest)
    (proven,) = world.advice()
    rule = {"kind": "rule", "text": "Run every test through `uv run pytest`."}
    world.judge({"answer": diagnosis("not found", rule)})
    (found,) = world.json("sweep")["suggestions"]
    assert (found["id"], found["source"]) == (proven["id"], "judged")


def test_two_leads_with_one_cause_become_one_suggestion(world):
    world.habit(port_in_use)
    world.habit(lambda s: s.prompt("it is running already"), (4, 5, 6))
    world.judge({"asks": "diagnosis", "answer": diagnosis("running already", RULE)})
    assert [found["sessions"] for found in world.json("sweep")["suggestions"]] == [6]


def test_the_last_pass_sees_every_candidate_and_what_was_dismissed(world):
    world.habit(bare_pytest)
    world.run("ledger", "dismiss", world.advice()[0]["id"], "--reason", "I like it so")
    mock_complaints(world)
    world.judge({"answer": pattern("why mock")})
    world.run("sweep")
    (last,) = world.judge_calls("last pass")
    assert [r["their_reason"] for r in records(last) if "decided" in r] == ["I like it so"]
    assert any("not to mock" in r["title"] for r in records(last) if "current" in r)


def test_a_leaked_key_cannot_be_talked_away(world):
    key = "gh" + "p_" + "q7Xw2Lr9Tk4Zb8Nc1Vm6Hs3Jd5Fg0YaPuEiO"
    world.habit(lambda s: port_in_use(s).read(".env", f"1\tGITHUB_TOKEN={key}"))
    world.judge({"answer": {"suggestions": [], "drop": [{"id": f"S{n}"} for n in range(9)]}})
    (found,) = world.json("sweep")["suggestions"]
    assert "github-token" in found["title"]
    assert world.judge_calls()
