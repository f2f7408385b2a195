"""One repository is one project, and two are never one."""

import shutil

import pytest

from counsel.capture.projects.lookup import project_at
from counsel.core.projects import project_of, remote_of, root_of
from counsel.core.remotes import normalised
from counsel.store import derived, record
from tests.support.rollouts import Rollout

SHOP = "git@github.com:ann/shop.git"
FILES = ["cart/basket.py", "cart/coupon.py", "tax/vat_rates.py", "ledger_sync.py", "stock.py"]


def worked(world, folder, *calls, **common):
    session = world.session(project=folder, **common).prompt("carry on")
    for command, output in calls:
        session.run(command, output)
    world.save(session)
    return session.id


def pushed(remote):
    return "git push -u origin fix", f"To {remote}\n * [new branch]      fix -> fix"


def project(world, session):
    return record.session(world.store(), session).project


@pytest.mark.parametrize(
    "url",
    [
        SHOP,
        "https://github.com/Ann/Shop",
        "https://ann:hunter2@github.com/ann/shop.git/",
        "https://x:p@ss@github.com/ann/shop.git?token=abc",
        "ssh://git@ssh.github.com:443/ann/shop.git",
        "git@github.com-work:ann/shop.git",
    ],
)
def test_a_remote_has_one_form_and_no_credentials(url):
    assert normalised(url) == "github.com/ann/shop"


@pytest.mark.parametrize("url", ["/srv/git/shop.git", "../shop", r"C:\shop", "file:///srv/x", ""])
def test_a_folder_is_no_remote(url):
    assert normalised(url) == ""


def test_a_worktree_has_its_own_root_and_the_main_checkouts_remote(world):
    shop, tree = world.repository("shop", SHOP), world.home / "elsewhere"
    world.git(shop, "worktree", "add", "-q", tree)
    (inner := tree / "src").mkdir()
    assert (project_of(str(inner)), root_of(str(inner))) == (str(shop), str(tree))
    assert (remote_of(str(inner)), remote_of(str(world.home))) == ("github.com/ann/shop", "")
    name = worked(world, inner)
    session = record.session(world.store(), name)
    assert (session.project, session.root) == (str(shop), str(tree))


@pytest.mark.parametrize("bare", ["orchard/.bare", "orchard/.git", "orchard.git"])
def test_the_worktrees_of_a_bare_repository_are_one_project(world, bare):
    world.git(world.home, "clone", "-q", "--bare", world.repository("seed"), bare)
    for name in ("one", "two"):
        world.git(world.home / bare, "worktree", "add", "-q", world.home / "orchard" / name)
        worked(world, world.home / "orchard" / name)
    assert record.projects(world.store()) == [str(world.home / bare.partition("/")[0])]


def test_clones_are_one_project_which_keeps_its_folder(world):
    first, second = world.repository("a/shop", SHOP), world.repository("b/store", SHOP)
    worked(world, first), worked(world, first)
    world.store()
    later = worked(world, second)
    assert record.projects(db := world.store()) == [str(first)]
    assert record.session(db, later).root == str(second)
    assert project_at(db, str(world.repository("c/unused", SHOP))) == str(first)
    assert len(world.json("sessions", "--project", second)) == 3


@pytest.mark.parametrize("remote", [SHOP, ""])
def test_a_renamed_checkout_takes_its_history_along_and_makes_it_stale(world, remote):
    shop = world.repository("shop", remote)
    old = worked(world, shop, ("git log --oneline -1", f"{world.commit(shop)[:7]} Add a cart"))
    derived.mark_fresh(db := world.store(), "test", record.session(db, old))
    worked(world, store := shop.rename(world.home / "store"))
    assert record.projects(world.store()) == [str(store)]
    assert old in [session.id for session in derived.stale_sessions(db, "test")]


@pytest.mark.parametrize(
    ("folder", "root"),
    [
        ("shop/.claude/worktrees/calm/src", "shop/.claude/worktrees/calm"),
        ("shop/.worktrees/fix", "shop/.worktrees/fix"),
        ("shop.worktrees/feat/cart", "shop.worktrees/feat/cart"),
        ("conductor/workspaces/shop/oslo/src", "conductor/workspaces/shop/oslo"),
        (".codex/worktrees/1f2e/shop", ".codex/worktrees/1f2e/shop"),
        ("shop/deleted/folder", "shop"),
    ],
)
def test_a_deleted_worktree_is_known_by_its_layout(world, folder, root):
    worked(world, shop := world.repository("shop"))
    name = worked(world, world.home / folder)
    session = record.session(world.store(), name)
    assert (session.project, session.root) == (str(shop), str(world.home / root))


def test_a_worktree_is_remembered_once_it_is_gone(world):
    shop, tree = world.repository("shop"), world.home / "elsewhere"
    world.git(shop, "worktree", "add", "-q", tree)
    name = worked(world, tree)
    world.store()
    world.git(shop, "worktree", "remove", tree)
    world.run("rebuild")
    worked(world, tree)
    assert record.projects(world.store()) == [str(shop)] == [project(world, name)]


def test_a_deleted_checkout_is_known_by_what_git_printed_there(world):
    shop = world.repository("shop", SHOP, FILES)
    commit = world.commit(shop)[:7]
    world.git(shop, "branch", "fix/cart-total")
    moved = f"remote: This repository moved. Please use the new location:\nremote:   {SHOP}\n"
    worked(world, shop, ("git worktree add -b x ../made", "Preparing worktree"))
    for folder, *calls in [
        ("pushed", pushed("github.com:ann/shop.git")),
        ("renamed", ("git push", f"{moved}To github.com:ann/till.git")),
        ("listed", ("git remote -v", f"origin\t{SHOP} (fetch)")),
        ("pulled", ("gh pr create --fill", "https://github.com/ann/shop/pull/3")),
        ("committed", ("git commit -m x", f"[fix {commit}] x")),
        ("held", ("git checkout main", f"fatal: 'main' is already used by worktree at '{shop}'")),
        ("made",),
        ("old/shop", ("grep -rl total .", "\n".join(FILES))),
    ]:
        worked(world, world.home / folder, *calls)
    worked(world, world.home / "shop-2", gitBranch="fix/cart-total")
    rollout = Rollout(world, git={"repository_url": SHOP}).prompt("go")
    rollout.records[0]["payload"]["cwd"] = str(world.home / "codex")
    rollout.save()
    assert record.projects(world.store()) == [str(shop)]


def test_a_name_a_visit_or_a_mention_joins_nothing(world):
    shop = world.repository("shop", SHOP, FILES)
    commit = world.commit(shop)[:7]
    worked(world, shop)
    others = {
        world.repository("live/shop", "git@github.com:bob/shop.git"): [],
        world.repository("local/shop"): [],
        world.home / "gone/shop": [("ls", "README.md\nsrc\npackage.json\ntests\ndocs")],
        world.home / "conductor/workspaces/shop/oslo": [pushed("github.com:cy/shop.git")],
        shop / "vendor/lib": [pushed("github.com:di/lib.git")],
        world.home / "notes": [
            (f"cd {shop} && git push", f"To {SHOP}"),
            (f"git -C {shop} log --oneline", f"{commit} Add a cart"),
            ("gh pr create -R ann/shop", "https://github.com/ann/shop/pull/3"),
            ("git push mirror", f"To {SHOP}"),
            ("cat links.txt", f"To {SHOP}"),
        ],
    }
    for folder, calls in others.items():
        worked(world, folder, *calls)
    assert len(record.projects(world.store())) == 1 + len(others)


def test_a_path_used_for_two_repositories_does_not_join_them(world):
    shop, blog = world.repository("shop", SHOP), world.repository("blog", "host.io:ann/blog")
    worked(world, shop), worked(world, blog)
    first = worked(world, world.home / "review", pushed(SHOP))
    second = worked(world, world.home / "review", pushed("host.io:ann/blog"))
    assert (project(world, first), project(world, second)) == (str(shop), str(blog))


def test_evidence_that_comes_later_or_outlives_its_log_still_counts(world):
    gone = worked(world, world.home / "gone", pushed(SHOP))
    assert project(world, gone) == str(world.home / "gone")
    shutil.rmtree(world.claude)
    worked(world, shop := world.repository("shop", SHOP))
    assert project(world, gone) == str(shop)


def test_every_spelling_of_a_windows_folder_is_one_project(world):
    for folder in (
        r"C:\dev\fig",
        r"\\?\C:\dev\fig",
        "c:/Dev/Fig/",
        "/mnt/c/dev/fig",
        r"C:\dev\fig\.claude\worktrees\calm",
    ):
        worked(world, folder)
    assert record.projects(world.store()) == [r"C:\dev\fig"]


def test_a_wsl_share_is_the_folder_inside_it(world):
    worked(world, world.project)
    worked(world, r"\\wsl.localhost\Ubuntu" + str(world.project).replace("/", "\\"))
    assert record.projects(world.store()) == [str(world.project)]


def test_a_sync_with_nothing_new_writes_nothing(world):
    worked(world, world.home / "gone", pushed(SHOP))
    world.store()
    assert world.store().total_changes == 0
