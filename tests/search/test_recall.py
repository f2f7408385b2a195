"""`counsel recall`."""

from tests.support.habits import bare_pytest
from tests.support.terminals import ran, record

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


def fixes(world, error):
    return [item["fix"] for item in world.json("recall", error)]


def traceback(folder, line):
    return f'Traceback (most recent call last):\n  File "{folder}/app.py", line {line}\n{NO_YAML}'


def installs_yaml(session):
    session.run("python app.py", traceback("/srv/old", 3), 1).run("ls").reply("PyYAML is absent.")
    return session.run("pip install pyyaml").run("python app.py", "started")


def test_a_pasted_traceback_gives_what_ran_before_it_worked(world):
    world.habit(installs_yaml)
    (item,) = world.json("recall", traceback("/home/new", 88))
    assert (item["error"], item["sessions"]) == (NO_YAML, 3)
    assert (item["fix"]["ran"], item["fix"]["said"]) == (
        ["pip install pyyaml"],
        "PyYAML is absent.",
    )
    assert "pip install pyyaml" in world.run("recall", "No module named yaml").stdout


def test_a_failure_that_only_shares_words_is_not_recalled(world):
    world.habit(installs_yaml)
    assert fixes(world, "ModuleNotFoundError: No module named 'torch'") == []
    assert fixes(world, "python: command not found") == []
    assert fixes(world, "???") == []


def test_the_working_form_is_given_whichever_shell_complains(world):
    world.habit(bare_pytest)
    (fix,) = fixes(world, "zsh: command not found: pytest")
    assert (fix["instead"], fix["worked"]) == ("uv run pytest", "uv run pytest -x")


def test_of_several_tries_the_last_change_is_the_fix(world):
    failing = "AssertionError: totals differ\n1 failed, 3 passed"
    session = world.session().run("pytest", failing, 1).edit("wrong.py").run("pytest", failing, 1)
    world.save(session.edit("totals.py").run("pytest", "4 passed"))
    assert [fix["edited"] for fix in fixes(world, "totals differ")] == [["totals.py"]]


def test_another_test_passing_is_no_fix(world):
    session = world.session().run("pytest a.py", "AssertionError: totals differ\n1 failed", 1)
    world.save(session.edit("b.py").run("pytest b.py", "1 passed"))
    assert fixes(world, "totals differ") == [None]
    assert "None is recorded" in world.run("recall", "totals differ").stdout


def test_in_a_chain_the_step_that_only_looks_is_not_what_got_fixed(world):
    session = world.session().run("./serve.sh; git diff", "Error: listen EPERM: not permitted", 1)
    world.save(session.edit("a.py").run("git diff"))
    assert fixes(world, "listen EPERM") == [None]


def test_a_retry_that_passed_is_said_to_have_changed_nothing(world):
    error = "fatal: unable to connect to the remote"
    world.save(world.session().run("git push", error, 128).run("git status").run("git push"))
    assert "no recorded change" in world.run("recall", error).stdout


def test_the_persons_own_fix_in_a_terminal_is_recalled(world):
    error = "Error: listen EADDRINUSE: address already in use :::3000"
    commands = [("npm start", error, 1), ("kill 4242", "", 0), ("npm start", "ready", 0)]
    record(*(ran(*command, cwd=world.project) for command in commands))
    assert [fix["ran"] for fix in fixes(world, error.replace("3000", "8080"))] == [["kill 4242"]]


NO_PORT = "panic: listen tcp6 [::1]:0: bind: operation not permitted\nFAIL\tshop/api\t0.1s"


def test_a_run_that_proves_nothing_is_no_fix(world):
    session = world.session().run("go test ./...", NO_PORT, 1)
    session.run("GOOS=windows go test ./...", "fork/exec a.exe: exec format error\nFAIL\tshop", 1)
    session.run("GOOS=windows go test -c ./api").run(
        "CGO_ENABLED=0 go test ./cart", "ok  shop/cart"
    )
    world.save(session.run("go test ./... -run TestCart", "ok  shop/cart"))
    assert fixes(world, NO_PORT) == [None]


def test_leaving_the_sandbox_is_the_fix_and_an_edit_in_between_is_not(world):
    session = world.session().run("go test ./...", NO_PORT, 1).edit("cart.go")
    given = {"command": "go test ./...", "dangerouslyDisableSandbox": True}
    world.save(session.call("Bash", given, "ok  shop/api"))
    (fix,) = fixes(world, NO_PORT)
    assert (fix["instead"], fix["edited"]) == ("the same command, outside the sandbox", [])


def test_with_no_argument_it_takes_this_projects_last_failure(world):
    assert "No failure is on record" in world.run("recall", exit=1).stderr
    world.save(bare_pytest(world.session(4)), installs_yaml(world.session(3)))
    again = world.session(2).run("python app.py", traceback("/new", 9), 1)
    world.save(again.run("ls gone", "ls: gone: No such file or directory", 2))
    world.save(bare_pytest(world.session(1, world.repository("blog"))))
    assert [item["fix"]["ran"] for item in world.json("recall")] == [["pip install pyyaml"]]


def test_later_work_is_not_the_fix_for_a_commit_that_a_retry_mended(world):
    error = "error: gpg failed to sign the data"
    session = world.session().run("git add a.py && git commit -m One", error, 128)
    session.run("git commit -m One").edit("a.py").run("git add a.py && git commit -m Two")
    world.save(session)
    (fix,) = fixes(world, error)
    assert (fix["worked"], fix["ran"], fix["edited"]) == ("git commit -m One", [], [])


def test_the_folder_that_worked_is_named(world):
    error = "fatal: pathspec 'cli/a.py' did not match any files"
    session = world.session().prompt("go")
    session.cwd = f"{world.project}/cli"
    world.save(session.run("git add cli/a.py", error, 128).run("cd .. && git add cli/a.py"))
    assert fixes(world, error)[0]["instead"] == "the same command, from the project's root"


def test_a_program_whose_name_only_starts_alike_is_no_fix(world):
    session = world.session().run("go list ./...", "open /c/go-build/a: operation not permitted", 1)
    session.run("golangci-lint version", "v2").run("GOCACHE=/tmp/go go list ./...", "shop")
    session.run("python a.py", "bash: python: command not found", 127).run("python3.12 a.py", "1")
    world.save(session)
    assert fixes(world, "operation not permitted")[0]["instead"] == "GOCACHE=/tmp/go go list"
    assert fixes(world, "python: command not found")[0]["instead"] == "python3.12"
