"""A month from the first report to the team's merge. Every surface agrees at each stage."""

import json
import os
import re
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from counsel.cli.demo.month import BRANCH, Month
from counsel.cli.demo.playing import invented_month
from counsel.cli.slash import answer
from counsel.core.paths import state_dir
from counsel.core.settings import load_settings
from counsel.mcp import advice as over_mcp
from counsel.mcp.access import Access
from counsel.pet import store_tasks
from counsel.store.connection import open_store
from tests.support.judge_hosts import hosted
from tests.support.replays import always
from tests.support.served import api_server

# After each stage, for the rule that is ignored: its status, remedy, fix, verdict and next step.
RULE = {
    "report": ("pending", "rule", "not applied", None, "counsel do N"),
    "trial": ("pending", "rule", "not applied", None, "counsel do N"),
    "fix": ("accepted", "rule", "applied", "too early", ""),
    "lapse": ("lapsed", "rule", "applied", "lapsed", "counsel do N --stronger"),
    "stronger": ("accepted", "guard", "applied", "too early", ""),
    "adoption": ("adopted", "guard", "applied", "adopted", ""),
    "share": ("adopted", "guard", "applied", "adopted", ""),
    "merge": ("adopted", "guard", "applied", "adopted", ""),
}
MOODS = {"lapse": "concerned", "adoption": "proud"}


@contextmanager
def invented(world, _):
    with invented_month() as month:
        yield month, ("npm run test", "npm run test:db")


@contextmanager
def practice(world, request):
    world.lay_out_history(request.getfixturevalue("histories") / "code-insights")
    os.environ["COUNSEL_JUDGE"] = "off"
    wrong, right = "gh pr diff 7 --stat", "gh pr diff 7 --name-only"
    habit, routine = (wrong, "unknown flag: --stat", right), ("gh pr view 7", "gh pr checks 7")
    yield Month(Path.cwd(), (2,), 2, 2, habit, routine), (wrong, right)


def flat(text):
    return "".join(text.split())


class Surfaces:
    def __init__(self, world, month, client):
        self.world, self.project, self.client = world, str(month.project), client

    def mood(self):
        """Asked before anything that counts as having looked."""
        state, pet = self.world.json("state"), store_tasks.look(open_store(), ()).state
        access = Access(load_settings(), self.project)
        assert self.client.get("/v1/state").json().items() >= state.items()
        assert pet._asdict() == state
        assert self.world.run("state", "--line").stdout == f"counsel: {pet.line}\n"
        assert over_mcp.status(open_store(), access)["pending_suggestions"] == state["pending"]
        return state["mood"]

    def item(self, number):
        """Its JSON, its row in the results and its next step, once all agree on them."""
        world, db = self.world, open_store()
        rows = {row["id"]: row for row in world.json("results")["fixes"]}
        item = world.json("ledger", "show", number)
        card = self.client.get(f"/v1/suggestions/{number}").json()
        assert card.items() >= item.items()
        served = self.client.get("/v1/results").json()["items"]
        assert [{name: row[name] for name in rows[row["id"]]} for row in served] == [*rows.values()]
        (pet,) = (each for each in store_tasks.look(db, [number]).items if each.id == number)
        assert item.items() >= json.loads(json.dumps(pet.as_json())).items()
        told = over_mcp.suggestion(db, Access(load_settings(), self.project), number)
        assert (told["status"], told["fix"]) == (item["status"], item["fix"])
        words = card["words"]
        assert (told["remedy"], told.get("trial")) == (item["remedy"]["text"], words["trial"])
        payload = {"command_name": "counsel", "command_args": str(number), "cwd": self.project}
        terminal, slash = world.run("ledger", "show", number).stdout, answer(payload)["reason"]
        said = [item["title"], words["trial"], words["in_force"], words["try"]]
        for each in filter(None, [*said, *(words["verdict"] or ())]):
            assert flat(each) in flat(terminal) and flat(each) in flat(slash), each
        assert words["command"] in terminal
        assert (f"/counsel apply {number}" in slash) == words["command"].startswith("counsel do")
        if row := rows.get(number):
            assert (row["fix"], row["trial"]) == (item["fix"], item["trial"])
            assert (row["next"] or "", row["after"]) == (words["command"], item["verdict"]["after"])
        assert item["warning"] is None
        return item, row or {}, words["command"].partition("  or  ")[0]


@pytest.mark.timeout(300)
@pytest.mark.parametrize("history", [invented, practice])
def test_every_surface_agrees_at_each_stage(world, request, history):
    rows = {}
    with history(world, request) as (month, (wrong, right)), api_server() as api:
        surfaces, number = Surfaces(world, month, api.client("read")), month.ignored
        for stage in month.lived():
            typed = {"input": "y\n" * len(month.taken)}
            if stage.name == "trial":
                fix = world.json("ledger", "show", month.tried)["remedy"]["text"].splitlines()[-1]
                obeys = always("claude", right, has=fix.removeprefix("+ ")[:30])
                with hosted(world, "claude", obeys, always("claude", wrong)):
                    said = world.run(*stage.command.split(), **typed).stdout
                assert "It helps in these moments." in said
            else:
                said = world.run(*stage.command.split(), **typed).stdout
            mood = surfaces.mood()
            assert mood == MOODS.get(stage.name, mood)
            assert (mood == "concerned") == (stage.name == "lapse")
            seen = {each: surfaces.item(each) for each in month.taken}
            item, rows[stage.name], step = seen[number]
            state = (item["status"], item["remedy"]["kind"], item["fix"])
            state += (rows[stage.name].get("verdict"), step.replace(str(number), "N"))
            assert state == RULE[stage.name], stage
            assert ("New verdict" in said) == (stage.name in MOODS)
            if stage.name in ("trial", "fix", "lapse"):
                assert seen[month.tried][0]["trial"]["verdict"] == "helps"
            if stage.name == "share":
                assert said.count("adopted, since") == len(month.taken) and "Helps: wrong" in said
        assert {item["status"] for item, *_ in seen.values()} == {"adopted"}
        assert not list(state_dir().glob("guards/*"))
        assert world.git(month.project, "status", "--porcelain") == ""
    before, after = rows["share"], rows["merge"]
    assert (after["since"], after["before"]) == (before["since"], before["before"])
    assert after["context_tokens"] == before["context_tokens"] > 0
    assert after["saved"]["calls"] >= before["saved"]["calls"]
    assert after["basis"]["expected"] > before["basis"]["expected"] > 0
    assert after["basis"]["days_out"] == 0


def test_the_demo_shows_the_month_and_touches_nothing_of_the_users(world, monkeypatch):
    world.judge()
    monkeypatch.setenv("COUNSEL_EXECUTION", "off")
    monkeypatch.setenv("GIT_DIR", str(world.root / "theirs"))
    environment, files = dict(os.environ), sorted(world.root.rglob("*"))
    said = world.run("results", "--demo").stdout
    assert said.startswith("DEMO: an invented month") and "3 fixes: 3 adopted" in said
    assert world.json("results", "--demo")["demo"] is True
    assert (dict(os.environ), sorted(world.root.rglob("*"))) == (environment, files)
    assert (Path.cwd(), world.judge_calls()) == (world.project, [])


def test_the_readmes_quick_start_applies_and_shares_three_fixes_within_ten_commands(world):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    block = re.search(r"## Quick start.*?```sh\n(.*?)```", readme, re.DOTALL)[1]
    commands = [shlex.split(line, comments=True) for line in block.splitlines()]
    assert len(commands) <= 10
    with invented_month() as month:
        world.git(world.root, "init", "-q", "--bare", "origin")
        world.git(month.project, "remote", "add", "origin", world.root / "origin")
        for program, *words in commands:
            if program == "git":
                world.git(month.project, *words)
            elif program == "counsel" and words[0] != "try":  # That one needs a client.
                said = world.run(*words[: [*words, ">"].index(">")], input="y\n" * 3).stdout
                assert "3 fixes for our coding agents" in said or words[0] != "share"
    assert world.git(world.root / "origin", "rev-list", "--count", BRANCH) == "4"
