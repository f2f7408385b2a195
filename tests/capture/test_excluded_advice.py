"""What the counselor made of a session goes when that session is excluded or pruned."""

import json

import pytest

from tests.support.habits import accepted, bare_pytest, diagnosis, files_in, old_file


def zebra(session):
    session.run("zebrafish -x", "bash: zebrafish: command not found", 127)
    return session.run("uv run zebrafish -x", "ok")


def exclude(world, *folders):
    world.settings(f"exclude = {list(map(str, folders))}")
    world.run("sync")


def is_kept(world, word=b"zebrafish"):
    return any(word in data for data in files_in(world.state).values() if data)


@pytest.mark.parametrize("decision", ["accept", "dismiss"])
def test_a_decision_is_hidden_with_its_project_and_returns_with_it(world, decision):
    world.habit(zebra)
    before = world.json("ledger", decision, world.advice()[0]["id"])
    exclude(world, world.project)
    assert not is_kept(world) and world.json("lessons") == []
    assert "excluded or pruned" in world.run("ledger", "show", before["id"]).stdout
    exclude(world)
    assert world.advice() == []
    (after,) = world.json("ledger")
    for name in ("id", "status", "title", "remedy", "evidence"):
        assert after[name] == before[name]


def test_erasing_what_is_excluded_erases_its_advice(world):
    accepted(world, zebra)
    exclude(world, world.project)
    world.run("prune", "--excluded", "--force")
    assert not list((world.state / "excluded").iterdir())


def test_advice_that_other_sessions_bear_out_loses_only_the_quote(world):
    world.habit(bare_pytest)
    private = world.session(4, world.project / "deal")
    private.run("pytest zebrafish", "bash: pytest: command not found", 127)
    world.save(private.run("uv run pytest zebrafish", "4 passed"))
    world.run("ledger", "accept", world.advice()[0]["id"])
    assert "zebrafish" in json.dumps(world.json("ledger"))
    exclude(world, world.project / "deal")
    (item,) = world.json("ledger")
    assert (item["status"], len(item["evidence"]), is_kept(world)) == ("accepted", 3, False)


def test_a_fix_can_still_be_undone_after_its_project_is_pruned(world):
    number = accepted(world, zebra)
    before = files_in(world.project)
    world.run("do", number, input="y\n")
    assert files_in(world.project) != before
    world.run("prune", "--project", ".", "--force")
    assert "zebrafish" not in world.run("ledger", "show", number, "--json").stdout
    world.run("do", number, "--undo", input="y\n")
    assert not any(b"zebrafish" in data for data in files_in(world.project).values() if data)


@pytest.mark.parametrize("how", ["exclude", "prune"])
def test_what_the_judge_quoted_goes_even_where_it_cited_other_sessions(world, how):
    world.habit(lambda session: session.run("make", "fatal: the cache is locked", 2))
    (deal := world.project / "deal").mkdir()
    world.save(world.session(2, deal).prompt("the zebrafish merger is off"))
    answer = diagnosis(
        "is locked", {"kind": "repair", "text": "Have `make` unlock it for zebrafish."}
    )
    world.judge({"answer": answer | {"calls": [("query", {"sql": "SELECT text FROM events"})]}})
    assert "zebrafish" in json.dumps(world.json("sweep")["suggestions"])
    assert "merger" in world.run("sweep", "--show-look-ups", "--json").stdout
    if how == "exclude":
        exclude(world, deal)
    else:
        world.run("prune", "--project", deal, "--force")
    assert not is_kept(world)
    payload = world.run("sweep", "--show-payload").stdout
    assert "is locked" in payload and "zebrafish" not in payload


def test_no_setup_file_of_an_excluded_folder_is_sent_or_quoted(world):
    shop = world.repository("shop", files=["src/a.py", "deal/zebrafish.py"])
    rules = "- Never run `zebrafish deploy`.\n- Read `src/zebrafish.md` first.\n"
    for name in ("deal/CLAUDE.md", "deal/.claude/commands/zebrafish.md", "../acme/notes.md"):
        old_file(shop / name, rules)
    old_file(shop / "deal/package.json", '{"scripts": {"zebrafish": "make"}}')
    old_file(shop / "CLAUDE.md", "- Mind the aardvark.\n@../acme/notes.md\n@deal/CLAUDE.md\n")
    world.git(shop, "add", ".")
    world.commit(shop)
    exclude(world, shop / "deal", world.home / "acme")
    world.habit(lambda session: session.run("make", "fatal: the cache is locked", 2), project=shop)
    payload = world.run("sweep", "--show-payload").stdout
    assert "aardvark" in payload and "zebrafish" not in payload
    calls = [("read", {"path": "deal/CLAUDE.md"}), ("read", {"path": "deal"}), ("log", {})]
    calls += [("grep", {"pattern": "deploy"}), ("grep", {"pattern": ""})]
    world.judge({"answer": {"topics": [], "calls": calls}})
    world.run("sweep")
    assert "src/a.py" in json.dumps(world.tool_results("grep"))
    assert "zebrafish" not in json.dumps(world.tool_results())
    assert "zebrafish" not in json.dumps([call["prompt"] for call in world.judge_calls()])
    assert not is_kept(world)


@pytest.mark.parametrize("command", ["lessons", "ledger", "state"])
def test_a_command_that_reads_no_log_still_keeps_to_a_new_exclusion(world, command):
    accepted(world, zebra)
    world.settings(f"exclude = ['{world.project}']")
    assert "zebrafish" not in world.run(command).stdout and not is_kept(world)


def test_an_excluded_file_that_is_imported_gives_no_advice(world):
    old_file(world.project / "CLAUDE.md", "@deal/CLAUDE.md\n")
    old_file(world.project / "deal/CLAUDE.md", "- Never run `git stash` or `zebrafish`.\n")
    world.habit(lambda session: session.run("git stash"))
    assert "zebrafish" in json.dumps(world.advice())
    exclude(world, world.project / "deal")
    assert world.advice() == [] and not is_kept(world)


def test_the_rules_of_an_excluded_project_leave_the_store(world):
    old_file(world.project / "CLAUDE.md", "- Never run `git stash` or `zebrafish`.\n")
    old_file(world.project / "AGENTS.md", "- Never run `zebrafish deploy`.\n")
    world.habit(lambda session: session.run("git stash"))
    assert "zebrafish" in json.dumps(world.advice())
    exclude(world, world.project)
    assert not is_kept(world) and not is_kept(world, b"stash")
