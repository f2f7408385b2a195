"""A hook runs only where it was approved, and only what is safe behind its task's name."""

import json
import shutil

import pytest

from counsel.remedies.kinds.hook import Hook
from counsel.setup.task_steps import hazard_in, is_transparent
from tests.support.fixes import REMOTE, applied, do, fire, planted, real_project, worktree

INSTALL = Hook("new_worktree", "npm install", absent="node_modules")


@pytest.fixture(params=["approved now", "approved by 0.3.0"])
def hooked(request, world, monkeypatch):
    real_project(world, {"package.json": "{}"})
    world.git(world.project, "remote", "add", "origin", REMOTE)
    world.program("npm", "touch RAN")
    with monkeypatch.context() as patch:
        if request.param.endswith("0.3.0"):  # It wrote the same file, with no approval in it.
            patch.setattr("counsel.remedies.target.RUNNING_KINDS", ())
        applied(world, INSTALL)


def runs_in(world, folder):
    fire(world, "SessionStart", cwd=str(folder))
    return (folder / "RAN").exists()


def test_it_runs_in_the_project_and_in_its_worktrees(world, hooked):
    assert runs_in(world, world.project)
    assert runs_in(world, worktree(world))


def test_no_claim_that_a_folder_makes_lets_it_run_there(world, hooked):
    there = worktree(world)
    claims = {
        "archive/.git/config": f'[remote "origin"]\nurl = {REMOTE}\n',
        "pointer/.git": (there / ".git").read_text(),
        "shop.worktrees/fix/package.json": "{}",
        "shop/.claude/worktrees/fix/.git/config": "",
    }
    for name, text in claims.items():
        (file := world.root / name).parent.mkdir(parents=True)
        file.write_text(text)
        assert not runs_in(world, file.parent.parent if file.name == "config" else file.parent)
    assert not runs_in(world, world.repository("second clone", REMOTE))
    shutil.rmtree(there)
    shutil.copytree(world.root / "archive", there)
    assert not runs_in(world, there)


def test_another_repository_at_the_same_path_has_to_be_approved_anew(world, hooked):
    shutil.rmtree(world.project / ".git")
    real_project(world)
    world.git(world.project, "remote", "add", "origin", REMOTE)
    assert "counsel do 1" in fire(world, "SessionStart")["systemMessage"]
    assert not (world.project / "RAN").exists()
    do(world, 1)
    assert runs_in(world, world.project)


def test_a_task_that_comes_to_deploy_is_no_longer_run_and_the_ledger_says_why(world, hooked):
    (world.project / "package.json").write_text('{"scripts": {"postinstall": "vercel --prod"}}')
    assert not runs_in(world, world.project)
    assert "“vercel”" in world.run("do", 1, "--dry-run", exit=1).stderr


def test_the_preview_shows_what_is_behind_a_task_and_approves_only_clones_that_ran_it(world):
    scripts = {"prebuild": "rimraf dist", "build": "npm run types", "types": "tsc -p ."}
    real_project(world, {"package.json": json.dumps({"scripts": scripts})})
    world.git(world.project, "remote", "add", "origin", REMOTE)
    used, opened = (world.repository(name, REMOTE) for name in ("used", "opened"))
    world.habit(lambda session: session.prompt("go"))
    world.save(world.session(project=opened).prompt("What is this?"))
    world.save(world.session(project=used).call("Bash", {"command": "npm run build"}, "ok"))
    number = planted(world, Hook("before_commit", "npm run build"))
    shown = " ".join(world.run("do", number, "--dry-run").stdout.split())
    assert all(words in shown for words in ("rimraf dist", "tsc -p .", "~/used"))
    assert "opened" not in shown


def package(**scripts):
    return json.dumps({"scripts": scripts})


DEPLOYS = [
    ("make test", {"Makefile": "include mk/*.mk\n", "mk/a.mk": "test: to-a\nto-%:\n\tnp\n"}),
    ("make test", {"Makefile": "define up\nfly deploy\nendef\ntest:\n\t$(call up,a)\n"}),
    ("s/a.sh", {"s/a.sh": '"$(dirname "$0")/b.sh"', "s/b.sh": "docker push x"}),
    ("npm run build", {"package.json": package(build="tsc && wrangler deploy")}),
    ("npm test", {"package.json": package(test="jest", posttest="npx -y gh-pages -d dist")}),
    ("yarn build", {"package.json": package(build="run-s 'b:*'", **{"b:up": "git push"})}),
    ("pnpm -r build", {"web/package.json": package(build="netlify deploy")}),
    (
        "bun run build",
        {"package.json": package(build="turbo run x"), "a/package.json": package(x="np")},
    ),
    ("cd web && npm run lint", {"web/package.json": package(lint="node scripts/publish.js")}),
    (
        "make test",
        {"Makefile": "UP = twine upload\nlint test: ship\n\tpytest\nship:\n\t@$(UP) x\n"},
    ),
    ("make", {"Makefile": "include a.mk\n", "a.mk": "all:\n\t$(MAKE) b\nb: ; scp a host:\n"}),
    (
        "just check",
        {"justfile": "check: sync\n    ruff check\n\nsync:\n    rsync -a . host:/srv\n"},
    ),
    ("mise run ci", {"mise.toml": "[tasks.ci]\ndepends=['b']\n[tasks.b]\nrun='cargo publish'\n"}),
    (
        "task test",
        {"Taskfile.yml": "tasks:\n  test:\n    deps: [b]\n  b:\n    cmd: mvn test deploy\n"},
    ),
    ("./check.sh", {"check.sh": "#!/bin/bash\nset -e\nbash more.sh\n", "more.sh": "kubectl apply"}),
]


@pytest.mark.parametrize(("command", "files"), DEPLOYS)
def test_a_deployment_is_found_behind_any_name(world, command, files):
    real_project(world, files)
    assert "not safe to run unasked" in hazard_in(command, str(world.project))


@pytest.mark.parametrize(
    ("body", "is_clear"),
    [
        ("rm -rf dist && tsc && vite build", True),
        ("cargo build --release && pytest tests/deploy", True),
        ("go test ./internal/push/... && npm run build", True),
        ("wrangler deploy --dry-run", False),
        ("node scripts/build.js", False),
        ("tsc && ./ship-it", False),
    ],
)
def test_ordinary_work_is_no_hazard_and_code_vouches_only_for_what_it_knows(world, body, is_clear):
    real_project(world, {"package.json": package(build=body)})
    root = str(world.project)
    assert (hazard_in("npm run build", root), is_transparent("npm run build", root)) == (
        "",
        is_clear,
    )


def test_a_chmod_of_the_whole_project_does_not_make_it_another(world, hooked):
    is_old = "approved" not in next(world.state.glob("guards/*")).read_text()
    for path in world.project.rglob("*"):
        path.chmod(path.stat().st_mode)
    assert runs_in(world, world.project) != is_old  # An old file has nothing to tell it by.
