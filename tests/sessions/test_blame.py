"""`counsel blame`."""

import pytest

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.mcp import daily
from counsel.mcp.access import Access
from tests.support.rollouts import Rollout

SHA = "a1b2c3d4e5f60718293a4b5c6d7e8f9012345678"
MADE = f"[main {SHA[:7]}] Round the totals\n 1 file changed"
LINE = "total = round(sum(prices), 2)  # to the cent"


def blamed(world, *args):
    return [(item["session"], item["prompt"]) for item in world.json("blame", *args)]


@pytest.fixture
def shop(world, monkeypatch):
    world.project = world.repository("shop", files=["src/cart.py"])
    monkeypatch.chdir(world.project)
    return world.project


def commit(world, monkeypatch, at, subject):
    monkeypatch.setenv("GIT_AUTHOR_DATE", clock.iso(at))
    world.git(world.project, "add", ".")
    world.git(world.project, "commit", "-q", "--allow-empty", "-m", subject)
    return world.git(world.project, "rev-parse", "HEAD")


def test_a_file_is_blamed_on_those_that_changed_it_in_any_checkout(world, shop, monkeypatch):
    world.git(shop, "worktree", "add", "-q", tree := world.home / "tree")
    world.save(
        world.session(5, name="editor").prompt("round it").edit("src/cart.py").prompt("thanks"),
        world.session(4, tree, name="tree").prompt("sed").run("sed -i s/a/b/ src/cart.py"),
        world.session(3, name="reader").prompt("look").read("src/cart.py").run("cat src/cart.py"),
        world.session(2, name="namesake").prompt("a").edit("old/src/cart.py").edit("src/a_cart.py"),
        world.session(2, world.repository("blog"), name="other").prompt("a").edit("src/cart.py"),
        world.session(1).call("Edit", {"file_path": f"{shop}/src/cart.py"}, "no", failed=True),
    )
    expected = [("tree", "sed"), ("editor", "round it")]
    assert blamed(world, "src/cart.py") == blamed(world, tree / "src/cart.py") == expected
    monkeypatch.chdir(shop / "src")
    assert blamed(world, "./cart.py") == expected
    monkeypatch.chdir(world.home)
    assert blamed(world, "src/cart.py", "--project", "shop") == expected


@pytest.mark.parametrize("given", [SHA[:4], SHA[:7].upper(), SHA[:12], SHA])
def test_a_commit_is_blamed_on_its_maker_at_any_length(world, given):
    noise = "checked a file\n" * 400
    maker = world.session(3, name="maker").prompt("round the totals to the cent").prompt("commit")
    world.save(maker.run("git commit -am 'Round the totals'", f"{noise}{MADE}\n{noise}"))
    world.save(world.session(2).run("git log --oneline", f"{SHA[:7]} Round the totals"))
    world.save(world.session(4).run("grep 'git commit' old.log", MADE))
    (item,) = world.json("blame", given)
    assert (item["session"], item["prompt"]) == ("maker", "commit")
    assert item["earlier_prompt"] == "round the totals to the cent"


def test_a_hash_that_only_the_clients_copy_of_the_output_has_is_found(world):
    result = {"toolUseResult": {"stdout": MADE}}
    world.save(world.session(name="maker").prompt("go").run("git commit -m x", "ok", **result))
    assert blamed(world, SHA) == [("maker", "go")]


def test_a_quiet_commit_is_found_through_a_later_listing(world):
    rollout = (
        Rollout(world, 2).prompt("go").run("git commit -q -F - <<'EOF'\nRound it\n\nWhy.\nEOF")
    )
    rollout.save()
    world.save(world.session().run("git log --oneline", f"{SHA[:8]} Round it\nfedcba98 Older"))
    assert (blamed(world, SHA), blamed(world, "fedcba98")) == ([(rollout.id, "go")], [])


def test_a_rebased_commit_is_found_by_its_subject_and_time(world, shop, monkeypatch):
    world.save(world.session(5).prompt("earlier").run("git commit -m 'Round the totals'", MADE))
    maker = world.session(2, name="maker").prompt("go")
    world.save(maker.run("git commit -m 'Round the totals'", MADE.replace("a1", "b2")))
    sha = commit(world, monkeypatch, maker.at - 2000, "Round the totals")
    assert blamed(world, sha[:9]) == blamed(world, "HEAD") == [("maker", "go")]


def test_a_line_and_a_persons_own_commit_are_blamed_on_who_wrote_them(world, shop, monkeypatch):
    world.save(world.session(3, name="writer").prompt("round").edit("src/cart.py", f"  {LINE}"))
    world.save(world.session(2, name="later").prompt("tidy").edit("src/cart.py", "import decimal"))
    (shop / "src/cart.py").write_bytes(f"\ufeff# by a person\r\n    {LINE}\r\n".encode())
    assert blamed(world, "src/cart.py:2") == [("writer", "round")]
    assert blamed(world, "src/cart.py:1") == []
    (item,) = world.json("blame", commit(world, monkeypatch, clock.now(), "Mine"))
    assert item["session"] == "writer" and item["did"].startswith("wrote lines of")


def test_a_merge_is_blamed_on_who_opened_its_pull_request(world, shop, monkeypatch):
    opener = world.session(name="opener").prompt("open it")
    world.save(opener.run("gh pr create --fill", "https://github.com/ann/shop/pull/12"))
    assert blamed(world, commit(world, monkeypatch, clock.now(), "Round (#2)")) == []
    assert blamed(world, commit(world, monkeypatch, clock.now(), "A (#12)")) == [
        ("opener", "open it")
    ]


def test_bad_targets_are_named(world, shop):
    world.save(world.session().run("git commit -m a", MADE + "\n[main a1b2fff] Another"))
    assert "More than one commit" in world.run("blame", "a1b2", exit=1).stderr
    assert "has no line 9" in world.run("blame", "src/cart.py:9", exit=1).stderr
    assert "is a folder" in world.run("blame", "src", exit=1).stderr
    assert "No recorded session" in world.run("blame", "--", "--output=x").stderr
    assert not (shop / "x").exists()


def test_an_agent_learns_nothing_of_another_project(world, shop):
    blog = world.repository("blog", files=["a.py"])
    world.save(world.session(project=blog).prompt("secret").edit("a.py").run("git commit", MADE))
    world.save(world.session().prompt("round").edit("src/cart.py"))
    access = Access(load_settings(), str(shop), str(shop))
    with access.store() as db:
        assert daily.blame(db, access, "src/cart.py")["sessions"][0]["prompt"] == "round"
        assert daily.blame(db, access, SHA) == {"sessions": []}
        assert "secret" not in daily.standup(db, access, days=5)["text"]
        with pytest.raises(CounselError, match="outside this project"):
            daily.blame(db, access, "../home/blog/a.py:1")
